import { encodeWasm, type WasmFunction } from '../../wasm/module.js';
import { NO_RESULT, ValueType, Wasm } from '../../wasm/opcodes.js';
import { Writer } from '../../wasm/writer.js';
import { type Grid, Parameter, type Statement } from '../ir/nodes.js';
import { Table } from '../memory-map.js';
import { Registers } from './registers.js';
import { encodeStatements, type Records } from './statements.js';

export interface CodeOptions {
  readonly grid: Grid;
  readonly records: Records;
  /** The ranges of the frame that each workgroup finds cleared. */
  readonly zeroed: readonly (readonly [start: number, end: number])[];
  readonly isShared: boolean;
  /** Whether loops call `host.poll` now and then, which may throw to end the kernel. */
  readonly isInterruptible: boolean;
}

const POLL = 0;
const WORKGROUP = 1;
const ROUNDS_BETWEEN_POLLS = 20_000;

/** `run(table, frame, first, end)` calls a function for each workgroup, so that V8 can swap in optimised code as it goes. */
function driver(): WasmFunction {
  const [table, frame, next, end, row] = [0, 1, 2, 3, 4];
  const out = new Writer().op(Wasm.Loop).byte(NO_RESULT).get(table).get(frame);
  const count = (axis: number): Writer => out.get(table).access(Wasm.I32Load, Table.GroupCounts + 4 * axis);
  out.get(next);
  count(0).op(Wasm.I32RemU).get(next);
  count(0).op(Wasm.I32DivU).tee(row);
  count(1).op(Wasm.I32RemU).get(row);
  count(1).op(Wasm.I32DivU).op(Wasm.Call).byte(WORKGROUP);
  out.get(next).i32(1).op(Wasm.I32Add).tee(next).get(end).op(Wasm.I32Ne).op(Wasm.BrIf).byte(0).op(Wasm.End);
  return { parameters: 4, locals: [ValueType.I32], code: out.bytes, exportedAs: 'run' };
}

function pollSometimes({ out, spareScalar }: Registers, fuel: number): void {
  out.op(Wasm.GlobalGet).byte(fuel).i32(1).op(Wasm.I32Sub).tee(spareScalar).op(Wasm.GlobalSet).byte(fuel);
  out.get(spareScalar).op(Wasm.I32Eqz).op(Wasm.If).byte(NO_RESULT);
  out.i32(ROUNDS_BETWEEN_POLLS).op(Wasm.GlobalSet).byte(fuel).op(Wasm.Call).byte(POLL).op(Wasm.End);
}

export function encodeKernel(statements: readonly Statement[], options: CodeOptions): Uint8Array<ArrayBuffer> {
  const { grid, records, zeroed, isShared, isInterruptible } = options;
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
  encodeStatements(r, statements, grid, records, () => isInterruptible && pollSometimes(r, fuel));
  const workgroup = { parameters: Parameter.Count, locals: r.locals, code: r.entry.append(r.out.bytes).bytes };
  return encodeWasm({ isShared, imports: ['poll'], globals: r.globals, functions: [workgroup, driver()] });
}
