// Which accesses happen before which, by barriers. Workgroups run one after another, so one counter dates everything.
import { check } from '../../../base/checks.js';
import { Limit } from '../../../base/limits.js';
import { lastAtMost } from '../../../base/source.js';
import type { Workgroup } from '../../lower/workgroup.js';

/** What a fence can order. */
export const enum Memory {
  Shared,
  Buffer,
  /** Any read, against a later write. That needs only that the invocations wait for each other. */
  Execution,
  Count,
}

/** A scope, or the least scope that holds two invocations. */
export const enum Reach {
  Invocation,
  Subgroup,
  Workgroup,
  Device,
  Count,
}

export class Order {
  now = 1;
  /** When the running workgroup began. */
  groupStart = 1;
  private readonly groupStarts: number[] = [];
  /** An invocation's accesses before this time are behind a release fence of at least this reach. */
  private readonly fenced: Int32Array;
  /** And behind a barrier too, after that fence. */
  private readonly published: Int32Array;
  /** By reach and memory: the time before which a whole workgroup's barrier has done both for everyone. */
  private readonly settled = new Int32Array(Reach.Count * Memory.Count);
  /** By reach and memory: the latest time that any invocation has published to the workgroup. */
  private readonly handedOn = new Int32Array(Reach.Count * Memory.Count);
  /** By subgroup and memory: the same, at a subgroup's barrier. */
  private readonly handedToSubgroup: Int32Array;
  /** Whether a fence still waits for a barrier of the whole workgroup. */
  hasLooseFences = false;
  /** The time of the last barrier, and of the last fence for the device. */
  lastBarrier = 0;
  lastFarFence = 0;

  constructor(readonly workgroup: Workgroup) {
    this.fenced = new Int32Array(Reach.Count * Memory.Count * workgroup.invocations);
    this.published = new Int32Array(this.fenced.length);
    this.handedToSubgroup = new Int32Array(Memory.Count * workgroup.invocations);
  }

  private at(reach: Reach, memory: Memory, invocation: number): number {
    return (invocation * Reach.Count + reach) * Memory.Count + memory;
  }

  /** Gives a time that is later than every access so far. */
  tick(): number {
    check(this.now < Limit.CheckedEvents, `a checked run can pass at most ${Limit.CheckedEvents} barriers and fences`);
    return ++this.now;
  }

  startGroup(): void {
    this.groupStart = this.tick();
    this.hasLooseFences = false;
    this.groupStarts.push(this.groupStart);
  }

  /** The time of the first access that can still matter. Each workgroup has shared memory of its own. */
  oldestIn(memory: Memory): number {
    return memory === Memory.Shared ? this.groupStart : 1;
  }

  /** How many workgroups ran before the one that was running at a time. */
  groupAt(time: number): number {
    const starts = this.groupStarts;
    return time >= this.groupStart ? starts.length - 1 : lastAtMost(starts.length, (i) => starts[i], time);
  }

  /** Between the maker of an earlier access and an invocation of the running workgroup. */
  distance(time: number, maker: number, invocation: number): Reach {
    if (time < this.groupStart) return Reach.Device;
    if (maker === invocation) return Reach.Invocation;
    return (maker ^ invocation) < this.workgroup.subgroupSize ? Reach.Subgroup : Reach.Workgroup;
  }

  isBehindBarrier(time: number, maker: number, distance: Reach, memory: Memory): boolean {
    return (
      distance === Reach.Invocation || (distance < Reach.Device && time < this.publishedBy(maker, distance, memory))
    );
  }

  settledFor(memory: Memory, reach: Reach = Reach.Workgroup): number {
    return this.settled[this.at(reach, memory, 0)];
  }

  fencedBy(invocation: number, reach: Reach, memory: Memory): number {
    return Math.max(this.settledFor(memory, reach), this.fenced[this.at(reach, memory, invocation)]);
  }

  publishedBy(invocation: number, reach: Reach, memory: Memory): number {
    return Math.max(this.settledFor(memory, reach), this.published[this.at(reach, memory, invocation)]);
  }

  /** What barriers have handed to an invocation from its subgroup, or with a wider reach from its workgroup. */
  handedTo(invocation: number, reach: Reach, memory: Memory): number {
    if (reach === Reach.Subgroup) return this.handedToSubgroup[this.subgroupOf(invocation) * Memory.Count + memory];
    return Math.max(this.settledFor(memory, reach), this.handedOn[this.at(reach, memory, 0)]);
  }

  subgroupOf(invocation: number): number {
    return Math.floor(invocation / this.workgroup.subgroupSize);
  }

  /** `memories` has a bit for each. */
  private mark(times: Int32Array, invocation: number, scope: Reach, memories: number): void {
    if (scope === Reach.Device && memories & (1 << Memory.Buffer)) this.lastFarFence = this.now;
    for (let memory = 0; memory < Memory.Count; memory++)
      if (memories & (1 << memory))
        for (let reach = Reach.Subgroup; reach <= scope; reach++) times[this.at(reach, memory, invocation)] = this.now;
  }

  /** Like the next two, it follows a `tick`. */
  fence(invocation: number, scope: Reach, memories: number): void {
    this.hasLooseFences = true;
    this.mark(this.fenced, invocation, scope, memories);
  }

  /** A fence and a barrier for the whole workgroup at once. */
  settle(scope: Reach, memories: number): void {
    this.lastBarrier = this.now;
    this.mark(this.settled, 0, scope, memories);
  }

  /** The invocation has met all others in a scope. A workgroup's barrier also hands on its fences for the device. */
  publish(invocation: number, scope: Reach): void {
    const { fenced, published } = this;
    this.lastBarrier = this.now;
    const isWide = scope !== Reach.Subgroup;
    for (let reach = Reach.Subgroup; reach < (isWide ? Reach.Count : Reach.Workgroup); reach++) {
      for (let memory = 0; memory < Memory.Count; memory++) {
        const at = this.at(reach, memory, invocation);
        const team = isWide ? this.handedOn : this.handedToSubgroup;
        const teamAt = isWide ? this.at(reach, memory, 0) : this.subgroupOf(invocation) * Memory.Count + memory;
        published[at] = fenced[at];
        team[teamAt] = Math.max(team[teamAt], fenced[at]);
      }
    }
  }
}
