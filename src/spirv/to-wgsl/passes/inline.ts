// Folds the `let` of each instruction into the expression that uses it, wherever that keeps the meaning.
//
// Moving an expression later is safe unless something in between changes what it reads. So the walk has a clock, and notes
// when each variable was last written. An expression that is used once moves within its block. A plain path such as
// `light.color` is cheap enough to repeat at each use. One that has effects moves only into the very next statement.
import { binary, not, rebuild } from '../tree/expressions.js';
import {
  Action,
  type Block,
  type Expression,
  Form,
  Phase,
  type Procedure,
  Space,
  Statement,
  Trait,
  type Variable,
} from '../tree/nodes.js';
import { bind, forEachExpression, isOutside } from '../tree/statements.js';

/** A longer expression is easier to read with a name. */
const MOST_NODES = 40;

interface Temporary {
  readonly statement: Statement;
  readonly block: Block;
  /** The innermost loop around it. */
  readonly loop: Statement | null;
  readonly time: number;
  /** The uses that have not been replaced. */
  left: number;
}

const heldBy = ({ statement }: Temporary): Expression => statement.value as Expression;

/** Whether it names a thing or a fixed part of it, and is the same each time that it is read. */
function isPath(expression: Expression): boolean {
  const { form, operands, variable } = expression;
  if (variable) return !variable.isMutable || (variable.space !== Space.Storage && variable.space !== Space.Workgroup);
  const isStep =
    form === Form.Member || expression.is(Form.Unary, '*') || (form === Form.Index && operands[1].size === 1);
  return isStep && operands.every((operand) => operand.form === Form.Literal || isPath(operand));
}

function some(expression: Expression, test: (part: Expression) => boolean): boolean {
  return test(expression) || expression.operands.some((operand) => some(operand, test));
}

const isShortCircuit = ({ form, text }: Expression): boolean =>
  form === Form.Binary && (text === '&&' || text === '||');

class Inliner {
  private readonly uses = new Map<Variable, number>();
  private readonly assignments = new Map<Variable, number>();
  private readonly temporaries = new Map<Variable, Temporary>();
  private readonly writtenAt = new Map<Variable, number>();
  private clock = 0;
  /** When a call last wrote to memory that it did not name. */
  private clobberedAt = 0;
  /** When any memory outside the function was last written. */
  private outsideAt = 0;
  /** When invocations last had a chance to part. */
  private branchedAt = 0;
  private block: Block = [];
  private loop: Statement | null = null;

  run(body: Block): Block {
    return this.sweep(this.inlineIn(this.count(body)));
  }

  private readonly countUse = ({ variable }: Expression): void => {
    if (variable) this.uses.set(variable, (this.uses.get(variable) ?? 0) + 1);
  };

  /** Counts uses from the end backwards, so that it can drop what turns out to have none. */
  private count(block: Block): Block {
    const kept: Block = [];
    for (let i = block.length - 1; i >= 0; i--) {
      const statement = block[i];
      const { action, target, value, blocks } = statement;
      const variable = target?.variable;
      if (action === Action.Let && variable?.name === '' && !this.uses.has(variable)) {
        if (!((value as Expression).effects & Trait.Writes)) continue;
        [statement.action, statement.target] = [Action.Evaluate, null];
      }
      for (let j = blocks.length - 1; j >= 0; j--) blocks[j] = this.count(blocks[j]);
      if (action === Action.Assign) {
        const root = target?.root as Variable;
        this.assignments.set(root, (this.assignments.get(root) ?? 0) + 1);
        if (!variable) forEachExpression(target, this.countUse);
      }
      forEachExpression(value, this.countUse);
      kept.push(statement);
    }
    return kept.reverse();
  }

  private isGone({ action, target }: Statement): boolean {
    return action === Action.Let && this.temporaries.get(target?.variable as Variable)?.left === 0;
  }

  private sweep(block: Block): Block {
    const kept = block.filter((statement) => !this.isGone(statement));
    for (const statement of kept) statement.blocks = statement.blocks.map((inner) => this.sweep(inner));
    return kept;
  }

  private inlineIn(statements: Block): Block {
    const outer = this.block;
    const block: Block = [];
    this.block = block;
    for (const statement of statements) this.add(statement);
    this.block = outer;
    return block;
  }

  private add(statement: Statement): void {
    const { action, target, blocks } = statement;
    if (statement.value) statement.value = this.substitute(statement.value, false);
    if (action === Action.Assign && !target?.variable) statement.target = this.substitute(target as Expression, false);
    this.takeEffect(statement);
    if (statement.value) this.noteCalls(statement.value);
    if (action === Action.Assign) this.noteWrite(target?.root as Variable);
    if (blocks.length > 0) {
      const { loop } = this;
      if (action === Action.Loop) this.loop = statement;
      statement.blocks = blocks.map((inner) => this.inlineIn(inner));
      this.loop = loop;
      const joined = action === Action.If && this.shortCircuit(statement);
      if (joined) {
        this.add(joined);
        return;
      }
      this.branchedAt = ++this.clock;
    }
    this.block.push(statement);
    const variable = action === Action.Let ? target?.variable : null;
    if (variable?.name === '' && statement.value?.phase === Phase.Runtime)
      this.temporaries.set(variable, {
        statement,
        block: this.block,
        loop: this.loop,
        time: this.clock,
        left: this.uses.get(variable) ?? 1,
      });
  }

  private noteWrite(variable: Variable): void {
    this.writtenAt.set(variable, ++this.clock);
    if (isOutside(variable)) this.outsideAt = this.clock;
  }

