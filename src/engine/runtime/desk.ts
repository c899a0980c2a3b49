// Where the pool leaves an assignment for one worker. It is shared memory, since a message would take as long to arrive
// as many dispatches take to run. What is not a number still goes by message, but only once, and is then named by a key.
import type { Executable } from '../targets/target.js';

/** A positive state is the ticket of an offer, which the worker takes or the pool withdraws, whichever is first. */
export const enum State {
  Retired = -2,
  Busy = -1,
  Free = 0,
}

/** An assignment, with keys for its executable and its counters. */
export interface Offer {
  readonly executable: number;
  readonly control: number;
  readonly table: number;
  readonly frame: number;
  readonly total: number;
  readonly threads: number;
  readonly deadline: number;
}

const FIELDS = ['executable', 'control', 'table', 'frame', 'total', 'threads', 'deadline'] as const;

export type WorkerMessage =
  | { readonly kind: 'start'; readonly desk: SharedArrayBuffer; readonly memory: WebAssembly.Memory }
  | { readonly kind: 'executable'; readonly key: number; readonly executable: Executable }
  | { readonly kind: 'control'; readonly key: number; readonly control: Uint32Array }
  | { readonly kind: 'forget' };

export class Desk {
  private readonly word: Int32Array;
  private readonly fields: Float64Array;
  private ticket = 0;

  constructor(readonly buffer: SharedArrayBuffer = new SharedArrayBuffer(8 + 8 * FIELDS.length)) {
    this.word = new Int32Array(buffer, 0, 1);
    this.fields = new Float64Array(buffer, 8);
  }

  get state(): number {
    return Atomics.load(this.word, 0);
  }

  /** Gives whether the state was still `from`. */
  change(from: number, to: number): boolean {
    return Atomics.compareExchange(this.word, 0, from, to) === from;
  }

  /** Gives false if the worker is not free. */
  leave(offer: Offer): boolean {
    for (const [i, field] of FIELDS.entries()) this.fields[i] = offer[field];
    this.ticket = (this.ticket % 2 ** 30) + 1;
    if (!this.change(State.Free, this.ticket)) return false;
    Atomics.notify(this.word, 0);
    return true;
  }

  withdraw(): void {
    this.change(this.ticket, State.Free);
  }

  /** It is sound only if the ticket that was seen before can be taken afterwards. */
  read(): Offer {
    const [executable, control, table, frame, total, threads, deadline] = this.fields;
    return { executable, control, table, frame, total, threads, deadline };
  }

  /** Blocks while the worker is free. Gives false if that was for all of this time. */
  wait(ms: number): boolean {
    return Atomics.wait(this.word, 0, State.Free, ms) !== 'timed-out';
  }

  close(): void {
    Atomics.store(this.word, 0, State.Retired);
    Atomics.notify(this.word, 0);
  }
}
