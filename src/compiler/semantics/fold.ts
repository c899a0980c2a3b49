// Constant folding of core instructions. Each result is rounded to its type, but see `unrounded.ts`.

import { roundFloat } from '../../base/numeric/float.js';
import type { Scalar } from '../../base/numeric/formats.js';
import { reinterpret, saturate, wrap } from '../../base/numeric/scalar.js';
import { evaluate } from '../../spirv/evaluate.js';
import { Op } from '../../spirv/generated/enums.js';
import { componentsOf, composite, FALSE, fromComponents, fromNumbers, numbersOf, partOf, TRUE } from './constants.js';
import { Constant } from './tree.js';
import { hasFixedShape, isCooperative, Trait, type Type, TypeKind } from './types.js';
import { foldUnrounded, isUnrounded } from './unrounded.js';

function componentwise(opcode: Op, type: Type, x: Constant, y: Constant): Constant | null {
  if (type.kind === TypeKind.Scalar) {
    const bits = evaluate(opcode, type.format, x.type.format, x.bits, y.bits);
    return bits === undefined ? null : new Constant(type, bits, null);
  }
  const parts: Constant[] = [];
  for (let i = 0; i < type.length; i++) {
    const part = componentwise(opcode, type.element, partOf(x, i), y.type.kind === TypeKind.Scalar ? y : partOf(y, i));
    if (!part) return null;
    parts.push(part);
  }
  return composite(type, parts);
}

/** The product of column-major matrices that meet in `inner` components. */
function product(type: Type, left: Constant, right: Constant, inner: number): Constant {
  const [a, b] = [numbersOf(left), numbersOf(right)];
  const rows = a.length / inner;
  const results = Array.from({ length: (rows * b.length) / inner }, (_, at) => {
    const [column, row] = [Math.floor(at / rows), at % rows];
    let sum = -0;
    for (let k = 0; k < inner; k++)
      sum = roundFloat(type.format, sum + roundFloat(type.format, a[k * rows + row] * b[column * inner + k]));
    return sum;
  });
  return fromNumbers(type, results);
}

function transposed(type: Type, matrix: Constant): Constant {
  const components = componentsOf(matrix);
  const rows = type.element.length;
  return fromComponents(
    type,
    components.map((_, at) => components[(at % rows) * type.length + Math.floor(at / rows)]),
  );
}

function selected(type: Type, [condition, whenTrue, whenFalse]: readonly Constant[]): Constant {
  if (condition.type.kind === TypeKind.Scalar) return condition.bits ? whenTrue : whenFalse;
  return composite(
    type,
    componentsOf(condition).map((bit, i) => partOf(bit ? whenTrue : whenFalse, i)),
  );
}

function bitField(opcode: Op, type: Type, operands: readonly Constant[]): Constant | null {
  const [offset, count] = operands.slice(-2).map(({ bits }) => Number(bits));
  if (offset < 0 || count < 0 || offset + count > type.format.width) return null;
  const shift = BigInt(offset);
  const inserted = componentsOf(operands[1]);
  const apply = (base: bigint, i: number): bigint => {
    if (opcode === Op.BitFieldSExtract) return BigInt.asIntN(count, base >> shift);
    if (opcode === Op.BitFieldUExtract) return BigInt.asUintN(count, base >> shift);
    return base ^ (BigInt.asUintN(count, (base >> shift) ^ BigInt(inserted[i])) << shift);
  };
  return fromComponents(
    type,
    componentsOf(operands[0]).map((base, i) => wrap(type.format, apply(BigInt(base), i))),
  );
}

