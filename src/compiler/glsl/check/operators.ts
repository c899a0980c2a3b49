import { Limit } from '../../../base/limits.js';
import type { Span } from '../../../base/source.js';
import { Op } from '../../../spirv/generated/enums.js';
import { compareWhole, componentwise, matrixProduct, negate, Operator } from '../../semantics/arithmetic.js';
import { filled, POISON } from '../../semantics/constants.js';
import { conditional, operation, shortCircuit } from '../../semantics/operations.js';
import { Assign, type Expression, Once, once, Update } from '../../semantics/tree.js';
import {
  BOOL,
  ERROR,
  hasComponents,
  innermost,
  isAggregate,
  isBasic,
  isCooperative,
  isInteger,
  isScalarOrVector,
  reshaped,
  Trait,
  type Type,
  TypeKind,
  VOID,
} from '../../semantics/types.js';
import { spellingOf, TokenKind } from '../preprocess/tokens.js';
import { asValue, checkNotMeshOutput, checkNotWriteOnly, checkWritable } from './access.js';
import { checkCopy } from './arrays.js';
import type { Context } from './context.js';
import { coerce, commonScalar, convertImplicitly, convertValue, requireArithmetic } from './conversions.js';
import { operateFolding } from './folding.js';
import { rulesOf } from './hooks.js';
import { quoted } from './type-names.js';

function operatorOf(kind: TokenKind): Operator {
  // biome-ignore format: a table
  switch (kind) {
    case TokenKind.Plus: case TokenKind.PlusAssign: case TokenKind.Increment: return Operator.Add;
    case TokenKind.Minus: case TokenKind.MinusAssign: case TokenKind.Decrement: return Operator.Subtract;
    case TokenKind.Star: case TokenKind.StarAssign: return Operator.Multiply;
    case TokenKind.Slash: case TokenKind.SlashAssign: return Operator.Divide;
    case TokenKind.Percent: case TokenKind.PercentAssign: return Operator.Modulo;
    case TokenKind.ShiftLeft: case TokenKind.ShiftLeftAssign: return Operator.ShiftLeft;
    case TokenKind.ShiftRight: case TokenKind.ShiftRightAssign: return Operator.ShiftRight;
    case TokenKind.Ampersand: case TokenKind.AmpersandAssign: return Operator.And;
    case TokenKind.Bar: case TokenKind.BarAssign: return Operator.Or;
    case TokenKind.Caret: case TokenKind.CaretAssign: return Operator.Xor;
    case TokenKind.Less: return Operator.Less;
    case TokenKind.Greater: return Operator.Greater;
    case TokenKind.LessEqual: return Operator.LessOrEqual;
    case TokenKind.GreaterEqual: return Operator.GreaterOrEqual;
    case TokenKind.Equal: return Operator.Equal;
    default: return Operator.NotEqual;
  }
}

const NO_ARITHMETIC = Trait.Bool | Trait.MlFloat;
const INCOMPARABLE = Trait.MlFloat | Trait.Cooperative | Trait.Opaque | Trait.Reference;
const needsIntegers = (operator: Operator): boolean => operator >= Operator.Modulo && operator <= Operator.Xor;
const isShift = (operator: Operator): boolean => operator === Operator.ShiftLeft || operator === Operator.ShiftRight;

function onBasics(context: Context, operator: Operator, left: Expression, right: Expression): Expression | null {
  const [a, b] = [left.type, right.type];
  if (needsIntegers(operator) && !(isInteger(a) && isInteger(b))) return null;
  if (isShift(operator))
    return b.kind === TypeKind.Scalar || reshaped(b, a.scalar) === a
      ? operateFolding(context, operator, left, right)
      : null;
  if (operator >= Operator.Less && (a.kind !== TypeKind.Scalar || b.kind !== TypeKind.Scalar)) return null;
  const scalar = a === b ? a.scalar : commonScalar(context, a.scalar, b.scalar);
  if (!scalar || (a.traits | b.traits) & Trait.MlFloat) return null;
  if (a === b && a.kind !== TypeKind.Matrix) return operateFolding(context, operator, left, right);
  const x = convertValue(context, left, reshaped(a, scalar));
  const y = convertValue(context, right, reshaped(b, scalar));
  if (a.kind === TypeKind.Scalar || b.kind === TypeKind.Scalar) return operateFolding(context, operator, x, y);
  if (operator === Operator.Multiply && (a.kind === TypeKind.Matrix || b.kind === TypeKind.Matrix))
    return matrixProduct(x, y);
  return x.type === y.type ? operateFolding(context, operator, x, y) : null;
}

