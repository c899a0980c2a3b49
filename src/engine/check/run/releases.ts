// Happens-before through atomics. A release, or a fence before an atomic write, leaves the writer's vector clock at the
// address. An atomic read observes that clock, and an acquire, then or at a later fence, joins it into the reader's.
import { type BarrierOrder, Memory, ScopeLevel } from './barrier-order.js';
import { ClockSearches, join, VectorClock } from './vector-clock.js';

/** Memory semantics and their scope. Each mask has a bit for a `Memory`. */
export interface Semantics {
  readonly scope: ScopeLevel;
  readonly releases: number;
  readonly acquires: number;
}

/** What a release carries is kept apart by its memory, and by whether other workgroups can acquire it. */
const CHANNELS: readonly (readonly [Memory, ScopeLevel])[] = [
  [Memory.Shared, ScopeLevel.Workgroup],
  [Memory.Buffer, ScopeLevel.Workgroup],
  [Memory.Buffer, ScopeLevel.Device],
];

/** An entry for each channel. */
type Clocks = (VectorClock | null)[];

interface ReleaseSequence {
  readonly groupStart: number;
  readonly clocks: Clocks;
}

const has = (mask: number, memory: Memory): boolean => (mask & (1 << memory)) !== 0;
const joinEach = (known: Clocks | undefined, more: Clocks | undefined): Clocks | undefined =>
  known && more && known !== more ? known.map((one, channel) => join(one, more[channel])) : (known ?? more);

export class Releases {
  /** By memory and address: what an atomic read there would find. */
  private readonly sequences = [new Map<number, ReleaseSequence>(), new Map<number, ReleaseSequence>()];
  /** By invocation: what its atomic reads have found, and the part of that which it has acquired. */
  private readonly observed = new Map<number, Clocks>();
  private readonly acquired = new Map<number, Clocks>();
  /** By channel. Most workgroups need none. */
  private searches: ClockSearches[] | null = null;

  constructor(private readonly order: BarrierOrder) {}

  startGroup(): void {
    for (const map of [this.sequences[Memory.Shared], this.observed, this.acquired]) if (map.size > 0) map.clear();
    this.searches = null;
  }

  private searchesOf(channel: number): ClockSearches {
    this.searches ??= CHANNELS.map(() => new ClockSearches());
    return this.searches[channel];
  }

  /** The numbers by which clocks know the invocation, its subgroup and its workgroup. */
  private threadsOf(time: number, invocation: number): number[] {
    const { invocations } = this.order.workgroup;
    const group = this.order.groupAt(time) * (2 * invocations + 1);
    return [group + invocation, group + invocations + this.order.subgroupOf(invocation), group + 2 * invocations];
  }

  hasAcquired(invocation: number, memory: Memory, time: number, accessor: number): boolean {
    const clocks = this.acquired.get(invocation);
    return !!clocks?.some((known, channel) => {
      if (!known || CHANNELS[channel][0] !== memory) return false;
      return this.searchesOf(channel).of(invocation, known).covers(this.threadsOf(time, accessor), time);
    });
  }

  private acquire(invocation: number, found: Clocks | undefined, { scope, acquires }: Semantics): void {
    if (!found || acquires === 0) return;
    const isTaken = ([memory, level]: readonly [Memory, ScopeLevel]): boolean =>
      has(acquires, memory) && (level < ScopeLevel.Device || scope === ScopeLevel.Device);
    const taken = found.map((known, channel) => (isTaken(CHANNELS[channel]) ? known : null));
    this.acquired.set(invocation, joinEach(this.acquired.get(invocation), taken) as Clocks);
  }

  acquireFence(invocation: number, semantics: Semantics): void {
    if (this.observed.size > 0) this.acquire(invocation, this.observed.get(invocation), semantics);
  }

  get hasObservedRelease(): boolean {
    return this.observed.size > 0;
  }

  /** At a barrier, each invocation's clocks become the join of all. */
  joinAtBarrier(invocations: readonly number[]): void {
    for (const known of [this.observed, this.acquired]) {
      const all = invocations.map((invocation) => known.get(invocation)).reduce(joinEach);
      if (all) for (const invocation of invocations) known.set(invocation, all);
    }
    if (invocations.length < this.order.workgroup.invocations) return;
    for (const [channel, clock] of this.acquired.get(0)?.entries() ?? []) this.searchesOf(channel).share(clock);
  }

  /** Whether an atomic can neither find nor make a release, as with most counters. */
  ignores(memory: Memory, { releases }: Semantics): boolean {
    const { hasPendingFences, lastDeviceFence, groupStart } = this.order;
    return this.sequences[memory].size === 0 && releases === 0 && !hasPendingFences && lastDeviceFence <= groupStart;
  }

  /** What an atomic write releases on a channel, by its own semantics or by a fence before it. */
  private released(invocation: number, channel: number, { scope, releases }: Semantics): VectorClock | null {
    const { order } = this;
    const [memory, level] = CHANNELS[channel];
    const isDeviceWide = level === ScopeLevel.Device;
    const isRelease = has(releases, memory) && (!isDeviceWide || scope === ScopeLevel.Device);
    const own = isRelease ? order.tick() : order.fencedBy(invocation, level, memory);
    const received = (from: ScopeLevel): number => order.receivedBy(invocation, from, memory);
    // Within a workgroup, a fence that a barrier has followed has nothing more to give.
    const isNews = isDeviceWide
      ? Math.max(own, received(level)) > order.groupStart
      : own > Math.max(order.groupStart, order.publishedBy(invocation, level, memory));
    if (!isNews) return null;
    const [self, subgroup, group] = this.threadsOf(order.now, invocation);
    const ofSubgroup = Math.min(own, received(ScopeLevel.Subgroup));
    const ofGroup = Math.max(received(level), Math.min(own, received(ScopeLevel.Workgroup)));
    // A release passes on what its invocation has acquired, on either channel of its memory.
    const acquired = this.acquired.get(invocation) ?? [];
    const [left = null, right = null] = acquired.filter((_, i) => CHANNELS[i][0] === memory);
    return new VectorClock(order.now, [self, own, subgroup, ofSubgroup, group, ofGroup], left, right);
  }

  read(memory: Memory, address: number, invocation: number, semantics: Semantics): void {
    const found = this.clocksAt(memory, address);
    if (!found) return;
    this.observed.set(invocation, joinEach(this.observed.get(invocation), found) as Clocks);
    this.acquire(invocation, found, semantics);
  }

  /** A write that also reads keeps what was released there before. */
  write(memory: Memory, address: number, invocation: number, semantics: Semantics, alsoReads: boolean): void {
    const sequences = this.sequences[memory];
    let own: Clocks | undefined;
    for (let channel = 0; channel < CHANNELS.length; channel++) {
      const released = this.released(invocation, channel, semantics);
      if (!released) continue;
      own ??= CHANNELS.map(() => null);
      own[channel] = released;
    }
    if (own) {
      const clocks = joinEach(alsoReads ? this.clocksAt(memory, address) : undefined, own) as Clocks;
      sequences.set(address, { groupStart: this.order.groupStart, clocks });
    } else if (!alsoReads) sequences.delete(address);
  }

  private clocksAt(memory: Memory, address: number): Clocks | undefined {
    const sequences = this.sequences[memory];
    const sequence = sequences.size > 0 ? sequences.get(address) : undefined;
    if (!sequence || sequence.groupStart === this.order.groupStart) return sequence?.clocks;
    return sequence.clocks.map((known, channel) => (CHANNELS[channel][1] === ScopeLevel.Device ? known : null));
  }
}