  private noteCalls(expression: Expression): void {
    if (!(expression.effects & Trait.Writes)) return;
    this.clobberedAt = this.outsideAt = ++this.clock;
    forEachExpression(expression, (part) => {
      if (part.is(Form.Unary, '&')) this.noteWrite(part.root as Variable);
    });
  }

  private hasChanged(expression: Expression, time: number): boolean {
    if (time === this.clock) return false;
    if (expression.effects & Trait.Reads && this.outsideAt > time) return true;
    if (expression.effects & Trait.Convergent && Math.max(this.branchedAt, this.clobberedAt) > time) return true;
    return some(
      expression,
      ({ variable }) =>
        variable !== null &&
        ((this.writtenAt.get(variable) ?? 0) > time || (isOutside(variable) && this.clobberedAt > time)),
    );
  }

  /** `mayBeSkipped` is true on the right of `&&` and `||`. */
  private canMove(variable: Variable, temporary: Temporary, mayBeSkipped: boolean): boolean {
    const value = heldBy(temporary);
    if (value.effects & Trait.Writes || (mayBeSkipped && value.effects & Trait.Convergent) || value.size > MOST_NODES)
      return false;
    // A later turn of another loop might see writes that the walk has not come to.
    const isNear = isPath(value)
      ? temporary.loop === this.loop ||
        !some(value, (part) => part.variable !== null && (part.variable.isMutable || isOutside(part.variable)))
      : this.uses.get(variable) === 1 && temporary.block === this.block;
    return isNear && !this.hasChanged(value, temporary.time);
  }

  private substitute(expression: Expression, mayBeSkipped: boolean): Expression {
    const { form, operands, variable, phase } = expression;
    if (phase !== Phase.Runtime) return expression;
    if (form === Form.Deferred) return bind(this.block, operands[0], 'constant');
    if (!variable)
      return rebuild(
        expression,
        operands.map((operand, i) => this.substitute(operand, mayBeSkipped || (i === 1 && isShortCircuit(expression)))),
      );
    const temporary = this.temporaries.get(variable);
    if (!temporary || !this.canMove(variable, temporary, mayBeSkipped)) return expression;
    temporary.left--;
    return heldBy(temporary);
  }

  /** Moves a call that has effects from the statement before, if nothing else here could tell when it is made. */
  private takeEffect(statement: Statement): void {
    const { block } = this;
    while (block.length > 0 && this.isGone(block[block.length - 1])) block.pop();
    const last = block.at(-1);
    const variable = last?.action === Action.Let ? (last.target?.variable as Variable) : null;
    const temporary = variable && this.uses.get(variable) === 1 ? this.temporaries.get(variable) : undefined;
    const { action, target, value } = statement;
    if (!temporary || !value || !(heldBy(temporary).effects & Trait.Writes) || heldBy(temporary).size > MOST_NODES)
      return;
    const call = heldBy(temporary);
    const takesAddress = some(call, (part) => part.is(Form.Unary, '&') && part.root?.space === Space.Local);
    const couldTell = (part: Expression): boolean =>
      part.traits !== Trait.None ||
      (part.variable !== null && (isOutside(part.variable) || (takesAddress && part.variable.isMutable)));
    const indexCouldTell = (path: Expression): boolean =>
      path.operands.some((operand, i) => (i === 0 ? indexCouldTell(operand) : some(operand, couldTell)));
    if (
      value.operands.some((operand) => some(operand, couldTell)) ||
      (action === Action.Assign && indexCouldTell(target as Expression))
    )
      return;
    const replace = (part: Expression): Expression => {
      if (part.variable === variable) temporary.left--;
      if (part.operands.length === 0 || part.phase !== Phase.Runtime) return part.variable === variable ? call : part;
      return rebuild(
        part,
        part.operands.map((operand, i) => (i === 1 && isShortCircuit(part) ? operand : replace(operand))),
      );
    };
    statement.value = replace(value);
  }

  /** `if a { x = b } else { x = a }` is how compilers write `a && b`, and likewise `||`. */
  private shortCircuit({ value, blocks }: Statement): Statement | null {
    const arms = blocks.map((arm) => arm.filter((statement) => !this.isGone(statement)));
    if (!arms.every((arm) => arm.length === 1 && arm[0].action === Action.Assign)) return null;
    const [[first], [second]] = arms;
    const variable = first.target?.variable;
    if (!variable || variable !== second.target?.variable || variable.type.name !== 'bool') return null;
    if (variable.name !== '' || variable.space !== Space.Local || this.assignments.get(variable) !== 2) return null;
    const condition = value as Expression;
    const isNegated = condition.is(Form.Unary, '!');
    const subject = (isNegated ? condition.operands[0] : condition).variable;
    /** What an arm assigns, if the condition's being `holds` settles that. */
    const settled = ({ value: assigned }: Statement, holds: boolean): number | undefined =>
      subject && assigned?.variable === subject ? Number(holds !== isNegated) : assigned?.number;
    const isFirstOpen = settled(second, false) !== undefined;
    const [open, closed] = isFirstOpen ? [first, second] : [second, first];
    const outcome = settled(closed, !isFirstOpen);
    if (outcome === undefined || condition.phase !== Phase.Runtime) return null;
    const repeated = closed.value?.variable;
    const temporary = repeated && this.temporaries.get(repeated);
    if (temporary) {
      this.uses.set(repeated, (this.uses.get(repeated) as number) - 1);
      temporary.left--;
    }
    variable.isMutable = false;
    const goesOn = isFirstOpen ? condition : not(condition);
    return new Statement(
      Action.Let,
      first.target,
      binary(outcome ? '||' : '&&', outcome ? not(goesOn) : goesOn, open.value as Expression),
    );
  }
}

export function inlineTemporaries(procedure: Procedure): void {
  procedure.body = new Inliner().run(procedure.body);
}
