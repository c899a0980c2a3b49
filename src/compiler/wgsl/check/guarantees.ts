// What WGSL defines and SPIR-V does not: division by zero, long shifts, and floats that no integer can hold.

import { GlslStd, Op } from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { filled, numbersOf } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { math, operation, select, splat } from '../../semantics/operations.js';
import { type Expression, isKnown, once, sequence } from '../../semantics/tree.js';
import { F16, F32, isFloat, isInteger, isSigned, type Type, TypeKind } from '../../semantics/types.js';
import { largestOf } from './types.js';
import { isFolded } from './values.js';

/** Evaluates the operands once and in order, however `use` uses them. */
export function withOperands(operands: readonly Expression[], use: (operands: Expression[]) => Expression): Expression {
  const shared = operands.map(once);
  const result = use(shared);
  const steps: Expression[] = shared.filter((operand) => !isKnown(operand));
  return steps.length === 0 ? result : sequence([...steps, result]);
}

/** Dividing by 1 gives what WGSL asks for where the divisor is 0, or the quotient would overflow. */
function safeDivisor(x: Expression, y: Expression): Expression {
  const { type } = y;
  const is = (value: Expression, number: number): Expression =>
    componentwise(Operator.Equal, value, filled(type, number));
  const mayOverflow = isSigned(type) && type.format.width === 32;
  if (isFolded(y) && numbersOf(y).every((number) => number !== 0 && (number !== -1 || !mayOverflow))) return y;
  const isBad = mayOverflow
    ? componentwise(Operator.Or, is(y, 0), componentwise(Operator.And, is(x, -(2 ** 31)), is(y, -1)))
    : is(y, 0);
  return once(select(isBad, filled(type, 1), y));
}

function divide(operator: Operator, [x, y]: readonly Expression[]): Expression {
  const divisor = safeDivisor(x, y);
  if (operator === Operator.Divide || !isSigned(x.type)) return componentwise(operator, x, divisor);
  // Vulkan leaves OpSRem undefined for negative operands.
  return componentwise(
    Operator.Subtract,
    x,
    componentwise(Operator.Multiply, componentwise(Operator.Divide, x, divisor), divisor),
  );
}

export function safeOperator(operator: Operator, left: Expression, right: Expression): Expression {
  if (operator < Operator.Divide || operator > Operator.ShiftRight) return componentwise(operator, left, right);
  if (operator >= Operator.ShiftLeft)
    return componentwise(operator, left, componentwise(Operator.And, right, filled(right.type, 31)));
  const shape = left.type.kind === TypeKind.Scalar ? right.type : left.type;
  const operands = [splat(left, shape), splat(right, shape)];
  if (isInteger(shape)) return withOperands(operands, (shared) => divide(operator, shared));
  return operation(operator === Operator.Divide ? Op.FDiv : Op.FRem, shape, operands);
}

/** A float goes to the nearest integer that both types can hold. */
export function safeConversion(value: Expression, to: Type): Expression {
  const { type } = value;
  if (!isFloat(type) || !isInteger(to) || (type.scalar !== F32 && type.scalar !== F16)) return convert(value, to);
  const highest = type.scalar === F16 ? largestOf(F16) : isSigned(to) ? 2 ** 31 - 128 : 2 ** 32 - 256;
  const lowest = !isSigned(to) ? 0 : type.scalar === F16 ? -highest : -(2 ** 31);
  return convert(
    math(isFolded(value) ? GlslStd.FClamp : GlslStd.NClamp, type, [value, filled(type, lowest), filled(type, highest)]),
    to,
  );
}
