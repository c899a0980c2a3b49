// Worker threads, in Node and in browsers. They start on need, retire when idle, and never keep a process alive.
//
// The worker's module is bundled into this one as text. A file of its own would be lost by the bundlers that do not
// follow `new Worker(new URL(...))`, and could not be loaded from another origin.
import { Limit } from '../../base/limits.js';
import { canShareMemory } from '../memory-map.js';
import { type Assignment, Control, Stop } from './runner.js';
import { type Port, Thread } from './thread.js';
import workerText from './worker.js?bundled';

/** A browser's, whose types Node's lack. */
declare const Worker: undefined | (new (url: string) => Port & { onmessage(): void; onerror(): void });
declare const navigator: undefined | { readonly hardwareConcurrency: number };

/** Not an import, so that a bundler for browsers sees none. */
const nodeThreads = () => globalThis.process?.getBuiltinModule?.('worker_threads');

const coreCount = (): number =>
  globalThis.process?.getBuiltinModule?.('os').availableParallelism() ??
  (typeof navigator === 'object' ? navigator.hardwareConcurrency : 1);

/** Workers that have all been at their assignments for this long may be so for ever. */
const STUCK_MS = 200;

const isRetired = (thread: Thread): boolean => thread.isRetired;

export class Pool {
  readonly cores: number = coreCount();
  /** The time that dispatches have gone without workers that they could have used. */
  unaidedMs = 0;
  private threads: Thread[] = [];
  private queue: Assignment[] = [];
  private readonly waiting = new Set<() => void>();
  private lastChange = 0;
  private isUsable = canShareMemory() && (nodeThreads() !== undefined || typeof Worker === 'function');
  /** The URL from which a browser starts each worker. */
  private script: string | undefined;

  constructor(private readonly memory: WebAssembly.Memory) {}

  get size(): number {
    this.forgetRetired();
    return this.threads.length;
  }

  get isAvailable(): boolean {
    return this.isUsable;
  }

  private forgetRetired(): void {
    if (this.threads.some(isRetired)) this.threads = this.threads.filter((thread) => !isRetired(thread));
  }

  private wake(): void {
    for (const resume of this.waiting) resume();
  }

  /** Such as under a policy that forbids scripts from blobs. The calling thread then does all the work. */
  private readonly giveUp = (): void => {
    this.isUsable = false;
    this.queue = [];
    this.wake();
  };

  private readonly onFree = (): void => {
    this.lastChange = performance.now();
    this.handOut(0);
    this.wake();
  };

  private spawn(): Port {
    const { onFree } = this;
    const threads = nodeThreads();
    if (threads) {
      const worker = new threads.Worker(workerText, { eval: true, execArgv: [] });
      worker.on('message', onFree).on('error', this.giveUp).unref();
      return worker;
    }
    this.script ??= URL.createObjectURL(new Blob([workerText], { type: 'text/javascript' }));
    const worker = new (Worker as NonNullable<typeof Worker>)(this.script);
    return Object.assign(worker, { onmessage: onFree, onerror: this.giveUp });
  }

  /** Who is free is read from shared memory, since a chain of dispatches may never let this thread hear a message. */
  private handOut(leastThreads: number): void {
    this.forgetRetired();
    const { threads } = this;
    try {
      while (this.isUsable && threads.length < leastThreads) {
        threads.push(new Thread(this.spawn(), this.memory));
        this.lastChange = performance.now();
      }
      this.queue = this.queue.filter(({ control }) => Atomics.load(control, Control.Stop) === Stop.None);
      for (const thread of threads) if (this.queue.length > 0 && thread.offer(this.queue[0])) this.queue.shift();
    } catch {
      // Some refusals are thrown: a page that demands trusted types, or memory that the page may not share.
      this.giveUp();
    }
  }

  /** Each goes to the next worker that is free. */
  post(assignments: readonly Assignment[]): void {
    this.queue.push(...assignments);
    this.handOut(assignments.length);
  }

  /** No worker begins on this dispatch afterwards. Those that are spared it go to other dispatches. */
  withdraw(control: Uint32Array): void {
    this.queue = this.queue.filter((assignment) => assignment.control !== control);
    for (const thread of this.threads) thread.withdraw(control);
    if (this.queue.length > 0) this.handOut(0);
  }

  worksFor(control: Uint32Array): boolean {
    return this.threads.some((thread) => thread.worksFor(control));
  }

  /** For a dispatch that only a worker can run: adds one if endless kernels hold all the others. */
  relieve(control: Uint32Array): void {
    const place = this.queue.findIndex((assignment) => assignment.control === control);
    const isStuck = performance.now() - this.lastChange > STUCK_MS;
    if (place < 0 || !isStuck || this.size === Limit.Threads) return;
    this.queue.unshift(...this.queue.splice(place, 1));
    this.handOut(this.size + 1);
  }

  /** Waits until a worker ends an assignment, but no longer than this. */
  news(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const resume = (): void => {
        clearTimeout(timer);
        this.waiting.delete(resume);
        resolve();
      };
      const timer = setTimeout(resume, ms);
      this.waiting.add(resume);
    });
  }

  /** No dispatch may be running. */
  async dispose(): Promise<void> {
    this.giveUp();
    await Promise.all(this.threads.splice(0).map((thread) => thread.end()));
    if (this.script) URL.revokeObjectURL(this.script);
  }
}
