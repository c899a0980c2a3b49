// Turns a function's blocks into statements.
//
// SPIR-V's control flow is structured already: a header names the block where its construct ends. So the walk follows
// branches, and a branch is one of three things. It leads to the end of the statements that are being written, and is
// nothing. Or it leaves a loop or a switch, and is `break` or `continue`. Or it leads to a block that nothing else does,
// which is written next.
//
// A phi is a variable, which each branch to its block assigns. WGSL lacks two things. A `break` cannot leave a loop from
// inside a switch, so it sets a flag that is tested after the switch. And no clause falls into the next, so clauses that
// do are joined into one, where each but the last is under a condition.
import { Op } from '../../generated/enums.js';
import { continueOf, incoming, mergeOf } from '../../optimize/ir/flow.js';
import type { Node, Routine, Block as Source } from '../../optimize/ir/node.js';
import type { Unit } from '../../optimize/ir/unit.js';
import { refuse } from '../../reflect/webgpu/resources.js';
import { binary, literal, not, zero } from '../tree/expressions.js';
import { Action, type Block, type Expression, type Labels, Statement } from '../tree/nodes.js';
import { assign, Behavior, behaviorOf, branch, breakIf, local, loop } from '../tree/statements.js';
import { BOOL, I32, VOID, type WgslType } from '../tree/types.js';
import type { Body } from './body.js';
import { refuseOpcode } from './lacking.js';

/** More than WGSL allows, which is checked exactly once the statements have their last form. */
const MOST_DEPTH = 256;

interface SwitchExits {
  readonly merge: Source;
  /** Made when the first branch leaves the loop around it. */
  leavesLoop: Expression | null;
}

/** Where a branch can go from the statements that are being written. */
interface Exits {
  /** Where control is when it runs off their end. */
  readonly end: Source | null;
  readonly loop: { readonly merge: Source; readonly next: Source } | null;
  /** Only if it is inside that loop. */
  readonly switch: SwitchExits | null;
  /** In a continuing block: the header, to which a branch is the back edge. */
  readonly header: Source | null;
  readonly depth: number;
}

interface Clause {
  readonly start: Source;
  readonly labels: (Expression | null)[];
  fallsInto: Clause | null;
  isFallenInto: boolean;
}

export class FlowReader {
  private readonly unit: Unit;
  /** WGSL goes on after `discard`, and a loop might then never end. */
  private readonly returnsAfterDiscard: boolean;

  constructor(
    private readonly body: Body,
    private readonly routine: Routine,
    private readonly result: WgslType,
    private readonly readInstruction: (node: Node) => void,
  ) {
    this.unit = body.reader.unit;
    this.returnsAfterDiscard = routine.blocks.some(({ isLoop }) => isLoop);
  }

  read(): void {
    const { body, routine, result } = this;
    this.sequence(routine.blocks[0], { end: null, loop: null, switch: null, header: null, depth: 0 });
    if (result === VOID && body.block.at(-1)?.action === Action.Return) body.block.pop();
    else if (result !== VOID && behaviorOf(body.block) & Behavior.Next) this.emit(Action.Return, zero(result));
  }

  private emit(action: Action, value: Expression | null = null): void {
    this.body.block.push(new Statement(action, null, value));
  }

  private sequence(first: Source | null, exits: Exits): void {
    if (exits.depth > MOST_DEPTH) refuse('the statements are nested more deeply than WGSL allows');
    for (let block = first; block?.isReachable; )
      block = block.isLoop ? this.loop(block, exits) : this.block(block, exits);
  }

  /** The statements from a branch to the end of its construct. */
  private arm(from: Source, to: Source, exits: Exits): Block {
    return this.body.nested(() => this.sequence(this.follow(from, to, exits), { ...exits, depth: exits.depth + 1 }));
  }

  /** This and the next few give the block to write next, if control goes on to one. */
  private follow(from: Source, to: Source, exits: Exits): Source | null {
    this.assignPhis(from, to);
    return this.goTo(to, exits);
  }

  private goTo(to: Source, exits: Exits): Source | null {
    if (to === exits.end) return null;
    if (!this.isJump(to, exits)) return to;
    if (to === exits.loop?.merge && exits.switch) {
      exits.switch.leavesLoop ??= local(BOOL, 'leaves_loop');
      this.body.block.push(assign(exits.switch.leavesLoop, literal(BOOL, 1)));
    }
    this.emit(to === exits.loop?.next ? Action.Continue : Action.Break);
    return null;
  }

  private isJump(to: Source, exits: Exits): boolean {
    return to === exits.loop?.merge || to === exits.loop?.next || to === exits.switch?.merge;
  }

