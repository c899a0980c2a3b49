// Which accesses happen before which, by barriers. Workgroups run one after another, so one counter dates everything.
import { check } from '../../../base/checks.js';
import { Limit } from '../../../base/limits.js';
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

  constructor(readonly workgroup: Workgroup) {
    this.fenced = new Int32Array(Reach.Count * Memory.Count * workgroup.invocations);
    this.published = new Int32Array(this.fenced.length);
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
    this.groupStarts.push(this.groupStart);
  }

  /** How many workgroups ran before the one that was running at a time. */
  groupAt(time: number): number {
    let [low, high] = [0, this.groupStarts.length - 1];
    if (time >= this.groupStart) return high;
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (this.groupStarts[middle] <= time) low = middle;
      else high = middle - 1;
    }
    return low;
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

  fencedBy(invocation: number, reach: Reach, memory: Memory): number {
    return this.fenced[this.at(reach, memory, invocation)];
  }

  publishedBy(invocation: number, reach: Reach, memory: Memory): number {
    return this.published[this.at(reach, memory, invocation)];
  }

  fence(invocation: number, scope: Reach, memory: Memory, time: number): void {
    for (let reach = Reach.Subgroup; reach <= scope; reach++) this.fenced[this.at(reach, memory, invocation)] = time;
  }

  /** The invocation has met all others in a scope. A workgroup's barrier also hands on its fences for the device. */
  publish(invocation: number, scope: Reach): void {
    const end = this.at(scope === Reach.Subgroup ? Reach.Workgroup : Reach.Count, 0, invocation);
    for (let at = this.at(Reach.Subgroup, 0, invocation); at < end; at++) this.published[at] = this.fenced[at];
  }
}
