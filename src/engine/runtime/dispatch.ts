// Spreads the workgroups of one dispatch over the calling thread and the workers.
import { SpvkitError } from '../../base/error.js';
import { counted } from '../../base/words.js';
import type { Checker } from '../check/run/checker.js';
import type { RunOptions } from '../options.js';
import type { Kernel } from './cache.js';
import { canShareMemory, theHeap } from './heap.js';
import { coreCount, thePool } from './pool.js';
import type { Staging } from './staging.js';
import { Control, type Job, joinJob, Stop } from './worker.js';

/** The calling thread gives the event loop a turn this often. */
const SLICE_MS = 50;
/** It first works alone for this long, to see whether help is worth a message, or the start of a worker. */
const TRIAL_MS = 0.3;
const WORTH_A_MESSAGE_MS = 0.3;
const WORTH_A_START_MS = 40;
/** The last batches end within about this long of each other, which is sooner than a message arrives. */
const SPIN_MS = 1;

/** The time that dispatches have gone without workers that they could have used. */
let unaidedMs = 0;

const nextTurn = (): Promise<void> => new Promise((resume) => (globalThis.setImmediate ?? setTimeout)(() => resume()));

class Dispatch {
  private readonly pool = thePool();
  private readonly job: Job;
  private isHelped = false;

  constructor(
    private readonly kernel: Kernel,
    private readonly staging: Staging,
    private readonly options: RunOptions,
    checker: Checker | undefined,
  ) {
    const { groups, threads = coreCount(), timeoutMs = Number.POSITIVE_INFINITY } = options;
    const total = groups[0] * groups[1] * groups[2];
    const frame = staging.allocate(kernel.plan.frameBytes);
    this.job = {
      module: kernel.module,
      memory: theHeap().memory,
      table: staging.table,
      frame,
      total,
      threads: this.pool.isAvailable && !checker ? Math.max(1, Math.min(threads, total)) : 1,
      deadline: Date.now() + timeoutMs,
      control: new Uint32Array(new (canShareMemory() ? SharedArrayBuffer : ArrayBuffer)(4 * Control.Length)),
      report: checker?.listenAt(frame),
    };
  }

  private read(control: Control): number {
    return Atomics.load(this.job.control, control);
  }

  private stop(reason: Stop): void {
    Atomics.compareExchange(this.job.control, Control.Stop, Stop.None, reason);
  }

  private recruit(count: number): void {
    this.isHelped = true;
    this.pool.post(
      Array.from({ length: count }, () => ({ ...this.job, frame: this.staging.allocate(this.kernel.plan.frameBytes) })),
    );
  }

  private attend(): void {
    if (this.options.signal?.aborted) this.stop(Stop.Aborted);
    if (Date.now() > this.job.deadline) this.stop(Stop.Timeout);
    this.options.onProgress?.(this.read(Control.Done), this.job.total);
  }

  private considerHelp(elapsedMs: number): void {
    const { total, threads } = this.job;
    if (this.isHelped || threads === 1) return;
    const leftMs = elapsedMs * (total / this.read(Control.Done) - 1);
    const hasWorkers = this.pool.size >= threads - 1;
    if (!hasWorkers) unaidedMs += leftMs;
    if (leftMs > WORTH_A_MESSAGE_MS && (hasWorkers || unaidedMs > WORTH_A_START_MS)) this.recruit(threads - 1);
  }

  private async work(): Promise<void> {
    const { threads, total } = this.job;
    // With few workgroups, the trial would be a large part of the whole.
    const isEager = this.options.threads !== undefined || (this.pool.size > 0 && total < 16 * threads);
    if (isEager && threads > 1 && !this.isHelped) this.recruit(threads - 1);
    const runFor = joinJob(this.job);
    const start = performance.now();
    if (!runFor(TRIAL_MS)) return;
    this.considerHelp(performance.now() - start);
    while (runFor(SLICE_MS)) {
      this.considerHelp(performance.now() - start);
      await nextTurn();
      this.attend();
    }
  }

  /** An abort can be heard only by a thread that is free, so then the workers do everything. */
  private async delegate(): Promise<void> {
    this.recruit(this.job.threads);
    while (this.pool.isAvailable && this.read(Control.Stop) === Stop.None) {
      await this.pool.news(SLICE_MS);
      if (this.read(Control.Done) === this.job.total) return;
      this.attend();
    }
  }

  private whyStopped(): string {
    const { signal, timeoutMs } = this.options;
    if (signal?.aborted) return 'was aborted';
    return this.read(Control.Stop) === Stop.Timeout
      ? `ran past its time limit of ${timeoutMs} ms`
      : 'failed in a worker';
  }

  async run(): Promise<void> {
    const { job, options, pool } = this;
    try {
      if (options.signal?.aborted) this.stop(Stop.Aborted);
      else if (options.signal && pool.isAvailable && !job.report) await this.delegate();
      await this.work();
      for (const end = performance.now() + SPIN_MS; this.read(Control.Busy) > 0 && performance.now() < end; );
      while (this.read(Control.Busy) > 0) {
        await pool.news(SLICE_MS);
        if (this.read(Control.Busy) > 0) this.attend();
      }
    } finally {
      // Whatever went wrong, no worker may still be running when the memory is freed.
      this.stop(Stop.Crashed);
      while (this.read(Control.Busy) > 0) await pool.news(SLICE_MS);
    }
    const done = this.read(Control.Done);
    if (done === job.total && !options.signal?.aborted) return;
    throw new SpvkitError(`the dispatch ${this.whyStopped()}, after ${done} of ${counted(job.total, 'workgroup')}`, {
      cause: options.signal?.reason,
    });
  }
}

export const dispatch = (kernel: Kernel, staging: Staging, options: RunOptions, checker?: Checker): Promise<void> =>
  new Dispatch(kernel, staging, options, checker).run();