/** How many scalars a comparison would go through. */
function scalarsIn(type: Type, counted = new Map<Type, number>()): number {
  if (!isAggregate(type)) return 1;
  if (type.kind === TypeKind.Array) return type.length * scalarsIn(type.element, counted);
  if (!counted.has(type))
    counted.set(
      type,
      type.members.reduce((sum, member) => sum + scalarsIn(member.type, counted), 0),
    );
  return counted.get(type) ?? 0;
}

function equality(
  context: Context,
  operator: Operator.Equal | Operator.NotEqual,
  left: Expression,
  right: Expression,
  span: Span,
): Expression | null {
  const y = convertImplicitly(context, right, left.type);
  const x = y ? left : convertImplicitly(context, left, right.type);
  if (
    !x ||
    x.type === VOID ||
    innermost(x.type).kind === TypeKind.Intrinsic ||
    (left.type.traits | right.type.traits) & INCOMPARABLE
  )
    return null;
  if (x.type.traits & Trait.SpecSized && isAggregate(x.type)) return null;
  if (scalarsIn(x.type) > Limit.CompositeParts)
    return context.error(span, `values of more than ${Limit.CompositeParts} elements cannot be compared whole`);
  if (isAggregate(x.type)) context.countSplitParts(scalarsIn(x.type), span);
  return compareWhole(operator, x, y ?? right);
}

function apply(
  context: Context,
  operator: Operator,
  left: Expression,
  right: Expression,
  span: Span,
): Expression | null {
  context.countColumns(left.type.kind === TypeKind.Matrix ? left.type : right.type, span);
  if (operator === Operator.Equal || operator === Operator.NotEqual)
    return equality(context, operator, left, right, span);
  const [a, b] = [left.type, right.type];
  if ((a.traits | b.traits) & Trait.Bool) return null;
  if (isBasic(a) && isBasic(b)) return onBasics(context, operator, left, right);
  return (rulesOf(context, a) ?? rulesOf(context, b))?.operate?.(context, operator, left, right, span) ?? null;
}

function mismatch(context: Context, kind: TokenKind, span: Span, ...types: Type[]): Expression {
  const mlFloat = types.find(({ traits, scalar }) => traits & Trait.MlFloat && scalar.kind === TypeKind.Scalar);
  const notes = mlFloat
    ? [{ message: `${quoted(mlFloat.scalar)} has no arithmetic; convert it to a wider type first` }]
    : [];
  return context.error(span, `'${spellingOf(kind)}' cannot be applied to ${types.map(quoted).join(' and ')}`, notes);
}

/** `span` is the operator's. The operands have been through `read`. */
export function binary(context: Context, kind: TokenKind, left: Expression, right: Expression, span: Span): Expression {
  const [a, b] = [left.type, right.type];
  const traits = a.traits | b.traits;
  if (traits & Trait.Error) return POISON;
  if (traits & context.dialect.storageOnly)
    requireArithmetic(context, a.traits & context.dialect.storageOnly ? a : b, span, `'${spellingOf(kind)}' on`);
  if (kind < TokenKind.Or || kind > TokenKind.And)
    return apply(context, operatorOf(kind), left, right, span) ?? mismatch(context, kind, span, a, b);
  if (a !== BOOL || b !== BOOL) return mismatch(context, kind, span, a, b);
  if (kind === TokenKind.Xor) return componentwise(Operator.NotEqual, left, right);
  return shortCircuit(kind === TokenKind.And ? Op.LogicalAnd : Op.LogicalOr, left, right);
}

