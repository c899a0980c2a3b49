// The library's functions for what `spvkit run` does with data.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compare, compile, createBuffer, decodeFloats, encodeFloats, sweep } from '../src/index.ts';
import { includeFiles } from '../src/tools/node/index.ts';
import { workspace } from './support/command.js';
import { moduleOf } from './support/kernels.js';

test.each([
  ['f16', [1, -2, 0.3, 1e9], [0x3c00, 0xc000, 0x34cd, 0x7c00], [1, -2, 0.300048828125, Infinity]],
  ['bf16', [1, 257, -0], [0x3f80, 0x4380, 0x8000], [1, 256, -0]],
  ['e4m3', [1, 448, Number.NaN], [0x38, 0x7e, 0x7f], [1, 448, Number.NaN]],
  ['e5m2', [1, 57344, 2 ** -16], [0x3c, 0x7b, 1], [1, 57344, 2 ** -16]],
])('%s is encoded and decoded', (format, values, bits, held) => {
  const encoded = encodeFloats(values, format);
  expect([[...encoded], [...decodeFloats(encoded, format)]]).toEqual([bits, held]);
});

test.each([
  [() => encodeFloats([1000], 'e4m3'), 'value 0 has type e4m3, which cannot hold 1000'],
  [() => encodeFloats(['1'], 'f16'), 'the values must be a list of numbers'],
  [() => encodeFloats([1], 'half'), "the format must be 'f16'"],
  [() => decodeFloats(Float32Array.of(1), 'f16'), 'the bits of f16 must be a Uint16Array'],
  [() => decodeFloats(new Uint8Array(3), 'f16'), '3 bytes are no whole number of f16'],
  [() => compare(Float32Array.of(1), [1], { tolerence: 1 }), "did you mean 'tolerance'"],
  [() => includeFiles('folder'), 'the folders must be an array of paths'],
])('a wrong call is an error: %#', (call, message) => expect(call).toThrow(message));

test('floats may differ by the tolerance, and integers may not', () => {
  expect(compare(Float32Array.of(1000.001, Number.NaN), [1000, Number.NaN])).toEqual([]);
  expect(compare(encodeFloats([0.3], 'f16'), [0.3], { format: 'f16', tolerance: 0 })).toEqual([]);
  expect(compare(Int32Array.of(1, 5), [1, 6], { tolerance: 9 })[0].notes[0].message).toBe('[1] is 5, not 6');
  expect(compare(Float32Array.of(1), [1, 2])[0].message).toContain('has 1 value');
});

const adding = (amount) =>
  moduleOf(`#version 460
    #extension GL_KHR_shader_subgroup_basic : require
    layout(binding = 0) buffer Total { uint total; };
    void main() { total += ${amount}; }`);

test("a sweep starts each run from the same inputs, and keeps the first run's results", async () => {
  const [array, buffer] = [Uint32Array.of(1), createBuffer(Uint32Array.of(1))];
  expect((await sweep(adding('1'), { groups: [1, 1, 1], bindings: { total: array } })).findings).toEqual([]);
  const { findings } = await sweep(adding('gl_SubgroupSize'), { groups: [1, 1, 1], bindings: { total: buffer } });
  expect(findings.map(({ notes }) => notes[0].message)).toEqual([5, 9, 17, 65, 129].map((n) => `it is ${n}, not 33`));
  expect([array[0], buffer.read(new Uint32Array(1))[0]]).toEqual([2, 33]);
}, 30_000);

test('includes are found beside the includer and in the folders', () => {
  const { folder } = workspace({ 'shaders/near.glsl': '#include <far.glsl>', 'lib/far.glsl': 'void main() {}' });
  const source = '#version 460\n#extension GL_GOOGLE_include_directive : require\n#include "near.glsl"';
  const options = { fileName: join(folder, 'shaders/k.comp'), include: includeFiles([join(folder, 'lib')]) };
  expect(compile(source, options).diagnostics).toEqual([]);
});
