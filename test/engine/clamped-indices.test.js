// An access hopes that the clamps of its indices change nothing. Where one does, it must still act.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { onEachTarget } from '../support/backends.js';
import { wordsFrom } from '../support/kernels.js';

const SIZE = 40;
const each = (count, make) => Array.from({ length: count }, (_, i) => make(i));

const cases = fc.record({
  stride: fc.constantFrom(-4, -1, 1, 2, 4),
  start: fc.integer({ min: -5, max: 60 }),
  last: fc.oneof(fc.integer({ min: 0, max: 220 }), fc.constant(2 ** 32 - 1)),
  length: fc.integer({ min: 1, max: 200 }),
  active: fc.integer({ min: 1, max: SIZE }),
});

/** Runs `body` in the active invocations, where `AT(k)` is a clamped index. Gives `o`, and the same indices. */
async function runWith(body, count, { stride, start, last, length, active }, backend) {
  const data = Uint32Array.from(each(length, (i) => 1000 + i));
  const words = await wordsFrom(`uint id = gl_LocalInvocationIndex; if (id < count) { ${body} }`, count, {
    size: SIZE,
    globals: `layout(binding = 1) buffer D { uint data[]; };
      layout(push_constant) uniform P { uint start, last, count; };
      #define AT(k) min(id * uint(${stride}) + start + k, last)`,
    bindings: { data },
    push: Uint32Array.of(start, last, active),
    robust: true,
    backend,
  });
  return { words, data, at: (id, k) => Math.min((id * stride + start + k) >>> 0, last) };
}

const holds = (property) => fc.assert(fc.asyncProperty(cases, property), { seed: 1, numRuns: 60 });

onEachTarget((backend) => {
  test('a load reads the clamped element, or zero outside the buffer', () =>
    holds(async (given) => {
      const body = 'uint x = data[AT(0)], y = data[AT(1)]; o[2 * id] = x; o[2 * id + 1] = y;';
      const { words, data, at } = await runWith(body, 2 * given.active, given, backend);
      expect(words).toEqual(each(given.active, (id) => [0, 1].map((k) => data[at(id, k)] ?? 0)).flat());
    }));

  test('a scattered index that is clamped to its own array reads the last element at most', () =>
    holds(async (given) => {
      const body = 'o[id] = data[min(id * id + start, uint(data.length()) - 1)];';
      const { words, data } = await runWith(body, given.active, given, backend);
      expect(words).toEqual(each(given.active, (id) => data[Math.min((id * id + given.start) >>> 0, data.length - 1)]));
    }));

  test('an index that was clamped in a loop takes no idle lane out of its buffer', async () => {
    const body = `uint id = gl_LocalInvocationIndex, x = o[id], k;
      if ((x & 1) == 1) {
        do { k = min(x * 0x1234567u, uint(data.length()) - 1); x >>= 1; } while (x > 3);
        o[id] = data[k];
      }`;
    const given = each(64, (id) => Math.imul(id, 0x9e3779b1) >>> 0);
    const o = Uint32Array.from(given);
    await wordsFrom(body, 0, {
      size: 64,
      globals: 'layout(binding = 1) buffer D { uint data[]; };',
      bindings: { o, data: Uint32Array.of(5, 6, 7) },
      robust: true,
      backend,
    });
    expect([...o]).toEqual(given.map((x) => (x % 2 ? 7 : x)));
  });

  test('a store writes the clamped element, and no other', () =>
    holds(async (given) => {
      const { words, at } = await runWith('o[AT(0)] = 7;', given.length, given, backend);
      const written = new Set(each(given.active, (id) => at(id, 0)));
      expect(words).toEqual(each(given.length, (i) => (written.has(i) ? 7 : 0)));
    }));
});
