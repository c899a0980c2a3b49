// `spvkit/webgpu`: WebGPU's compute half on the engine. `create` and `globals` are those of the npm package `webgpu`.
import { check } from '../../base/checks.js';
import type { PipelineFinding } from '../findings.js';
import { GPU } from './gpu.js';

export type { PipelineFinding } from '../findings.js';
export { globals } from './globals.js';

/** What a browser has as `navigator.gpu`. The flags are such as `check`, `subgroup-size=16` and `backend=wasm`. */
export const create = (flags: readonly string[] = []): globalThis.GPU => new GPU(flags);

/** Waits for the work that has been submitted, and gives the distinct findings since the last call. */
export async function takeFindings(gpu: globalThis.GPU): Promise<PipelineFinding[]> {
  // A test runner may have loaded this module twice, so the class proves nothing.
  const own = gpu as Partial<GPU> | undefined;
  check(own?.takeFindings !== undefined, "takeFindings needs the GPU from spvkit's create(), or navigator.gpu");
  return own.takeFindings();
}
