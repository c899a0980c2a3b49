// Whole coordinates: fetches, loads, stores, atomics, queries and views.
import { describe, expect, test } from 'vitest';
import { createBuffer, createKernel, run } from '../../src/index.ts';
import { onEachTarget } from '../support/backends.js';
import { evaluate, expectNear, randomImage, texelAt } from '../support/images.js';
import { moduleOf, wordsFrom } from '../support/kernels.js';
import { shader } from '../support/shaders.js';

const ONCE = { groups: [1, 1, 1] };
const range = (length, make) => Array.from({ length }, (_, i) => make(i));

onEachTarget((backend) => {
  const fetch = (type, expression, t, points, head = '') =>
    evaluate(`${head}\nlayout(binding = 2) uniform ${type} t;`, expression, points, { bindings: { t }, backend });

  test('a fetch outside the image or its levels gives zeros, with the alpha that its format lacks', async () => {
    const image = randomImage({ format: 'rg16float', size: [5, 4, 3], levels: 2 });
    const inside = [
      [0, 0, 0, 0],
      [4, 3, 2, 0],
      [1, 1, 0, 1],
    ];
    const outside = [[5, 0, 0, 0], [0, -1, 0, 0], [0, 0, 3, 0], [2, 0, 0, 1], [0, 0, 0, 2], [0, 0, 0, -1], [2 ** 30]];
    const got = await fetch('sampler3D', 'texelFetchOffset(t, ivec3(p) - 1, int(p.w), ivec3(1))', image, [
      ...inside,
      ...outside,
    ]);
    expect(got).toEqual([...inside.map((p) => texelAt(image, p, { level: p[3] })), ...outside.map(() => [0, 0, 0, 1])]);
  });

  test('each sample of each layer is fetched', async () => {
    const image = randomImage({ format: 'rgba8uint', size: [3, 2], layers: 2, samples: 4 });
    const points = range(48, (i) => [i % 3, Math.floor(i / 3) % 2, Math.floor(i / 6) % 2, Math.floor(i / 12)]);
    const got = await fetch('usampler2DMSArray', 'texelFetch(t, ivec3(p), int(p.w))', image, [...points, [0, 0, 0, 4]]);
    expect(got).toEqual([
      ...points.map(([x, y, layer, sample]) => texelAt(image, [x, y], { layer, sample })),
      [0, 0, 0, 0],
    ]);
  });

  test('a view picks levels, layers, a format and a swizzle', async () => {
    const image = randomImage({ format: 'rgba8unorm', size: [8, 8], layers: 4, levels: 3 });
    const view = { baseLevel: 1, baseLayer: 1, layerCount: 2, format: 'bgra8unorm', swizzle: 'ar01' };
    const points = [
      [3, 2, 0, 0],
      [1, 0, 1, 1],
    ];
    const wanted = points.map(([x, y, layer, level]) => texelAt(image, [x, y], { layer: layer + 1, level: level + 1 }));
    const got = await fetch('sampler2DArray', 'texelFetch(t, ivec3(p), int(p.w))', { ...image, view }, points);
    expectNear(
      got,
      wanted.map(([, , blue, alpha]) => [alpha, blue, 0, 1]),
    );
    const sizes = await fetch('sampler2DArray', 'textureSize(t, int(p.x)), textureQueryLevels(t)', { ...image, view }, [
      [0],
      [1],
    ]);
    expect(sizes).toEqual([
      [4, 4, 2, 2],
      [2, 2, 2, 2],
    ]);
  });

  test('a view picks an aspect, or takes slices as layers', async () => {
    const both = { data: Uint32Array.of(0x07ffffff), format: 'depth24plus-stencil8', size: [1, 1] };
    const first = 'texelFetch(t, ivec2(0), 0)';
    expect(await fetch('sampler2D', first, both, [[]])).toEqual([[1, 0, 0, 1]]);
    expect(await fetch('usampler2D', first, { ...both, view: { aspect: 'stencil' } }, [[]])).toEqual([[7, 0, 0, 1]]);
    const volume = { data: Float32Array.of(1, 2, 3), format: 'r32float', size: [1, 1, 3], view: { baseLayer: 2 } };
    expect(await fetch('sampler2D', first, volume, [[]])).toEqual([[3, 0, 0, 1]]);
  });

  test('the sizes of cubes and of multisampled images', async () => {
    const cubes = randomImage({ format: 'r8unorm', size: [2, 2], layers: 18 });
    expect(await fetch('samplerCubeArray', 'textureSize(t, 0), 0', cubes, [[]])).toEqual([[2, 2, 3, 0]]);
    const smooth = randomImage({ format: 'r8unorm', size: [3, 2], samples: 4 });
    expect(await fetch('sampler2DMS', 'textureSize(t), textureSamples(t), 0', smooth, [[]])).toEqual([[3, 2, 4, 0]]);
  });

  test('a storage image is read without a format, and every texel is resident', async () => {
    const image = randomImage({ format: 'rgb10a2unorm', size: [2, 2], layers: 6 });
    const head = `#extension GL_EXT_shader_image_load_formatted : require
      #extension GL_ARB_sparse_texture2 : require
      vec4 texel;`;
    const expression = 'sparseTexelsResidentARB(sparseImageLoadARB(t, ivec3(p), texel)) ? texel : vec4(-1)';
    expectNear(await fetch('imageCube', expression, image, [[1, 0, 5]], head), [texelAt(image, [1, 0], { layer: 5 })]);
  });

  test('stores outside the image are dropped, and those of narrow texels spare their neighbours', async () => {
    const data = new Uint8Array(15).fill(9);
    const body =
      'ivec2 at = ivec2(gl_LocalInvocationIndex % 8, gl_LocalInvocationIndex / 8) - 1; if (at.x != 2) imageStore(t, at, uvec4(10 * at.y + at.x));';
    const globals = 'layout(binding = 1, r8ui) uniform uimage2D t;';
    await wordsFrom(body, 1, { globals, size: 40, bindings: { t: { data, size: [5, 3] } }, backend });
    expect([...data]).toEqual([0, 1, 9, 3, 4, 10, 11, 9, 13, 14, 20, 21, 9, 23, 24]);
  });

  test('texel buffers are as long as their data', async () => {
    const globals =
      'layout(binding = 1) uniform usamplerBuffer from; layout(binding = 2, rg32f) uniform imageBuffer to;';
    const body =
      'int i = int(gl_LocalInvocationIndex); imageStore(to, i, vec4(texelFetch(from, i))); o[0] = textureSize(from); o[1] = imageSize(to);';
    const bindings = {
      from: { data: Uint16Array.of(1, 2, 3, 4), format: 'rg16uint' },
      to: new Float32Array(6).fill(9),
    };
    expect(await wordsFrom(body, 2, { globals, size: 4, bindings, backend })).toEqual([2, 3]);
    expect([...bindings.to]).toEqual([1, 2, 3, 4, 0, 0]);
  });

  test('atomics on integers of both widths and on floats', async () => {
    const extensions = 'EXT_shader_image_int64 EXT_shader_atomic_float EXT_shader_explicit_arithmetic_types';
    const globals = `layout(binding = 1, r32i) uniform iimage2D least[2];
      layout(binding = 2, r64ui) uniform u64image1D wide;
      layout(binding = 3, r32f) uniform image3D sums;`;
    const body = `int i = int(gl_GlobalInvocationID.x);
      imageAtomicMin(least[1], ivec2(i % 3, 1), -i);
      imageAtomicAdd(wide, 1, 1ul << 31);
      imageAtomicAdd(sums, ivec3(0, 0, i & 1), 0.5);
      if (i == 0) o[0] = uint(imageLoad(wide, 0).x >> 32);`;
    const [least, wide, sums] = [new Int32Array(4), BigUint64Array.of(5n << 32n, 0n), new Float32Array(2)];
    const bindings = {
      least: [new Int32Array(4), least].map((data) => ({ data, size: [2, 2] })),
      wide: { data: wide, size: [2] },
      sums: { data: sums, size: [1, 1, 2] },
    };
    expect(await wordsFrom(body, 1, { extensions, globals, size: 32, groups: [4, 1, 1], bindings, backend })).toEqual([
      5,
    ]);
    expect([[...least], wide[1], [...sums]]).toEqual([[0, 0, -126, -127], 128n << 31n, [32, 32]]);
  });

  test('a storage image in the heap cannot be overrun through the wrong format', async () => {
    const globals = 'layout(descriptor_heap, rgba32ui) uniform uimage1D images[];';
    const words = new Uint32Array(8);
    const resourceHeap = [{ data: words.subarray(0, 4), format: 'r32uint', size: [4] }, words.subarray(4)];
    const body = 'imageStore(images[0], int(gl_LocalInvocationIndex), uvec4(7));';
    await wordsFrom(body, 1, { extensions: 'EXT_descriptor_heap', globals, size: 4, resourceHeap, backend });
    expect([...words]).toEqual([7, 7, 7, 7, 0, 0, 0, 0]);
  });

  test('arrays of different types share a binding, whose list has a gap', async () => {
    const globals = 'layout(binding = 1) uniform usampler2D flats[]; layout(binding = 1) uniform sampler3D volumes[];';
    const body = `uint i = gl_WorkGroupID.x;
      o[i] = texelFetch(flats[i], ivec2(0), 0).r + uint(texelFetch(volumes[i], ivec3(0, 0, 1), 0).r);`;
    const flat = { data: Uint8Array.of(7), format: 'r8uint', size: [1, 1] };
    const volume = { data: Float32Array.of(10, 20), format: 'r32float', size: [1, 1, 2] };
    const options = { extensions: 'EXT_nonuniform_qualifier', globals, groups: [3, 1, 1], backend };
    expect(await wordsFrom(body, 3, { ...options, bindings: { 0.1: [flat, null, volume] } })).toEqual([7, 0, 20]);
  });

  test('one function reads images of two formats', async () => {
    const globals = `layout(binding = 1) uniform usampler1D first; layout(binding = 2) uniform usampler1D second;
      uint16_t look(usampler1D image, int16_t x) { return uint16_t(texelFetch(image, x, 0).r); }`;
    const body = 'uint i = gl_LocalInvocationIndex; o[i] = i == 0 ? look(first, 1s) : look(second, 0s);';
    const first = { data: Uint8Array.of(1, 2), format: 'r8uint', size: [2] };
    const second = { data: Uint16Array.of(300), format: 'r16uint', size: [1] };
    const options = { extensions: 'EXT_shader_explicit_arithmetic_types', globals, size: 2, backend };
    expect(await wordsFrom(body, 2, { ...options, bindings: { first, second } })).toEqual([2, 300]);
  });

  test('WGSL passes textures to functions, and writes BGRA', async () => {
    const source = `@group(0) @binding(0) var photo: texture_2d<f32>;
      @group(0) @binding(1) var blend: sampler;
      @group(0) @binding(2) var small: texture_storage_2d<bgra8unorm, write>;
      fn middle(t: texture_2d<f32>, s: sampler) -> vec4f { return textureSampleLevel(t, s, vec2f(0.5), 0); }
      @compute @workgroup_size(1) fn main() { textureStore(small, vec2u(), middle(photo, blend)); }`;
    const photo = { data: Uint8Array.of(10, 20, 30, 40, 30, 40, 50, 60), format: 'rgba8unorm', size: [2, 1] };
    const small = { data: new Uint8Array(4), format: 'bgra8unorm', size: [1, 1] };
    await run(moduleOf(source, { language: 'wgsl' }), { ...ONCE, bindings: { photo, small }, backend });
    expect([...small.data]).toEqual([40, 30, 20, 50]);
  });
});

