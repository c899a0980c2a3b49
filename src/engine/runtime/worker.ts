// A worker thread, in Node or in a browser. It waits at its desk, and sends a message whenever it has become free.
import { instantiate } from '../targets/instantiate.js';
import type { Instance } from '../targets/target.js';
import { Desk, State, type WorkerMessage } from './desk.js';
import { Control, Runner, type Share, Stop } from './runner.js';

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

let desk: Desk;
let memory: WebAssembly.Memory;
const instances = new Map<number, Instance>();
const controls = new Map<number, Uint32Array>();

function perform(share: Share, instance: Instance): void {
  try {
    new Runner(share, instance).runFor(Infinity);
  } catch (failure) {
    Atomics.store(share.control, Control.Stop, Stop.Crashed);
    throw failure;
  } finally {
    desk.change(State.Busy, State.Free);
  }
  port.postMessage(null);
}

/** Returns when it retires, or when an offer names something that is still among its messages. */
function serve(): void {
  for (let ticket = desk.state; ticket !== State.Retired; ticket = desk.state) {
    if (ticket === State.Free) {
      if (!desk.wait(RETIRE_AFTER_MS)) desk.change(State.Free, State.Retired);
      continue;
    }
    const offer = desk.read();
    const [instance, control] = [instances.get(offer.executable), controls.get(offer.control)];
    if (instance && control) {
      if (desk.change(ticket, State.Busy)) perform({ ...offer, control }, instance);
    } else if (desk.state === ticket) return;
  }
  port.close();
}

port.addEventListener('message', ({ data }) => {
  if (data.kind === 'start') [desk, memory] = [new Desk(data.desk), data.memory];
  else if (data.kind === 'executable') instances.set(data.key, instantiate(data.executable, memory));
  else if (data.kind === 'control') controls.set(data.key, data.control);
  else for (const known of [instances, controls]) known.clear();
  serve();
});
