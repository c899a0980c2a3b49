// The start of what `npm run fuzz` does at length.
import { describe, expect, test } from 'vitest';
import { Random } from '../support/random-expressions.js';
import { backendSides, compareSides, inspectedSide } from './backends.js';
import { checkProgram } from './differential.js';
import { smallKernel } from './kernels/index.js';
import { checkRoundTrip, roundTripOf } from './round-trips.js';
import { shadersIn, targetsFor } from './targets.js';

test.each(Object.entries(targetsFor(shadersIn(['examples']))))(
  'damaged input for %s',
  async (_, makeTarget) => {
    const { make, check, seedsInTest = 300 } = makeTarget();
    for (let seed = 0; seed < seedsInTest; seed++)
      await expect((async () => check(make(new Random(seed))))(), `seed ${seed}`).resolves.toBeUndefined();
  },
  60_000,
);

test.each(Array.from({ length: 20 }, (_, seed) => seed))(
  'random program %i',
  async (seed) => {
    await expect(checkProgram(seed)).resolves.toBeUndefined();
  },
  60_000,
);

test.each([0, 10, 20])('the random programs from %i on go to WGSL and back', async (first) => {
  for (let seed = first; seed < first + 10; seed++)
    await expect(checkRoundTrip(roundTripOf(seed)), `seed ${seed}`).resolves.toBeUndefined();
});

describe('the backends', async () => {
  const { sides } = await backendSides();

  test.each([0, 50, 100])('agree on the random kernels from %i on, and touch no canary', async (first) => {
    for (let seed = first; seed < first + 50; seed++)
      expect(await compareSides(smallKernel(seed), sides), `seed ${seed}`).toBeUndefined();
  });

  test('give the same with a trace and with coverage', async () => {
    for (let seed = 0; seed < 6; seed++)
      expect(await compareSides(smallKernel(seed), [sides[0], inspectedSide]), `seed ${seed}`).toBeUndefined();
  });

  test('are found to differ when one bit does', async () => {
    const faulty = {
      name: 'faulty',
      async run(...job) {
        const buffers = await sides[0].run(...job);
        buffers[0][0] ^= 1;
        return buffers;
      },
    };
    expect(await compareSides(smallKernel(0), [sides[0], faulty])).toMatch(/ and faulty differ in \w+ 0 of /);
  });
});
