// Constant folding of core instructions on scalars, vectors and matrices. Each result is rounded to its type.
import { roundFloat } from '../../base/numeric/float.js';
import type { NumberFormat, Scalar } from '../../base/numeric/formats.js';
import { reinterpret, saturate, wrap } from '../../base/numeric/scalar.js';
import { evaluate } from '../evaluate.js';
import { Op } from '../generated/enums.js';
import { decoded, encoded, type Numbers, type NumericType } from './numbers.js';

/** A scalar `y` goes with every component of `x`. */
function componentwise(opcode: Op, { format, count }: NumericType, x: Numbers, y: Numbers): Scalar[] | null {
  const results: Scalar[] = [];
  for (let i = 0; i < count; i++) {
    const bits = evaluate(opcode, format, x.format, x.components[i], y.components[y.length === 1 ? 0 : i]);
    if (bits === undefined) return null;
    results.push(bits);
  }
  return results;
}

/** The product of column-major matrices that meet in `inner` components. */
function product(format: NumberFormat, left: Numbers, right: Numbers, inner: number): Scalar[] {
  const [a, b] = [decoded(left), decoded(right)];
  const rows = a.length / inner;
  const results = Array.from({ length: (rows * b.length) / inner }, (_, at) => {
    const [column, row] = [Math.floor(at / rows), at % rows];
    let sum = -0;
    for (let k = 0; k < inner; k++)
      sum = roundFloat(format, sum + roundFloat(format, a[k * rows + row] * b[column * inner + k]));
    return sum;
  });
  return encoded(format, results);
}

function transposed({ length: columns, components }: Numbers): Scalar[] {
  const rows = components.length / columns;
  return components.map((_, at) => components[(at % columns) * rows + Math.floor(at / columns)]);
}

function bitField(opcode: Op, format: NumberFormat, operands: readonly Numbers[]): Scalar[] | null {
  const [offset, count] = operands.slice(-2).map(({ components }) => Number(components[0]));
  if (offset < 0 || count < 0 || offset + count > format.width) return null;
  const shift = BigInt(offset);
  const inserted = operands[1].components;
  const apply = (base: bigint, i: number): bigint => {
    if (opcode === Op.BitFieldSExtract) return BigInt.asIntN(count, base >> shift);
    if (opcode === Op.BitFieldUExtract) return BigInt.asUintN(count, base >> shift);
    return base ^ (BigInt.asUintN(count, (base >> shift) ^ BigInt(inserted[i])) << shift);
  };
  return operands[0].components.map((base, i) => wrap(format, apply(BigInt(base), i)));
}

/** A scalar stands for the four bytes that are packed in it. */
function factorsOf({ format, length, components }: Numbers, isSigned: boolean): bigint[] {
  const isPacked = length === 1;
  const factors = isPacked ? [0, 8, 16, 24].map((shift) => Number(components[0]) >> shift) : components;
  const narrow = isSigned ? BigInt.asIntN : BigInt.asUintN;
  return factors.map((factor) => narrow(isPacked ? 8 : format.width, BigInt(factor)));
}

function integerDot(opcode: Op, format: NumberFormat, [x, y, accumulator]: readonly Numbers[]): Scalar[] {
  const a = factorsOf(x, opcode !== Op.UDot && opcode !== Op.UDotAccSat);
  const b = factorsOf(y, opcode === Op.SDot || opcode === Op.SDotAccSat);
  const sum = a.reduce((total, factor, i) => total + factor * b[i], 0n);
  return [accumulator ? saturate(format, sum + BigInt(accumulator.components[0])) : wrap(format, sum)];
}

/** The components of the result, or null where that is left to the device. */
export function foldCore(opcode: Op, type: NumericType, operands: readonly Numbers[]): Scalar[] | null {
  const { format } = type;
  const [x, y = x] = operands;
  // biome-ignore format: a table
  switch (opcode) {
    case Op.Bitcast: return reinterpret(x.format, format, x.components);
    case Op.Any: return [Number(x.components.includes(1))];
    case Op.All: return [Number(!x.components.includes(0))];
    case Op.VectorTimesScalar: case Op.MatrixTimesScalar: return componentwise(Op.FMul, type, x, y);
    case Op.Dot: case Op.VectorTimesMatrix: case Op.MatrixTimesVector: case Op.MatrixTimesMatrix:
      return product(format, x, y, x.length);
    case Op.OuterProduct: return product(format, x, y, 1);
    case Op.Transpose: return transposed(x);
    case Op.BitFieldInsert: case Op.BitFieldSExtract: case Op.BitFieldUExtract:
      return bitField(opcode, format, operands);
    case Op.SDot: case Op.UDot: case Op.SUDot: case Op.SDotAccSat: case Op.UDotAccSat: case Op.SUDotAccSat:
      return integerDot(opcode, format, operands);
    default: return componentwise(opcode, type, x, y);
  }
}
