// What one invocation knows to have happened before its present, and what it is part way to passing on or learning.
import { has, Memory, ScopeLevel, type Semantics } from './model.js';
import { type Clock, join } from './vector-clock.js';

/** A clock for each `Memory`. It never changes, so it can be kept. */
export type Clocks = readonly Clock[];

export const NO_CLOCKS: Clocks = [null, null, null, null];

export function joinEach(known: Clocks, more: Clocks, memories = -1): Clocks {
  let joined: Clock[] | undefined;
  for (let memory = 0; memory < Memory.Count; memory++) {
    const clock = has(memories, memory) ? join(known[memory], more[memory]) : known[memory];
    if (clock === known[memory]) continue;
    joined ??= [...known];
    joined[memory] = clock;
  }
  return joined ?? known;
}

/** A release that an invocation has made. It covers what that invocation did before, and all that it knew. */
export interface Release {
  readonly semantics: Semantics;
  readonly time: number;
  readonly known: Clocks;
}

/**
 * What brings a release fence and an acquire fence together: an atomic in some memory, which both fences must then
 * name, or with `Memory.Execution` a control barrier.
 */
export type Carrier = Memory;

/** The newest of the fences that can release a memory to a scope through a carrier. */
export function fenceFor(
  fences: readonly Release[],
  memory: Memory,
  scope: ScopeLevel,
  carrier: Carrier,
): Release | undefined {
  for (const fence of fences) {
    const { releases, scope: reach } = fence.semantics;
    if (reach >= scope && has(releases, memory) && has(releases, carrier)) return fence;
  }
  return undefined;
}

const supersedes = (newer: Semantics, older: Semantics): boolean =>
  newer.scope >= older.scope && (older.releases & ~newer.releases) === 0;

const slotOf = (carrier: Carrier, scope: ScopeLevel): number => carrier * ScopeLevel.Count + scope;

class Knowledge {
  known = NO_CLOCKS;
  /** Its release fences that still count, newest first. */
  fences: readonly Release[] = [];
  /** Those at the time when it arrived at a split barrier. */
  fencesAtArrival: readonly Release[] = [];
  /** Its acquire fences since the workgroup's last barrier. */
  readonly recentAcquires = new Set<Semantics>();
  /** By carrier: what other invocations' fences released to the device, before a barrier that this one has passed. */
  readonly relayed: Clocks[] = [];
  /** The releases that have reached it and wait for an acquire fence, by their carrier and the scope that it needs. */
  private readonly observed = new Map<number, Clocks>();

  addFence(fence: Release): void {
    const kept = [fence];
    for (const older of this.fences) if (!supersedes(fence.semantics, older.semantics)) kept.push(older);
    this.fences = kept;
  }

  observedThrough(carrier: Carrier, scope: ScopeLevel): Clocks {
    return this.observed.get(slotOf(carrier, scope)) ?? NO_CLOCKS;
  }

  observe(carrier: Carrier, scope: ScopeLevel, released: Clocks): void {
    if (released === NO_CLOCKS) return;
    this.observed.set(slotOf(carrier, scope), joinEach(this.observedThrough(carrier, scope), released));
  }

  /** `carriers` has a bit for each that counts. */
  acquireObserved({ scope, acquires }: Semantics, carriers = acquires): void {
    if (this.observed.size === 0) return;
    for (const [slot, released] of this.observed)
      if (slot % ScopeLevel.Count <= scope && has(carriers, Math.floor(slot / ScopeLevel.Count)))
        this.known = joinEach(this.known, released, acquires);
  }

  get allObserved(): Clocks[] {
    return [...this.observed.values()];
  }
}

/** The knowledge of each invocation of the running workgroup. Most kernels need none. */
export class GroupKnowledge {
  private readonly all: (Knowledge | undefined)[] = [];

  startGroup(): void {
    if (this.all.length > 0) this.all.length = 0;
  }

  of(invocation: number): Knowledge {
    const { all } = this;
    while (all.length <= invocation) all.push(undefined);
    all[invocation] ??= new Knowledge();
    return all[invocation];
  }

  knownBy(invocation: number): Clocks {
    return (invocation < this.all.length && this.all[invocation]?.known) || NO_CLOCKS;
  }
}