  private phi(phi: Node): Expression {
    const { values, reader } = this.body;
    if (!values.has(phi.result))
      values.set(
        phi.result,
        local(reader.types.of(this.body.typeOf(phi.result)), reader.analysed.names.of(phi.result)),
      );
    return values.get(phi.result) as Expression;
  }

  /** They all change at once, so one that another reads is copied first. */
  private assignPhis(from: Source, { phis }: Source): void {
    const { body, unit } = this;
    const assigned = new Set<number>();
    const assignments = phis.flatMap((phi) => {
      const [target, id] = [this.phi(phi), incoming(phi, from.label)];
      if (id === phi.result) return [];
      assigned.add(phi.result);
      // An undefined value is still assigned, since the variable's scope may then be narrower.
      return assign(
        target,
        assigned.has(id) && unit.node(id).opcode === Op.Phi ? body.bind(body.value(id)) : body.value(id),
      );
    });
    for (const assignment of assignments) body.block.push(assignment);
  }

  private block(block: Source, exits: Exits): Source | null {
    const { body, unit } = this;
    const { opcode, operands } = block.terminator;
    body.neighbours = block.body;
    body.insertions.clear();
    for (const node of block.body) this.readInstruction(node);
    body.reader.progress.reach(block.terminator);
    const merge = block.merge && !block.isLoop ? mergeOf(unit, block) : null;
    switch (opcode) {
      case Op.Branch:
        return this.follow(block, unit.block(operands[0]), exits);
      case Op.BranchConditional:
        return merge ? this.if(block, merge, exits) : this.exitIf(block, exits);
      case Op.Switch:
        return this.switch(block, merge as Source, exits);
      case Op.Return:
      case Op.ReturnValue:
        this.emit(Action.Return, opcode === Op.Return ? null : body.value(operands[0]));
        return null;
      case Op.Kill:
      case Op.TerminateInvocation:
        this.emit(Action.Discard);
        if (this.returnsAfterDiscard) this.emit(Action.Return, this.result === VOID ? null : zero(this.result));
        return null;
      case Op.Unreachable:
        return null;
      default:
        return refuseOpcode(opcode);
    }
  }

  private targetsOf({ terminator: { operands } }: Source): [Expression, Source, Source] {
    return [this.body.value(operands[0]), this.unit.block(operands[1]), this.unit.block(operands[2])];
  }

  private if(header: Source, merge: Source, exits: Exits): Source | null {
    const [condition, whenTrue, whenFalse] = this.targetsOf(header);
    if (whenTrue === whenFalse)
      this.sequence(this.follow(header, whenTrue, { ...exits, end: merge }), { ...exits, end: merge });
    else
      this.body.block.push(
        branch(
          condition,
          this.arm(header, whenTrue, { ...exits, end: merge }),
          this.arm(header, whenFalse, { ...exits, end: merge }),
        ),
      );
    return this.goTo(merge, exits);
  }

  /** A conditional branch that starts no construct, so that at least one of its ways leaves one. */
  private exitIf(block: Source, exits: Exits): Source | null {
    const [condition, whenTrue, whenFalse] = this.targetsOf(block);
    if (whenTrue === whenFalse) return this.follow(block, whenTrue, exits);
    if (exits.header === whenTrue) return this.backEdge(block, not(condition), whenTrue, whenFalse);
    if (exits.header === whenFalse) return this.backEdge(block, condition, whenFalse, whenTrue);
    // Of two jumps, the one that is not the end of the statements anyway is put under the condition.
    const rank = (to: Source): number => (this.isJump(to, exits) ? (to === exits.end ? 1 : 2) : 0);
    const [test, leaving, staying] =
      rank(whenTrue) >= rank(whenFalse) ? [condition, whenTrue, whenFalse] : [not(condition), whenFalse, whenTrue];
    if (rank(leaving) === 0) {
      this.body.block.push(branch(condition, this.arm(block, whenTrue, exits), this.arm(block, whenFalse, exits)));
      return null;
    }
    this.body.block.push(branch(test, this.arm(block, leaving, { ...exits, end: null })));
    return this.follow(block, staying, exits);
  }

  private backEdge(block: Source, isLast: Expression, header: Source, merge: Source): null {
    const { body } = this;
    const test = body.bind(isLast);
    const [leaving, staying] = [merge, header].map((to) => body.nested(() => this.assignPhis(block, to)));
    if (leaving.length + staying.length > 0) body.block.push(branch(test, leaving, staying));
    this.emit(Action.BreakIf, test);
    return null;
  }

