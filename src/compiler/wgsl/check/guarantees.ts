// What WGSL defines and SPIR-V does not: division by zero, long shifts, and floats that no integer can hold.

import { GlslStd, Op } from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { filled, numbersOf } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { math, operation, select, splat } from '../../semantics/operations.js';
import { type Expression, isKnown, once, sequence } from '../../semantics/tree.js';
import { F16, F32, isFloat, isInteger, isSigned, reshaped, type Type, TypeKind, U32 } from '../../semantics/types.js';
import { largestOf } from './types.js';
import { isFolded } from './values.js';

/** Evaluates the operands once and in order, however `use` uses them. */
export function withOperands(operands: readonly Expression[], use: (operands: Expression[]) => Expression): Expression {
  const shared = operands.map(once);
  const result = use(shared);
  const steps: Expression[] = shared.filter((operand) => !isKnown(operand));
  return steps.length === 0 ? result : sequence([...steps, result]);
}

/**
 * Dividing by 1 gives what WGSL asks for where the divisor is 0. It also stands for -1, by which a quotient could
 * overflow. So the choice depends on the divisor alone, and is made once for all that is divided by it.
 */
function divide(operator: Operator, [x, y]: readonly Expression[]): Expression {
  const { type } = y;
  const one = filled(type, 1);
  const mayOverflow = isSigned(type) && type.format.width === 32;
  const isSafe = isFolded(y) && numbersOf(y).every((number) => number !== 0 && (number !== -1 || !mayOverflow));
  const isBad = (): Expression => {
    if (!mayOverflow) return componentwise(Operator.Equal, y, filled(type, 0));
    const next = convert(componentwise(Operator.Add, y, one), reshaped(type, U32));
    return componentwise(Operator.LessOrEqual, next, filled(next.type, 1));
  };
  const divisor = isSafe ? y : once(select(isBad(), one, y));
  if (!isSigned(type)) return componentwise(operator, x, divisor);
  const quotient = componentwise(Operator.Divide, x, divisor);
  // Vulkan leaves OpSRem undefined for negative operands.
  if (operator !== Operator.Divide)
    return componentwise(Operator.Subtract, x, componentwise(Operator.Multiply, quotient, divisor));
  if (isSafe || !mayOverflow) return quotient;
  const negated = componentwise(Operator.Subtract, filled(type, 0), x);
  return select(componentwise(Operator.Equal, y, filled(type, -1)), negated, quotient);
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
