// Finds what WGSL's analysis of uniformity would object to, and answers it.
//
// WGSL wants proof that all invocations reach a barrier, a derivative or a subgroup operation together. As in that analysis,
// this builds a graph in which an edge says that one thing is uniform only if another is. It is coarser in one way: a
// variable has one vertex, and not one for each assignment. So it objects to all that WGSL does, and rarely to more.
//
// For a derivative or a subgroup operation, the answer is to turn the rule off in the function that has it. That cannot be
// done for a barrier. But two things that WGSL distrusts can be made uniform: a load from workgroup memory, by
// `workgroupUniformLoad`, and a load from a buffer that nothing writes, by declaring it read-only.
import { addressOf, builtin, nameOf, rebuild } from '../tree/expressions.js';
import {
  Action,
  type Block,
  Expression,
  Form,
  Phase,
  Procedure,
  type Program,
  Space,
  type Statement,
  Trait,
  type Variable,
} from '../tree/nodes.js';
import { Behavior, behaviorFrom, forEachStatement } from '../tree/statements.js';
import { Shape } from '../tree/types.js';

class Vertex {
  /** The search that last came here. */
  visit = 0;
  /** Of what a function gets from its callers: 0 for control flow, and then one for each parameter. */
  slot = -1;
  /** Of a source: the load or the call whose result may differ between invocations. */
  cause: Expression | null = null;
  readonly dependents: Vertex[] = [];
  readonly edges: Vertex[] = [];

  constructor(edges: readonly Vertex[] = []) {
    this.dependOn(edges);
  }

  dependOn(edges: readonly Vertex[]): void {
    for (const edge of edges) {
      this.edges.push(edge);
      edge.dependents.push(this);
    }
  }
}

/** What a result of a function depends on: sources inside it, and slots. */
interface Dependence {
  readonly sources: Vertex;
  readonly slots: readonly number[];
}

interface Summary {
  readonly slots: readonly Vertex[];
  readonly result: Dependence;
  /** By slot, for each pointer. */
  readonly outputs: ReadonlyMap<number, Dependence>;
}

interface Need {
  readonly vertex: Vertex;
  readonly traits: Trait;
  readonly owner: Procedure;
  readonly origin: number;
}

const RULES = [
  [Trait.Derivative, 'derivative_uniformity'],
  [Trait.Subgroup, 'subgroup_uniformity'],
  [Trait.SubgroupMatrix, 'chromium.subgroup_matrix_uniformity'],
] as const;

class Graph {
  readonly needs: Need[] = [];
  readonly sources: Vertex[] = [];
  readonly summaries = new Map<Procedure, Summary>();
  private visits = 0;

  source(cause: Expression, edges: readonly Vertex[]): Vertex {
    const vertex = new Vertex(edges);
    vertex.cause = cause;
    this.sources.push(vertex);
    return vertex;
  }

  newSearch(): number {
    return ++this.visits;
  }

  /** Visits what can be reached and has not been in this search. It goes on from a vertex if `next` gives more. */
  search(starts: readonly Vertex[], visit: number, next: (vertex: Vertex) => readonly Vertex[]): void {
    for (const pending = [...starts]; pending.length > 0; ) {
      const vertex = pending.pop() as Vertex;
      if (vertex.visit === visit) continue;
      vertex.visit = visit;
      for (const other of next(vertex)) pending.push(other);
    }
  }
}

class FunctionGraph {
  private readonly locals = new Map<Variable, Vertex>();
  /** The sources of its callees, which its summary need not look into. */
  private readonly foreign = new Set<Vertex>();
  private readonly result = new Vertex();

  constructor(
    private readonly graph: Graph,
    private readonly owner: Procedure,
  ) {}

  summarise(): Summary {
    const { graph, owner } = this;
    const slots = [new Vertex()];
    for (const { variable, isUniform } of owner.parameters) {
      slots.push(new Vertex(owner.stage && !isUniform ? [graph.source(nameOf(variable), [])] : []));
      this.vertexOf(variable).dependOn(slots.slice(-1));
    }
    slots.forEach((vertex, i) => {
      vertex.slot = i;
    });
    this.block(owner.body, slots[0]);
    const outputs = owner.parameters.flatMap(({ variable }, i) =>
      variable.type.shape === Shape.Pointer ? [[i + 1, this.dependenceOf(this.vertexOf(variable))] as const] : [],
    );
    return { slots, result: this.dependenceOf(this.result), outputs: new Map(outputs) };
  }

