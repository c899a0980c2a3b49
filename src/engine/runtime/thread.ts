// A worker, as the pool sees it.
import { Desk, State, type WorkerMessage } from './desk.js';
import type { Assignment } from './runner.js';

export interface Port {
  postMessage(message: WorkerMessage): void;
  terminate(): unknown;
}

/** How many kernels and sets of counters a worker keeps. */
const MOST_KNOWN = 256;

export class Thread {
  private readonly desk = new Desk();
  private readonly keys = new WeakMap<object, number>();
  private lastKey = 0;
  /** The worker has been told to forget all keys up to this one. */
  private forgotten = 0;
  /** Of its last offer. */
  private control: Uint32Array | undefined;

  constructor(
    private readonly port: Port,
    memory: WebAssembly.Memory,
  ) {
    port.postMessage({ kind: 'start', desk: this.desk.buffer, memory });
  }

  get isRetired(): boolean {
    return this.desk.state === State.Retired;
  }

  private keyOf(thing: object, messageFor: (key: number) => WorkerMessage): number {
    const known = this.keys.get(thing) ?? 0;
    if (known > this.forgotten) return known;
    this.port.postMessage(messageFor(++this.lastKey));
    this.keys.set(thing, this.lastKey);
    return this.lastKey;
  }

  /** Gives false if it is not free. */
  offer(assignment: Assignment): boolean {
    if (this.desk.state !== State.Free) return false;
    if (this.lastKey - this.forgotten >= MOST_KNOWN) {
      this.port.postMessage({ kind: 'forget' });
      this.forgotten = this.lastKey;
    }
    const { executable, control } = assignment;
    this.control = control;
    return this.desk.leave({
      ...assignment,
      executable: this.keyOf(executable, (key) => ({ kind: 'executable', key, executable })),
      control: this.keyOf(control, (key) => ({ kind: 'control', key, control })),
    });
  }

  /** Takes back an offer from this dispatch, unless the worker has begun. */
  withdraw(control: Uint32Array): void {
    if (this.control === control) this.desk.withdraw();
  }

  /** Whether it is touching the memory of this dispatch. */
  worksFor(control: Uint32Array): boolean {
    return this.control === control && this.desk.state === State.Busy;
  }

  end(): unknown {
    this.desk.close();
    return this.port.terminate();
  }
}
