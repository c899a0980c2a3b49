// Structured control flow. A selection, a switch or a loop has a header block that names its merge block, and its
// construct is what the header dominates and the merge block does not. Constructs must nest, and a branch may leave one
// only by a merge, a break or a continue. Rather than list the blocks of each construct, which is quadratic in deep
// nests, each block gets its innermost construct from its immediate dominator. Each branch is then one look-up.
import { Dominators, type Graph } from '../../dominators.js';
import type { Block, FunctionBody } from '../../functions.js';
import { Op } from '../../generated/enums.js';
import type { Validator } from '../validator.js';

const DEEPEST_NESTING = 1023;
const NONE = -1;

const enum ConstructKind {
  Function,
  Selection,
  Switch,
  Case,
  Loop,
  Continue,
}

const CONSTRUCT_NAMES = ['function', 'selection', 'switch', 'case', 'loop', 'continue construct'];

class Construct {
  /** The nearest loop or continue construct, and the nearest switch inside that. */
  readonly loop: Construct | null;
  readonly switch: Construct | null;
  readonly isInContinue: boolean;
  readonly depth: number;
  /** For a case: the first block of the case that it falls through to. */
  fallsTo = NONE;

  constructor(
    readonly kind: ConstructKind,
    /** The block with the merge instruction. */
    readonly header: number,
    readonly first: number,
    readonly outer: Construct | null,
  ) {
    const isLoop = kind === ConstructKind.Loop || kind === ConstructKind.Continue;
    this.loop = isLoop ? this : (outer?.loop ?? null);
    this.switch = kind === ConstructKind.Switch ? this : isLoop ? null : (outer?.switch ?? null);
    this.isInContinue = kind === ConstructKind.Continue || (outer?.isInContinue ?? false);
    this.depth =
      (outer?.depth ?? 0) + (kind === ConstructKind.Case || kind === ConstructKind.Continue || !outer ? 0 : 1);
  }
}

class Structure {
  private readonly blocks: readonly Block[];
  private readonly merges: number[];
  private readonly continues: number[];
  /** For a merge block or a continue target, the header that names it. */
  private readonly namedBy: number[];
  private readonly backEdges: number[];
  private readonly dominators: Dominators;
  /** The construct that holds each block, and the one that its branches start in: they differ for a header. */
  private readonly holders: Construct[] = [];
  private readonly insides: Construct[] = [];

  constructor(
    private readonly v: Validator,
    body: FunctionBody,
    private readonly branches: Graph,
  ) {
    this.blocks = body.blocks;
    const indexOf = (id: number): number => (v.functions.blockOf(id) as Block).index;
    this.merges = this.blocks.map(({ merge }) => (merge ? indexOf(merge.operands[0]) : NONE));
    this.continues = this.blocks.map(({ merge }) =>
      merge?.opcode === Op.LoopMerge ? indexOf(merge.operands[1]) : NONE,
    );
    this.namedBy = this.blocks.map(() => NONE);
    this.backEdges = this.blocks.map(() => NONE);
    // A header leads to its merge block and its continue target, whether or not any branch does.
    const graph = branches.map((targets, i) => {
      if (this.merges[i] === NONE) return targets;
      return this.continues[i] === NONE || this.continues[i] === i
        ? [this.merges[i], ...targets]
        : [this.merges[i], this.continues[i], ...targets];
    });
    this.dominators = new Dominators(graph);
  }

  check(): void {
    const order = this.dominators.reversePostorder;
    for (const { index, merge } of this.blocks) if (merge) this.checkHeader(index);
    for (const block of order) this.place(block);
    const isSpokenFor = this.namedBy.map(() => false);
    for (const block of order) {
      for (const target of this.branches[block]) this.checkBranch(block, target);
      this.checkTerminator(block, isSpokenFor);
    }
    for (const block of order) {
      if (this.continues[block] !== NONE && this.backEdges[block] === NONE)
        this.failAtMerge(block, 'nothing branches back to this loop');
      if (this.blocks[block].terminator.opcode === Op.Switch) this.checkFallThrough(block);
    }
  }

