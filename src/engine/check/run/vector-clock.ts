// What an invocation has learnt through release and acquire, as a graph that is searched only when a race is in doubt.

/** The accesses of `party` before `time` are ordered. A party is an invocation, a subgroup or a workgroup. */
export type Epoch = readonly [party: number, time: number];

export interface VectorClock {
  /** No claim in it, or in what it includes, is later. */
  readonly time: number;
  readonly epochs: readonly Epoch[];
  readonly includes: readonly VectorClock[];
}

export function join(known: VectorClock | null, more: VectorClock | null): VectorClock | null {
  if (!known || !more) return known ?? more;
  // A loop that waits on a flag reads the same release many times.
  if (known === more || known.includes.includes(more)) return known;
  return { time: Math.max(known.time, more.time), epochs: [], includes: [known, more] };
}

/** Goes back through the graph, newest first, and no further than the questions so far have needed. */
export class ClockSearch {
  private readonly latest = new Map<number, number>();
  private readonly seen = new Set<VectorClock>();
  /** The newest is last. */
  private readonly frontier: VectorClock[];

  constructor(start: VectorClock) {
    this.frontier = [start];
  }

  covers(parties: readonly number[], time: number): boolean {
    const { frontier, latest } = this;
    while (!parties.some((party) => time < (latest.get(party) ?? 0))) {
      if ((frontier.at(-1)?.time ?? 0) <= time) return false;
      this.absorb(frontier.pop() as VectorClock);
    }
    return true;
  }

  private absorb({ epochs, includes }: VectorClock): void {
    const { frontier, latest, seen } = this;
    for (const [party, time] of epochs) latest.set(party, Math.max(time, latest.get(party) ?? 0));
    for (const included of includes) {
      if (seen.has(included)) continue;
      seen.add(included);
      frontier.splice(frontier.findLastIndex(({ time }) => time <= included.time) + 1, 0, included);
    }
  }
}
