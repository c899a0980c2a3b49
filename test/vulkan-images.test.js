// A Vulkan device is given the same images and samplers as the engine. All of these need a device.
import { describe, expect, test } from 'vitest';
import { compile, listDevices, run } from '../src/index.ts';
import { texelFormats } from '../src/job/images/formats.ts';
import { evaluate, expectNear, randomImage, randomPoints, texelAt } from './support/images.js';
import { moduleOf } from './support/kernels.js';

const [device] = await listDevices().catch((failure) => {
  if (process.env.SPVKIT_REQUIRE_VULKAN) throw failure;
  return [];
});
const withDevice = describe.skipIf(!device);
const POINTS = randomPoints(-1.5, 2.5);
const ONCE = { groups: [1, 1, 1], device: 'vulkan' };
const uniform = (type) => `layout(binding = 2) uniform ${type} t;`;
const floats = (shape) => randomImage({ format: 'rgba32float', ...shape });
const onDevice = (type, expression, t) =>
  evaluate(uniform(type), expression, POINTS, { bindings: { t }, device: 'vulkan' });

/** A device's filter may have weights of only eight bits. */
async function expectAgreement(declarations, expression, bindings, tolerance = 0.01) {
  const wanted = await evaluate(declarations, expression, POINTS, { bindings });
  expect(wanted.flat().some((value) => value !== 0)).toBe(true);
  expectNear(await evaluate(declarations, expression, POINTS, { bindings, device: 'vulkan' }), wanted, tolerance);
}

withDevice('a device samples as the engine does', () => {
  test.each([
    ['sampler1D', 'textureLod(t, p.x, 0)', { size: [7] }],
    ['sampler1DArray', 'textureLod(t, p.xy, 0)', { size: [7], layers: 3 }],
    ['sampler2D', 'textureLod(t, p.xy, p.z)', { size: [9, 6], levels: 4 }],
    [
      'sampler2D',
      'textureLod(t, p.xy, p.z)',
      { size: [9, 6], levels: 3, layers: 2, view: { baseLevel: 1, baseLayer: 1 } },
    ],
    ['sampler2D', 'textureLod(t, p.xy, 0)', { size: [4, 4], view: { swizzle: 'b1r0' } }],
    ['sampler2DArray', 'textureLod(t, p.xyz, 0)', { size: [5, 4], layers: 3 }],
    ['sampler2DArray', 'textureLod(t, p.xyz, 0)', { size: [8, 4, 6], levels: 2, view: { baseLevel: 1 } }],
    ['sampler3D', 'textureLod(t, p.xyz, p.w)', { size: [5, 4, 3], levels: 2 }],
    ['samplerCube', 'textureLod(t, p.xyz, 0)', { size: [8, 8], layers: 6 }],
    ['samplerCubeArray', 'textureLod(t, p, 0)', { size: [8, 8], layers: 12 }],
    ['samplerBuffer', 'texelFetch(t, int(p.x + 2))', { size: [5] }],
    ['usampler2D', 'textureLod(t, p.xy, 0)', { size: [4, 4], format: 'rg8uint' }],
    ['sampler2DShadow', 'textureLod(t, p.xyz / 2, 0)', { size: [4, 4], format: 'depth32float' }],
    ['sampler2D', 'textureLod(t, p.xy, p.z)', { size: [3, 3], levels: 2, format: 'depth16unorm' }],
    ['sampler2D', 'textureLod(t, p.xy, 0)', { size: [3, 3], format: 'depth32float-stencil8' }],
  ])('%s: %s of %j', (type, expression, shape) => expectAgreement(uniform(type), expression, { t: floats(shape) }));

  test.each([
    { filter: 'nearest', addressMode: 'repeat' },
    { addressModeU: 'mirror-repeat', addressModeV: 'mirror-clamp-to-edge' },
    { addressMode: 'clamp-to-border', borderColor: 'opaque-white' },
    { addressMode: 'clamp-to-border', borderColor: [0.25, 0.5, 0.75, 1] },
    { lodBias: 0.5, lodMinClamp: 0.25, lodMaxClamp: 1.5 },
    { reduction: 'max', mipmapFilter: 'nearest' },
  ])('with the sampler %j', (s) =>
    expectAgreement(
      `${uniform('texture2D')} layout(binding = 3) uniform sampler s;`,
      'textureLod(sampler2D(t, s), p.xy, p.z)',
      { t: floats({ size: [8, 4], levels: 3, format: 'r32float' }), s },
    ),
  );

  test('with coordinates that count texels', () =>
    expectAgreement(uniform('sampler2D'), 'textureLod(t, p.xy, 0)', {
      t: floats({ size: [4, 4], sampler: { unnormalizedCoordinates: true } }),
    }));

  test('with a sampler that is left out, and compares inside a function', () =>
    expectAgreement(
      `${uniform('texture2D')} layout(binding = 3) uniform samplerShadow s;
      float lit(texture2D map, samplerShadow by, vec3 p) { return textureLod(sampler2DShadow(map, by), p, 0); }`,
      'lit(t, s, p.xyz / 2)',
      { t: floats({ size: [4, 4], format: 'depth32float' }) },
    ));

  test('from an array of descriptors, and from an image and a sampler that share a binding', () =>
    expectAgreement(
      `layout(binding = 2) uniform sampler2D t[2];
      layout(binding = 3) uniform texture2D u; layout(binding = 3) uniform sampler s;`,
      'textureLod(t[0], p.xy, 0) - textureLod(t[1], p.xy, 0) + textureLod(sampler2D(u, s), p.xy, 0)',
      {
        t: [floats({ size: [4, 4] }), floats({ size: [2, 8] })],
        u: floats({ size: [4, 2], sampler: { addressMode: 'repeat' } }),
      },
    ));

  test('the stencil of a format that also has depths', () => {
    const data = Uint8Array.from({ length: 32 }, (_, i) => i);
    const t = { data, format: 'depth32float-stencil8', size: [2, 2], view: { aspect: 'stencil' } };
    return expectAgreement(uniform('usampler2D'), 'textureLod(t, p.xy, 0).r', { t }, 0);
  });

  test('each format that it has', async () => {
    let count = 0;
    for (const { name, kind } of [...texelFormats().values()].filter(({ name }) => !name.startsWith('r64'))) {
      const type = `${{ float: '', uint: 'u', sint: 'i' }[kind]}texture2D`;
      const declarations = `#extension GL_EXT_samplerless_texture_functions : require\n${uniform(type)}`;
      const t = randomImage({ format: name, size: [3, 1] });
      const options = { bindings: { t }, device: 'vulkan' };
      const got = await evaluate(declarations, 'texelFetch(t, ivec2(p), 0)', [[2, 0]], options).catch(
        ({ message }) => void expect(message).toMatch(/cannot use|lacks/),
      );
      if (got) expectNear(got, [texelAt(t, [2])], 0.002);
      count += Number(got !== undefined);
    }
    expect(count).toBeGreaterThan(45);
  }, 60_000);
});