  private dependenceOf(start: Vertex): Dependence {
    const [sources, slots]: [Vertex[], number[]] = [[], [0]];
    this.graph.search([start], this.graph.newSearch(), (vertex) => {
      if (vertex.slot >= 0) slots.push(vertex.slot);
      else if (vertex.cause || this.foreign.has(vertex)) sources.push(vertex);
      else return vertex.edges;
      return [];
    });
    return { sources: new Vertex(sources), slots };
  }

  private vertexOf(variable: Variable): Vertex {
    return this.locals.get(variable) ?? (this.locals.set(variable, new Vertex()).get(variable) as Vertex);
  }

  /** Adds what the indices along a path depend on. */
  private indices(path: Expression, control: Vertex, into: Vertex[]): Vertex[] {
    for (let at = path; !at.variable; at = at.operands[0])
      if (at.form === Form.Index) this.value(at.operands[1], control, into);
    return into;
  }

  /** Adds what the value of an expression depends on, beside control flow. */
  private value(expression: Expression, control: Vertex, into: Vertex[]): Vertex[] {
    const { form, text, operands, traits, root, subject } = expression;
    if (root) {
      const isWritable = root.space === Space.Private || (root.space >= Space.Storage && root.isMutable);
      if (isWritable && !expression.is(Form.Unary, '&'))
        into.push(this.graph.source(expression, this.indices(expression, control, [control])));
      else if (root.space === Space.Local) this.indices(expression, control, into).push(this.vertexOf(root));
      else this.indices(expression, control, into);
    } else if (subject instanceof Procedure) into.push(this.call(expression, subject, control));
    else if (form === Form.Binary && (text === '&&' || text === '||')) {
      const left = new Vertex(this.value(operands[0], control, [control]));
      this.value(operands[1], left, into).push(left);
    } else if (traits === Trait.None) for (const operand of operands) this.value(operand, control, into);
    else into.push(this.builtin(expression, control));
    return into;
  }

  private builtin(call: Expression, control: Vertex): Vertex {
    const { traits, operands, subject } = call;
    const given = operands.map((operand) => new Vertex(this.value(operand, control, [])));
    // A shuffle's distance must be uniform, and so must all that places or scales a matrix.
    const demanded = given.filter((_, i) =>
      traits & Trait.SubgroupMatrix ? !operands[i].type.holdsSubgroupMatrix : i > 0 && /Shuffle./.test(call.text),
    );
    if (traits & Trait.Convergent)
      this.graph.needs.push({
        vertex: new Vertex([control, ...demanded]),
        traits,
        owner: this.owner,
        origin: Number(subject),
      });
    return traits & Trait.Varies ? this.graph.source(call, []) : new Vertex(given);
  }

  private call({ operands }: Expression, callee: Procedure, control: Vertex): Vertex {
    const { slots, result, outputs } = this.graph.summaries.get(callee) as Summary;
    const given = [control, ...operands.map((operand) => new Vertex(this.value(operand, control, [control])))];
    for (const [i, slot] of slots.entries()) slot.dependOn([given[i]]);
    const edgesOf = ({ sources, slots: used }: Dependence): Vertex[] => {
      this.foreign.add(sources);
      return [sources, ...used.map((slot) => given[slot])];
    };
    for (const [slot, dependence] of outputs)
      this.vertexOf(operands[slot - 1].root as Variable).dependOn(edgesOf(dependence));
    return new Vertex(edgesOf(result));
  }

  /** This and the next give the control flow at the end, and the behaviour. */
  private block(block: Block, before: Vertex): [Vertex, number] {
    let [control, behavior]: [Vertex, number] = [before, Behavior.Next];
    for (const statement of block) {
      const [after, own] = this.statement(statement, control);
      [control, behavior] = [after, (behavior & ~Behavior.Next) | own];
      if (!(own & Behavior.Next)) break;
    }
    return [control, behavior];
  }

