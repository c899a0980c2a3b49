// The Wasm instruction for each operation of the IR.

import { Code } from '../../ir/codes.js';
import { Repr } from '../../ir/nodes.js';
import { ValueType, Wasm } from './encoder/opcodes.js';

/** The host's functions. */
export const enum Callee {
  Poll,
  Report,
  FirstOwn,
}

/** For scalars of I32, I64, F32 and F64, then for vectors of I32 and F32. 0 where Wasm has none. */
type Row = readonly [Wasm | 0, Wasm | 0, Wasm | 0, Wasm | 0, Wasm | 0, Wasm | 0];

// biome-ignore format: a table
const ROWS: Partial<Record<Code, Row>> = {
  [Code.Add]: [Wasm.I32Add, Wasm.I64Add, Wasm.F32Add, Wasm.F64Add, Wasm.I32x4Add, Wasm.F32x4Add],
  [Code.Sub]: [Wasm.I32Sub, Wasm.I64Sub, Wasm.F32Sub, Wasm.F64Sub, Wasm.I32x4Sub, Wasm.F32x4Sub],
  [Code.Mul]: [Wasm.I32Mul, Wasm.I64Mul, Wasm.F32Mul, Wasm.F64Mul, Wasm.I32x4Mul, Wasm.F32x4Mul],
  [Code.Div]: [Wasm.I32DivS, Wasm.I64DivS, Wasm.F32Div, Wasm.F64Div, 0, Wasm.F32x4Div],
  [Code.DivU]: [Wasm.I32DivU, Wasm.I64DivU, 0, 0, 0, 0],
  [Code.Rem]: [Wasm.I32RemS, Wasm.I64RemS, 0, 0, 0, 0],
  [Code.RemU]: [Wasm.I32RemU, Wasm.I64RemU, 0, 0, 0, 0],
  [Code.And]: [Wasm.I32And, Wasm.I64And, 0, 0, Wasm.V128And, 0],
  [Code.Or]: [Wasm.I32Or, Wasm.I64Or, 0, 0, Wasm.V128Or, 0],
  [Code.Xor]: [Wasm.I32Xor, Wasm.I64Xor, 0, 0, Wasm.V128Xor, 0],
  [Code.Not]: [Wasm.I32Eqz, 0, 0, 0, Wasm.V128Not, 0],
  [Code.Shl]: [Wasm.I32Shl, Wasm.I64Shl, 0, 0, Wasm.I32x4Shl, 0],
  [Code.Shr]: [Wasm.I32ShrS, Wasm.I64ShrS, 0, 0, Wasm.I32x4ShrS, 0],
  [Code.ShrU]: [Wasm.I32ShrU, Wasm.I64ShrU, 0, 0, Wasm.I32x4ShrU, 0],
  [Code.Clz]: [Wasm.I32Clz, Wasm.I64Clz, 0, 0, 0, 0],
  [Code.Ctz]: [Wasm.I32Ctz, Wasm.I64Ctz, 0, 0, 0, 0],
  [Code.Popcount]: [Wasm.I32Popcnt, Wasm.I64Popcnt, 0, 0, 0, 0],
  [Code.Eq]: [Wasm.I32Eq, Wasm.I64Eq, Wasm.F32Eq, Wasm.F64Eq, Wasm.I32x4Eq, Wasm.F32x4Eq],
  [Code.Ne]: [Wasm.I32Ne, Wasm.I64Ne, Wasm.F32Ne, Wasm.F64Ne, Wasm.I32x4Ne, Wasm.F32x4Ne],
  [Code.Lt]: [Wasm.I32LtS, Wasm.I64LtS, Wasm.F32Lt, Wasm.F64Lt, Wasm.I32x4LtS, Wasm.F32x4Lt],
  [Code.LtU]: [Wasm.I32LtU, Wasm.I64LtU, 0, 0, Wasm.I32x4LtU, 0],
  [Code.Le]: [Wasm.I32LeS, Wasm.I64LeS, Wasm.F32Le, Wasm.F64Le, Wasm.I32x4LeS, Wasm.F32x4Le],
  [Code.LeU]: [Wasm.I32LeU, Wasm.I64LeU, 0, 0, Wasm.I32x4LeU, 0],
  [Code.Min]: [0, 0, 0, 0, Wasm.I32x4MinS, Wasm.F32x4Pmin],
  [Code.Max]: [0, 0, 0, 0, Wasm.I32x4MaxS, Wasm.F32x4Pmax],
  [Code.MinU]: [0, 0, 0, 0, Wasm.I32x4MinU, 0],
  [Code.MaxU]: [0, 0, 0, 0, Wasm.I32x4MaxU, 0],
  [Code.Neg]: [0, 0, Wasm.F32Neg, Wasm.F64Neg, 0, Wasm.F32x4Neg],
  [Code.Abs]: [0, 0, Wasm.F32Abs, Wasm.F64Abs, 0, Wasm.F32x4Abs],
  [Code.Sqrt]: [0, 0, Wasm.F32Sqrt, Wasm.F64Sqrt, 0, Wasm.F32x4Sqrt],
  [Code.Floor]: [0, 0, Wasm.F32Floor, Wasm.F64Floor, 0, Wasm.F32x4Floor],
  [Code.Ceil]: [0, 0, Wasm.F32Ceil, Wasm.F64Ceil, 0, Wasm.F32x4Ceil],
  [Code.Trunc]: [0, 0, Wasm.F32Trunc, Wasm.F64Trunc, 0, Wasm.F32x4Trunc],
  [Code.Nearest]: [0, 0, Wasm.F32Nearest, Wasm.F64Nearest, 0, Wasm.F32x4Nearest],
  [Code.Bitcast]: [Wasm.F32ReinterpretI32, Wasm.F64ReinterpretI64, Wasm.I32ReinterpretF32, Wasm.I64ReinterpretF64, 0, 0],
};