  private name(block: number): string {
    return this.v.name(this.blocks[block].label.result);
  }

  private failAtMerge(header: number, message: string, culprit = NONE): never {
    return this.v.failAt(this.blocks[header].merge, message, this.blocks[culprit]?.label.result);
  }

  private failAtBranch(block: number, message: string, culprit = NONE): never {
    return this.v.failAt(this.blocks[block].terminator, message, this.blocks[culprit]?.label.result);
  }

  private checkHeader(header: number): void {
    const merge = this.merges[header];
    const next = this.continues[header];
    if (merge === header) this.failAtMerge(header, 'a block cannot be its own merge block', merge);
    if (merge === next) this.failAtMerge(header, 'the merge block cannot also be the continue target', merge);
    for (const named of next === NONE || next === header ? [merge] : [merge, next]) {
      const other = this.namedBy[named];
      const isReached = this.dominators.reaches(header);
      if (other !== NONE && named === merge && this.merges[other] === merge)
        this.failAtMerge(header, `${this.name(named)} is already the merge block of ${this.name(other)}`, named);
      if (isReached && this.dominators.parent[named] !== header)
        this.failAtMerge(header, `${this.name(named)} can be reached without passing this header`, named);
      if (isReached || other === NONE) this.namedBy[named] = header;
    }
  }

  private place(block: number): void {
    const dominator = this.dominators.parent[block];
    let holder: Construct;
    if (dominator === NONE) holder = new Construct(ConstructKind.Function, NONE, block, null);
    else if (this.merges[dominator] === block) holder = this.holders[dominator];
    else if (this.continues[dominator] === block)
      holder = new Construct(ConstructKind.Continue, dominator, block, this.insides[dominator]);
    else if (this.insides[dominator].kind === ConstructKind.Switch)
      holder = new Construct(ConstructKind.Case, dominator, block, this.insides[dominator]);
    else holder = this.insides[dominator];
    this.holders[block] = holder;
    const { merge, terminator } = this.blocks[block];
    const kind =
      merge?.opcode === Op.LoopMerge
        ? ConstructKind.Loop
        : terminator.opcode === Op.Switch
          ? ConstructKind.Switch
          : ConstructKind.Selection;
    this.insides[block] = merge ? new Construct(kind, block, block, holder) : holder;
    if (this.insides[block].depth > DEEPEST_NESTING)
      this.failAtMerge(block, `control flow is nested more than ${DEEPEST_NESTING} deep`);
  }

  private checkBranch(from: number, to: number): void {
    const inside = this.insides[from];
    const holder = this.holders[to];
    const { loop } = inside;
    if (this.dominators.dominates(to, from)) this.checkBackEdge(from, to);
    else if (
      holder === inside ||
      to === this.merges[inside.header] ||
      to === this.merges[inside.switch?.header ?? NONE]
    ) {
      if (inside.kind === ConstructKind.Continue && holder !== inside) this.checkBreakFromContinue(from, to, inside);
    } else if (loop && to === this.merges[loop.header]) {
      if (loop.kind === ConstructKind.Continue) this.checkBreakFromContinue(from, to, loop);
    } else if (holder.kind === ConstructKind.Case && holder.first === to && holder.header === inside.header) {
      if (inside.kind === ConstructKind.Switch) return;
      if (inside.fallsTo !== NONE && inside.fallsTo !== to)
        this.failAtBranch(from, `this case also falls through to ${this.name(inside.fallsTo)}`, to);
      inside.fallsTo = to;
    } else if (loop?.kind !== ConstructKind.Loop || to !== this.continues[loop.header]) {
      const way =
        inside.kind === ConstructKind.Function
          ? `enters a ${CONSTRUCT_NAMES[holder.kind]} other than at its start`
          : `leaves the ${CONSTRUCT_NAMES[inside.kind]} of ${this.name(inside.first)} other than by a merge, ` +
            'a break or a continue';
      this.failAtBranch(from, `the branch to ${this.name(to)} ${way}`, to);
    }
  }

