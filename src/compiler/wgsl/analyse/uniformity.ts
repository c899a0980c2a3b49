// WGSL's uniformity analysis, which proves that all invocations reach a barrier, a derivative or a subgroup operation
// together. A value is uniform if it is the same in all invocations of a workgroup, or of a draw. Control flow is
// uniform if only uniform values decide whether it is reached.
//
// Each function becomes a graph (`graph.ts`) with a node for each value and each point of control, and an edge to
// whatever that depends on. In `if (id > 0) { workgroupBarrier(); }`, the barrier needs its control flow to be uniform.
// That has an edge to the condition, and the condition has one to `id`, which differs between invocations. A path from
// a need to such a source is the error, and the nodes along it become its notes.
//
// A variable gets a new node at each assignment and wherever paths meet, as in SSA form, so it can be uniform at one
// line and not at the next. Functions are analysed once each, callees first. A path that ends at a parameter or at the
// function's entry is no error yet: it goes into a summary, which each call adds to its own graph.
//
// The analysis is conservative, in just the way that the specification prescribes: `id - id` is not uniform, and
// neither is anything read from memory that can be written. It runs once for whole workgroups and once for subgroups,
// and only if the module has a call that needs it.
import { TypeKind } from '../../semantics/types.js';
import { type Context, Stage } from '../check/context.js';
import { Group } from '../check/demands.js';
import { Level } from '../check/directives.js';
import type { UserFunction } from '../check/functions.js';
import {
  type Assign,
  Behavior,
  type Block,
  type Declaration,
  DeclKind,
  type Expr,
  type Fork,
  type If,
  type Loop,
  type Stmt,
  StmtKind,
  type Switch,
} from '../syntax/ast.js';
import { Token } from '../syntax/tokens.js';
import { abridged, dependenceOf, join, leavesOf, Node, Role, storyOf } from './graph.js';
import { Expressions, isPointerExpression, type Need, pointsToLocal, type Reference, type Summary } from './values.js';

/** A point where paths meet, and what each brings for the variables that may have changed on the way. */
class Junction {
  readonly merged = new Map<Declaration, Node>();

  constructor(
    private readonly values: Map<Declaration, Node>,
    private readonly written: Iterable<Declaration>,
  ) {}

  arrive(): this {
    for (const root of this.written) {
      const value = this.values.get(root);
      if (!value) continue;
      if (this.merged.has(root)) this.merged.get(root)?.edges.push(value);
      else this.merged.set(root, new Node([value]));
    }
    return this;
  }

  /** Goes on from here. */
  resume(): void {
    for (const [root, node] of this.merged) this.values.set(root, node);
  }
}

function isUniformInput(key: string, stage: Stage | 0, group: Group): boolean {
  if (/\((workgroup_id|workgroup_index|num_workgroups|num_subgroups)\)/.test(key)) return true;
  const isInSubgroup = group === Group.Subgroup;
  return key === '@builtin(subgroup_size)'
    ? stage === Stage.Compute || isInSubgroup
    : key === '@builtin(subgroup_id)' && isInSubgroup;
}

class FunctionAnalysis {
  private readonly expressions: Expressions;
  private readonly values: Map<Declaration, Node>;
  private readonly result = new Node([]);
  private readonly exit: Junction;
  private breaks: Junction | null = null;
  private continues: Junction | null = null;
  private visits = 0;

  constructor(
    private readonly context: Context,
    private readonly owner: UserFunction,
    private readonly group: Group,
    summaries: ReadonlyMap<Declaration, Summary>,
  ) {
    this.expressions = new Expressions(group, summaries, context.demands);
    this.values = this.expressions.values;
    const { declaration, usage } = owner;
    this.exit = new Junction(
      this.values,
      declaration.parts.filter((part) => usage.writes.has(part)),
    );
  }

  run(): Summary {
    const { parts, body } = this.owner.declaration;
    for (const [i, part] of parts.entries()) this.declareParameter(part, i);
    this.block(new Node([], Role.Input, null, '', 0), body as Block);
    if ((body as Block).behavior & Behavior.Next) this.exit.arrive();
    const needs = this.settleRequirements();
    const outputs = parts.flatMap((part, i) => {
      const node = this.exit.merged.get(part);
      return node ? [[i, dependenceOf(node, ++this.visits)] as const] : [];
    });
    return { needs, result: dependenceOf(this.result, ++this.visits), outputs: new Map(outputs) };
  }

  private declareParameter(part: Declaration, i: number): void {
    const { stage, inputs, parameterTypes } = this.owner;
    const input = (slot: number): Node => new Node([], Role.Input, null, '', slot);
    if (parameterTypes[i].kind === TypeKind.Pointer) {
      this.expressions.pointers.set(part, { address: input(1 + 2 * i), root: part, isWhole: true });
      if (pointsToLocal(part)) this.values.set(part, input(2 + 2 * i));
    } else if (!stage) this.values.set(part, input(1 + 2 * i));
    else if (!inputs[i].every(({ key }) => isUniformInput(key, stage, this.group)))
      this.values.set(part, new Node([], Role.Source, part, `the input '${part.name}' may differ between invocations`));
  }

