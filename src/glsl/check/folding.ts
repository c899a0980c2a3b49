// The values of constants that are converted, and of those that GLSL leaves undefined.
import { convertScalar, wrap } from '../../numeric/scalar.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { filled } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { operation, splat } from '../../semantics/operations.js';
import { Constant, type Expression, Kind } from '../../semantics/tree.js';
import {
  BF16,
  E4M3,
  E5M2,
  F16,
  F32,
  F64,
  hasFixedShape,
  isFloat,
  isInteger,
  isSigned,
  type Type,
  TypeKind,
} from '../../semantics/types.js';
import { carrying, mapComponents, unroundedOf } from '../../semantics/unrounded.js';
import { Op } from '../../spirv/generated/enums.js';
import type { Context } from './context.js';

/** Whether constants of a float type keep more digits than it holds. */
export const keepsDigits = ({ options }: Context, scalar: Type): boolean =>
  scalar === F32 || scalar === F64 || (options.foldsAsGlslang === true && [F16, BF16, E4M3, E5M2].includes(scalar));

function convertComponent(context: Context, component: Constant, to: Type): Constant {
  const { type, bits } = component;
  const { foldsAsGlslang } = context.options;
  const exact = (): Constant => new Constant(to, convertScalar(type.format, to.format, bits), null);
  // A conversion to `float` is written to get its rounding, so only glslang's way skips that.
  if (!isFloat(type) || (type === F64 && !foldsAsGlslang))
    return keepsDigits(context, to) ? carrying(to, unroundedOf(foldsAsGlslang ? component : exact())) : exact();
  const value = unroundedOf(component);
  if (keepsDigits(context, to)) return carrying(to, value);
  if (foldsAsGlslang && isInteger(to) && Number.isFinite(value) && (!isSigned(to) || to.format.width < 32))
    return new Constant(to, wrap(to.format, BigInt(Math.trunc(value))), null);
  return isFloat(to) ? exact() : filled(to, value);
}

/** As `convert`, but a constant keeps the digits that its bits have lost. */
export function convertFolding(context: Context, value: Expression, to: Type): Expression {
  if (value.kind !== Kind.Constant || value.type === to || !hasFixedShape(to) || !(isFloat(to) || isFloat(value.type)))
    return convert(value, to);
  return mapComponents(value, to, (component) => convertComponent(context, component, to.scalar));
}

/** As `componentwise`. For constants, glslang takes a remainder with the dividend's sign, and a shift modulo the width. */
export function operateFolding(context: Context, operator: Operator, left: Expression, right: Expression): Expression {
  const { type } = left;
  if (
    !context.options.foldsAsGlslang ||
    left.kind !== Kind.Constant ||
    right.kind !== Kind.Constant ||
    !isInteger(type)
  )
    return componentwise(operator, left, right);
  if (operator === Operator.Modulo && isSigned(type)) {
    const shape = type.kind === TypeKind.Scalar ? right.type : type;
    return hasFixedShape(shape)
      ? operation(Op.SRem, shape, [splat(left, shape), splat(right, shape)])
      : componentwise(operator, left, right);
  }
  const isShift = operator === Operator.ShiftLeft || operator === Operator.ShiftRight;
  const mask = (): Expression => filled(right.type, Math.max(type.format.width, 32) - 1);
  return componentwise(operator, left, isShift ? componentwise(Operator.And, right, mask()) : right);
}
