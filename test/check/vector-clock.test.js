import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ClockSearches, join, VectorClock } from '../../src/engine/check/run/vector-clock.ts';

const THREADS = [0, 1, 2, 3];
const thread = fc.constantFrom(...THREADS);
const event = fc.tuple(
  fc.constantFrom('release', 'acquire', 'acquire', 'ask', 'ask', 'barrier'),
  thread,
  thread,
  fc.nat(),
);

/** Each clock is kept both ways: as a graph, and as a plain vector. */
const EMPTY = { graph: null, vector: THREADS.map(() => 0) };
const joined = (a, b) => ({
  graph: join(a.graph, b.graph),
  vector: a.vector.map((time, i) => Math.max(time, b.vector[i])),
});

test('searches that share and reuse their work answer as plain vector clocks do', () => {
  const property = fc.property(fc.array(event, { minLength: 30, maxLength: 120, size: 'max' }), (events) => {
    const searches = new ClockSearches();
    const released = THREADS.map(() => EMPTY);
    const known = THREADS.map(() => EMPTY);
    for (const [i, [what, self, other, pick]] of events.entries()) {
      const now = i + 1;
      const { graph, vector } = known[self];
      if (what === 'release')
        released[self] = { graph: new VectorClock(now, [self, now], graph, null), vector: vector.with(self, now) };
      else if (what === 'acquire') known[self] = joined(known[self], released[other]);
      else if (what === 'barrier') searches.share(known.fill(known.reduce(joined))[0].graph);
      else if (graph) expect(searches.of(self, graph).covers([other], pick % now)).toBe(pick % now < vector[other]);
    }
  });
  fc.assert(property);
});