  private statement(statement: Statement, control: Vertex): [Vertex, number] {
    const { action, target, value, blocks } = statement;
    if (action === Action.Loop || action === Action.For) return this.loop(statement, control);
    const edges = value ? this.value(value, control, [control]) : [control];
    if (target) this.indices(target, control, edges);
    if (target?.root?.space === Space.Local) this.vertexOf(target.root).dependOn(edges);
    if (action === Action.Var && target?.type.holdsSubgroupMatrix)
      this.graph.needs.push({ vertex: control, traits: Trait.SubgroupMatrix, owner: this.owner, origin: 0 });
    if (action === Action.Return) this.result.dependOn(edges);
    if (action === Action.BreakIf) return [new Vertex(edges), behaviorFrom(statement, 0)];
    if (blocks.length === 0) return [control, behaviorFrom(statement, 0)];
    const condition = new Vertex(edges);
    const ends = blocks.map((inner) => this.block(inner, condition));
    const behavior = behaviorFrom(
      statement,
      ends.reduce((all, [, inner]) => all | inner, 0),
    );
    return [behavior === Behavior.Next ? control : new Vertex(ends.map(([end]) => end)), behavior];
  }

  private loop(statement: Statement, before: Vertex): [Vertex, number] {
    const { action, value, blocks } = statement;
    if (action === Action.For) this.block(blocks[0], before);
    const header = new Vertex([before]);
    const [body, continuing] = blocks.slice(-2);
    const [afterBody, inner] = this.block(body, value ? new Vertex(this.value(value, header, [header])) : header);
    const [end, last] = this.block(continuing, afterBody);
    header.dependOn([end]);
    const behavior = behaviorFrom(statement, inner | last);
    return [behavior & Behavior.Return ? header : before, behavior];
  }
}

/** `workgroupUniformLoad` cannot take a component of a vector, so it takes the vector. */
function loadUniformly(load: Expression): Expression {
  const [whole, ...index] = load.operands;
  if (whole?.type.shape === Shape.Vector) return rebuild(load, [loadUniformly(whole), ...index]);
  return builtin('workgroupUniformLoad', load.type, [addressOf(load)]);
}

function rewrite({ procedures }: Program, replace: (expression: Expression) => Expression): void {
  for (const { body } of procedures)
    forEachStatement(body, (statement) => {
      statement.value &&= replace(statement.value);
      statement.target &&= replace(statement.target);
    });
}

/** One expression may stand for several loads and stores. A copy for each lets one load be replaced alone. */
function unshared(expression: Expression): Expression {
  const { form, type, phase, text, operands, subject, traits } = expression;
  return phase === Phase.Runtime
    ? new Expression(form, type, phase, text, operands.map(unshared), subject, traits)
    : expression;
}

function replaceLoads(program: Program, loads: ReadonlySet<Expression>): void {
  const replace = (expression: Expression): Expression => {
    const rebuilt =
      expression.operands.length > 0 && expression.phase === Phase.Runtime
        ? rebuild(expression, expression.operands.map(replace))
        : expression;
    return loads.has(expression) ? loadUniformly(rebuilt) : rebuilt;
  };
  rewrite(program, replace);
}

/** What the caller decides. Both are told of the barrier in question, by the index of its instruction. */
export interface BarrierPolicy {
  /** Gives false if something writes to the buffer. */
  makeReadOnly(buffer: Variable, origin: number): boolean;
  refuse(cause: Expression, origin: number): never;
}

export function settleUniformity(program: Program, policy: BarrierPolicy): void {
  if (!program.procedures.some(({ traits }) => traits & Trait.Convergent)) return;
  if (program.procedures.some(({ traits }) => traits & Trait.Barrier)) rewrite(program, unshared);
  const graph = new Graph();
  for (const procedure of program.procedures)
    graph.summaries.set(procedure, new FunctionGraph(graph, procedure).summarise());
  const uniformLoads = new Set<Expression>();
  const fromBarriers = graph.newSearch();
  for (const { vertex: start, traits, origin } of graph.needs) {
    if (!(traits & Trait.Barrier)) continue;
    graph.search([start], fromBarriers, (vertex) => {
      const { cause, edges } = vertex;
      if (cause?.root?.space === Space.Workgroup) uniformLoads.add(cause);
      else if (cause && !(cause.root?.space === Space.Storage && policy.makeReadOnly(cause.root, origin)))
        policy.refuse(cause, origin);
      vertex.cause = null;
      return edges;
    });
  }
  if (uniformLoads.size > 0) replaceLoads(program, uniformLoads);
  const varying = graph.newSearch();
  graph.search(
    graph.sources.filter(({ cause }) => cause),
    varying,
    ({ dependents }) => dependents,
  );
  for (const { vertex, traits, owner } of graph.needs)
    for (const [trait, rule] of RULES) if (traits & trait && vertex.visit === varying) owner.silenced.add(rule);
}