  private loop(header: Source, exits: Exits): Source | null {
    const { body, unit } = this;
    const [merge, next] = [mergeOf(unit, header), continueOf(unit, header)];
    const inner: Exits = { end: next, loop: { merge, next }, switch: null, header: null, depth: exits.depth + 1 };
    const statements = body.nested(() => this.sequence(this.block(header, inner), inner));
    const continuing =
      next === header ? [] : body.nested(() => this.sequence(next, { ...inner, end: header, loop: null, header }));
    const written = loop(statements, continuing);
    // WGSL refuses a loop that nothing leaves.
    const isEndless = !merge.isReachable && behaviorOf([written]) === 0;
    if (isEndless) statements.unshift(breakIf(literal(BOOL, 0)));
    body.block.push(written);
    return this.goTo(merge, exits);
  }

  private clausesOf(header: Source, merge: Source, type: WgslType): Clause[] {
    const { operands } = header.terminator;
    const clauses = new Map<Source, Clause>();
    const add = (label: Expression | null, id: number): void => {
      const start = this.unit.block(id);
      if (!clauses.has(start)) clauses.set(start, { start, labels: [], fallsInto: null, isFallenInto: false });
      clauses.get(start)?.labels.push(label);
    };
    const values = new Set<number>();
    for (let at = 2; at < operands.length; at += 2) {
      const value = type === I32 ? operands[at] | 0 : operands[at];
      if (values.has(value)) refuse(`this switch has the case ${value} twice`);
      values.add(value);
      add(literal(type, value), operands[at + 1]);
    }
    add(null, operands[1]);
    for (const clause of clauses.values()) {
      const earlier = ({ predecessors, index }: Source): Source | undefined =>
        predecessors.find((from) => from !== header && from.index < index && from.isReachable);
      let from = clause.start === merge ? undefined : earlier(clause.start);
      while (from && !clauses.has(from)) from = earlier(from);
      if (!from) continue;
      (clauses.get(from) as Clause).fallsInto = clause;
      clause.isFallenInto = true;
    }
    return [...clauses.values()];
  }

  private switch(header: Source, merge: Source, outer: Exits): Source | null {
    const { body } = this;
    const selector = body.value(header.terminator.operands[0]);
    const own: SwitchExits = { merge, leavesLoop: null };
    const exits: Exits = { ...outer, end: merge, switch: own };
    const statement = new Statement(Action.Switch, null, selector);
    const labels: Labels[] = [];
    for (const first of this.clausesOf(header, merge, selector.type)) {
      if (first.isFallenInto) continue;
      const chain = [first];
      for (let clause = first.fallsInto; clause; clause = clause.fallsInto) chain.push(clause);
      labels.push(chain.flatMap((clause) => clause.labels));
      statement.blocks.push(
        chain.length === 1
          ? this.arm(header, first.start, exits)
          : body.nested(() => this.joined(header, selector, chain, exits)),
      );
    }
    statement.labels = labels;
    if (own.leavesLoop) body.block.push(assign(own.leavesLoop, literal(BOOL, 0)));
    body.block.push(statement);
    if (own.leavesLoop)
      body.block.push(
        branch(
          own.leavesLoop,
          body.nested(() => this.goTo(outer.loop?.merge as Source, { ...outer, end: null })),
        ),
      );
    return this.goTo(merge, outer);
  }

  /** Clauses that fall into one another. */
  private joined(header: Source, selector: Expression, chain: readonly Clause[], exits: Exits): void {
    const { body } = this;
    const hasFallen = chain.length > 2 ? local(BOOL, 'has_fallen') : null;
    if (hasFallen) body.block.push(assign(hasFallen, literal(BOOL, 0)));
    for (const { start } of chain) this.assignPhis(header, start);
    for (const [i, { start, labels, fallsInto }] of chain.entries()) {
      const inner = { ...exits, end: fallsInto?.start ?? exits.end, depth: exits.depth + 1 };
      if (!fallsInto) {
        this.sequence(start, inner);
        break;
      }
      const isDefault = labels.includes(null);
      const tested = (isDefault ? chain.slice(i + 1).flatMap((later) => later.labels) : labels) as Expression[];
      const matches = tested
        .map((label) => binary(isDefault ? '!=' : '==', selector, label))
        .reduce((all, test) => binary(isDefault ? '&&' : '||', all, test));
      const statements = body.nested(() => this.sequence(start, inner));
      if (hasFallen && i < chain.length - 2) statements.push(assign(hasFallen, literal(BOOL, 1)));
      body.block.push(branch(hasFallen && i > 0 ? binary('||', hasFallen, matches) : matches, statements));
    }
  }
}
