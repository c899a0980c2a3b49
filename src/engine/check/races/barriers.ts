// Fences and control barriers. `happens-before.ts` has the method.
import type { Availability } from './availability.js';
import { type Clocks, fenceFor, type GroupKnowledge, joinEach, NO_CLOCKS, type Release } from './knowledge.js';
import { has, Memory, type Program, relaxed, ScopeLevel, type Semantics } from './model.js';
import type { Timeline } from './timeline.js';
import { type Clock, join } from './vector-clock.js';

const EXECUTION = 1 << Memory.Execution;

export interface Barrier {
  /** Its execution scope. */
  readonly scope: ScopeLevel;
  readonly semantics: Semantics;
  /** What it does whatever its semantics: it releases and acquires the order of execution. */
  readonly waiting: Semantics;
  readonly isSplit: boolean;
}

export function barrierOf(scope: ScopeLevel, semantics: Semantics, isSplit: boolean): Barrier {
  return { scope, semantics, waiting: { ...relaxed(scope), releases: EXECUTION, acquires: EXECUTION }, isSplit };
}

/** Whether a barrier needs no fence to order a memory among all who wait at it. */
function ordersAlone({ scope, semantics, isSplit }: Barrier, memory: Memory): boolean {
  const isFullFence = semantics.scope >= scope && has(semantics.releases & semantics.acquires, memory);
  return !isSplit && (memory === Memory.Execution || isFullFence);
}

const only = (memory: Memory, clock: Clock): Clocks => (clock ? NO_CLOCKS.with(memory, clock) : NO_CLOCKS);

/** Each method takes the invocations that are at one instruction together, in ascending order. */
export class Barriers {
  /** A bit for each memory that a fence of the running workgroup has released. */
  private fenced = 0;
  /** The same, since the last barrier that ordered that memory in the whole workgroup. */
  private unsettled = 0;
  /** The memories whose atomics may carry the fences of other invocations. */
  private readonly relays: readonly Memory[];
  /** By the thread of a subgroup or a workgroup, and by memory: the time of its last barrier that ordered it all. */
  private readonly settled: Int32Array;

  constructor(
    private readonly timeline: Timeline,
    private readonly knowledge: GroupKnowledge,
    private readonly availability: Availability,
    private readonly program: Program,
    /** Those whose order can matter. */
    private readonly memories: readonly Memory[],
  ) {
    const hasAtomics = (memory: Memory): boolean =>
      program.sites.some((site) => site.memory === memory && site.isAtomic);
    this.relays = program.hasVulkanModel ? [] : [Memory.Buffer, Memory.Image].filter(hasAtomics);
    this.settled = new Int32Array(Memory.Count * (timeline.threadOf(ScopeLevel.Workgroup, 0) + 1));
  }

  startGroup(): void {
    this.fenced = this.unsettled = 0;
  }

  /** False if no fence has anything left for an atomic in this memory to carry, as with most counters. */
  haveNewsFor(carrier: Memory): boolean {
    return has(this.fenced, carrier) && (carrier !== Memory.Shared || this.unsettled !== 0);
  }

  /** Among those that share a scope with the invocation, all before this time happens before all from now on. */
  settledIn(scope: ScopeLevel, invocation: number, memory: Memory): number {
    const { settled } = this;
    const inWorkgroup = settled[settled.length - Memory.Count + memory];
    if (scope === ScopeLevel.Workgroup) return inWorkgroup;
    return Math.max(inWorkgroup, settled[Memory.Count * this.timeline.threadOf(scope, invocation) + memory]);
  }

  fence(invocations: readonly number[], semantics: Semantics): void {
    this.availability.makeAvailable(invocations, semantics);
    this.timeline.tick();
    this.acquireAndRelease(invocations, semantics);
    this.availability.makeVisible(invocations, semantics);
    if (this.program.hasVulkanModel) return;
    for (const invocation of invocations) this.knowledge.of(invocation).recentAcquires.add(semantics);
  }

  /** The first half of a split barrier. */
  arrive(invocations: readonly number[], { semantics, waiting }: Barrier): void {
    this.availability.makeAvailable(invocations, semantics);
    this.timeline.tick();
    this.acquireAndRelease(invocations, semantics);
    this.acquireAndRelease(invocations, waiting);
    for (const own of invocations.map((invocation) => this.knowledge.of(invocation))) own.fencesAtArrival = own.fences;
  }

  /** A whole barrier, or the second half of a split one. */
  pass(invocations: readonly number[], barrier: Barrier): void {
    const { scope, semantics, waiting, isSplit } = barrier;
    this.availability.makeAvailable(invocations, semantics);
    if (!isSplit) this.relayObserved(invocations);
    // It is a fence on both sides: it hands what atomics have read to the others, and what they hand it to later atomics.
    this.timeline.tick();
    this.acquireAndRelease(invocations, semantics);
    for (const memory of this.memories) {
      if (ordersAlone(barrier, memory)) this.meet(invocations, scope, memory);
      else if (has(this.fenced, memory)) this.showFences(invocations, barrier, memory);
    }
    this.acquireAndRelease(invocations, semantics);
    if (scope === ScopeLevel.Workgroup && this.isWhole(invocations, scope))
      for (let memory = 0; memory < Memory.Count; memory++)
        if (ordersAlone(barrier, memory)) this.unsettled &= ~(1 << memory);
    if (isSplit) for (const invocation of invocations) this.knowledge.of(invocation).acquireObserved(waiting);
    else this.relayFences(invocations);
    this.repeatAcquires(invocations, scope);
    this.availability.makeVisible(invocations, semantics);
  }