/** From the row's type to the column's. */
// biome-ignore format: a table
const CONVERSIONS: readonly (readonly (Wasm | 0)[])[] = [
  [0, Wasm.I64ExtendI32S, Wasm.F32ConvertI32S, Wasm.F64ConvertI32S],
  [Wasm.I32WrapI64, 0, Wasm.F32ConvertI64S, Wasm.F64ConvertI64S],
  [Wasm.I32TruncSatF32S, Wasm.I64TruncSatF32S, 0, Wasm.F64PromoteF32],
  [Wasm.I32TruncSatF64S, Wasm.I64TruncSatF64S, Wasm.F32DemoteF64, 0],
];

/** By `Repr`. A boolean is an `i32`. */
const COLUMNS = [0, 0, 0, 1, 2, 3];
const columnOf = (repr: Repr): number => COLUMNS[repr];
const isConversion = (code: Code): boolean => code === Code.Convert || code === Code.ConvertU;

export const scalarType = (repr: Repr): ValueType => ValueType.I32 - columnOf(repr);

/** `from` is the type of the first operand. */
export function scalarInstruction(code: Code, from: Repr, to: Repr = from): Wasm | 0 {
  if (!isConversion(code)) return ROWS[code]?.[columnOf(from)] ?? 0;
  const signed = CONVERSIONS[columnOf(from)][columnOf(to)];
  const hasTwin = signed !== Wasm.I32WrapI64 && signed !== Wasm.F64PromoteF32 && signed !== Wasm.F32DemoteF64;
  return code === Code.ConvertU && hasTwin ? signed + 1 : signed;
}

export function vectorInstruction(code: Code, from: Repr): Wasm | 0 {
  if (!isConversion(code)) return ROWS[code]?.[from === Repr.F32 ? 5 : 4] ?? 0;
  return (from === Repr.F32 ? Wasm.I32x4TruncSatF32x4S : Wasm.F32x4ConvertI32x4S) + Number(code === Code.ConvertU);
}

export const scalarLoad = (repr: Repr, bytes: number): Wasm =>
  bytes === 1 ? Wasm.I32Load8U : bytes === 2 ? Wasm.I32Load16U : Wasm.I32Load + columnOf(repr);

export const scalarStore = (repr: Repr, bytes: number): Wasm =>
  bytes === 1 ? Wasm.I32Store8 : bytes === 2 ? Wasm.I32Store16 : Wasm.I32Store + columnOf(repr);