function integerDot(
  type: Type,
  operands: readonly Constant[],
  signs: readonly boolean[],
  accumulates: boolean,
): Constant {
  const [a, b] = signs.map((signed, i) => {
    const operand = operands[i];
    const isPacked = operand.type.kind === TypeKind.Scalar;
    const lanes: Scalar[] = isPacked
      ? [0, 8, 16, 24].map((shift) => Number(operand.bits) >> shift)
      : componentsOf(operand);
    return lanes.map((lane) =>
      (signed ? BigInt.asIntN : BigInt.asUintN)(isPacked ? 8 : operand.type.format.width, BigInt(lane)),
    );
  });
  const sum = a.reduce((total, lane, i) => total + lane * b[i], 0n);
  return new Constant(
    type,
    accumulates ? saturate(type.format, sum + BigInt(operands[2].bits)) : wrap(type.format, sum),
    null,
  );
}

/** By GLSL's formula, which is not exact: `mod(1.0, 0.1)` is 0. */
function glslMod(type: Type, operands: readonly Constant[]): Constant {
  const [x, y] = operands.map(numbersOf);
  return fromNumbers(
    type,
    x.map((each, i) => each - y[i] * Math.floor(each / y[i])),
  );
}

/** The value of an instruction on constants, or null where that is left to the device. `words` are its literals. */
export function fold(opcode: Op, type: Type, operands: readonly Constant[], words: readonly number[]): Constant | null {
  const x = operands[0];
  const y = operands.length > 1 ? operands[1] : x;
  if (opcode === Op.CompositeConstruct) return composite(type, operands);
  if (opcode === Op.CompositeExtract) return partOf(x, words[0]);
  if (opcode === Op.Select && !(x.type.traits & Trait.SpecSized)) return selected(type, operands);
  if (!hasFixedShape(type) || !hasFixedShape(x.type) || isCooperative(y.type)) return null;
  if (isFloatArithmetic(opcode) && operands.some(isUnrounded))
    return foldUnrounded(type, operands, (wide, doubles) =>
      opcode === Op.FMod ? glslMod(wide, doubles) : foldNumbers(opcode, wide, doubles, words),
    );
  return foldNumbers(opcode, type, operands, words);
}

/** Arithmetic and comparisons, as opposed to what moves components or reads their bits. */
const isFloatArithmetic = (opcode: Op): boolean =>
  (opcode >= Op.FNegate && opcode <= Op.Dot) ||
  (opcode >= Op.IsNan && opcode <= Op.IsInf) ||
  (opcode >= Op.FOrdEqual && opcode <= Op.FUnordGreaterThanEqual);

function foldNumbers(opcode: Op, type: Type, operands: readonly Constant[], words: readonly number[]): Constant | null {
  const x = operands[0];
  const y = operands.length > 1 ? operands[1] : x;
  // biome-ignore format: a table
  switch (opcode) {
    case Op.VectorShuffle: return composite(type, words.map((index) => partOf(x, index)));
    case Op.Bitcast: return fromComponents(type, reinterpret(x.type.format, type.format, componentsOf(x)));
    case Op.Any: return componentsOf(x).includes(1) ? TRUE : FALSE;
    case Op.All: return componentsOf(x).includes(0) ? FALSE : TRUE;
    case Op.VectorTimesScalar: case Op.MatrixTimesScalar: return componentwise(Op.FMul, type, x, y);
    case Op.Dot: case Op.VectorTimesMatrix: case Op.MatrixTimesVector: case Op.MatrixTimesMatrix:
      return product(type, x, y, x.type.length);
    case Op.OuterProduct: return product(type, x, y, 1);
    case Op.Transpose: return transposed(type, x);
    case Op.BitFieldInsert: case Op.BitFieldSExtract: case Op.BitFieldUExtract: return bitField(opcode, type, operands);
    case Op.SDot: case Op.SDotAccSat: return integerDot(type, operands, [true, true], opcode === Op.SDotAccSat);
    case Op.UDot: case Op.UDotAccSat: return integerDot(type, operands, [false, false], opcode === Op.UDotAccSat);
    case Op.SUDot: case Op.SUDotAccSat: return integerDot(type, operands, [true, false], opcode === Op.SUDotAccSat);
    default: return componentwise(opcode, type, x, y);
  }
}
