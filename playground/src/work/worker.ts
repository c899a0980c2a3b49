// The only part of the page that holds the compiler and the engine.
import { SpvkitError } from '../../../src/index.js';
import { analyse } from './analyse.js';
import { execute } from './execute.js';
import { open } from './open.js';
import { record } from './record.js';

const TASKS = {
  analyse,
  execute: (input: Parameters<typeof execute>) => execute(...input),
  open,
  record: (input: Parameters<typeof record>) => record(...input),
};

export type Tasks = typeof TASKS;

export interface Request {
  readonly id: number;
  readonly task: keyof Tasks;
  readonly input: unknown;
}

export type Reply = { readonly id: number } & ({ readonly output: unknown } | { readonly failure: string });

addEventListener('message', async ({ data: { id, task, input } }: MessageEvent<Request>) => {
  try {
    postMessage({ id, output: await TASKS[task](input as never) } satisfies Reply);
  } catch (failure) {
    const message = failure instanceof SpvkitError ? failure.message : `spvkit itself failed: ${failure}`;
    postMessage({ id, failure: message } satisfies Reply);
  }
});
