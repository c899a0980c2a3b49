// What an invocation has learnt through release and acquire.
//
// A vector clock says, for each thread, up to what time its accesses happen before the present. A dispatch can have
// millions of threads, so a clock is not stored as a vector. It is a node in a graph: a release adds a few epochs to
// the clocks before it, and a join is a node over two. Both take constant time. An entry is looked up only when an
// access is not ordered by barriers, and then by a search that goes back no further than that access's time.

/**
 * Pairs of a thread and a time: that thread's accesses before that time are ordered. A thread is an invocation, or a
 * whole subgroup or workgroup whose accesses a barrier has gathered.
 */
export type Epochs = readonly number[];

const NO_EPOCHS: Epochs = [];

export class VectorClock {
  constructor(
    /** No epoch in it, or in the clocks that it includes, is later. */
    readonly time: number,
    readonly epochs: Epochs,
    readonly left: VectorClock | null,
    readonly right: VectorClock | null,
  ) {}
}

export function join(known: VectorClock | null, more: VectorClock | null): VectorClock | null {
  if (!known || !more) return known ?? more;
  // A loop that waits on a flag reads the same release many times.
  if (known === more || known.left === more || known.right === more) return known;
  return new VectorClock(Math.max(known.time, more.time), NO_EPOCHS, known, more);
}

/** Works out the entries of a clock, newest first, and keeps its progress from one question to the next. */
export class ClockSearch {
  private readonly latest = new Map<number, number>();
  private readonly seen = new Set<VectorClock>();
  /** The newest is last. */
  private readonly frontier: VectorClock[] = [];

  /** `shared` is the search of a clock that this one includes. What that has met, this one leaves to it. */
  constructor(private readonly shared: ClockSearch | null = null) {}

  /** Joins a clock into the one that is searched. */
  include(clock: VectorClock | null): void {
    const { frontier, seen } = this;
    if (!clock || seen.has(clock) || this.shared?.seen.has(clock)) return;
    seen.add(clock);
    frontier.splice(frontier.findLastIndex(({ time }) => time <= clock.time) + 1, 0, clock);
  }

  /** Whether the clock orders what one of these threads did at a time. */
  covers(threads: readonly number[], time: number): boolean {
    const { frontier, latest } = this;
    if (this.shared?.covers(threads, time)) return true;
    while (!threads.some((thread) => time < (latest.get(thread) ?? 0))) {
      if ((frontier.at(-1)?.time ?? 0) <= time) return false;
      this.absorb(frontier.pop() as VectorClock);
    }
    return true;
  }

  private absorb({ epochs, left, right }: VectorClock): void {
    const { latest } = this;
    for (let i = 0; i < epochs.length; i += 2)
      latest.set(epochs[i], Math.max(epochs[i + 1], latest.get(epochs[i]) ?? 0));
    this.include(left);
    this.include(right);
  }
}

/**
 * The searches of one workgroup. Clocks only grow, so no search starts again from nothing: what everyone knows since
 * the last barrier has one search that lasts, and an invocation whose clock has grown takes its old search along.
 */
export class ClockSearches {
  private readonly shared = new ClockSearch();
  private readonly byClock = new Map<VectorClock, ClockSearch>();
  private readonly lastAsked = new Map<number, VectorClock>();

  /** From now on, every invocation's clock includes this one. */
  share(clock: VectorClock | null): void {
    this.shared.include(clock);
    if (this.byClock.size === 0) return;
    this.byClock.clear();
    this.lastAsked.clear();
  }

  of(invocation: number, clock: VectorClock): ClockSearch {
    const { byClock, lastAsked } = this;
    const earlier = lastAsked.get(invocation) ?? clock;
    lastAsked.set(invocation, clock);
    let search = byClock.get(clock);
    if (search) return search;
    search = byClock.get(earlier) ?? new ClockSearch(this.shared);
    search.include(clock);
    byClock.delete(earlier);
    byClock.set(clock, search);
    return search;
  }
}