export function unary(context: Context, kind: TokenKind, operand: Expression, span: Span): Expression {
  const { type } = operand;
  if (type === ERROR) return POISON;
  context.countColumns(type, span);
  requireArithmetic(context, type, span, `'${spellingOf(kind)}' on`);
  const isNumeric =
    type.scalar.kind === TypeKind.Scalar && (isBasic(type) || isCooperative(type)) && !(type.traits & NO_ARITHMETIC);
  if (kind === TokenKind.Plus && isNumeric) return asValue(operand);
  if (kind === TokenKind.Minus && isNumeric) return negate(operand);
  if (kind === TokenKind.Bang && type === BOOL) return operation(Op.LogicalNot, type, [operand]);
  const hasBits = isInteger(type) && (isScalarOrVector(type) || hasComponents(type));
  return kind === TokenKind.Tilde && hasBits ? operation(Op.Not, type, [operand]) : mismatch(context, kind, span, type);
}

/** Where an operator would convert nothing, its compound assignment still converts as a plain assignment does. */
function operandToUpdate(context: Context, target: Type, operand: Expression): Expression {
  const { type } = operand;
  const isConverted = isBasic(type) && (target.kind === TypeKind.CooperativeMatrix || type.traits & Trait.MlFloat);
  return isConverted ? (convertImplicitly(context, operand, reshaped(type, target.scalar)) ?? operand) : operand;
}

function update(
  context: Context,
  kind: TokenKind,
  target: Expression,
  operand: Expression,
  span: Span,
  yieldsOldValue: boolean,
): Expression {
  const { type } = target;
  // Not through `read`: other compilers let a writeonly buffer be updated in place, and real kernels do it.
  const current = new Once(type, target);
  const right = once(operandToUpdate(context, type, operand));
  checkNotMeshOutput(context, target, span);
  const value = binary(context, kind, current, right, span);
  if (value.type === type) return new Update(type, current, right, value, yieldsOldValue);
  return value.type === ERROR
    ? POISON
    : context.error(
        span,
        `'${spellingOf(kind)}' gives ${quoted(value.type)} here, which cannot be stored in ${quoted(type)}`,
      );
}

/** `++` or `--`. */
export function step(
  context: Context,
  kind: TokenKind,
  target: Expression,
  span: Span,
  isPostfix: boolean,
): Expression {
  const { type } = target;
  if (!checkWritable(context, target, span)) return POISON;
  if (!isBasic(type) || type.traits & NO_ARITHMETIC) return mismatch(context, kind, span, type);
  checkNotWriteOnly(context, target, span);
  return update(context, kind, target, filled(type.scalar, 1), span, isPostfix);
}

/** `span` is the operator's. */
export function assignment(
  context: Context,
  kind: TokenKind,
  target: Expression,
  value: Expression,
  targetSpan: Span,
  span: Span,
): Expression {
  if (!checkWritable(context, target, targetSpan) || value.type === ERROR) return POISON;
  if (kind !== TokenKind.Assign) return update(context, kind, target, value, span, false);
  if (isAggregate(target.type)) requireArithmetic(context, target.type, span, 'a copy of');
  checkCopy(context, target.type, span);
  const converted = coerce(context, value, target.type, span, 'the value assigned');
  return converted === POISON ? POISON : new Assign(target.type, target, converted);
}

export function ternary(
  context: Context,
  condition: Expression,
  whenTrue: Expression,
  whenFalse: Expression,
  span: Span,
): Expression {
  if (condition.type === ERROR || whenTrue.type === ERROR || whenFalse.type === ERROR) return POISON;
  const y = convertImplicitly(context, whenFalse, whenTrue.type);
  const x = y ? whenTrue : convertImplicitly(context, whenTrue, whenFalse.type);
  if (!x)
    return context.error(
      span,
      `the two sides of '?:' are ${quoted(whenTrue.type)} and ${quoted(whenFalse.type)}, which have no common type`,
    );
  if (x.type.traits & Trait.Opaque)
    return context.error(span, `'?:' cannot choose between values of ${quoted(x.type)}`);
  requireArithmetic(context, x.type, span, "'?:' on");
  return conditional(condition, x, y ?? whenFalse);
}

export function checkCondition(context: Context, value: Expression, span: Span): Expression {
  return value.type === BOOL || value.type === ERROR
    ? value
    : context.error(span, `a condition must be 'bool', not ${quoted(value.type)}`);
}
