import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { type Compiler, type CompileTask, runTask, type TaskOutcome } from './compile-task.js';
import { SourceFiles } from './files.js';

interface Batch {
  readonly tasks: readonly CompileTask[];
  readonly includeFolders: readonly string[];
  /** The index of the first task that no thread has claimed. */
  readonly next: Int32Array;
}

/** Neighbouring variants share their files, so a thread takes several at a time. */
const TASKS_PER_CLAIM = 16;
/** A thread has to start and warm up, which takes as long as this many tasks do. */
const TASKS_PER_THREAD = 150;
/** Each thread has a heap of its own, so more than this cost memory faster than they save time. */
const MOST_THREADS_BY_DEFAULT = 3;

/** Runs some unclaimed tasks, and gives the index of the first with their outcomes. */
function runSome(
  compile: Compiler,
  { tasks, next }: Batch,
  files: SourceFiles,
): [first: number, outcomes: TaskOutcome[]] {
  const first = Atomics.add(next, 0, TASKS_PER_CLAIM);
  return [first, tasks.slice(first, first + TASKS_PER_CLAIM).map((task) => runTask(compile, task, files, true))];
}

/** What a worker thread does. */
export function helpWithBatch(compile: Compiler): void {
  const batch = workerData as Batch;
  const files = new SourceFiles(batch.includeFolders);
  for (let done = runSome(compile, batch, files); done[1].length > 0; done = runSome(compile, batch, files))
    parentPort?.postMessage(done);
}

export interface BatchOptions {
  readonly compile: Compiler;
  readonly includeFolders: readonly string[];
  readonly threads: number | undefined;
  /** A script that calls `helpWithBatch` when it is run as a worker. */
  readonly workerScript: string;
  /** Called for each task, in the order of the tasks whatever the order in which they end. */
  readonly onOutcome: (task: CompileTask, outcome: TaskOutcome) => void;
}

export async function runBatch(
  tasks: readonly CompileTask[],
  { compile, includeFolders, threads, workerScript, onOutcome }: BatchOptions,
): Promise<void> {
  const batch: Batch = { tasks, includeFolders, next: new Int32Array(new SharedArrayBuffer(4)) };
  const finished = new Map<number, TaskOutcome[]>();
  let reported = 0;
  const record = ([first, outcomes]: [number, TaskOutcome[]]): void => {
    finished.set(first, outcomes);
    for (let ready = finished.get(reported); ready; ready = finished.get(reported)) {
      finished.delete(reported);
      for (const outcome of ready) onOutcome(tasks[reported++], outcome);
    }
  };
  const worthwhile = Math.min(
    availableParallelism(),
    MOST_THREADS_BY_DEFAULT,
    Math.ceil(tasks.length / TASKS_PER_THREAD),
  );
  const count = Math.min(threads ?? worthwhile, Math.ceil(tasks.length / TASKS_PER_CLAIM));
  const helpers = Array.from(
    { length: Math.max(count - 1, 0) },
    () =>
      new Promise((resolve, reject) =>
        new Worker(workerScript, { workerData: batch }).on('message', record).on('error', reject).on('exit', resolve),
      ),
  );
  const work = async (): Promise<void> => {
    const files = new SourceFiles(includeFolders);
    for (let done = runSome(compile, batch, files); done[1].length > 0; done = runSome(compile, batch, files)) {
      record(done);
      // Lets the other threads' results in.
      await setImmediate();
    }
  };
  await Promise.all([work(), ...helpers]);
}
