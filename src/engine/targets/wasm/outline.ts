// Moves long runs of a kernel's code into functions of their own, whose locals come and go through globals.
//
// WebAssembly limits the size of a function, and the time that V8 takes to optimise one grows faster than its size.
// Node does not even exit until that is done.
import type { WasmFunction } from './encoder/module.js';
import { Wasm } from './encoder/opcodes.js';
import { Writer } from './encoder/writer.js';
import { Callee } from './instructions.js';
import { type Locals, PARAMETERS } from './locals.js';

export class Outliner {
  readonly functions: WasmFunction[] = [];
  private readonly globals = new Map<number, number>();

  constructor(private readonly locals: Locals) {}

  private globalFor(local: number): number {
    const { globals, types } = this.locals;
    if (!this.globals.has(local))
      this.globals.set(local, globals.push({ type: types[local - PARAMETERS], words: [] }) - 1);
    return this.globals.get(local) as number;
  }

  private save(out: Writer, locals: readonly number[]): Writer {
    for (const local of locals) out.get(local).op(Wasm.GlobalSet).unsigned(this.globalFor(local));
    return out;
  }

  private restore(out: Writer, locals: readonly number[]): Writer {
    for (const local of locals) out.op(Wasm.GlobalGet).unsigned(this.globalFor(local)).set(local);
    return out;
  }

  /** Replaces the code from this offset on, which no branch may leave, with a call. */
  outline(start: number): void {
    const { locals, functions } = this;
    const { out } = locals;
    const used = locals.usedSince(start);
    const code = this.save(this.restore(new Writer(), used).append(out.bytes.subarray(start)), used).bytes;
    out.length = start;
    this.save(out, used);
    for (let parameter = 0; parameter < PARAMETERS; parameter++) out.get(parameter);
    out.op(Wasm.Call).unsigned(Callee.FirstOwn + functions.length);
    this.restore(out, used);
    for (const local of used) locals.use(local, start);
    functions.push({ parameters: PARAMETERS, locals: locals.types.slice(), code });
  }
}
