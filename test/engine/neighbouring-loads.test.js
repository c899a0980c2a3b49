// Loads of neighbouring numbers are made as one, which must change nothing: least of all at the end of a buffer.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { onEachTarget } from '../support/backends.js';
import { wordsFrom } from '../support/kernels.js';
import { ARITHMETIC } from '../support/shaders.js';

const LANES = 20;
const TYPES = { uint8_t: Uint8Array, uint16_t: Uint16Array, uint: Uint32Array };

const each = (count, make) => Array.from({ length: count }, (_, i) => make(i));

const cases = fc.record({
  type: fc.constantFrom(...Object.keys(TYPES)),
  length: fc.integer({ min: 1, max: 400 }),
  stride: fc.constantFrom(-16, -3, 2, 3, 4, 16, 17, 9000),
  start: fc.integer({ min: -6, max: 330 }),
  offsets: fc.array(fc.integer({ min: -2, max: 18 }), { minLength: 2, maxLength: 12 }),
  isSorted: fc.boolean(),
  isScattered: fc.boolean(),
});

test('each number is the one in the buffer, or zero outside it', () =>
  fc.assert(
    fc.asyncProperty(cases, async ({ type, length, stride, start, offsets, isSorted, isScattered }) => {
      if (isSorted) offsets.sort((x, y) => x - y);
      const data = TYPES[type].from(each(length, (i) => Math.imul(i + 1, 0x9e3779b1) >>> 0));
      const words = await wordsFrom(
        `uint id = gl_LocalInvocationIndex, at = (id ^ ${Number(isScattered) * 5}u) * uint(${stride}) + start;
        ${offsets.map((offset, i) => `uint n${i} = uint(data[at + uint(${offset})]);`).join('\n')}
        ${offsets.map((_, i) => `o[id * ${offsets.length} + ${i}] = n${i};`).join('\n')}`,
        LANES * offsets.length,
        {
          extensions: ARITHMETIC,
          size: LANES,
          globals: `layout(binding = 1) buffer D { ${type} data[]; }; layout(push_constant) uniform P { uint start; };`,
          bindings: { data },
          push: Int32Array.of(start),
        },
      );
      const firstOf = (id) => (isScattered ? id ^ 5 : id) * stride + start;
      expect(words).toEqual(each(LANES, (id) => offsets.map((offset) => data[firstOf(id) + offset] ?? 0)).flat());
    }),
    { seed: 1, numRuns: 60 },
  ));

test('a load after a store sees it', async () => {
  const body = `uint at = 4 * gl_LocalInvocationIndex, first = o[at];
    o[at + 1 + first] = at + 7;
    o[at] = o[at + 1] + o[at + 2];`;
  expect(await wordsFrom(body, 32, { size: 8 })).toEqual(each(8, (id) => [4 * id + 7, 4 * id + 7, 0, 0]).flat());
});

test('a vector of floats comes from shared memory in order', async () => {
  const body = `uint id = gl_LocalInvocationIndex;
    tile[id] = vec4(id) + vec4(0, 16, 32, 48);
    barrier();
    o[id] = uint(dot(tile[15 - id], vec4(1, 10, 100, 1000)));`;
  expect(await wordsFrom(body, 16, { size: 16, globals: 'shared vec4 tile[16];' })).toEqual(
    each(16, (id) => 1111 * (15 - id) + 51_360),
  );
});

onEachTarget((backend) => {
  test.each([0, 5, 11])('parts of a struct that each lane picks by its own index, from block %i', async (start) => {
    const data = Uint16Array.from(each(9 * 12 - 3, (i) => 3 * i + 1));
    const body = `uint id = gl_LocalInvocationIndex, block = (start + id) / 4, part = id % 4 * 4;
      o[id] = uint(blocks[block].parts[part / 2]) + 1000 * uint(blocks[block].parts[(part + 2) / 2]);`;
    const words = await wordsFrom(body, 64, {
      extensions: ARITHMETIC,
      size: 64,
      globals: `struct Block { uint16_t scale, parts[8]; };
        layout(binding = 1) buffer D { Block blocks[]; }; layout(push_constant) uniform P { uint start; };`,
      bindings: { blocks: data },
      push: Uint32Array.of(start),
      backend,
    });
    const partOf = (id, next) => data[9 * ((start + id) >> 2) + 1 + 2 * (id % 4) + next] ?? 0;
    expect(words).toEqual(each(64, (id) => partOf(id, 0) + 1000 * partOf(id, 1)));
  });
});
