import { expect, test } from 'vitest';
import { createKernel } from '../../src/index.ts';
import { texelFormat, texelFormats } from '../../src/job/images/formats.ts';
import { decodeTexel, decodeTexels, encodeTexel, encodeTexels } from '../../src/job/images/texels.ts';
import { onEachTarget } from '../support/backends.js';
import { expectNear, fractions } from '../support/images.js';
import { moduleOf } from '../support/kernels.js';

// biome-ignore format: a table
test.each([
  ['rgba8unorm', [1, 0.2, 0, 0.6], 'ff330099'],
  ['bgra8unorm', [1, 0.2, 0, 0.6], '0033ff99'],
  ['rgba8unorm-srgb', [1, 0.2158605, 0, 0.2], 'ff800033'],
  ['rg8snorm', [-1, 1], '817f'],
  ['rg16sint', [-2, 258], 'feff0201'],
  ['r16float', [-2], '00c0'],
  ['r64sint', [-2], 'feffffffffffffff'],
  ['rgb10a2uint', [1, 2, 3, 2], '01083080'],
  ['rg11b10ufloat', [1, 2, 0.5], 'c0032070'],
  ['rgb9e5ufloat', [1, 0.5, 0.25], '00010181'],
  ['b5g6r5unorm', [1, 0, 0], '00f8'],
  ['argb4unorm', [1, 0, 0.2, 0.4], 'f630'],
  ['depth24plus', [1], 'ffffff00'],
])('a texel of %s has the bytes that its standard gives', (name, values, hex) => {
  const bytes = encodeTexels(texelFormat(name), values);
  expect(Buffer.from(bytes).toString('hex')).toBe(hex);
  expectNear([[...decodeTexels(texelFormat(name), bytes)]], [values], 1e-6);
});

const COUNT = 256;
const KINDS = { float: ['', Float32Array], uint: ['u', Uint32Array], sint: ['i', Int32Array] };
const SPECIAL = [0, -0, 1, -1, 65504, 65520, 1e9, Infinity, -Infinity, 6e-8, 3e-5, 0.9999];

function valuesFor(kind) {
  const next = fractions(3);
  const float = (i) => SPECIAL[i] ?? (next() - 0.3) * 2 ** (i % 3 ? 1 : Math.floor(36 * next()) - 18);
  const integer = () => Math.floor(next() * 2 ** 32) >> Math.floor(32 * next());
  return KINDS[kind][1].from({ length: 4 * COUNT }, (_, i) => (kind === 'float' ? float(i) : integer()));
}

onEachTarget((backend) => {
  test.each(Object.keys(KINDS))('every format of %s is read and written as the host converts it', async (kind) => {
    const [prefix, Numbers] = KINDS[kind];
    const source = `#version 460
      layout(local_size_x = 32) in;
      layout(binding = 0) uniform ${prefix}sampler1D source;
      layout(binding = 1) uniform writeonly ${prefix}image1D target;
      layout(binding = 2) buffer Values { ${prefix}vec4 values[]; };
      void main() {
        int i = int(gl_GlobalInvocationID.x);
        imageStore(target, i, values[i]);
        values[i] = texelFetch(source, i, 0);
      }`;
    const kernel = await createKernel(moduleOf(source), { backend });
    for (const format of texelFormats().values()) {
      if (format.kind !== kind || format.name.startsWith('r64')) continue;
      const [next, values, length] = [fractions(5), valuesFor(kind), COUNT * format.bytes];
      const [from, to, wanted] = [
        Uint8Array.from({ length }, () => 256 * next()),
        new Uint8Array(length),
        new Uint8Array(length),
      ];
      for (let i = 0; i < COUNT; i++) encodeTexel(format, values.subarray(4 * i), wanted, i * format.bytes);
      const shape = { format: format.name, size: [COUNT] };
      const bindings = { source: { data: from, ...shape }, target: { data: to, ...shape }, values };
      await kernel.dispatch({ groups: [COUNT / 32, 1, 1], bindings });
      const read = Numbers.from(
        Array.from({ length: COUNT }, (_, i) => decodeTexel(format, from, i * format.bytes)).flat(),
      );
      expect([...values], `reading ${format.name}`).toEqual([...read]);
      expect([...to], `writing ${format.name}`).toEqual([...wanted]);
    }
  });
});
