// The faults of override-expressions. Each is kept as a condition, which the specialiser works out when it has the
// values.
import type { Span } from '../../../base/source.js';
import { Op } from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { componentsOf, FALSE, filled } from '../../semantics/constants.js';
import { operation, partsOf } from '../../semantics/operations.js';
import { Conditional, type Expression } from '../../semantics/tree.js';
import { BOOL, reshaped, TypeKind } from '../../semantics/types.js';
import type { Context } from './context.js';
import { isFolded, latestPhase, Phase, type Value } from './values.js';

export interface DeferredError {
  readonly span: Span;
  readonly message: string;
  /** Booleans, of which any that is true makes the error. It is never emitted. */
  readonly condition: Expression;
}

export const compared = (value: Expression, operator: Operator, number: number): Expression =>
  componentwise(operator, value, filled(value.type, number));

export const either = (a: Expression, b: Expression): Expression => componentwise(Operator.Or, a, b);

export const negated = (condition: Expression): Expression => operation(Op.LogicalNot, BOOL, [condition]);

export function deferError(context: Context, span: Span, message: string, condition: Expression): void {
  if (context.isSkipped || context.usesDefaults || (isFolded(condition) && !componentsOf(condition).includes(1)))
    return;
  const { guard } = context;
  const guarded = guard && new Conditional(BOOL, guard, condition, FALSE);
  context.usage.deferredErrors.push({ span, message, condition: guarded ?? condition });
}

/** Runs a check of what is evaluated only if `condition` holds. */
export function guardedBy<Result>(context: Context, condition: Expression, check: () => Result): Result {
  const { guard } = context;
  context.guard = guard ? new Conditional(BOOL, guard, condition, FALSE) : condition;
  const result = check();
  context.guard = guard;
  return result;
}

/** Gives the message if constants meet the condition. With an override among the values, the error is deferred. */
export function faultIf(
  context: Context,
  span: Span,
  values: readonly Value[],
  message: string,
  test: (...operands: Expression[]) => Expression,
): string | false {
  const phase = latestPhase(values);
  if (phase === Phase.Runtime) return false;
  const condition = test(...values.map(({ code }) => code));
  if (phase === Phase.Const) return isFolded(condition) && componentsOf(condition).includes(1) && message;
  deferError(context, span, message, condition);
  return false;
}

export function deferFinite(context: Context, span: Span, message: string, value: Expression): void {
  for (const part of value.type.kind === TypeKind.Matrix ? partsOf(value) : [value]) {
    const is = (opcode: Op): Expression => operation(opcode, reshaped(part.type, BOOL), [part]);
    deferError(context, span, message, either(is(Op.IsInf), is(Op.IsNan)));
  }
}
