// Spreads the workgroups of one dispatch over the calling thread and the workers.
import { SpvkitError } from '../../base/error.js';
import { nextTurn } from '../../base/next-turn.js';
import { counted } from '../../base/words.js';
import type { Job } from '../../job/job.js';
import type { Checker } from '../check/run/checker.js';
import type { Finding } from '../check/run/findings.js';
import { Suspicion } from '../check/stage.js';
import { canShareMemory } from '../memory-map.js';
import type { Executable } from '../targets/target.js';
import type { Pool } from './pool.js';
import type { Program } from './program.js';
import { type Assignment, Control, Runner, Stop } from './runner.js';
import type { Staging } from './staging.js';

/** The calling thread gives the event loop a turn this often. */
const SLICE_MS = 20;
const PROGRESS_MS = 50;
/** It first works alone for this long, to see whether help is worth an offer, or the start of a worker. */
const TRIAL_MS = 0.05;
const WORTH_AN_OFFER_MS = 0.05;
const WORTH_A_START_MS = 40;
/** The last batches end within about this long of each other, which is sooner than a message arrives. */
const SPIN_MS = 1;
/** Code that cannot pause may hold the calling thread until a time limit as short as this. */
const BEARABLE_WAIT_MS = 500;

export interface Resources {
  readonly memory: WebAssembly.Memory;
  readonly pool: Pool;
  /** Counters that are not in use. Making new ones would be much of a short dispatch. */
  readonly spareControls: Uint32Array[];
}

/** A dispatch has run past its time limit. */
export class TimeLimitError extends SpvkitError {
  /** Of a checked run: the loop that it was in, and what else it had found by then. */
  findings: Finding[] = [];
  silenced = 0;
}

export class Dispatch {
  private readonly assignment: Assignment;
  private isHelped = false;
  private lastProgress = 0;

  constructor(
    private readonly resources: Resources,
    private readonly program: Program,
    private readonly job: Job,
    private readonly staging: Staging,
    private readonly checker: Checker | undefined,
  ) {
    const { pool, spareControls } = resources;
    const { groups, threads = pool.cores, timeoutMs } = job;
    const [first, total] = job.range ?? [0, groups[0] * groups[1] * groups[2]];
    this.assignment = {
      executable: program.executable as Executable,
      table: staging.table,
      frame: staging.allocateFrame(program.plan),
      total,
      threads: pool.isAvailable && !checker ? Math.max(1, Math.min(threads, total)) : 1,
      deadline: timeoutMs === undefined ? Infinity : Date.now() + timeoutMs,
      control:
        spareControls.pop()?.fill(0) ??
        new Uint32Array(new (canShareMemory() ? SharedArrayBuffer : ArrayBuffer)(4 * Control.Length)),
    };
    if (first > 0) this.assignment.control.fill(first, Control.Next, Control.Done + 1);
  }

  private read(control: Control): number {
    return Atomics.load(this.assignment.control, control);
  }

  private get hasBusyWorkers(): boolean {
    return this.isHelped && this.resources.pool.worksFor(this.assignment.control);
  }

  stop(reason: Stop): void {
    Atomics.compareExchange(this.assignment.control, Control.Stop, Stop.None, reason);
  }

  private recruit(count: number): void {
    const { assignment, staging, program } = this;
    this.isHelped = true;
    this.resources.pool.post(
      Array.from({ length: count }, () => ({ ...assignment, frame: staging.allocateFrame(program.plan) })),
    );
  }

  private attend(): void {
    const { signal, onProgress } = this.job;
    if (signal?.aborted) this.stop(Stop.Aborted);
    if (this.staging.suspects(Suspicion.Race) || this.staging.suspects(Suspicion.Value)) this.stop(Stop.Suspicious);
    if (Date.now() > this.assignment.deadline) this.stop(Stop.Timeout);
    this.lastProgress ||= performance.now() - SLICE_MS;
    if (performance.now() - this.lastProgress < PROGRESS_MS) return;
    this.lastProgress = performance.now();
    onProgress?.(this.read(Control.Done), this.assignment.total);
  }

