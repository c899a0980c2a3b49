import { expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { randomKernel } from '../support/random-kernels.js';
import { build } from '../support/shaders.js';

const seeds = Array.from({ length: 100 }, (_, seed) => seed);

test.each(seeds)('random kernel %i computes what its evaluator does', async (seed) => {
  const { source, options, buffers, expected } = randomKernel(seed);
  await run(build(source).words, options);
  expect(buffers, source).toEqual(expected);
});
