// Workgroups run one after another, so one counter dates every event, and an event's time tells its workgroup.
import { check } from '../../../base/checks.js';
import { Limit } from '../../../base/limits.js';
import { lastAtMost } from '../../../base/source.js';
import type { Workgroup } from '../../lower/workgroup.js';
import { ScopeLevel } from './model.js';
import { type Clock, covers, epoch } from './vector-clock.js';

const UNRELEASED = -1;

export class Timeline {
  now = 1;
  /** When the running workgroup began. */
  groupStart = 1;
  private readonly groupStarts: number[] = [];
  /**
   * Clocks know each invocation as a thread, and each subgroup and workgroup as one more, for what all its invocations
   * did. This is each workgroup's first thread. One that released nothing to the others hands its numbers on.
   */
  private readonly firstThreads: number[] = [];
  private firstThread = 0;
  /** By scope: the size of an instance, and its first thread within a workgroup's. */
  private readonly sizes: readonly number[];
  private readonly offsets: readonly number[];

  constructor(readonly workgroup: Workgroup) {
    const { invocations, subgroupSize } = workgroup;
    const threads = invocations + Math.ceil(invocations / subgroupSize);
    this.sizes = [1, subgroupSize, invocations];
    this.offsets = [0, invocations, threads, threads + 1];
  }

  /** Gives a time that is later than every event so far. */
  tick(): number {
    check(this.now < Limit.CheckedEvents, `a checked run can pass at most ${Limit.CheckedEvents} barriers and fences`);
    return ++this.now;
  }

  startGroup(): void {
    if (this.groupStarts.length > 0 && this.hasReleased(this.now)) this.firstThread += this.offsets[ScopeLevel.Device];
    check(
      this.firstThread < Limit.CheckedReleasers,
      `at most ${Limit.CheckedReleasers} invocations of a checked run can release data to other workgroups`,
    );
    this.groupStart = this.tick();
    this.groupStarts.push(this.groupStart);
    this.firstThreads.push(UNRELEASED);
  }

  /** The running workgroup has released something that others can acquire. */
  noteRelease(): void {
    this.firstThreads[this.firstThreads.length - 1] = this.firstThread;
  }

  /** If not, nothing that a finished workgroup did can happen before anything in another. */
  hasReleased(time: number): boolean {
    return this.firstThreads[this.groupAt(time)] !== UNRELEASED;
  }

  /** How many workgroups ran before the one that was running at a time. */
  groupAt(time: number): number {
    const starts = this.groupStarts;
    return time >= this.groupStart ? starts.length - 1 : lastAtMost(starts.length, (i) => starts[i], time);
  }

  /** The least scope that holds both the invocation of an earlier event and one of the running workgroup. */
  commonScope(time: number, earlier: number, invocation: number): ScopeLevel {
    if (time < this.groupStart) return ScopeLevel.Device;
    if (earlier === invocation) return ScopeLevel.Invocation;
    return (earlier ^ invocation) < this.workgroup.subgroupSize ? ScopeLevel.Subgroup : ScopeLevel.Workgroup;
  }

  /** The first of the invocations that share a scope with this one. The scope is a workgroup at most. */
  firstIn(scope: ScopeLevel, invocation: number): number {
    return invocation - (invocation % this.sizes[scope]);
  }

  /** The index after the last of them. */
  endOf(scope: ScopeLevel, invocation: number): number {
    return Math.min(this.firstIn(scope, invocation) + this.sizes[scope], this.workgroup.invocations);
  }

  membersOf(scope: ScopeLevel, invocation: number): number[] {
    const members: number[] = [];
    const end = this.endOf(scope, invocation);
    for (let member = this.firstIn(scope, invocation); member < end; member++) members.push(member);
    return members;
  }

  /** The number, within its workgroup, of the invocation or of its subgroup or workgroup. */
  threadOf(scope: ScopeLevel, invocation: number): number {
    return this.offsets[scope] + Math.floor(invocation / this.sizes[scope]);
  }

  /** Covers what all that share a scope with an invocation of the running workgroup did before a time. */
  epochOf(scope: ScopeLevel, invocation: number, time: number): Clock {
    return epoch(this.firstThread + this.threadOf(scope, invocation), time);
  }

  /** Whether a clock covers what an invocation did at a time. */
  covers(clock: Clock, time: number, invocation: number): boolean {
    if (clock === null) return false;
    const first = time >= this.groupStart ? this.firstThread : this.firstThreads[this.groupAt(time)];
    if (first === UNRELEASED) return false;
    for (let scope = ScopeLevel.Workgroup; scope >= ScopeLevel.Invocation; scope--)
      if (covers(clock, first + this.threadOf(scope, invocation), time)) return true;
    return false;
  }
}
