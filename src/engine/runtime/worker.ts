// A worker thread, in Node or in a browser. It sends a message whenever it has become free.
import { instantiate } from '../targets/instantiate.js';
import { type Assignment, Control, Runner, Stop, type WorkerMessage, WorkerState } from './runner.js';

interface Port {
  addEventListener(type: 'message', listener: (event: { data: WorkerMessage }) => void): void;
  postMessage(message: null): void;
  close(): void;
}

const port = (globalThis.process?.getBuiltinModule?.('worker_threads').parentPort ?? globalThis) as unknown as Port;

/**
 * A worker keeps its engine from being collected. Jest loads a new engine for each file of tests, and disposes of none.
 */
const RETIRE_AFTER_MS = 5000;
let retirement: ReturnType<typeof setTimeout> | undefined;

function retire(state: Uint32Array): void {
  if (Atomics.compareExchange(state, 0, WorkerState.Free, WorkerState.Retired) === WorkerState.Free) port.close();
}

function perform(assignment: Assignment, state: Uint32Array): void {
  const { control, executable, memory } = assignment;
  Atomics.add(control, Control.Busy, 1);
  try {
    new Runner(assignment, instantiate(executable, memory)).runFor(Infinity);
  } catch (failure) {
    Atomics.store(control, Control.Stop, Stop.Crashed);
    throw failure;
  } finally {
    Atomics.store(state, 0, WorkerState.Free);
    Atomics.sub(control, Control.Busy, 1);
  }
  port.postMessage(null);
}

port.addEventListener('message', ({ data: { assignment, state } }) => {
  clearTimeout(retirement);
  if (assignment) perform(assignment, state);
  retirement = setTimeout(retire, RETIRE_AFTER_MS, state);
});
