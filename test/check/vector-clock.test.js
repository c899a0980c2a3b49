import fc from 'fast-check';
import { expect, test } from 'vitest';
import { covers, epoch, join } from '../../src/engine/check/races/vector-clock.ts';

const thread = fc.oneof(fc.nat(20), fc.nat(1_000_000_000));
const epochs = fc.array(fc.tuple(thread, fc.integer({ min: 1, max: 9 })));
const clockOf = (pairs) => pairs.map((pair) => epoch(...pair)).reduce(join, null);

test('a join covers just what either clock does', () => {
  const agrees = (first, second, others) => {
    const all = [...first, ...second];
    const joined = join(clockOf(first), clockOf(second));
    for (const [asked, time] of [...all, ...others])
      for (const at of [time - 1, time])
        expect(covers(joined, asked, at)).toBe(all.some(([one, until]) => one === asked && at < until));
  };
  fc.assert(fc.property(epochs, epochs, epochs, agrees), { seed: 1 });
});

test('a join with what a clock came from makes nothing new', () => {
  const shares = (first, second) => {
    const earlier = clockOf(first);
    const later = join(clockOf(second), earlier);
    expect(join(earlier, later)).toBe(later);
  };
  fc.assert(fc.property(epochs, epochs, shares), { seed: 1 });
});
