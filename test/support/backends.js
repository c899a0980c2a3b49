import { afterAll, beforeAll, describe, vi } from 'vitest';
import { createKernel } from '../../src/index.ts';
import { moduleOf } from './kernels.js';
import { shader } from './shaders.js';

/** Why the native target cannot run here, or nothing if it can. */
export const nativeRefusal = await createKernel(moduleOf(shader('')), { backend: 'native' }).then(
  (kernel) => kernel.dispose(),
  (error) => {
    if (!error.message.includes('cannot run here')) throw error;
    return error.message;
  },
);

const TARGETS = [
  ['wasm', 'wasm', '1'],
  ['native, with AVX-512 if there is any', 'native', '1'],
  ['native, with AVX2', 'native', '0'],
];

/** Declares the tests once for each target, in suites that are skipped where their target cannot run. */
export function onEachTarget(declare) {
  for (const [name, backend, avx512] of TARGETS) {
    const refusal = backend === 'native' && nativeRefusal;
    describe.skipIf(refusal)(refusal ? `${name} (${refusal})` : name, () => {
      beforeAll(() => void vi.stubEnv('SPVKIT_AVX512', avx512));
      afterAll(() => void vi.unstubAllEnvs());
      declare(backend);
    });
  }
}
