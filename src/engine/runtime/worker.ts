// A worker thread, in Node or in a browser. It sends a message whenever it has become free.
import { instantiate } from '../targets/instantiate.js';
import { Control, Runner, Stop, type WorkerMessage } from './runner.js';

interface Port {
  addEventListener(type: 'message', listener: (event: { data: WorkerMessage }) => void): void;
  postMessage(message: null): void;
}

const port = (globalThis.process?.getBuiltinModule?.('worker_threads').parentPort ?? globalThis) as unknown as Port;

port.addEventListener('message', ({ data: { assignment, isBusy } }) => {
  const { control, executable, memory } = assignment;
  Atomics.add(control, Control.Busy, 1);
  try {
    new Runner(assignment, instantiate(executable, memory)).runFor(Infinity);
  } catch (failure) {
    Atomics.store(control, Control.Stop, Stop.Crashed);
    throw failure;
  } finally {
    Atomics.store(isBusy, 0, 0);
    Atomics.sub(control, Control.Busy, 1);
  }
  port.postMessage(null);
});