  private checkBackEdge(from: number, to: number): void {
    const inside = this.insides[from];
    if (this.continues[to] === NONE)
      this.failAtBranch(from, `this branches back to ${this.name(to)}, which is not a loop header`, to);
    const isFromContinue =
      this.continues[to] === to ? from === to : inside.kind === ConstructKind.Continue && inside.header === to;
    const isLoopInContinue =
      inside.kind === ConstructKind.Loop &&
      inside.header === from &&
      inside.outer?.kind === ConstructKind.Continue &&
      inside.outer.header === to;
    if (!isFromContinue && !isLoopInContinue)
      this.failAtBranch(
        from,
        `only the end of its continue construct may branch back to the loop ${this.name(to)}`,
        to,
      );
    if (this.backEdges[to] !== NONE && this.backEdges[to] !== from)
      this.failAtBranch(from, `${this.name(this.backEdges[to])} already branches back to this loop`, to);
    this.backEdges[to] = from;
    const stray = this.branches[from].find((target) => target !== to && target !== this.merges[to]);
    if (stray !== undefined)
      this.failAtBranch(from, 'a block that branches back to its loop can otherwise only leave it', stray);
  }

  private checkBreakFromContinue(from: number, to: number, { header }: Construct): void {
    if (!this.branches[from].includes(header))
      this.failAtBranch(from, 'only the block that branches back may leave a continue construct', to);
  }

  /** A branch with no merge may leave a construct, but may not start two new paths. */
  private checkTerminator(block: number, isSpokenFor: boolean[]): void {
    const { merge, terminator } = this.blocks[block];
    const targets = this.branches[block];
    const isSelection = merge?.opcode === Op.SelectionMerge;
    if (targets.length === 0 && this.insides[block].isInContinue)
      this.failAtBranch(block, 'every path through a continue construct must reach the branch back to its loop');
    if (terminator.opcode === Op.Switch && !isSelection)
      this.failAtBranch(block, 'this needs an OpSelectionMerge before it');
    if (merge) isSpokenFor[this.merges[block]] = true;
    if (merge && !isSelection) isSpokenFor[this.continues[block]] = true;
    if (terminator.opcode === Op.Branch) return;
    if (
      !isSelection &&
      targets.length === 2 &&
      targets[0] !== targets[1] &&
      !isSpokenFor[targets[0]] &&
      !isSpokenFor[targets[1]]
    )
      this.failAtBranch(
        block,
        'this needs an OpSelectionMerge before it, since neither branch is a break or a continue',
      );
    for (const target of targets) isSpokenFor[target] = true;
  }

  private checkFallThrough(header: number): void {
    const [otherwise, ...cases] = this.branches[header];
    const fallOf = (target: number): number =>
      this.holders[target].header === header && this.holders[target].kind === ConstructKind.Case
        ? this.holders[target].fallsTo
        : NONE;
    const isDefaultListed = cases.includes(otherwise);
    const fallenInto = new Set<number>();
    for (const target of new Set(this.branches[header])) {
      if (target !== this.merges[header] && this.dominators.parent[target] !== header)
        this.failAtBranch(header, `the case ${this.name(target)} can be reached without passing this switch`, target);
      const next = fallOf(target);
      if (next !== NONE && fallenInto.has(next))
        this.failAtBranch(header, `several cases fall through to ${this.name(next)}`, next);
      fallenInto.add(next);
    }
    for (const [i, target] of cases.entries()) {
      // A default that is no case has no place in the order, so what falls into it goes where it goes.
      const next = fallOf(target) === otherwise && !isDefaultListed ? fallOf(otherwise) : fallOf(target);
      if (next !== NONE && cases[i + 1] !== next && cases[i + 1] !== target)
        this.failAtBranch(
          header,
          `the case ${this.name(target)} falls through to ${this.name(next)}, which must then be listed right after it`,
          target,
        );
    }
  }
}

export function checkConstructs(v: Validator, body: FunctionBody, branches: Graph): void {
  const { merge, terminator } = body.blocks[0];
  if (body.blocks.length > 1 || merge || terminator.opcode === Op.Switch) new Structure(v, body, branches).check();
}
