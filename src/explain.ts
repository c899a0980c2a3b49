// Only a checked run knows which loop it is in. So a run that was not checked is explained by a short one that is.
import { SpvkitError } from './base/error.js';
import { TimeLimitError } from './engine/runtime/dispatch.js';
import type { RunResult } from './engine/runtime/runtime.js';
import type { RunOptions } from './job/options.js';
import { run } from './run.js';

const MOST_EXPLAINING_MS = 1000;

/** As `run`, but a `TimeLimitError` names the loop. `restore` must put back the buffers that stay in the engine. */
export async function runAndExplain(spirv: Uint32Array, options: RunOptions, restore?: () => void): Promise<RunResult> {
  try {
    return await run(spirv, options);
  } catch (failure) {
    if (!(failure instanceof TimeLimitError) || options.check || options.checkNumbers) throw failure;
    restore?.();
    const timeoutMs = Math.min(options.timeoutMs as number, MOST_EXPLAINING_MS);
    await run(spirv, { ...options, check: true, timeoutMs, onIr: undefined }).catch((again) => {
      if (!(again instanceof SpvkitError)) throw again;
      if (again instanceof TimeLimitError) failure.findings = again.findings.filter(({ kind }) => kind === 'progress');
    });
    throw failure;
  }
}
