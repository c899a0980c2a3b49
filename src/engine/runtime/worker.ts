// What every thread does. A worker is started from the text of these two functions, so they may name nothing else.

export const enum Control {
  /** The first workgroup that no thread has claimed. */
  Next,
  Done,
  /** How many workers may be touching the dispatch's memory. */
  Busy,
  /** A `Stop`. */
  Stop,
  Length,
}

export const enum Stop {
  None,
  Timeout,
  Aborted,
  Crashed,
}

export interface Job {
  readonly module: WebAssembly.Module;
  readonly memory: WebAssembly.Memory;
  readonly table: number;
  readonly frame: number;
  readonly total: number;
  readonly threads: number;
  /** By `Date.now`. */
  readonly deadline: number;
  /** It is not in `memory`, so that a worker which comes too late can still read it. */
  readonly control: Uint32Array;
  /** Answers the probes of a checked run, which stays on the calling thread. */
  readonly report: ((probe: number, firstInvocation: number, mask: number) => void) | undefined;
}

/** Gives a function that runs workgroups for about so long, and says whether there are more. */
export function joinJob({
  module,
  memory,
  table,
  frame,
  total,
  threads,
  deadline,
  control,
  report,
}: Job): (ms: number) => boolean {
  const isStopped = (): boolean => {
    if (Date.now() > deadline) Atomics.compareExchange(control, Control.Stop, Stop.None, Stop.Timeout);
    return Atomics.load(control, Control.Stop) !== Stop.None;
  };
  const poll = (): void => {
    if (isStopped()) throw control;
  };
  const run = new WebAssembly.Instance(module, { host: { memory, poll, report: report ?? poll } }).exports.run as (
    ...args: number[]
  ) => void;
  let batch = 1;
  return (ms) => {
    for (let now = performance.now(), end = now + ms; now <= end; ) {
      const left = total - Atomics.load(control, Control.Next);
      // Batches shrink towards the end, so that the threads finish together.
      const count = Math.min(batch, Math.ceil(left / (4 * threads)));
      const first = left <= 0 || isStopped() ? total : Atomics.add(control, Control.Next, count);
      if (first >= total) return false;
      const last = Math.min(first + count, total);
      try {
        run(table, frame, first, last);
      } catch (failure) {
        if (failure === control) return false;
        Atomics.store(control, Control.Stop, Stop.Crashed);
        throw failure;
      }
      Atomics.add(control, Control.Done, last - first);
      const start = now;
      now = performance.now();
      if (now - start < 0.2) batch = 2 * count;
    }
    return Atomics.load(control, Control.Next) < total;
  };
}

export function serveJob(join: typeof joinJob, job: Job): void {
  Atomics.add(job.control, Control.Busy, 1);
  try {
    join(job)(Number.POSITIVE_INFINITY);
  } finally {
    Atomics.sub(job.control, Control.Busy, 1);
  }
}
