// Worker threads, in Node and in browsers. They start on first need, and never keep a process alive.
import { canShareMemory } from './heap.js';
import { type Job, joinJob, serveJob } from './worker.js';

interface Helper {
  postMessage(job: Job): void;
}

/** A browser's, whose types Node's lack. */
declare const Worker: undefined | (new (url: string) => Helper & { onmessage(): void; onerror(): void });
declare const navigator: undefined | { readonly hardwareConcurrency: number };

/** Not an import, so that a bundler for browsers sees none. */
const nodeThreads = () => globalThis.process?.getBuiltinModule?.('worker_threads');

export const coreCount = (): number =>
  globalThis.process?.getBuiltinModule?.('os').availableParallelism() ??
  (typeof navigator === 'object' ? navigator.hardwareConcurrency : 1);

export class Pool {
  private helpers: Helper[] = [];
  private waiting: (() => void)[] = [];
  private isBroken = false;
  /** The URL from which a browser starts each worker. */
  private script: string | undefined;

  get size(): number {
    return this.helpers.length;
  }

  get isAvailable(): boolean {
    return !this.isBroken && canShareMemory() && (nodeThreads() !== undefined || typeof Worker === 'function');
  }

  private readonly wake = (): void => {
    for (const resume of this.waiting.splice(0)) resume();
  };

  /** Such as under a policy that forbids scripts from blobs. The calling thread then does all the work. */
  private readonly giveUp = (): void => {
    this.isBroken = true;
    this.wake();
  };

  private start(): Helper {
    const serve = `(job) => (${serveJob})(${joinJob}, job)`;
    const threads = nodeThreads();
    if (threads) {
      const source = `const port = require('worker_threads').parentPort; port.on('message', (job) => port.postMessage((${serve})(job)));`;
      const worker = new threads.Worker(source, { eval: true, execArgv: [] })
        .on('message', this.wake)
        .on('error', this.giveUp);
      worker.unref();
      return worker;
    }
    const source = `onmessage = ({ data }) => postMessage((${serve})(data));`;
    this.script ??= URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));
    return Object.assign(new (Worker as NonNullable<typeof Worker>)(this.script), {
      onmessage: this.wake,
      onerror: this.giveUp,
    });
  }

  /** One job for each worker. */
  post(jobs: readonly Job[]): void {
    try {
      while (this.helpers.length < jobs.length) this.helpers.push(this.start());
      for (const [i, job] of jobs.entries()) this.helpers[i].postMessage(job);
    } catch {
      // Some refusals are thrown: a page that demands trusted types, or memory that the page may not share.
      this.giveUp();
    }
  }

  /** Waits until a worker ends a job, but no longer than this. */
  async news(ms: number): Promise<void> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    await new Promise<void>((resume) => {
      timer = setTimeout(resume, ms);
      this.waiting.push(resume);
    });
    clearTimeout(timer);
  }
}

let pool: Pool | undefined;

export function thePool(): Pool {
  pool ??= new Pool();
  return pool;
}
