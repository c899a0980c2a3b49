// Makes statements, and walks them.
import { nameOf, not } from './expressions.js';
import { Action, type Block, type Expression, Phase, Space, Statement, Variable } from './nodes.js';
import { Shape, type WgslType } from './types.js';

export const assign = (target: Expression, value: Expression): Statement => new Statement(Action.Assign, target, value);

/** The block for true is empty only if both are. */
export function branch(condition: Expression, whenTrue: Block, whenFalse: Block = []): Statement {
  return whenTrue.length === 0 && whenFalse.length > 0
    ? new Statement(Action.If, null, not(condition), [whenFalse, whenTrue])
    : new Statement(Action.If, null, condition, [whenTrue, whenFalse]);
}

export const breakIf = (condition: Expression): Statement => branch(condition, [new Statement(Action.Break)]);

export const loop = (body: Block, continuing: Block = []): Statement =>
  new Statement(Action.Loop, null, null, [body, continuing]);

/** A new `var`. It has no declaration yet. */
export const local = (type: WgslType, name = ''): Expression => nameOf(new Variable(name, type, Space.Local, true));

/** Whether it is, or points to, memory that code outside the function can change. */
export const isOutside = ({ isMutable, space, type }: Variable): boolean =>
  (isMutable && space !== Space.Local) || type.shape === Shape.Pointer;

/** Evaluates an expression here, and gives one that stands for its value from then on. */
export function bind(block: Block, value: Expression, name = ''): Expression {
  const isSettled = value.phase !== Phase.Runtime ? value.size <= 24 : value.variable?.isMutable === false;
  if (isSettled && name === '') return value;
  const target = nameOf(new Variable(name, value.type, Space.Local, false));
  block.push(new Statement(Action.Let, target, value));
  return target;
}

export function forEachStatement(block: Block, visit: (statement: Statement) => void): void {
  for (const statement of block) {
    visit(statement);
    for (const inner of statement.blocks) forEachStatement(inner, visit);
  }
}

export function forEachExpression(expression: Expression | null, visit: (expression: Expression) => void): void {
  if (!expression) return;
  for (const operand of expression.operands) forEachExpression(operand, visit);
  visit(expression);
}

/** The ways in which control can leave a statement, as WGSL's rules see them. */
export const enum Behavior {
  Next = 1,
  Break = 2,
  Continue = 4,
  Return = 8,
}

/** Given the behaviours of its blocks. */
export function behaviorFrom({ action }: Statement, inner: number): number {
  const onward = inner & Behavior.Break ? Behavior.Next : 0;
  // biome-ignore format: a table
  switch (action) {
    case Action.Break: return Behavior.Break;
    case Action.BreakIf: return Behavior.Break | Behavior.Next;
    case Action.Continue: return Behavior.Continue;
    case Action.Return: return Behavior.Return;
    case Action.If: return inner;
    case Action.Switch: return (inner & ~Behavior.Break) | onward;
    case Action.Loop: return (inner & Behavior.Return) | onward;
    case Action.For: return (inner & Behavior.Return) | Behavior.Next;
    default: return Behavior.Next;
  }
}

export function behaviorOf(block: Block): number {
  let behavior: number = Behavior.Next;
  for (const statement of block) {
    const inner = statement.blocks.reduce((all, nested) => all | behaviorOf(nested), 0);
    behavior = (behavior & ~Behavior.Next) | behaviorFrom(statement, inner);
    if (!(behavior & Behavior.Next)) break;
  }
  return behavior;
}
