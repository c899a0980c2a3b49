// Encodes a kernel in the machine form as one Wasm function, or as several if it is very long.
//
// V8 shapes three choices. Hot paths call nothing, since a call spills every vector register. Vector constants are read
// from globals. And what has been moved out of a loop is pinned there, since V8 would move it back down to its use.
import { Code, has, Trait } from '../../ir/codes.js';
import { isExit, isRegion, isValue, type Region, Repr, type Statement, type Value } from '../../ir/nodes.js';
import { encodeOperation } from './arithmetic.js';
import type { WasmFunction } from './encoder/module.js';
import { NO_RESULT, Wasm } from './encoder/opcodes.js';
import { Callee } from './instructions.js';
import { type Lifetimes, lifetimesOf } from './lifetimes.js';
import type { Locals } from './locals.js';
import { encodeAtomic, encodeLoad, encodeStore } from './memory.js';
import { Outliner } from './outline.js';

/** The values that are computed outside a loop and used inside it, other than on a cold path. */
function invariantsOf(root: Region): Set<Value> {
  const invariants = new Set<Value>();
  const visit = ({ body }: Region, loop: Region | null): void => {
    for (const statement of body) {
      for (const arg of statement.args) {
        const isMovable = has(arg.code, Trait.Pure) && !has(arg.code, Trait.Accesses) && arg.repr !== Repr.Bool;
        if (isMovable && (arg.loop?.depth ?? 0) < (loop?.depth ?? 0)) invariants.add(arg);
      }
      if (isRegion(statement) && !statement.isCold) visit(statement, statement.loop);
    }
  };
  visit(root, null);
  return invariants;
}

class StatementEncoder {
  private position = -1;
  private depth = 0;
  private readonly depths = new Map<Region, number>();

  constructor(
    private readonly locals: Locals,
    private readonly lifetimes: Lifetimes,
    private readonly invariants: ReadonlySet<Value>,
    private readonly outliner: Outliner,
    private readonly outlinedBytes: number,
  ) {}

  /**
   * `tail` is the region whose end follows these statements directly. Gives the least depth of the regions that they
   * exit.
   */
  list(statements: readonly Statement[], tail: Region | null): number {
    const { locals, lifetimes } = this;
    const { out } = locals;
    let [runStart, outermost] = [out.length, Infinity];
    for (let i = 0; i < statements.length; i++) {
      const statement = statements[i];
      const position = ++this.position;
      lifetimes.births[position]?.forEach(locals.allocate);
      let exited = Infinity;
      if (isValue(statement)) this.value(statement);
      else if (!isExit(statement)) exited = this.region(statement);
      else if (statement.to !== tail) {
        exited = this.depths.get(statement.to) as number;
        out.op(Wasm.Br).unsigned(this.depth - exited);
      }
      lifetimes.deaths[position]?.forEach(locals.release);
      outermost = Math.min(outermost, exited);
      if (exited <= this.depth) runStart = out.length;
      else if (out.length - runStart >= this.outlinedBytes) {
        this.outliner.outline(runStart);
        runStart = out.length;
      }
    }
    return outermost;
  }

  private region(region: Region): number {
    const { out } = this.locals;
    const { code, args, body } = region;
    if (code === Code.If) this.locals.get(args[0]);
    out.op(code === Code.If ? Wasm.If : code === Code.Loop ? Wasm.Loop : Wasm.Block).byte(NO_RESULT);
    this.depths.set(region, ++this.depth);
    const exited = this.list(body, code === Code.Loop ? null : region);
    this.depth--;
    out.op(Wasm.End);
    return exited;
  }

  private value(value: Value): void {
    const { locals } = this;
    const { code, args, target } = value;
    if (target) {
      for (let quad = 0; quad < locals.partsOf(target); quad++) {
        locals.get(args[0], quad);
        locals.define(target, quad);
      }
    } else if (code === Code.Atomic) encodeAtomic(locals, value);
    else if (has(code, Trait.Accesses)) (has(code, Trait.Effect) ? encodeStore : encodeLoad)(locals, value);
    else if (has(code, Trait.Effect)) {
      if (code === Code.Report) locals.out.i32(value.index);
      for (const arg of args) locals.get(arg);
      locals.out.op(Wasm.Call).byte(code === Code.Report ? Callee.Report : Callee.Poll);
    } else {
      encodeOperation(locals, value);
      if (this.invariants.has(value)) locals.pin(value);
    }
  }
}

/** Leaves the code in `locals.out`, and gives the functions that it calls, which have about `outlinedBytes` each. */
export function encodeStatements(locals: Locals, root: Region, outlinedBytes: number): WasmFunction[] {
  const outliner = new Outliner(locals);
  new StatementEncoder(locals, lifetimesOf(root.body), invariantsOf(root), outliner, outlinedBytes).list(
    root.body,
    null,
  );
  return outliner.functions;
}