  /** Reports what cannot be uniform, and returns what is left for callers to see to. */
  private settleRequirements(): Map<number, Need> {
    const needs = new Map<number, Need>();
    const visit = ++this.visits;
    // The gravest come first, so what one search has covered need not be searched again.
    for (const { node, need } of this.expressions.requirements.sort((a, b) => b.need.level - a.need.level)) {
      const leaves = leavesOf(node, visit);
      const along = (leaf: Node): Need['story'] => abridged([...storyOf(leaf), ...need.story]);
      const source = leaves.find(({ role }) => role === Role.Source);
      if (source)
        this.context.reporter[need.level === Level.Error ? 'error' : need.level === Level.Warning ? 'warning' : 'note'](
          need.span,
          need.message,
          along(source),
        );
      for (const leaf of leaves)
        if (leaf.role === Role.Input && !needs.has(leaf.slot)) needs.set(leaf.slot, { ...need, story: along(leaf) });
    }
    return needs;
  }

  /** Each of these takes the control flow before a statement, and gives that after it. */
  private block(before: Node, { statements }: Block): Node {
    let control = before;
    for (const statement of statements) {
      control = this.statement(control, statement);
      if (
        'behavior' in statement
          ? !(statement.behavior & Behavior.Next)
          : statement.kind >= StmtKind.Break && statement.kind <= StmtKind.Return
      )
        break;
    }
    return control;
  }

  private statement(control: Node, statement: Stmt): Node {
    switch (statement.kind) {
      case StmtKind.Block:
        return this.block(control, statement);
      case StmtKind.If:
        return this.if(control, statement);
      case StmtKind.Switch:
        return this.switch(control, statement);
      case StmtKind.Loop:
        return this.loop(control, statement);
      case StmtKind.Declare:
        this.declare(control, statement.declaration);
        break;
      case StmtKind.Assign:
        this.assign(control, statement);
        break;
      case StmtKind.Call:
        this.expressions.value(control, statement.call);
        break;
      case StmtKind.Break:
        this.breaks?.arrive();
        break;
      case StmtKind.Continue:
        this.continues?.arrive();
        break;
      case StmtKind.Return:
        if (statement.value) this.result.edges.push(this.expressions.value(control, statement.value));
        this.exit.arrive();
    }
    return control;
  }

  private declare(control: Node, declaration: Declaration): void {
    const { expressions } = this;
    const { kind, initializer, name } = declaration;
    if (kind !== DeclKind.Var && kind !== DeclKind.Let) return;
    if (initializer && isPointerExpression(initializer))
      expressions.pointers.set(declaration, expressions.reach(control, initializer) as Reference);
    else
      this.values.set(
        declaration,
        initializer ? new Node([expressions.value(control, initializer)], Role.Assignment, declaration, name) : control,
      );
  }

  private assign(control: Node, { target, operator, value }: Assign): void {
    const { expressions } = this;
    const reference = target && (expressions.reach(control, target) as Reference);
    const node = value ? expressions.value(control, value) : control;
    if (reference)
      expressions.store(operator === Token.Assign ? reference : { ...reference, isWhole: false }, node, target);
  }

  private condition(control: Node, expr: Expr): Node {
    return new Node([this.expressions.value(control, expr)], Role.Condition, expr);
  }

  private branches(
    before: Node,
    control: Node,
    fork: Fork,
    after: Junction,
    branches: readonly (Block | If | null)[],
  ): Node {
    const start = new Junction(this.values, fork.written).arrive();
    const ends = branches.map((branch) => {
      start.resume();
      const end = branch ? this.statement(control, branch) : control;
      if (!branch || branch.behavior & Behavior.Next) after.arrive();
      return end;
    });
    after.resume();
    return fork.behavior === Behavior.Next ? before : new Node(ends);
  }

  private if(before: Node, statement: If): Node {
    return this.branches(
      before,
      this.condition(before, statement.condition),
      statement,
      new Junction(this.values, statement.written),
      [statement.whenTrue, statement.whenFalse],
    );
  }

  private switch(before: Node, statement: Switch): Node {
    const { breaks } = this;
    this.breaks = new Junction(this.values, statement.written);
    const after = this.branches(
      before,
      this.condition(before, statement.selector),
      statement,
      this.breaks,
      statement.clauses.map(({ body }) => body),
    );
    this.breaks = breaks;
    return after;
  }

  private loop(before: Node, { initializer, condition, body, continuing, breakIf, written, behavior }: Loop): Node {
    const { breaks, continues, values } = this;
    if (initializer) this.statement(before, initializer);
    const [top, next, after] = [
      new Junction(values, written).arrive(),
      new Junction(values, written),
      new Junction(values, written),
    ];
    const header = new Node([before]);
    const leaveIf = (control: Node, test: Expr | null): Node => {
      const tested = test ? this.condition(control, test) : control;
      if (test) after.arrive();
      return tested;
    };
    top.resume();
    [this.breaks, this.continues] = [after, next];
    let control = this.block(leaveIf(header, condition), body);
    [this.breaks, this.continues] = [breaks, continues];
    if (body.behavior & Behavior.Next) next.arrive();
    if (body.behavior & (Behavior.Next | Behavior.Continue)) {
      next.resume();
      control = leaveIf(continuing ? this.block(control, continuing) : control, breakIf);
      header.edges.push(control);
      top.arrive();
    }
    after.resume();
    return behavior & Behavior.Return ? join(header, control) : before;
  }
}

export function checkUniformity(context: Context): void {
  for (const group of [Group.Whole, Group.Subgroup]) {
    if (!(context.uniformGroups & group)) continue;
    const summaries = new Map<Declaration, Summary>();
    for (const owner of context.functions)
      summaries.set(owner.declaration, new FunctionAnalysis(context, owner, group, summaries).run());
  }
}
