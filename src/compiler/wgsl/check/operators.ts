// The types of operators, and the errors of their constant operands.

import type { Span } from '../../../base/source.js';
import { GlslStd, Op } from '../../../spirv/generated/enums.js';
import { componentwise, matrixProduct, negate, Operator } from '../../semantics/arithmetic.js';
import { componentsOf, filled, numbersOf, zeroOf } from '../../semantics/constants.js';
import { math, operation } from '../../semantics/operations.js';
import type { Constant, Expression } from '../../semantics/tree.js';
import {
  BOOL,
  isBasic,
  isFloat,
  isInteger,
  isScalarOrVector,
  isSigned,
  reshaped,
  type Type,
  TypeKind,
  U32,
} from '../../semantics/types.js';
import { spellingOf, Token } from '../syntax/tokens.js';
import type { Context } from './context.js';
import { concrete, converted } from './conversions.js';
import { safeOperator } from './guarantees.js';
import { compared, deferError, deferFinite } from './pipeline-errors.js';
import { ABSTRACT_INT, commonScalar, concreteScalar, nameOf, scalarConverts } from './types.js';
import { BAD, inPhase, isFolded, Phase, type Value } from './values.js';

const DIVISION_BY_ZERO = 'this divides by zero';
const LONG_SHIFT = 'a shift must be by less than 32 bits';

/** A const-expression or an override-expression must be finite. */
export function finite(context: Context, code: Expression, phase: Phase, span: Span, what = 'the result of'): Value {
  const { type } = code;
  if (phase === Phase.Runtime || !isBasic(type) || !isFloat(type)) return inPhase(code, phase);
  if (isFolded(code) && numbersOf(code).every(Number.isFinite)) return inPhase(code, phase);
  const message = `${what} this is not a finite '${nameOf(type.scalar)}'`;
  if (phase === Phase.Override) deferFinite(context, span, message, code);
  else if (isFolded(code)) return context.evaluationError(span, message, inPhase(zeroOf(type), phase));
  return inPhase(code, phase);
}

/** So must the steps on the way to its result. */
export function finiteSteps(context: Context, steps: readonly Expression[], result: Value, span: Span): Value {
  return steps.some((step) => finite(context, step, result.phase, span, 'a step in working out') === BAD)
    ? BAD
    : result;
}

/** Each pair of components, with a scalar repeated. */
function pairsOf(left: Constant, right: Constant): [bigint, bigint][] {
  const [a, b] = [componentsOf(left), componentsOf(right)];
  return (a.length > b.length ? a : b).map((_, i) => [BigInt(a[i] ?? a[0]), BigInt(b[i] ?? b[0])]);
}

function overflows(operator: Operator, type: Type, x: bigint, y: bigint): boolean {
  const { width } = type.format;
  const fits = (value: bigint): boolean =>
    (isSigned(type) ? BigInt.asIntN(width, value) : BigInt.asUintN(width, value)) === value;
  if (operator === Operator.ShiftLeft) return y > 64n ? x !== 0n : !fits(x << y);
  if (operator === Operator.Divide || operator === Operator.Modulo) return !fits(x / y);
  if (type.scalar !== ABSTRACT_INT || operator > Operator.Multiply) return false;
  return !fits(operator === Operator.Add ? x + y : operator === Operator.Subtract ? x - y : x * y);
}

/** An abstract integer may be shifted by any count, where the instruction would wrap it. */
const shiftCount = (count: Expression): Expression => math(GlslStd.UMin, count.type, [count, filled(count.type, 63)]);

function integerFault(operator: Operator, left: Value, right: Value): string | undefined {
  const { type } = left;
  if (operator > Operator.ShiftRight || !right.isConst || (operator < Operator.Divide && type.scalar !== ABSTRACT_INT))
    return undefined;
  const amounts = numbersOf(right.constant);
  if ((operator === Operator.Divide || operator === Operator.Modulo) && amounts.includes(0)) return DIVISION_BY_ZERO;
  if (operator >= Operator.ShiftLeft && type.scalar !== ABSTRACT_INT && amounts.some((amount) => amount >= 32))
    return LONG_SHIFT;
  const isOver =
    left.isConst && pairsOf(left.constant, right.constant).some(([x, y]) => overflows(operator, type, x, y));
  return isOver ? `the result of this does not fit '${nameOf(type.scalar)}'` : undefined;
}