  private considerHelp(elapsedMs: number): void {
    const { pool } = this.resources;
    const { total, threads } = this.assignment;
    if (this.isHelped || threads === 1) return;
    const leftMs = elapsedMs * (total / Math.max(this.read(Control.Done), 1) - 1);
    const hasWorkers = pool.size >= threads - 1;
    if (!hasWorkers) pool.unaidedMs += leftMs;
    if (leftMs > WORTH_AN_OFFER_MS && (hasWorkers || pool.unaidedMs > WORTH_A_START_MS)) this.recruit(threads - 1);
  }

  /** With few workgroups, the trial would be a large part of the whole. But a short kernel is known to be short. */
  private get isEager(): boolean {
    const { threads, total } = this.assignment;
    if (threads === 1 || this.isHelped) return false;
    if (this.job.threads !== undefined) return true;
    return this.resources.pool.size > 0 && total < 16 * threads && !this.program.wasBrief;
  }

  /** Only a thread that is free can hear a signal or start another dispatch. */
  private get needsWorkers(): boolean {
    const { signal, timeoutMs = 0 } = this.job;
    const couldBlock = !this.program.variant.target.canPause && (signal !== undefined || timeoutMs > BEARABLE_WAIT_MS);
    return couldBlock && this.resources.pool.isAvailable && !this.checker;
  }

  private async delegate(): Promise<void> {
    const { pool } = this.resources;
    const { threads, total, control } = this.assignment;
    this.recruit(threads);
    while (pool.isAvailable && this.read(Control.Stop) === Stop.None && this.read(Control.Done) < total) {
      await pool.news(SLICE_MS);
      this.attend();
      if (!this.hasBusyWorkers) pool.relieve(control);
    }
  }

  private async workOn(runner: Runner, start: number): Promise<void> {
    do {
      this.considerHelp(performance.now() - start);
      if (!runner.runFor(SLICE_MS)) return;
      await nextTurn();
      this.attend();
    } while (this.read(Control.Stop) === Stop.None);
  }

  private async awaitWorkers(): Promise<void> {
    const { pool } = this.resources;
    pool.withdraw(this.assignment.control);
    for (const end = performance.now() + SPIN_MS; this.hasBusyWorkers && performance.now() < end; );
    while (this.hasBusyWorkers) {
      await pool.news(SLICE_MS);
      if (this.hasBusyWorkers) this.attend();
    }
  }

  private failure(done: number): SpvkitError {
    const { signal, timeoutMs } = this.job;
    const reasons = ['', `ran past its time limit of ${timeoutMs} ms`, 'was aborted', 'failed in a worker'];
    const stop = signal?.aborted ? Stop.Aborted : this.read(Control.Stop);
    const message = `the dispatch ${reasons[stop]}, after ${done} of ${counted(this.assignment.total, 'workgroup')}`;
    return stop === Stop.Timeout ? new TimeLimitError(message) : new SpvkitError(message, { cause: signal?.reason });
  }

  /** Gives the time that it took. */
  async run(): Promise<number> {
    const { assignment, job, program, resources } = this;
    const instance = program.borrow(resources.memory);
    const start = performance.now();
    try {
      if (job.signal?.aborted) this.stop(Stop.Aborted);
      else if (this.needsWorkers) await this.delegate();
      if (this.isEager) this.recruit(assignment.threads - 1);
      const runner = new Runner(assignment, instance, this.checker?.listenAt(resources.memory, assignment.frame));
      const hasMore = runner.runFor(TRIAL_MS);
      program.wasBrief = !hasMore && performance.now() - start < TRIAL_MS;
      if (hasMore) await this.workOn(runner, start);
      if (this.isHelped) await this.awaitWorkers();
    } finally {
      // Whatever went wrong, no worker may still be running when the memory is freed.
      this.stop(Stop.Crashed);
      if (this.isHelped) resources.pool.withdraw(assignment.control);
      while (this.hasBusyWorkers) await resources.pool.news(SLICE_MS);
      program.giveBack(instance);
    }
    const done = this.read(Control.Done);
    const isCutShort = done < assignment.total && this.read(Control.Stop) !== Stop.Suspicious;
    if (isCutShort || job.signal?.aborted) throw this.failure(done);
    resources.spareControls.push(assignment.control);
    return performance.now() - start;
  }
}
