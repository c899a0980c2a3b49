// The start of what `npm run fuzz` does at length.
import { expect, test } from 'vitest';
import { Random } from '../support/random-expressions.js';
import { checkProgram } from './differential.js';
import { shadersIn, targetsFor } from './targets.js';

test.each(Object.entries(targetsFor(shadersIn(['examples']))))(
  'damaged input for %s',
  async (_, makeTarget) => {
    const { make, check } = makeTarget();
    for (let seed = 0; seed < 300; seed++)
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