/** The same faults as `integerFault` finds, where they depend on an override. */
function deferIntegerFaults(context: Context, operator: Operator, left: Value, right: Value, span: Span): void {
  if (operator < Operator.Divide || operator > Operator.ShiftRight || right.phase === Phase.Runtime) return;
  const [x, y] = [left.code, right.code];
  const isShift = operator >= Operator.ShiftLeft;
  if (right.phase === Phase.Override) {
    if (isShift) deferError(context, span, LONG_SHIFT, compared(y, Operator.GreaterOrEqual, 32));
    else deferError(context, span, DIVISION_BY_ZERO, compared(y, Operator.Equal, 0));
  }
  if (Math.max(left.phase, right.phase) !== Phase.Override) return;
  const message = `the result of this does not fit '${nameOf(x.type.scalar)}'`;
  if (operator === Operator.ShiftLeft) {
    const restored = safeOperator(Operator.ShiftRight, safeOperator(operator, x, y), y);
    deferError(context, span, message, componentwise(Operator.NotEqual, restored, x));
  } else if (!isShift && isSigned(x.type) && !(isFolded(y) && !numbersOf(y).includes(-1))) {
    const isLeast = compared(x, Operator.Equal, -(2 ** 31));
    deferError(context, span, message, componentwise(Operator.And, isLeast, compared(y, Operator.Equal, -1)));
  }
}

function shapesFit(operator: Operator, left: Type, right: Type, scalar: Type): boolean {
  const isSameShape =
    left.kind === right.kind && left.length === right.length && left.element.length === right.element.length;
  if (left.kind === TypeKind.Matrix || right.kind === TypeKind.Matrix) {
    if (operator !== Operator.Multiply) return isSameShape && operator <= Operator.Subtract;
    return (
      left.kind === TypeKind.Scalar ||
      right.kind === TypeKind.Scalar ||
      left.length === (right.kind === TypeKind.Matrix ? right.element.length : right.length)
    );
  }
  if (operator <= Operator.Modulo) return scalar !== BOOL && (isSameShape || left.kind !== right.kind);
  if (operator <= Operator.Xor)
    return isSameShape && (isInteger(scalar) || (scalar === BOOL && operator !== Operator.Xor));
  return isSameShape && (scalar !== BOOL || operator >= Operator.Equal);
}

/** Both operands in the types that the operator takes, or null if there are none. */
function matchOperands(
  context: Context,
  operator: Operator,
  left: Value,
  right: Value,
  span: Span,
): [Value, Value] | null {
  const [x, y] = [left.type, right.type];
  if (!isBasic(x) || !isBasic(y)) return null;
  if (operator === Operator.ShiftLeft || operator === Operator.ShiftRight) {
    if (!isInteger(x) || !scalarConverts(y.scalar, U32) || x.length !== y.length) return null;
    return [right.isConst ? left : concrete(context, left, span), converted(context, right, reshaped(y, U32), span)];
  }
  const common = commonScalar(x.scalar, y.scalar);
  if (!common || !shapesFit(operator, x, y, common)) return null;
  const scalar = left.isConst && right.isConst ? common : concreteScalar(common);
  return [converted(context, left, reshaped(x, scalar), span), converted(context, right, reshaped(y, scalar), span)];
}

export function checkBinary(context: Context, operator: Operator, first: Value, second: Value, span: Span): Value {
  if (first === BAD || second === BAD) return BAD;
  const operands = matchOperands(context, operator, first, second, span);
  if (!operands)
    return context.error(
      span,
      `'${spellingOf(Token.Plus + operator)}' does not take '${nameOf(first.type)}' and '${nameOf(second.type)}'`,
    );
  const [left, right] = operands;
  if (left === BAD || right === BAD) return BAD;
  const [x, y] = [left.type.kind, right.type.kind];
  const isProduct =
    operator === Operator.Multiply &&
    x !== TypeKind.Scalar &&
    y !== TypeKind.Scalar &&
    (x === TypeKind.Matrix || y === TypeKind.Matrix);
  const phase = Math.max(left.phase, right.phase);
  if (isProduct) return finite(context, matrixProduct(left.code, right.code) as Expression, phase, span);
  const isAbstractShift = left.type.scalar === ABSTRACT_INT && operator === Operator.ShiftRight;
  const code =
    phase === Phase.Const && isInteger(left.type) && operator !== Operator.Modulo
      ? componentwise(operator, left.code, isAbstractShift ? shiftCount(right.code) : right.code)
      : safeOperator(operator, left.code, right.code);
  if (isInteger(left.type)) deferIntegerFaults(context, operator, left, right, span);
  const fault = isInteger(left.type) ? integerFault(operator, left, right) : undefined;
  if (fault) return context.evaluationError(span, fault, inPhase(code, phase));
  const result = finite(context, code, phase, span);
  if (operator !== Operator.Modulo || phase === Phase.Runtime || !isFloat(result.type)) return result;
  return finiteSteps(context, [safeOperator(Operator.Divide, left.code, right.code)], result, span);
}

export function checkUnary(context: Context, operator: Token, { type, code, phase }: Value, span: Span): Value {
  if (isScalarOrVector(type)) {
    if (operator === Token.Minus && (isSigned(type) || isFloat(type))) return inPhase(negate(code), phase);
    if (operator === Token.Bang && type.scalar === BOOL) return inPhase(operation(Op.LogicalNot, type, [code]), phase);
    if (operator === Token.Tilde && isInteger(type)) return inPhase(operation(Op.Not, type, [code]), phase);
  }
  return context.error(span, `'${spellingOf(operator)}' does not take '${nameOf(type)}'`);
}
