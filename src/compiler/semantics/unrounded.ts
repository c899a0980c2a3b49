// GLSL folds `float` constants in double precision, as glslang does, and rounds a value only where the module takes it.
// So a constant may carry the number that its bits were rounded from. Folding goes on from that number, and its result
// carries one too. WGSL's constants never carry one, and are rounded after each operation.
import { decodeFloat, encodeFloat } from '../../base/numeric/float.js';
import type { NumberFormat, Scalar } from '../../base/numeric/formats.js';
import { composite, numberOf, partOf } from './constants.js';
import { Constant } from './tree.js';
import { F32, F64, isFloat, reshaped, type Type, TypeKind } from './types.js';

/** Through a `float`, and from there towards zero. */
function truncated(format: NumberFormat, value: number): Scalar {
  const single = Math.fround(value);
  const nearest = encodeFloat(format, single, true) as number;
  const magnitude = Math.abs(decodeFloat(format, nearest));
  if (Math.abs(single) >= 2 ** (Math.floor(Math.log2(magnitude)) + 1) || !Number.isFinite(single))
    return encodeFloat(format, single);
  return magnitude > Math.abs(single) ? nearest - 1 : nearest;
}

/** Only the stand-ins let a type narrower than `float` carry a number, and they cut its bits off as glslang does. */
export function carrying(type: Type, value: number): Constant {
  const { format } = type;
  const bits = type === F32 || type === F64 ? encodeFloat(format, value) : truncated(format, value);
  return new Constant(type, bits, null, value);
}

export const unroundedOf = (constant: Constant): number => constant.unrounded ?? numberOf(constant);

export const isUnrounded = (constant: Constant): boolean =>
  constant.unrounded !== undefined || (isFloat(constant.type) && constant.parts?.some(isUnrounded) === true);

/** Makes a scalar, vector or matrix of the same shape from each component. */
export function mapComponents(constant: Constant, to: Type, map: (component: Constant) => Constant): Constant {
  if (to.kind === TypeKind.Scalar) return map(constant);
  return composite(
    to,
    Array.from({ length: to.length }, (_, i) => mapComponents(partOf(constant, i), to.element, map)),
  );
}

const withScalar = (constant: Constant, scalar: Type): Constant =>
  isFloat(constant.type)
    ? mapComponents(constant, reshaped(constant.type, scalar), (part) => carrying(scalar, unroundedOf(part)))
    : constant;

/** Does the work of `fold` on doubles. */
export function foldUnrounded(
  type: Type,
  operands: readonly Constant[],
  fold: (type: Type, operands: readonly Constant[]) => Constant | null,
): Constant | null {
  const doubles = operands.map((operand) => withScalar(operand, F64));
  const result = fold(isFloat(type) ? reshaped(type, F64) : type, doubles);
  return result && withScalar(result, type.scalar);
}
