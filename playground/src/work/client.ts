import type { Reply, Request, Tasks } from './worker.js';

/** A worker that starts on first need, and again after it has been stopped. */
export class Background {
  private worker: Worker | undefined;
  private readonly waiting = new Map<number, (reply: Reply) => void>();
  private lastId = 0;

  private start(): Worker {
    const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      this.waiting.get(data.id)?.(data);
      this.waiting.delete(data.id);
    };
    worker.onerror = () => this.stop('the background worker failed; reload the page');
    return worker;
  }

  get isBusy(): boolean {
    return this.waiting.size > 0;
  }

  call<Task extends keyof Tasks>(
    task: Task,
    input: Parameters<Tasks[Task]>[0],
  ): Promise<Awaited<ReturnType<Tasks[Task]>>> {
    const id = ++this.lastId;
    this.worker ??= this.start();
    this.worker.postMessage({ id, task, input } satisfies Request);
    return new Promise((resolve, reject) => {
      this.waiting.set(id, (reply) =>
        'failure' in reply ? reject(new Error(reply.failure)) : resolve(reply.output as never),
      );
    });
  }

  /** Ends the worker, and the engine's threads with it, whatever they are doing. Calls that wait fail with `reason`. */
  stop(reason: string): void {
    this.worker?.terminate();
    this.worker = undefined;
    for (const [id, answer] of this.waiting) answer({ id, failure: reason });
    this.waiting.clear();
  }
}
