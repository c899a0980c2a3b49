// Declares each local in the narrowest block that holds all its uses.
//
// A value in SPIR-V can be used wherever its instruction has surely run, which may be after the loop or the `if` that holds
// it. Such a `let` becomes a variable outside. The other way round, a variable whose first use is to be assigned is declared
// by that assignment, and is a `let` if there is no other.
import { nameOf } from '../tree/expressions.js';
import {
  Action,
  type Block,
  type Expression,
  Form,
  type Procedure,
  Space,
  Statement,
  type Variable,
} from '../tree/nodes.js';
import { forEachExpression } from '../tree/statements.js';

interface Scope {
  readonly block: Block;
  /** A continuing block counts as the last statement of its loop's body, since it sees that body's names. */
  readonly parent: Scope | null;
  /** Of its statement in the parent. */
  readonly index: number;
  readonly depth: number;
  /** The body of the outermost loop around it, and of the innermost. */
  outermostLoop: Scope | null;
  loop: Scope | null;
  /** Of a loop's body: the first statement that may `continue`, and so skip the declarations after it. */
  firstContinue: number;
  /** The statement that the walk is in. */
  at: number;
  readonly declarations: Map<number, Statement[]>;
}

interface Extent {
  scope: Scope;
  /** The first and last statements of that scope that use it. */
  first: number;
  last: number;
  /** The first, if it gives the variable a whole new value. */
  definition: Statement | null;
  writes: number;
}

class Declarer {
  private readonly extents = new Map<Variable, Extent>();
  private readonly scopes: Scope[] = [];
  private readonly parameters: Set<Variable>;

  constructor(procedure: Procedure) {
    this.parameters = new Set(procedure.parameters.map(({ variable }) => variable));
    this.walk(procedure.body, null, false);
  }

  private walk(block: Block, parent: Scope | null, isLoopBody: boolean): Scope {
    const { at: index = 0, depth = 0, outermostLoop = null, loop = null } = parent ?? {};
    const scope: Scope = {
      block,
      parent,
      index,
      depth: depth + 1,
      outermostLoop,
      loop,
      firstContinue: block.length,
      at: 0,
      declarations: new Map(),
    };
    if (isLoopBody) [scope.outermostLoop, scope.loop] = [outermostLoop ?? scope, scope];
    this.scopes.push(scope);
    const noteUse = (expression: Expression): void => {
      if (expression.variable) this.note(expression.variable, scope, null);
      else if (expression.is(Form.Unary, '&')) this.noteWrite(expression);
    };
    for (; scope.at < block.length; scope.at++) {
      const statement = block[scope.at];
      const { action, target, value, blocks } = statement;
      forEachExpression(value, noteUse);
      if (target?.variable) this.note(target.variable, scope, statement);
      else forEachExpression(target, noteUse);
      if (target) this.noteWrite(target);
      if (action === Action.Continue && scope.loop)
        scope.loop.firstContinue = Math.min(scope.loop.firstContinue, scope.loop.at);
      if (action === Action.Loop) this.walk(blocks[1], this.walk(blocks[0], scope, true), false);
      else for (const inner of blocks) this.walk(inner, scope, false);
    }
    return scope;
  }

  private noteWrite({ root }: Expression): void {
    const extent = root && this.extents.get(root);
    if (extent) extent.writes++;
  }

  private note(variable: Variable, here: Scope, definition: Statement | null): void {
    if (variable.space !== Space.Local || this.parameters.has(variable)) return;
    const extent = this.extents.get(variable);
    if (!extent) {
      this.extents.set(variable, { scope: here, first: here.at, last: here.at, definition, writes: 0 });
      return;
    }
    let [scope, last] = [here, here.at];
    while (scope !== extent.scope) {
      if (scope.depth > extent.scope.depth) [scope, last] = [scope.parent as Scope, scope.index];
      else [extent.first, extent.scope, extent.definition] = [extent.scope.index, extent.scope.parent as Scope, null];
    }
    extent.last = last;
  }

  private declare(): Map<Variable, Statement> {
    const lastUses = new Map<Variable, Statement>();
    for (const [variable, { scope, first, last, definition, writes }] of this.extents) {
      const isSkipped = last === scope.block.length && scope.firstContinue < first;
      if (definition && !isSkipped) {
        definition.action = writes === 1 ? Action.Let : Action.Var;
        lastUses.set(variable, scope.block[last]);
        continue;
      }
      // A variable may keep its value from one turn of a loop to the next. A `let` or a phi never does.
      const outside = variable.mayCarry ? scope.outermostLoop : null;
      const [home, at] = outside
        ? [outside.parent as Scope, outside.index]
        : [scope, last === scope.block.length ? Math.min(first, scope.firstContinue) : first];
      if (!home.declarations.has(at)) home.declarations.set(at, []);
      home.declarations.get(at)?.push(new Statement(Action.Var, nameOf(variable)));
    }
    return lastUses;
  }

  finish(): Map<Variable, Statement> {
    for (const { block } of this.scopes)
      for (const statement of block) if (statement.action === Action.Let) statement.action = Action.Assign;
    const lastUses = this.declare();
    for (const { block, declarations } of this.scopes) {
      if (declarations.size === 0) continue;
      const statements = block.splice(0);
      for (let i = 0; i <= statements.length; i++) {
        for (const declaration of declarations.get(i) ?? []) block.push(declaration);
        if (i < statements.length) block.push(statements[i]);
      }
    }
    return lastUses;
  }
}

/** Gives the last statement in its block that uses each variable with an initialiser. */
export function declareLocals(procedure: Procedure): Map<Variable, Statement> {
  return new Declarer(procedure).finish();
}
