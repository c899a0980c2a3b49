// As WebAssembly, a long kernel is cut into several functions, which must hand all their values on.
import { expect, test } from 'vitest';
import { wordsFrom } from '../support/kernels.js';
import { ARITHMETIC } from '../support/shaders.js';

const [SIZE, STEPS] = [12, 1600];
const each = (count, make) => Array.from({ length: count }, (_, i) => make(i));

test('values pass through its parts, round a loop and out of it', async () => {
  const steps = each(STEPS, (i) => `x = x * 3u + given[id + ${i}u];`).join('\n');
  const body = `uint id = gl_LocalInvocationIndex, x = id; float middle = float(given[id]) / 2; int64_t wide = given[3];
    for (uint round = 0; ; round++) { ${steps} if (round == given[1]) break; ${steps} }
    o[id] = x + uint(middle * 4) + uint(wide * wide);`;
  const given = Uint32Array.from(each(STEPS, (i) => i));
  const expected = each(SIZE, (id) => {
    let x = id;
    for (let i = 0; i < 3 * STEPS; i++) x = (Math.imul(x, 3) + (given[id + (i % STEPS)] ?? 0)) | 0;
    return (x + 2 * id + 9) >>> 0;
  });
  const globals = 'layout(binding = 1) buffer Given { uint given[]; };';
  const options = { extensions: ARITHMETIC, size: SIZE, globals, bindings: { given }, backend: 'wasm' };
  expect(await wordsFrom(body, SIZE, options)).toEqual(expected);
});
