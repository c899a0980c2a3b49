import { Parameter, type Statement } from '../ir/nodes.js';
import { Table } from '../memory-map.js';
import { encodeWasm, type WasmFunction } from '../targets/wasm/encoder/module.js';
import { NO_RESULT, ValueType, Wasm } from '../targets/wasm/encoder/opcodes.js';
import { Writer } from '../targets/wasm/encoder/writer.js';
import { Callee } from './instructions.js';
import { Registers } from './registers.js';
import { type Arrangement, encodeStatements } from './statements.js';

export interface CodeOptions extends Arrangement {
  /** The ranges of the frame that each workgroup finds cleared. */
  readonly zeroed: readonly (readonly [start: number, end: number])[];
  readonly isShared: boolean;
  /** Whether loops call `host.poll` now and then, which may throw to end the kernel. */
  readonly isInterruptible: boolean;
}

const ROUNDS_BETWEEN_POLLS = 20_000;

/** `run(table, frame, first, end)` calls a function for each workgroup, so that V8 can swap in optimised code as it goes. */
function driver(isReversed = false): WasmFunction {
  const [table, frame, next, end, rest] = [0, 1, 2, 3, 4];
  const out = new Writer().op(Wasm.Loop).byte(NO_RESULT).get(table).get(frame);
  const count = (axis: number): Writer => out.get(table).access(Wasm.I32Load, Table.GroupCounts + 4 * axis);
  out.get(next).set(rest);
  for (const axis of [0, 1, 2]) {
    if (isReversed) count(axis).i32(1).op(Wasm.I32Sub);
    out.get(rest);
    if (axis < 2) {
      count(axis).op(Wasm.I32RemU).get(rest);
      count(axis).op(Wasm.I32DivU).set(rest);
    }
    if (isReversed) out.op(Wasm.I32Sub);
  }
  out.op(Wasm.Call).byte(Callee.Workgroup);
  out.get(next).i32(1).op(Wasm.I32Add).tee(next).get(end).op(Wasm.I32Ne).op(Wasm.BrIf).byte(0).op(Wasm.End);
  return { parameters: 4, locals: [ValueType.I32], code: out.bytes, exportedAs: 'run' };
}

function pollSometimes({ out, spareScalar }: Registers, fuel: number): void {
  out.op(Wasm.GlobalGet).byte(fuel).i32(1).op(Wasm.I32Sub).tee(spareScalar).op(Wasm.GlobalSet).byte(fuel);
  out.get(spareScalar).op(Wasm.I32Eqz).op(Wasm.If).byte(NO_RESULT);
  out.i32(ROUNDS_BETWEEN_POLLS).op(Wasm.GlobalSet).byte(fuel).op(Wasm.Call).byte(Callee.Poll).op(Wasm.End);
}

export function encodeKernel(statements: readonly Statement[], options: CodeOptions): Uint8Array<ArrayBuffer> {
  const { grid, zeroed, isShared, isInterruptible, isReversed } = options;
  const r = new Registers(grid.lanes);
  const fuel = r.globals.push({ type: ValueType.I32, words: [ROUNDS_BETWEEN_POLLS] }) - 1;
  for (const [start, end] of zeroed)
    r.entry
      .get(Parameter.Frame)
      .i32(start)
      .op(Wasm.I32Add)
      .i32(0)
      .i32(end - start)
      .op(Wasm.MemoryFill)
      .byte(0);
  encodeStatements(r, statements, options, () => isInterruptible && pollSometimes(r, fuel));
  const workgroup = { parameters: Parameter.Count, locals: r.locals, code: r.entry.append(r.out.bytes).bytes };
  return encodeWasm({
    isShared,
    imports: { poll: 0, report: 3 },
    globals: r.globals,
    functions: [workgroup, driver(isReversed)],
  });
}
