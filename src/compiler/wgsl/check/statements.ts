// Statements, and the behaviour analysis that says how control can leave each.
import { Limit } from '../../../base/limits.js';
import { LoopControl, Op, SelectionControl } from '../../../spirv/generated/enums.js';
import { Operator } from '../../semantics/arithmetic.js';
import { filled } from '../../semantics/constants.js';
import { operation } from '../../semantics/operations.js';
import { type Case, type Statement, StatementKind } from '../../semantics/program.js';
import { Assign, type Expression, effects, Operation } from '../../semantics/tree.js';
import { BOOL, I32, isIntegerScalar, type Type, TypeKind, VOID } from '../../semantics/types.js';
import type * as Ast from '../syntax/ast.js';
import { Behavior, StmtKind } from '../syntax/ast.js';
import { spellingOf, Token } from '../syntax/tokens.js';
import { pinned } from './access.js';
import { readAttributes } from './attributes.js';
import { checkCall } from './calls.js';
import { type Context, Stage } from './context.js';
import { expectType, isReference, loaded } from './conversions.js';
import { checkLocal } from './declarations.js';
import { filtersWith } from './directives.js';
import { checkExpression, checkValue } from './expressions.js';
import { checkBinary } from './operators.js';
import { commonScalar, concreteScalar, isConstructible, isIndex, Mode, nameOf } from './types.js';
import { BAD, inPhase, Phase, Value } from './values.js';

/** Checks the statements of one function. */
export class BodyChecker {
  /** The jumps that can be made from here. */
  private allowed = Behavior.Return;

  constructor(
    private readonly context: Context,
    private readonly result: Type,
  ) {}

  /** `finish` checks what is in the block's scope after its statements. */
  block(block: Ast.Block, out: Statement[], finish?: () => void): Behavior {
    const { context } = this;
    const { filters } = context;
    this.applyFilters(block.attributes);
    let behavior = Behavior.Next;
    for (const statement of block.statements) {
      const own = this.statement(statement, out);
      if (behavior & Behavior.Next) behavior = (behavior & ~Behavior.Next) | own;
    }
    block.behavior = behavior;
    finish?.();
    context.filters = filters;
    return behavior;
  }

  private applyFilters(attributes: readonly Ast.Attribute[]): void {
    if (attributes.length === 0) return;
    readAttributes(this.context, attributes, ['diagnostic'], 'a statement');
    this.context.filters = filtersWith(this.context, attributes);
  }

  private statement(statement: Ast.Stmt, out: Statement[]): Behavior {
    const { context } = this;
    const at = statement.start;
    switch (statement.kind) {
      case StmtKind.Block:
        return this.block(statement, out);
      case StmtKind.Declare:
        checkLocal(context, statement.declaration, out);
        return Behavior.Next;
      case StmtKind.Assign:
        out.push({ kind: StatementKind.Evaluate, at, value: this.assignment(statement) });
        return Behavior.Next;
      case StmtKind.Call:
        out.push({ kind: StatementKind.Evaluate, at, value: checkCall(context, statement.call, false).code });
        return Behavior.Next;
      case StmtKind.If:
      case StmtKind.Switch:
      case StmtKind.Loop:
        return this.fork(statement, out);
      case StmtKind.Discard:
        context.onlyIn(Stage.Fragment, statement, "'discard'");
        out.push({ kind: StatementKind.Evaluate, at, value: new Operation(VOID, Op.DemoteToHelperInvocation, []) });
        return Behavior.Next;
      default:
        return this.jump(statement, out);
    }
  }

  private assignment(statement: Ast.Assign): Expression {
    const { context } = this;
    const { target: left, operator, value: right } = statement;
    if (!left) return checkValue(context, right as Ast.Expr).code;
    const target = checkExpression(context, left);
    const given = right && checkValue(context, right);
    const { type, view } = target;
    if (target === BAD) return BAD.code;
    if (!view || !isReference(target))
      return context.error(
        left,
        `this is ${view ? "a pointer: follow it with '*'" : 'a value, and only a variable can be changed'}`,
      ).code;
    if (!(view.mode & Mode.Write)) return context.error(statement, `'${view.root.name}' is read-only`).code;
    if (!isConstructible(type)) return context.error(left, `a '${nameOf(type)}' cannot be assigned`).code;
    if (!given && !isIntegerScalar(type))
      return context.error(left, `'${spellingOf(operator)}' needs an integer, not '${nameOf(type)}'`).code;
    context.noteWrite(view.root);
    const steps: Expression[] = [];
    const place = operator === Token.Assign ? target.code : pinned(target.code, steps);
    let value = given ?? inPhase(filled(type, 1), Phase.Const);
    if (operator !== Token.Assign) {
      const combine = given
        ? operator - Token.PlusAssign
        : operator === Token.Increment
          ? Operator.Add
          : Operator.Subtract;
      value = checkBinary(
        context,
        combine,
        loaded(context, new Value(type, place, Phase.Runtime, view), left),
        value,
        statement,
      );
    }
    const store = new Assign(type, place, expectType(context, value, type, statement, 'the value').code);
    return steps.length > 0 ? effects(...steps, store) : store;
  }

