// Order that passes through atomics: a release, or a fence before an atomic write, and an acquire of what it wrote.
import { type Claim, join, type Knowledge, Search } from './knowledge.js';
import { Memory, type Order, Reach } from './order.js';

/** Memory semantics and their scope. Each mask has a bit for a `Memory`. */
export interface Semantics {
  readonly scope: Reach;
  readonly releases: number;
  readonly acquires: number;
}

/** What a release carries is kept apart by its memory, and by whether other workgroups can acquire it. */
const CHANNELS: readonly (readonly [Memory, Reach])[] = [
  [Memory.Shared, Reach.Workgroup],
  [Memory.Buffer, Reach.Workgroup],
  [Memory.Buffer, Reach.Device],
];

/** An entry for each channel. */
type Carried = (Knowledge | null)[];

interface Sequence {
  readonly groupStart: number;
  readonly carried: Carried;
}

const has = (mask: number, memory: Memory): boolean => (mask & (1 << memory)) !== 0;
const joinEach = (known: Carried | undefined, more: Carried | undefined): Carried | undefined =>
  known && more && known !== more ? known.map((one, channel) => join(one, more[channel])) : (known ?? more);

export class Releases {
  /** By memory and address: what an atomic read there would find. */
  private readonly sequences = [new Map<number, Sequence>(), new Map<number, Sequence>()];
  /** By invocation: what its atomic reads have found, and the part of that which it has acquired. */
  private readonly observed = new Map<number, Carried>();
  private readonly acquired = new Map<number, Carried>();
  private readonly searches = new Map<Knowledge, Search>();

  constructor(private readonly order: Order) {}

  startGroup(): void {
    for (const map of [this.sequences[Memory.Shared], this.observed, this.acquired, this.searches])
      if (map.size > 0) map.clear();
  }

  /** The invocation, its subgroup and its workgroup. */
  private partiesOf(time: number, invocation: number): number[] {
    const { invocations } = this.order.workgroup;
    const group = this.order.groupAt(time) * (2 * invocations + 1);
    return [group + invocation, group + invocations + this.order.subgroupOf(invocation), group + 2 * invocations];
  }

  hasAcquired(invocation: number, memory: Memory, time: number, maker: number): boolean {
    const carried = this.acquired.get(invocation);
    return !!carried?.some((known, channel) => {
      if (!known || CHANNELS[channel][0] !== memory) return false;
      if (!this.searches.has(known)) this.searches.set(known, new Search(known));
      return this.searches.get(known)?.covers(this.partiesOf(time, maker), time);
    });
  }

  private acquire(invocation: number, found: Carried | undefined, { scope, acquires }: Semantics): void {
    if (!found || acquires === 0) return;
    const isTaken = ([memory, reach]: readonly [Memory, Reach]): boolean =>
      has(acquires, memory) && (reach < Reach.Device || scope === Reach.Device);
    const taken = found.map((known, channel) => (isTaken(CHANNELS[channel]) ? known : null));
    this.acquired.set(invocation, joinEach(this.acquired.get(invocation), taken) as Carried);
  }

  acquireFence(invocation: number, semantics: Semantics): void {
    if (this.observed.size > 0) this.acquire(invocation, this.observed.get(invocation), semantics);
  }

  get knowsAnything(): boolean {
    return this.observed.size > 0;
  }

  /** At a barrier, the invocations pool what they know. */
  meet(invocations: readonly number[]): void {
    for (const known of [this.observed, this.acquired]) {
      const all = invocations.map((invocation) => known.get(invocation)).reduce(joinEach);
      if (all) for (const invocation of invocations) known.set(invocation, all);
    }
  }

  /** Whether an atomic can neither find nor make a release, as with most counters. */
  ignores(memory: Memory, { releases }: Semantics): boolean {
    const { hasLooseFences, lastFarFence, groupStart } = this.order;
    return this.sequences[memory].size === 0 && releases === 0 && !hasLooseFences && lastFarFence <= groupStart;
  }

  /** What an atomic write releases on a channel, by its own semantics or by a fence before it. */
  private released(invocation: number, channel: number, { scope, releases }: Semantics): Knowledge | null {
    const { order } = this;
    const [memory, reach] = CHANNELS[channel];
    const isFar = reach === Reach.Device;
    const isRelease = has(releases, memory) && (!isFar || scope === Reach.Device);
    const own = isRelease ? order.tick() : order.fencedBy(invocation, reach, memory);
    const handed = (from: Reach): number => order.handedTo(invocation, from, memory);
    // Within a workgroup, a fence that a barrier has followed has nothing more to give.
    const isNews = isFar
      ? Math.max(own, handed(reach)) > order.groupStart
      : own > Math.max(order.groupStart, order.publishedBy(invocation, reach, memory));
    if (!isNews) return null;
    const [self, subgroup, group] = this.partiesOf(order.now, invocation);
    const claims: Claim[] = [
      [self, own],
      [subgroup, Math.min(own, handed(Reach.Subgroup))],
      [group, Math.max(handed(reach), Math.min(own, handed(Reach.Workgroup)))],
    ];
    const acquired = this.acquired.get(invocation) ?? [];
    const includes = acquired.filter((known, i): known is Knowledge => known !== null && CHANNELS[i][0] === memory);
    return { time: order.now, claims, includes };
  }

  read(memory: Memory, address: number, invocation: number, semantics: Semantics): void {
    const found = this.carriedAt(memory, address);
    if (!found) return;
    this.observed.set(invocation, joinEach(this.observed.get(invocation), found) as Carried);
    this.acquire(invocation, found, semantics);
  }

  /** A write that also reads keeps what was released there before. */
  write(memory: Memory, address: number, invocation: number, semantics: Semantics, alsoReads: boolean): void {
    const sequences = this.sequences[memory];
    let own: Carried | undefined;
    for (let channel = 0; channel < CHANNELS.length; channel++) {
      const released = this.released(invocation, channel, semantics);
      if (!released) continue;
      own ??= CHANNELS.map(() => null);
      own[channel] = released;
    }
    if (own) {
      const carried = joinEach(alsoReads ? this.carriedAt(memory, address) : undefined, own) as Carried;
      sequences.set(address, { groupStart: this.order.groupStart, carried });
    } else if (!alsoReads) sequences.delete(address);
  }

  private carriedAt(memory: Memory, address: number): Carried | undefined {
    const sequences = this.sequences[memory];
    const sequence = sequences.size > 0 ? sequences.get(address) : undefined;
    if (!sequence || sequence.groupStart === this.order.groupStart) return sequence?.carried;
    return sequence.carried.map((known, channel) => (CHANNELS[channel][1] === Reach.Device ? known : null));
  }
}
