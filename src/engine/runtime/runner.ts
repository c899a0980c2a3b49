// One thread's part in a dispatch. Threads claim batches of workgroups from a counter that they share.
import type { Executable, Host, Instance } from '../targets/target.js';

export const enum Control {
  /** The first workgroup that no thread has claimed. */
  Next,
  Done,
  /** A `Stop`. */
  Stop,
  Length,
}

export const enum Stop {
  None,
  Timeout,
  Aborted,
  Crashed,
  /** A screen has seen enough. */
  Suspicious,
}

/** All that a thread needs to join a dispatch, once it has an instance of the kernel. */
export interface Share {
  readonly table: number;
  readonly frame: number;
  readonly total: number;
  readonly threads: number;
  /** By `Date.now`. */
  readonly deadline: number;
  /** The dispatch's counters, by `Control`. */
  readonly control: Uint32Array;
}

export interface Assignment extends Share {
  readonly executable: Executable;
}

/** A batch that took less than this is followed by a larger one. */
const SHORT_BATCH_MS = 0.2;

export class Runner implements Host {
  private batch = 1;
  /** How many workgroups the batch has that is under way, or 0. */
  private claimed = 0;

  constructor(
    private readonly share: Share,
    private readonly instance: Instance,
    /** Answers the probes of a checked run. */
    readonly report: Host['report'] = () => {},
  ) {}

  isStopped(): boolean {
    const { control, deadline } = this.share;
    if (deadline < Infinity && Date.now() > deadline)
      Atomics.compareExchange(control, Control.Stop, Stop.None, Stop.Timeout);
    return Atomics.load(control, Control.Stop) !== Stop.None;
  }

  /** Gives whether the batch has ended. */
  private startBatch(): boolean {
    const { control, table, frame, total, threads } = this.share;
    const left = total - Atomics.load(control, Control.Next);
    // Batches shrink towards the end, so that the threads finish together.
    const count = Math.min(this.batch, threads === 1 ? left : Math.ceil(left / (4 * threads)));
    const first = left <= 0 ? total : Atomics.add(control, Control.Next, count);
    this.claimed = Math.max(Math.min(count, total - first), 0);
    return this.claimed === 0 || this.instance.start(this, table, frame, first, first + this.claimed);
  }

  /** Runs workgroups for about so long, and says whether there is more to do. */
  runFor(ms: number): boolean {
    const { control, total } = this.share;
    for (let now = performance.now(), end = now + ms; now <= end; ) {
      if (this.isStopped()) return false;
      const isFresh = this.claimed === 0;
      const hasEnded = isFresh ? this.startBatch() : this.instance.resume();
      const start = now;
      if (hasEnded) {
        const count = this.claimed;
        this.claimed = 0;
        Atomics.add(control, Control.Done, count);
        if (Atomics.load(control, Control.Next) >= total) return false;
      }
      now = performance.now();
      if (isFresh && hasEnded && now - start < SHORT_BATCH_MS) this.batch = Math.min(2 * this.batch, total);
    }
    return true;
  }
}