  private jump(statement: Ast.Jump, out: Statement[]): Behavior {
    const { context, result } = this;
    const { kind, start: at, value: expr } = statement;
    const [jump, behavior, problem] =
      kind === StmtKind.Break
        ? ([
            StatementKind.Break,
            Behavior.Break,
            "'break' must be in a switch or the body of a loop; a continuing block ends with 'break if'",
          ] as const)
        : kind === StmtKind.Continue
          ? ([StatementKind.Continue, Behavior.Continue, "'continue' must be in the body of a loop"] as const)
          : ([StatementKind.Return, Behavior.Return, "a continuing block cannot 'return'"] as const);
    if (!(this.allowed & behavior)) context.error(statement, problem);
    let value = expr && checkValue(context, expr);
    if (kind === StmtKind.Return && (result === VOID) !== (value === null))
      context.error(
        statement,
        result === VOID ? 'this function returns no value' : `this function must return '${nameOf(result)}'`,
      );
    else if (value) value = expectType(context, value, result, statement, 'the result');
    out.push({ kind: jump, at, value: value?.code ?? null });
    return behavior;
  }

  private fork(statement: Ast.If | Ast.Switch | Ast.Loop, out: Statement[]): Behavior {
    const { context, allowed } = this;
    const { filters, fork: outer } = context;
    this.applyFilters(statement.attributes);
    context.fork = statement;
    statement.behavior =
      statement.kind === StmtKind.If
        ? this.if(statement, out)
        : statement.kind === StmtKind.Switch
          ? this.switch(statement, out)
          : this.loop(statement, out);
    // What is declared inside is gone by now.
    for (const root of statement.written) if (root.start < statement.start) outer?.written.add(root);
    context.filters = filters;
    context.fork = outer;
    this.allowed = allowed;
    return statement.behavior;
  }

  private condition(expr: Ast.Expr): Expression {
    return expectType(this.context, checkValue(this.context, expr), BOOL, expr, 'a condition').code;
  }

  private if(statement: Ast.If, out: Statement[]): Behavior {
    const condition = this.condition(statement.condition);
    const [whenTrue, whenFalse]: Statement[][] = [[], []];
    const behavior =
      this.block(statement.whenTrue, whenTrue) |
      (statement.whenFalse ? this.statement(statement.whenFalse, whenFalse) : Behavior.Next);
    out.push({
      kind: StatementKind.If,
      at: statement.start,
      condition,
      whenTrue,
      whenFalse,
      control: SelectionControl.None,
    });
    return behavior;
  }

  /** The selector and the value of each case, in the one type that they all convert to. */
  private caseValues(exprs: readonly Ast.Expr[]): Value[] {
    const { context } = this;
    const values = exprs.map((expr, i) => {
      const value = checkValue(context, expr);
      if (value !== BAD && !isIndex(value.type))
        return context.error(expr, `a switch is on integers, not '${nameOf(value.type)}'`);
      return i > 0 && !value.isConst ? context.error(expr, 'a case must be a const-expression') : value;
    });
    const types = values.filter(({ type }) => type.kind === TypeKind.Scalar).map(({ type }) => type);
    const type = concreteScalar(types.reduce((common, next) => commonScalar(common, next) ?? common, types[0] ?? I32));
    return values.map((value, i) => expectType(context, value, type, exprs[i], 'a case'));
  }

  private switch(statement: Ast.Switch, out: Statement[]): Behavior {
    const { context } = this;
    const { clauses, start: at } = statement;
    const exprs = clauses.flatMap(({ selectors }) => selectors).filter((expr) => expr !== null);
    if (exprs.length > Limit.SwitchCases)
      context.reporter.fatal(statement, `a switch can have at most ${Limit.SwitchCases} cases`);
    const [selector, ...values] = this.caseValues([statement.selector, ...exprs]);
    this.applyFilters(statement.bodyAttributes);
    this.allowed |= Behavior.Break;
    const seen = new Set<string>();
    let behavior = Behavior.None;
    let next = 0;
    const cases = clauses.map((clause): Case => {
      const own: Case = { values: [], isDefault: false, body: [] };
      for (const expr of clause.selectors) {
        const value = expr && values[next++];
        const key = value ? `the case ${value.constant.bits}` : "'default'";
        if (seen.has(key) && value !== BAD) context.error(expr ?? clause, `this switch already has ${key}`);
        seen.add(key);
        if (value) own.values.push(value.constant);
        else own.isDefault = true;
      }
      behavior |= this.block(clause.body, own.body);
      own.body.push({ kind: StatementKind.Break, at: clause.body.end - 1, value: null });
      return own;
    });
    if (!seen.has("'default'")) context.error(statement, "a switch needs a 'default'");
    out.push({ kind: StatementKind.Switch, at, selector: selector.code, cases, control: SelectionControl.None });
    return behavior & Behavior.Break ? (behavior & ~Behavior.Break) | Behavior.Next : behavior || Behavior.Next;
  }

  private loop(statement: Ast.Loop, out: Statement[]): Behavior {
    const { initializer, continuing: tail, breakIf } = statement;
    if (initializer) this.statement(initializer, out);
    let condition = statement.condition && this.condition(statement.condition);
    const [body, continuing]: Statement[][] = [[], []];
    const checkBreakIf = (): void => {
      if (breakIf) condition = operation(Op.LogicalNot, BOOL, [this.condition(breakIf)]);
    };
    this.allowed |= Behavior.Break | Behavior.Continue;
    const own = this.block(statement.body, body, () => {
      this.allowed = Behavior.None;
      if (tail) this.block(tail, continuing, checkBreakIf);
    });
    out.push({
      kind: StatementKind.Loop,
      at: statement.start,
      condition,
      testsLast: breakIf !== null,
      body,
      continuing,
      control: [LoopControl.None],
    });
    const ends = own & Behavior.Break || statement.condition || (breakIf && own !== Behavior.Return);
    const behavior = (own & Behavior.Return) | (ends ? Behavior.Next : Behavior.None);
    if (behavior === Behavior.None) this.context.error(statement, 'this loop never ends');
    return behavior || Behavior.Next;
  }
}