const FETCH = moduleOf(
  shader('o[0] = uint(texelFetch(t, ivec2(0), 0).r);', { globals: 'layout(binding = 1) uniform sampler2D t;' }),
);

test('a kernel is compiled once for each format, whatever the size', async () => {
  let compiles = 0;
  const kernel = await createKernel(FETCH, { onIr: (pass) => (compiles += Number(pass === 'lower')) });
  const [o, data] = [new Uint32Array(1), createBuffer(Float32Array.of(0, 3, 0, 0, 0)).view(4)];
  const seen = [];
  for (const [format, width] of [
    ['r32float', 1],
    ['rg32float', 2],
    ['r32float', 4],
  ]) {
    await kernel.dispatch({ ...ONCE, bindings: { o, t: { data, format, size: [width, 1] } } });
    seen.push([o[0], compiles]);
  }
  expect(seen).toEqual([
    [3, 1],
    [3, 2],
    [3, 2],
  ]);
  data.destroy();
});

describe('an image that does not fit is refused', () => {
  const good = { data: new Uint8Array(16), format: 'rgba8unorm', size: [2, 2] };
  // biome-ignore format: a table
  test.each([
    [new Uint8Array(16), "the binding 0.1 ('t') is an image, so it must be { data, format, size }"],
    [{ ...good, format: 'rgba8unrom' }, "the binding 0.1 ('t'): unknown format 'rgba8unrom'; did you mean 'rgba8unorm'?"],
    [{ ...good, format: undefined }, "an image needs a 'format'"],
    [{ ...good, size: undefined }, "an image needs a 'size'"],
    [{ ...good, size: [2, 0] }, "the image option 'size' must be one to three positive whole numbers"],
    [{ ...good, size: [2, 3] }, 'the data has 16 bytes, but the size 2 x 3 in rgba8unorm takes 24'],
    [{ ...good, levels: 3 }, 'an image of 2 x 2 has at most 2 levels, not 3'],
    [{ ...good, format: 'r32uint' }, 'the format is r32uint, but the kernel needs one of floats'],
    [{ ...good, size: [2, 1], layers: 2 }, 'it has 2 layers, but the kernel needs 1'],
    [{ ...good, size: [1, 1], samples: 4 }, 'the image has several samples'],
    [{ ...good, view: { baseLevel: 1 } }, 'the view needs 2 levels, but the image has 1'],
    [{ ...good, view: { format: 'r8unorm' } }, 'a view of rgba8unorm cannot be r8unorm'],
    [{ ...good, view: { aspect: 'depth' } }, 'rgba8unorm has no depth aspect'],
    [{ ...good, sampler: { fliter: 'linear' } }, "unknown sampler option 'fliter'; did you mean 'filter'?"],
    [{ ...good, sampler: { addressMode: 'wrap' } }, "the sampler option 'addressMode' must be 'repeat', "],
  ])('%#: %s', async (t, message) => {
    await expect(run(FETCH, { ...ONCE, bindings: { o: new Uint32Array(1), t } })).rejects.toThrow(message);
  });
});
