import { expect, test } from 'vitest';
import { compareRaces } from '../fuzz/races/index.js';
import { randomRacyKernel } from '../fuzz/races/kernels.js';
import { Random } from '../support/random-expressions.js';

test('random kernels get the verdicts of the reference detector', async () => {
  const verdicts = [];
  for (let seed = 0; seed < 600; seed++)
    verdicts.push(await compareRaces(randomRacyKernel(new Random(seed)), seed < 40));
  for (const kind of ['no race', 'warning', 'error']) expect(verdicts.join()).toContain(kind);
}, 60_000);
