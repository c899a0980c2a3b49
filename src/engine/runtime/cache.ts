import { SpvkitError } from '../../base/error.js';
import { reflect } from '../../reflect/index.js';
import type { Reflection } from '../../reflect/reflection.js';
import { type Translation, translateKernel, type Variant } from '../kernel.js';

export interface Kernel extends Omit<Translation, 'wasm'> {
  readonly module: WebAssembly.Module;
  readonly spirv: Uint32Array;
  /** Made only if a name has to be looked up. */
  readonly reflection: () => Reflection;
}

const MOST_KERNELS = 128;
/** A browser's page may refuse to compile a larger module at once, and the other way costs a turn of the event loop. */
const MOST_BYTES_AT_ONCE = 4096;

/** The most recently used is last. */
const kernels = new Map<string, readonly [Uint32Array, Promise<Kernel>]>();

function keyOf(spirv: Uint32Array, variant: Variant): string {
  let hash = spirv.length;
  for (let i = 0; i < spirv.length; i++) hash = Math.imul(hash ^ spirv[i], 0x01000193) ^ (hash >>> 15);
  const values = Object.entries(variant.spec).map(([key, value]) => [
    key,
    typeof value,
    Object.is(value, -0) ? '-0' : String(value),
  ]);
  return JSON.stringify([hash, { ...variant, spec: values }]);
}

async function build(spirv: Uint32Array, variant: Variant): Promise<Kernel> {
  const { wasm, ...rest } = translateKernel(spirv, variant);
  const spec = { ...variant.spec };
  let reflection: Reflection | undefined;
  try {
    const module = wasm.length <= MOST_BYTES_AT_ONCE ? new WebAssembly.Module(wasm) : await WebAssembly.compile(wasm);
    return { ...rest, module, spirv, reflection: () => (reflection ??= reflect(spirv, { spec })) };
  } catch (failure) {
    throw new SpvkitError(`WebAssembly refuses the kernel: ${(failure as Error).message}`);
  }
}

export function kernelFor(spirv: Uint32Array, variant: Variant): Promise<Kernel> {
  const key = keyOf(spirv, variant);
  let entry = kernels.get(key);
  if (entry?.[0].length !== spirv.length || entry[0].some((word, i) => word !== spirv[i])) {
    const words = spirv.slice();
    entry = [words, build(words, variant)];
  }
  kernels.delete(key);
  kernels.set(key, entry);
  if (kernels.size > MOST_KERNELS) kernels.delete(kernels.keys().next().value as string);
  return entry[1];
}