  /** Follows a `tick`. A fence that does both passes on what it has just acquired. */
  private acquireAndRelease(invocations: readonly number[], semantics: Semantics): void {
    const time = this.timeline.now;
    this.fenced |= semantics.releases;
    this.unsettled |= semantics.releases;
    let fence: Release | undefined;
    for (const invocation of invocations) {
      const own = this.knowledge.of(invocation);
      own.acquireObserved(semantics);
      if (semantics.releases === 0) continue;
      if (fence?.known !== own.known) fence = { semantics, time, known: own.known };
      own.addFence(fence);
    }
  }

  private isWhole(invocations: readonly number[], scope: ScopeLevel): boolean {
    const { timeline } = this;
    return invocations.length === timeline.endOf(scope, invocations[0]) - timeline.firstIn(scope, invocations[0]);
  }

  /** Covers what some invocations of a scope did before a time. All of them together take only one entry. */
  private epochsOf(invocations: readonly number[], scope: ScopeLevel, time: number): Clock {
    const { timeline } = this;
    if (this.isWhole(invocations, scope)) return timeline.epochOf(scope, invocations[0], time);
    return invocations.map((invocation) => timeline.epochOf(ScopeLevel.Invocation, invocation, time)).reduce(join);
  }

  /** Release, barrier and acquire in one step: each learns all that the others did and knew. */
  private meet(invocations: readonly number[], scope: ScopeLevel, memory: Memory): void {
    const { knowledge, timeline } = this;
    let clock = this.epochsOf(invocations, scope, timeline.now);
    let before: Clocks | undefined;
    for (const invocation of invocations) {
      const { known } = knowledge.of(invocation);
      if (known !== before) clock = join(clock, known[memory]);
      before = known;
    }
    // Those that knew the same go on sharing one copy of it.
    let after = NO_CLOCKS;
    before = undefined;
    for (const invocation of invocations) {
      const own = knowledge.of(invocation);
      if (own.known !== before) after = own.known.with(memory, clock);
      before = own.known;
      own.known = after;
    }
    if (this.isWhole(invocations, scope))
      this.settled[Memory.Count * timeline.threadOf(scope, invocations[0]) + memory] = timeline.now;
  }

  /** Covers a fence, if it has one, of each of some invocations within a scope. */
  private gather(
    invocations: readonly number[],
    scope: ScopeLevel,
    memory: Memory,
    fences: readonly (Release | undefined)[],
  ): Clocks {
    const [first] = fences;
    if (fences.every((fence) => fence === first))
      return first ? only(memory, join(first.known[memory], this.epochsOf(invocations, scope, first.time))) : NO_CLOCKS;
    let clock: Clock = null;
    let last: Clocks | undefined;
    for (const [i, fence] of fences.entries()) {
      if (!fence) continue;
      if (fence.known !== last) clock = join(clock, fence.known[memory]);
      last = fence.known;
      clock = join(clock, this.timeline.epochOf(ScopeLevel.Invocation, invocations[i], fence.time));
    }
    return only(memory, clock);
  }

  /** Has each invocation observe the release fences that the others passed before the barrier. */
  private showFences(invocations: readonly number[], { scope: widest, isSplit }: Barrier, memory: Memory): void {
    const { knowledge, timeline } = this;
    for (let scope = ScopeLevel.Subgroup; scope <= widest; scope++) {
      for (let start = 0, end = 0; start < invocations.length; start = end) {
        const limit = timeline.endOf(scope, invocations[start]);
        while (end < invocations.length && invocations[end] < limit) end++;
        const team = invocations.slice(start, end);
        const members = team.map((invocation) => knowledge.of(invocation));
        const fences = members.map((own) =>
          fenceFor(isSplit ? own.fencesAtArrival : own.fences, memory, scope, Memory.Execution),
        );
        const released = this.gather(team, scope, memory, fences);
        for (const own of members) own.observe(Memory.Execution, scope, released);
      }
    }
  }

  private repeatAcquires(invocations: readonly number[], scope: ScopeLevel): void {
    for (const invocation of invocations) {
      const own = this.knowledge.of(invocation);
      if (own.recentAcquires.size === 0) continue;
      for (const fence of own.recentAcquires) own.acquireObserved(fence, EXECUTION);
      if (scope === ScopeLevel.Workgroup) own.recentAcquires.clear();
    }
  }

  /** Lets any invocation's later acquire fence take what another's atomic read has found. */
  private relayObserved(invocations: readonly number[]): void {
    for (const carrier of this.relays) {
      const members = invocations.map((invocation) => this.knowledge.of(invocation));
      const observed = new Set(members.map((own) => own.observedThrough(carrier, ScopeLevel.Device)));
      const all = [...observed].reduce((some, more) => joinEach(some, more));
      for (const own of members) own.observe(carrier, ScopeLevel.Device, all);
    }
  }

  /** Lets any invocation's later atomic write carry the release fences of the others. */
  private relayFences(invocations: readonly number[]): void {
    for (const carrier of this.relays.filter((memory) => has(this.fenced, memory))) {
      const members = invocations.map((invocation) => this.knowledge.of(invocation));
      const relayed = new Set(members.map((own) => own.relayed[carrier] ?? NO_CLOCKS));
      for (const memory of this.memories) {
        const fences = members.map((own) => fenceFor(own.fences, memory, ScopeLevel.Device, carrier));
        relayed.add(this.gather(invocations, ScopeLevel.Workgroup, memory, fences));
      }
      const all = [...relayed].reduce((some, more) => joinEach(some, more));
      for (const own of members) own.relayed[carrier] = all;
    }
  }
}