withDevice('a device writes', () => {
  test('one level of an image from another', async () => {
    const { spirv } = compile(
      `@group(0) @binding(0) var large: texture_2d<u32>;
      @group(0) @binding(1) var small: texture_storage_2d<r32uint, write>;
      @compute @workgroup_size(1) fn main() { textureStore(small, vec2(0), 10 * textureLoad(large, vec2(1), 0)); }`,
      { language: 'wgsl' },
    );
    const image = { data: Uint32Array.of(1, 2, 3, 4, 0), format: 'r32uint', size: [2, 2], levels: 2 };
    const bindings = { large: { ...image, view: { levelCount: 1 } }, small: { ...image, view: { baseLevel: 1 } } };
    await run(spirv, { ...ONCE, bindings });
    expect([...image.data]).toEqual([1, 2, 3, 4, 40]);
  });

  test('images and texel buffers with atomics, beside a binding that is never reached', async () => {
    const spirv = moduleOf(`#version 460
      layout(local_size_x = 8) in;
      layout(binding = 0, r32ui) uniform uimage3D volume;
      layout(binding = 1, r32i) uniform iimageBuffer row;
      layout(binding = 2, rgba8) uniform imageCube spare;
      layout(constant_id = 0) const bool USES_SPARE = false;
      void main() {
        imageAtomicAdd(volume, ivec3(0, 0, 1), 2u);
        imageAtomicMin(row, 1, -int(gl_LocalInvocationIndex));
        if (USES_SPARE) imageStore(spare, ivec3(0), vec4(1));
      }`);
    const [data, row] = [Uint32Array.of(5, 6), Int32Array.of(3, 3)];
    await run(spirv, { ...ONCE, bindings: { volume: { data, size: [1, 1, 2] }, row } });
    expect([...data, ...row]).toEqual([5, 22, 3, -7]);
  });
});

withDevice('a device is not given', () => {
  test.each([
    ['sampler2DMS', 'texelFetch(t, ivec2(0), 0)', { size: [1, 1], samples: 4 }, 'is a multisampled image'],
    ['sampler2DShadow', 'textureLod(t, p.xyz, 0)', { size: [1, 1] }, 'a comparison needs a format of depths'],
    [
      'sampler1D',
      'textureLod(t, p.x, 0)',
      { size: [300_000], format: 'r8unorm' },
      "the width of the binding 0.2 ('t') is",
    ],
    ['sampler2D', 'textureLod(t, p.xy, 0)', { size: [1, 1], sampler: { lodBias: 1e4 } }, 'maxSamplerLodBias'],
    ['writeonly image2D', 'imageSize(t), 0, 0', { size: [1, 1], format: 'rgb9e5ufloat' }, 'for a storage image'],
  ])('a %s that it cannot take', (type, expression, shape, message) =>
    expect(onDevice(type, expression, floats(shape))).rejects.toThrow(message),
  );

  test('written memory that is both an image and a buffer', async () => {
    const spirv = moduleOf(`#version 460
      layout(binding = 0, r32ui) uniform uimage2D image;
      layout(binding = 1) readonly buffer Words { uint words[]; };
      void main() { imageStore(image, ivec2(0), uvec4(words[1])); }`);
    const data = Uint32Array.of(1, 2);
    const bindings = { image: { data, size: [2, 1] }, words: data };
    await expect(run(spirv, { ...ONCE, bindings })).rejects.toThrow('an image has memory of its own');
    expect([...data]).toEqual([1, 2]);
  });
});
