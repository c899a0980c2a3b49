// The values of constants that are converted, and of those that GLSL leaves undefined.
import { convertScalar, wrap } from '../../../base/numeric/scalar.js';
import { GlslStd } from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { filled, partOf } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { math } from '../../semantics/operations.js';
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

/** What glslang makes of one component where GLSL leaves it undefined, if that is not the engine's value. */
function glslangInteger(operator: Operator, { type, bits }: Constant, right: Constant): bigint | undefined {
  const [x, y, width] = [BigInt(bits), BigInt(right.bits), BigInt(type.format.width)];
  const count = y & (width === 64n ? 63n : 31n);
  if (operator === Operator.ShiftLeft) return x << count;
  if (operator === Operator.ShiftRight) return x >> count;
  if (operator === Operator.Modulo) return y === 0n ? x : x % y;
  if (operator !== Operator.Divide || y !== 0n) return undefined;
  return isSigned(type) ? (1n << (width - 1n)) - 1n : -1n;
}

function glslangFloat(instruction: GlslStd, [x, y]: readonly number[]): number | undefined {
  if (instruction === GlslStd.Round) return Math.floor(x + 0.5);
  return instruction === GlslStd.Pow ? x ** y : undefined;
}

/** For the stand-ins, replaces the components of a folded scalar or vector for which `replace` has another value. */
function asGlslang(
  { options }: Context,
  result: Expression,
  operands: readonly Expression[],
  replace: (components: Constant[]) => Constant | undefined,
): Expression {
  if (!options.foldsAsGlslang || result.kind !== Kind.Constant) return result;
  const { type } = result;
  if ((type.kind !== TypeKind.Scalar && type.kind !== TypeKind.Vector) || !hasFixedShape(type)) return result;
  if (
    !operands.every(
      (each) => each.kind === Kind.Constant && (each.type.kind === TypeKind.Scalar || each.type.length === type.length),
    )
  )
    return result;
  let index = 0;
  return mapComponents(result, type, (folded) => {
    const at = index++;
    const components = (operands as Constant[]).map((each) =>
      each.type.kind === TypeKind.Scalar ? each : partOf(each, at),
    );
    return replace(components) ?? folded;
  });
}

/** As `componentwise`, but with glslang's constants for the stand-ins. */
export function operateFolding(context: Context, operator: Operator, left: Expression, right: Expression): Expression {
  const result = componentwise(operator, left, right);
  if (!context.options.foldsAsGlslang || !isInteger(left.type)) return result;
  return asGlslang(context, result, [left, right], ([x, y]) => {
    const value = glslangInteger(operator, x, y);
    return value === undefined ? value : new Constant(x.type, wrap(x.type.format, value), null);
  });
}

/** As `math`, but with glslang's constants for the stand-ins. */
export function mathFolding(
  context: Context,
  instruction: GlslStd,
  type: Type,
  args: readonly Expression[],
): Expression {
  const result = math(instruction, type, args);
  if (
    !context.options.foldsAsGlslang ||
    !keepsDigits(context, type.scalar) ||
    !args.every((arg) => isFloat(arg.type) && arg.type.kind !== TypeKind.Matrix)
  )
    return result;
  return asGlslang(context, result, args, (components) => {
    const value = glslangFloat(instruction, components.map(unroundedOf));
    return value === undefined ? value : carrying(type.scalar, value);
  });
}
