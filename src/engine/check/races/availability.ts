// Availability and visibility, which is how the model speaks of caches.
//
// It is not enough that a write happens before a read. On the way, the write must be made available to a scope that
// holds both invocations, and then visible from it to the reader. A coherent access does its own half. Otherwise the
// `MakeAvailable` or `MakeVisible` of a barrier or an atomic must, or a chain of them: each widens the scope, and is
// made within the scope of the one before. Few kernels count on these, so they are only logged, and a chain is looked
// for when a pair of accesses needs one.
import { lastAtMost } from '../../../base/source.js';
import type { GroupKnowledge } from './knowledge.js';
import { type Access, has, Memory, type Program, ScopeLevel, type Semantics, widestScope } from './model.js';
import type { Timeline } from './timeline.js';
import type { Clock } from './vector-clock.js';

/** An access, or an availability or visibility operation. */
export interface Step {
  readonly invocation: number;
  readonly time: number;
  readonly scope: ScopeLevel;
  /** What its invocation knew then. */
  readonly known: Clock;
}

/** One workgroup's operations of one kind, oldest first, by invocation, memory and scope. */
type Log = Map<number, Step[]>;

const keyOf = (invocation: number, memory: Memory, scope: ScopeLevel): number =>
  (invocation * Memory.Count + memory) * ScopeLevel.Count + scope;

/** How many steps at the start of a list pass a test that none after a failure passes. */
function countWhile(steps: readonly Step[], test: (step: Step) => boolean): number {
  return test(steps[0]) ? lastAtMost(steps.length, (i) => Number(!test(steps[i])), 0) + 1 : 0;
}

/** A bit for each memory in which one of these accesses is not coherent enough for everyone. */
function memoriesInNeed(sites: readonly Access[]): number {
  const needy = sites.filter(({ isPrivate, coherence, memory }) => !isPrivate && coherence < widestScope(memory));
  return needy.reduce((mask, { memory }) => mask | (1 << memory), 0);
}

export class Availability {
  /** By the number of the workgroup. */
  private readonly madeAvailable = new Map<number, Log>();
  private readonly madeVisible: Log = new Map();
  private readonly needsAvailable: number;
  private readonly needsVisible: number;

  constructor(
    private readonly timeline: Timeline,
    private readonly knowledge: GroupKnowledge,
    { sites }: Program,
  ) {
    this.needsAvailable = memoriesInNeed(sites.filter(({ writes }) => writes));
    this.needsVisible = memoriesInNeed(sites.filter(({ reads }) => reads));
  }

  startGroup(): void {
    const { timeline, madeAvailable, madeVisible } = this;
    const lastTime = timeline.groupStart - 1;
    if (madeVisible.size > 0) madeVisible.clear();
    if (madeAvailable.size > 0 && !timeline.hasReleased(lastTime)) madeAvailable.delete(timeline.groupAt(lastTime));
  }

  makeAvailable(invocations: readonly number[], { scope, makesAvailable }: Semantics): void {
    if ((makesAvailable & this.needsAvailable) === 0) return;
    const group = this.timeline.groupAt(this.timeline.now);
    const log = this.madeAvailable.get(group) ?? new Map();
    this.madeAvailable.set(group, log);
    this.note(log, invocations, scope, makesAvailable & this.needsAvailable);
  }

  makeVisible(invocations: readonly number[], { scope, makesVisible }: Semantics): void {
    if (makesVisible & this.needsVisible)
      this.note(this.madeVisible, invocations, scope, makesVisible & this.needsVisible);
  }

  private note(log: Log, invocations: readonly number[], scope: ScopeLevel, memories: number): void {
    // No access has the same time.
    const time = this.timeline.tick();
    this.timeline.tick();
    for (let memory = 0; memory < Memory.Execution; memory++) {
      for (const invocation of has(memories, memory) ? invocations : []) {
        const key = keyOf(invocation, memory, scope);
        const step = { invocation, time, scope, known: this.knowledge.knownBy(invocation)[memory] };
        if (!log.get(key)?.push(step)) log.set(key, [step]);
      }
    }
  }

  happensBefore(first: Step, second: Step): boolean {
    const { timeline } = this;
    const isOwn =
      first.invocation === second.invocation && timeline.groupAt(first.time) === timeline.groupAt(second.time);
    return isOwn ? first.time < second.time : timeline.covers(second.known, first.time, first.invocation);
  }

  /** Whether a chain makes a write available to a scope, at a step that passes the test. */
  isAvailable(write: Step, memory: Memory, scope: ScopeLevel, test: (last: Step) => boolean): boolean {
    const log = this.madeAvailable.get(this.timeline.groupAt(write.time));
    const earliestAfter = (from: Step, steps: readonly Step[]): Step | undefined =>
      steps[countWhile(steps, (step) => !this.happensBefore(from, step))];
    return this.hasChain(log, write, memory, scope, earliestAfter, test);
  }

  /** Whether a chain makes writes in a scope visible to a read, from a step that passes the test. */
  isVisible(read: Step, memory: Memory, scope: ScopeLevel, test: (first: Step) => boolean): boolean {
    const latestBefore = (from: Step, steps: readonly Step[]): Step | undefined =>
      steps[countWhile(steps, (step) => this.happensBefore(step, from)) - 1];
    return this.hasChain(this.madeVisible, read, memory, scope, latestBefore, test);
  }

  /** Goes outwards from an access. Of one invocation's operations with one scope, only the nearest can matter. */
  private hasChain(
    log: Log | undefined,
    access: Step,
    memory: Memory,
    goal: ScopeLevel,
    nearest: (from: Step, steps: readonly Step[]) => Step | undefined,
    test: (step: Step) => boolean,
  ): boolean {
    if (access.scope >= goal) return test(access);
    if (!log?.size) return false;
    const goesOn = (invocation: number): boolean => {
      for (let scope = access.scope + 1; scope < ScopeLevel.Count; scope++) {
        const steps = log.get(keyOf(invocation, memory, scope));
        const next = steps && nearest(access, steps);
        if (next && this.hasChain(log, next, memory, goal, nearest, test)) return true;
      }
      return false;
    };
    return goesOn(access.invocation) || this.timeline.membersOf(access.scope, access.invocation).some(goesOn);
  }
}
