// Small kernels with the kinds of fault that people report, and sound ones that look much like them. Each must get its
// verdict whether or not the optimiser has seen it first.
import { expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { moduleOf } from '../support/kernels.js';
import { FAULTY, SOUND } from '../support/suspects.js';

async function errorsOf({ source, fileName, job }, optimize) {
  const { findings } = await run(moduleOf(source, { fileName, debug: true, optimize }), { ...job(), check: true });
  return findings.filter(({ severity }) => severity === 'error').map(({ kind }) => kind);
}

test.each(FAULTY)('finds $name', async (kernel) => {
  expect(await errorsOf(kernel, false)).toContain(kernel.kind);
  if (!kernel.isLostByOptimising) expect(await errorsOf(kernel, true)).toContain(kernel.kind);
});

test.each(SOUND)('passes $name', async (kernel) => {
  expect([await errorsOf(kernel, false), await errorsOf(kernel, true)]).toEqual([[], []]);
});
