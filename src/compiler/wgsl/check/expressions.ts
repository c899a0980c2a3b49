import { Op } from '../../../spirv/generated/enums.js';
import type { Operator } from '../../semantics/arithmetic.js';
import { shortCircuit } from '../../semantics/operations.js';
import { type Expression, isKnown, once, sequence } from '../../semantics/tree.js';
import { BOOL, VOID } from '../../semantics/types.js';
import { type Chain, type Expr, ExprKind, type Link, type Unary } from '../syntax/ast.js';
import { spellingOf, Token } from '../syntax/tokens.js';
import { addressOf, checkIndex, checkMember, dereference } from './access.js';
import { checkCall } from './calls.js';
import type { Context } from './context.js';
import { expectType, loaded } from './conversions.js';
import { checkLiteral } from './literals.js';
import { checkName } from './names.js';
import { checkBinary, checkUnary } from './operators.js';
import { guardedBy, negated } from './pipeline-errors.js';
import { BAD, inPhase, Phase, type Value } from './values.js';

/** A longer run of operators is cut into steps, so that no walk of the tree has to go deep. */
const LONGEST_CHAIN = 16;

function checkLogical(context: Context, first: Value, link: Link): Value {
  const isAnd = link.operator === Token.AndAnd;
  const what = `an operand of '${spellingOf(link.operator)}'`;
  const left = expectType(context, first, BOOL, link, what);
  const { isSkipped } = context;
  context.isSkipped ||= left !== BAD && left.isConst && Boolean(left.constant.bits) !== isAnd;
  const checkRight = (): Value => expectType(context, checkValue(context, link.operand), BOOL, link, what);
  const right =
    left.phase === Phase.Override
      ? guardedBy(context, isAnd ? left.code : negated(left.code), checkRight)
      : checkRight();
  context.isSkipped = isSkipped;
  if (left === BAD || right === BAD) return BAD;
  return inPhase(
    shortCircuit(isAnd ? Op.LogicalAnd : Op.LogicalOr, left.code, right.code),
    Math.max(left.phase, right.phase),
  );
}

function checkChain(context: Context, { first, links }: Chain): Value {
  let left = checkValue(context, first);
  let steps: Expression[] | null = null;
  for (let i = 0; i < links.length; i++) {
    const link = links[i];
    if (link.operator < Token.Plus) left = checkLogical(context, left, link);
    else
      left = checkBinary(
        context,
        (link.operator - Token.Plus) as Operator,
        left,
        checkValue(context, link.operand),
        link,
      );
    if (i % LONGEST_CHAIN < LONGEST_CHAIN - 1 || isKnown(left.code)) continue;
    left = inPhase(once(left.code), left.phase);
    steps ??= [];
    steps.push(left.code);
  }
  return steps && left !== BAD ? inPhase(sequence([...steps, left.code]), left.phase) : left;
}

function checkPrefix(context: Context, expr: Unary): Value {
  const { operator, operand } = expr;
  const value = operator === Token.And ? checkExpression(context, operand) : checkValue(context, operand);
  if (value === BAD) return BAD;
  if (operator === Token.And) return addressOf(context, value, expr);
  return operator === Token.Star ? dereference(context, value, expr) : checkUnary(context, operator, value, expr);
}

/** The result may be a reference. */
export function checkExpression(context: Context, expr: Expr): Value {
  switch (expr.kind) {
    case ExprKind.Literal:
      return checkLiteral(context, expr);
    case ExprKind.Name:
      return checkName(context, expr);
    case ExprKind.Unary:
      return checkPrefix(context, expr);
    case ExprKind.Chain:
      return checkChain(context, expr);
    case ExprKind.Member:
      return checkMember(context, checkExpression(context, expr.base), expr);
    case ExprKind.Index:
      return checkIndex(context, checkExpression(context, expr.base), checkValue(context, expr.index), expr);
    case ExprKind.Call: {
      const value = checkCall(context, expr, true);
      return value.type === VOID ? context.error(expr, `'${expr.callee.text}' returns no value`) : value;
    }
  }
}

export const checkValue = (context: Context, expr: Expr): Value =>
  loaded(context, checkExpression(context, expr), expr);
