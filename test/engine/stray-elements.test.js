// No load or store of an array's element leaves its buffer. Native code has no sandbox, so this protects the process.
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { Arena } from '../support/arena.js';
import { onEachTarget } from '../support/backends.js';
import { moduleOf } from '../support/kernels.js';
import { list } from '../support/ml.js';
import { ARITHMETIC, shader } from '../support/shaders.js';

const SIZE = 32;
/** It ends in the middle of an element of 16 bytes. */
const CONTENTS = Uint8Array.from(list(328, (i) => 1 + (i % 59)));
const UNREAD = 0x77;

const inverted = ['~x', (byte) => ~byte];
const negated = ['-x', (byte, i) => (i % 2 ? byte ^ 0x80 : byte)];
const TYPES = [
  ['uint8_t', 1, ...inverted],
  ['uint16_t', 2, ...inverted],
  ['float16_t', 2, ...negated],
  ['uint', 4, ...inverted],
  ['u8vec4', 4, ...inverted],
  ['uint64_t', 8, ...inverted],
  ['uvec2', 8, ...inverted],
  ['f16vec4', 8, ...negated],
  ['uvec4', 16, ...inverted],
];

/** Each takes another way through the legaliser. `own` is read from memory, so that nothing is known of it. */
const INDICES = [
  ['n', (n) => n],
  ['n + ME', (n, me) => n + me],
  ['n - ME', (n, me) => n - me],
  ['n + 3 * ME', (n, me) => n + 3 * me],
  ['n + ME / 4', (n, me) => n + (me >> 2)],
  ['n + 0x40000000u * ME', (n, me) => n + 2 ** 30 * me],
  ['n * own[ME]', (n, me) => Math.imul(n, me)],
];

/** Around both ends, and where a sum or a product with the element's size wraps. */
const hostile = (length, bytes) => [
  ...[0, length - SIZE, length - SIZE + 1, length - 5, length - 1, length, length + 20_000],
  ...[-1, -5, -SIZE, 2 ** 31 - 3, 2 ** 31, 2 ** 32 / bytes - 2, 2 ** 32 / bytes + 1],
];

const arena = new Arena(CONTENTS.length);
afterAll(() => arena.engine.dispose());

async function kernelFor(backend, [type, , change], index, isMasked, extensions = '') {
  const body = `${type} x;
    ${isMasked ? 'if (IS_ACTIVE)' : ''} seen[ME] = x = data[${index}];
    barrier();
    ${isMasked ? 'if (IS_ACTIVE)' : ''} data[${index}] = ${change};`;
  const globals = `layout(local_size_x = ${SIZE}) in;
    #define ME gl_LocalInvocationIndex
    #define IS_ACTIVE ((mask >> ME & 1) != 0)
    layout(binding = 1) buffer Data { ${type} data[]; };
    layout(binding = 2) buffer Seen { ${type} seen[]; };
    layout(binding = 3) readonly buffer Own { uint own[]; };
    layout(push_constant) uniform Push { uint n; uint high; uint mask; };`;
  const spirv = moduleOf(shader(body, { globals, extensions: `${ARITHMETIC} ${extensions}` }));
  const kernel = await arena.engine.createKernel(spirv, { backend });
  onTestFinished(() => kernel.dispose());
  return kernel;
}

function predict([, bytes, , change], indexOf, mask) {
  const [seen, after] = [new Uint8Array(SIZE * bytes).fill(UNREAD), CONTENTS.slice()];
  let hasStrayed = false;
  for (let me = 0; me < SIZE; me++) {
    if (!((mask >> me) & 1)) continue;
    const start = indexOf(me) * bytes;
    const isInside = start + bytes <= CONTENTS.length;
    const element = isInside ? CONTENTS.subarray(start, start + bytes) : new Uint8Array(bytes);
    seen.set(element, me * bytes);
    if (isInside) after.set(element.map(change), start);
    else hasStrayed = true;
  }
  return { seen: seen.join(), after: after.join(), hasStrayed };
}

async function check(kernel, type, push, indexOf) {
  const wanted = predict(type, indexOf, push.mask);
  const own = Uint32Array.from(list(SIZE, (me) => me));
  for (const place of ['between', 'last']) {
    const seen = new Uint8Array(SIZE * type[1]).fill(UNREAD);
    let result;
    const after = await arena.lend(place, CONTENTS, async (data) => {
      result = await kernel.dispatch({ groups: [1, 1, 1], bindings: { data, seen, own }, push });
    });
    const found = { seen: seen.join(), after: after.join(), hasStrayed: result.hasStrayed };
    expect(found, `${place}, ${JSON.stringify(push)}`).toEqual(wanted);
  }
}

const ALL = 0xffff_ffff;

onEachTarget((backend) => {
  describe.each(TYPES)('an array of %s', (...type) => {
    const [, bytes] = type;
    const values = hostile(Math.floor(CONTENTS.length / bytes), bytes).map((n) => n >>> 0);

    test.each(INDICES)('at %s', async (index, model) => {
      for (const mask of [ALL, 0x80ff_0a1f]) {
        const kernel = await kernelFor(backend, type, index, mask !== ALL);
        for (const n of values) await check(kernel, type, { n, mask }, (me) => model(n, me) >>> 0);
      }
    });

    test('at an index of 64 bits', async () => {
      const kernel = await kernelFor(backend, type, 'pack64(uvec2(n, high)) + ME', false, 'EXT_shader_64bit_indexing');
      for (const high of [0, 1, 2 ** 31, ALL])
        for (const n of [0, ALL - 2]) {
          const first = (BigInt(high) << 32n) + BigInt(n);
          await check(kernel, type, { n, high, mask: ALL }, (me) => Number(BigInt.asUintN(64, first + BigInt(me))));
        }
    });
  });
});
