// Happens-before through barriers. Workgroups run one after another, so one counter dates everything.
//
// A barrier alone orders no memory. An invocation's write reaches another in two steps: a release fence of a scope that
// holds both, and then a barrier that both pass. We call the write fenced after the first step, and published after
// the second. So it is enough to keep, for each invocation, scope and kind of memory, the time before which its
// accesses are published. The usual barrier does both steps for the whole workgroup, and sets one number.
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
export const enum ScopeLevel {
  Invocation,
  Subgroup,
  Workgroup,
  Device,
  Count,
}

export class BarrierOrder {
  now = 1;
  /** When the running workgroup began. */
  groupStart = 1;
  private readonly groupStarts: number[] = [];
  /** An invocation's accesses before this time are behind a release fence of at least this scope. */
  private readonly fenced: Int32Array;
  /** And behind a barrier too, after that fence. */
  private readonly published: Int32Array;
  /** By level and memory: the time before which a whole workgroup's barrier has done both for everyone. */
  private readonly publishedAtOnce = new Int32Array(ScopeLevel.Count * Memory.Count);
  /** By level and memory: the latest time that any invocation has published to the workgroup. */
  private readonly receivedByWorkgroup = new Int32Array(ScopeLevel.Count * Memory.Count);
  /** By subgroup and memory: the same, at a subgroup's barrier. */
  private readonly receivedBySubgroup: Int32Array;
  /** Whether a fence still waits for a barrier of the whole workgroup. */
  hasPendingFences = false;
  /** The time of the last barrier, and of the last fence for the device. */
  lastBarrier = 0;
  lastDeviceFence = 0;

  constructor(readonly workgroup: Workgroup) {
    this.fenced = new Int32Array(ScopeLevel.Count * Memory.Count * workgroup.invocations);
    this.published = new Int32Array(this.fenced.length);
    this.receivedBySubgroup = new Int32Array(Memory.Count * workgroup.invocations);
  }

  private at(level: ScopeLevel, memory: Memory, invocation: number): number {
    return (invocation * ScopeLevel.Count + level) * Memory.Count + memory;
  }

  /** Gives a time that is later than every access so far. */
  tick(): number {
    check(this.now < Limit.CheckedEvents, `a checked run can pass at most ${Limit.CheckedEvents} barriers and fences`);
    return ++this.now;
  }

  startGroup(): void {
    this.groupStart = this.tick();
    this.hasPendingFences = false;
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

  /** The least scope that holds both the invocation that made an earlier access and one of the running workgroup. */
  commonScope(time: number, accessor: number, invocation: number): ScopeLevel {
    if (time < this.groupStart) return ScopeLevel.Device;
    if (accessor === invocation) return ScopeLevel.Invocation;
    return (accessor ^ invocation) < this.workgroup.subgroupSize ? ScopeLevel.Subgroup : ScopeLevel.Workgroup;
  }

  isBehindBarrier(time: number, accessor: number, distance: ScopeLevel, memory: Memory): boolean {
    return (
      distance === ScopeLevel.Invocation ||
      (distance < ScopeLevel.Device && time < this.publishedBy(accessor, distance, memory))
    );
  }

  publishedByAll(memory: Memory, level: ScopeLevel = ScopeLevel.Workgroup): number {
    return this.publishedAtOnce[this.at(level, memory, 0)];
  }

  fencedBy(invocation: number, level: ScopeLevel, memory: Memory): number {
    return Math.max(this.publishedByAll(memory, level), this.fenced[this.at(level, memory, invocation)]);
  }

  publishedBy(invocation: number, level: ScopeLevel, memory: Memory): number {
    return Math.max(this.publishedByAll(memory, level), this.published[this.at(level, memory, invocation)]);
  }

  /** What barriers have handed to an invocation from its subgroup, or with a wider scope from its workgroup. */
  receivedBy(invocation: number, level: ScopeLevel, memory: Memory): number {
    if (level === ScopeLevel.Subgroup)
      return this.receivedBySubgroup[this.subgroupOf(invocation) * Memory.Count + memory];
    return Math.max(this.publishedByAll(memory, level), this.receivedByWorkgroup[this.at(level, memory, 0)]);
  }

  subgroupOf(invocation: number): number {
    return Math.floor(invocation / this.workgroup.subgroupSize);
  }

  /** `memories` has a bit for each. */
  private mark(times: Int32Array, invocation: number, scope: ScopeLevel, memories: number): void {
    if (scope === ScopeLevel.Device && memories & (1 << Memory.Buffer)) this.lastDeviceFence = this.now;
    for (let memory = 0; memory < Memory.Count; memory++)
      if (memories & (1 << memory))
        for (let level = ScopeLevel.Subgroup; level <= scope; level++)
          times[this.at(level, memory, invocation)] = this.now;
  }

  /** Like the next two, it follows a `tick`. */
  fence(invocation: number, scope: ScopeLevel, memories: number): void {
    this.hasPendingFences = true;
    this.mark(this.fenced, invocation, scope, memories);
  }

  /** A fence and a barrier for the whole workgroup at once. */
  publishAll(scope: ScopeLevel, memories: number): void {
    this.lastBarrier = this.now;
    this.mark(this.publishedAtOnce, 0, scope, memories);
  }

  /**
   * The invocation has passed a barrier with all others in a scope. A workgroup's barrier also hands on its fences for
   * the device.
   */
  publish(invocation: number, scope: ScopeLevel): void {
    const { fenced, published } = this;
    this.lastBarrier = this.now;
    const isWide = scope !== ScopeLevel.Subgroup;
    for (let level = ScopeLevel.Subgroup; level < (isWide ? ScopeLevel.Count : ScopeLevel.Workgroup); level++) {
      for (let memory = 0; memory < Memory.Count; memory++) {
        const at = this.at(level, memory, invocation);
        const team = isWide ? this.receivedByWorkgroup : this.receivedBySubgroup;
        const teamAt = isWide ? this.at(level, memory, 0) : this.subgroupOf(invocation) * Memory.Count + memory;
        published[at] = fenced[at];
        team[teamAt] = Math.max(team[teamAt], fenced[at]);
      }
    }
  }
}
