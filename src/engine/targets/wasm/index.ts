import { SpvkitError } from '../../../base/error.js';
import type { Executable, Loaded, Target } from '../target.js';

/** A browser's page may refuse to compile a larger module at once, and the other way costs a turn of the event loop. */
const MOST_BYTES_AT_ONCE = 4096;

function refuse(failure: unknown): never {
  throw new SpvkitError(`WebAssembly refuses the kernel: ${(failure as Error).message}`);
}

function load(code: Uint8Array<ArrayBuffer>): Loaded {
  const wrap = (module: WebAssembly.Module): Executable => ({ backend: 'wasm', module });
  const free = (): void => {};
  if (code.length > MOST_BYTES_AT_ONCE) return { executable: WebAssembly.compile(code).then(wrap, refuse), free };
  try {
    return { executable: wrap(new WebAssembly.Module(code)), free };
  } catch (failure) {
    return refuse(failure);
  }
}

export const WASM: Target = { name: 'wasm', canPause: false, load };
