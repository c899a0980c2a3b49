// Writes a `loop` as `for` or `while` where it has that shape.
import { not } from '../tree/expressions.js';
import { Action, type Block, type Expression, type Procedure, type Statement, type Variable } from '../tree/nodes.js';
import { Behavior, behaviorOf, breakIf, forEachExpression } from '../tree/statements.js';

/** The condition on which a statement leaves the loop, if that is all it does. */
function exitCondition(statement: Statement | undefined): Expression | null {
  if (statement?.action !== Action.If) return null;
  const [whenTrue, whenFalse] = statement.blocks;
  return whenTrue.length === 1 && whenTrue[0].action === Action.Break && whenFalse.length === 0
    ? statement.value
    : null;
}

/** Whether a continuing block can be the third part of a `for`, which does not see the names in the body. */
function isUpdate(continuing: Block, body: Block): boolean {
  if (continuing.length !== 1 || continuing[0].action !== Action.Assign) return false;
  const declared = new Set(
    body.flatMap(({ action, target }) => (action === Action.Let || action === Action.Var ? [target?.variable] : [])),
  );
  let isFree = true;
  for (const part of [continuing[0].target, continuing[0].value])
    forEachExpression(part, ({ variable }) => {
      isFree &&= !declared.has(variable);
    });
  return isFree;
}

function reshape(loop: Statement, before: Block, lastUses: ReadonlyMap<Variable, Statement>): void {
  const [body, continuing] = loop.blocks;
  const exit = exitCondition(body[0]);
  // With no `continue`, the continuing block is just the end of the body.
  if (!(exit && isUpdate(continuing, body)) && !(behaviorOf(body) & Behavior.Continue))
    for (const statement of continuing.splice(0))
      body.push(statement.action === Action.BreakIf ? breakIf(statement.value as Expression) : statement);
  if (!exit || (continuing.length > 0 && !isUpdate(continuing, body))) return;
  const counter = before.at(-1)?.action === Action.Var ? before.at(-1)?.target?.variable : null;
  const ownsCounter = counter && continuing[0]?.target?.variable === counter && lastUses.get(counter) === loop;
  loop.action = Action.For;
  loop.value = not(exit);
  loop.blocks = [ownsCounter ? before.splice(-1) : [], body.slice(1), continuing];
}

function reshapeIn(block: Block, lastUses: ReadonlyMap<Variable, Statement>): Block {
  const written: Block = [];
  for (const statement of block) {
    statement.blocks = statement.blocks.map((inner) => reshapeIn(inner, lastUses));
    if (statement.action === Action.Loop) reshape(statement, written, lastUses);
    written.push(statement);
  }
  return written;
}

export function reshapeLoops(procedure: Procedure, lastUses: ReadonlyMap<Variable, Statement>): void {
  procedure.body = reshapeIn(procedure.body, lastUses);
}
