import { expect, test } from 'vitest';
import { ADDRESS_MODES } from '../../src/job/images/samplers.ts';
import { onEachTarget } from '../support/backends.js';
import { evaluate, expectNear, footprint, onCube, randomImage, randomPoints, sampleAt } from '../support/images.js';

const PLANE = randomImage({ format: 'rgba8unorm', size: [7, 5] });
const PYRAMID = randomImage({ format: 'rgba16float', size: [16, 12], levels: 4 });
const DEPTHS = randomImage({ format: 'depth32float', size: [5, 6] });
const WIDE = randomPoints(-2, 3);
const gathered = (parts, component) => [2, 3, 1, 0].map((corner) => parts[corner].texel[component]);

onEachTarget((backend) => {
  /** The image is `t`, and has this type. */
  async function check(
    type,
    expression,
    image,
    sampler,
    reference,
    { points = WIDE, head = '', tolerance, ...rest } = {},
  ) {
    const bindings = { t: { ...image, sampler } };
    const got = await evaluate(`${head}\nlayout(binding = 2) uniform ${type} t;`, expression, points, {
      bindings,
      backend,
      ...rest,
    });
    expectNear(got, points.map(reference), tolerance);
  }

  test.each(ADDRESS_MODES)('%s, with both filters and an offset', async (addressMode) => {
    for (const filter of ['nearest', 'linear']) {
      const sampler = { filter, addressMode, borderColor: [0.25, 0.5, 0.75, 1] };
      await check('sampler2D', 'textureLodOffset(t, p.xy, 0, ivec2(-3, 2))', PLANE, sampler, (p) =>
        sampleAt(PLANE, sampler, p.slice(0, 2), { offset: [-3, 2] }),
      );
    }
  });

  test('each axis of a volume has its own mode, and a border fills only the channels that the format has', async () => {
    const image = randomImage({ format: 'rg16unorm', size: [4, 3, 5], levels: 2 });
    const sampler = {
      addressModeU: 'repeat',
      addressModeV: 'clamp-to-border',
      addressModeW: 'mirror-repeat',
      borderColor: [1, 1, 1, 0],
    };
    await check('sampler3D', 'textureLod(t, p.xyz, p.w)', image, sampler, (p) =>
      sampleAt(image, sampler, p.slice(0, 3), { lod: p[3] }),
    );
  });

  test('a layer is rounded and clamped', async () => {
    const image = randomImage({ format: 'r32float', size: [6], layers: 3 });
    await check('sampler1DArray', 'textureLod(t, p.xy, 0)', image, {}, ([x, y]) =>
      sampleAt(image, {}, [x], { layer: Math.min(Math.max(Math.round(y), 0), 2) }),
    );
  });

  test.each([
    {},
    { mipmapFilter: 'nearest' },
    { magFilter: 'nearest' },
    { minFilter: 'nearest', lodBias: -0.75 },
    { lodMinClamp: 0.5, lodMaxClamp: 2.25 },
    { reduction: 'min' },
    { reduction: 'max' },
  ])('levels with %j', async (sampler) => {
    await check('sampler2D', 'textureLod(t, fract(p.xy), 1.5 * p.z)', PYRAMID, sampler, ([x, y, z]) =>
      sampleAt(PYRAMID, sampler, [x - Math.floor(x), y - Math.floor(y)], { lod: 1.5 * z }),
    );
  });

  test('gradients choose the level, which has a least', async () => {
    const head = '#extension GL_ARB_sparse_texture_clamp : require';
    const expression = 'textureGradClampARB(t, p.xy, vec2(p.z, 0.1) / 4, vec2(0.05, p.w) / 4, 0.5)';
    const lodOf = ([, , z, w]) => Math.max(Math.log2(Math.max(Math.hypot(4 * z, 0.3), Math.hypot(0.2, 3 * w))), 0.5);
    const reference = (p) => sampleAt(PYRAMID, {}, p.slice(0, 2), { lod: lodOf(p) });
    await check('sampler2D', expression, PYRAMID, {}, reference, { head, points: randomPoints(0, 1) });
  });

  test('coordinates can be projected, or count texels', async () => {
    await check('sampler2D', 'textureProjLod(t, p, 0)', PLANE, {}, ([x, y, , w]) =>
      sampleAt(PLANE, {}, [x / w, y / w]),
    );
    const sampler = { unnormalizedCoordinates: true };
    await check('sampler2D', 'textureLod(t, p.xy, 0)', PLANE, sampler, (p) => sampleAt(PLANE, sampler, p.slice(0, 2)));
  });

  test('integers are not filtered, and have a border of integers', async () => {
    const image = randomImage({ format: 'rgba16sint', size: [4, 4] });
    const sampler = { addressMode: 'clamp-to-border', borderColor: [-1, 2, 3, 4] };
    const reference = (p) => sampleAt(image, { ...sampler, filter: 'nearest' }, p.slice(0, 2));
    await check('isampler2D', 'textureLod(t, p.xy, 0)', image, sampler, reference, { points: randomPoints(-0.3, 1.3) });
  });

  test('a texel of no weight has no effect, even if it is infinite', async () => {
    const image = { data: Float32Array.of(1, Infinity, Infinity, NaN), format: 'r32float', size: [4] };
    const points = [
      [0.125, 1],
      [0.25, Infinity],
      [0.5, Infinity],
      [0.625, Infinity],
    ];
    await check('sampler1D', 'textureLod(t, p.x, 0)', image, {}, ([, red]) => [red, 0, 0, 1], { points });
  });

  test.each(ADDRESS_MODES)('no coordinate leads out of the image with %s', async (addressMode) => {
    const image = { data: new Uint8Array(17).fill(255), format: 'r8unorm', size: [5, 3], levels: 2 };
    const points = [NaN, Infinity, -Infinity, 3e38, -3e9].map((x) => [x, -x, x]);
    const sampler = { addressMode, borderColor: 'opaque-white' };
    await check('sampler2D', 'textureLod(t, p.xy, p.z)', image, sampler, () => [1, 0, 0, 1], { points });
  });

  test('each comparison is made before filtering', async () => {
    const image = { data: Uint16Array.of(0, 65535), format: 'depth16unorm', size: [2, 1] };
    const holds = {
      never: 0,
      less: 0.25,
      equal: 0.75,
      'less-equal': 1,
      greater: 0,
      'not-equal': 0.25,
      'greater-equal': 0.75,
      always: 1,
    };
    // A reference below zero is clamped for a format of fixed point.
    for (const [compare, share] of Object.entries(holds))
      await check('sampler2DShadow', 'textureLod(t, p.xyz, 0)', image, { compare }, () => Array(4).fill(share), {
        points: [[0.375, 0.5, -1]],
      });
  });

  test('gathers take a component, offsets or a reference', async () => {
    const sampler = { addressMode: 'repeat', compare: 'greater' };
    const around = (image, p, offset) => footprint(image, sampler, p.slice(0, 2), { offset });
    await check('sampler2D', 'textureGatherOffset(t, p.xy, ivec2(p.zw), 2)', PLANE, sampler, (p) =>
      gathered(around(PLANE, p, p.slice(2).map(Math.trunc)), 2),
    );
    const offsets = [
      [0, 1],
      [-2, 0],
      [3, 3],
      [1, -4],
    ];
    const list = `ivec2[](${offsets.map((offset) => `ivec2(${offset})`)})`;
    await check('sampler2D', `textureGatherOffsets(t, p.xy, ${list}, 1)`, PLANE, sampler, (p) =>
      offsets.map((offset) => around(PLANE, p, offset)[0].texel[1]),
    );
    await check('sampler2DShadow', 'textureGather(t, p.xy, 0.5)', DEPTHS, sampler, (p) =>
      gathered(around(DEPTHS, p), 0).map((depth) => Number(0.5 > depth)),
    );
  });

  test.each(['nearest', 'linear'])('cubes have no seams with the filter %s', async (filter) => {
    const image = randomImage({ format: 'rgba32float', size: [4, 4], layers: 12, levels: 3 });
    const points = randomPoints(-1, 1, 11, 512).filter(([x, y, z]) => new Set([x, y, z].map(Math.abs)).size === 3);
    const sampler = { filter, addressMode: 'clamp-to-border' };
    const reference = (p) => {
      const { face, point } = onCube(p);
      return sampleAt(image, sampler, point, { face, layer: p[3] > 0.5 ? 6 : 0, lod: 1 + 1.5 * p[3] });
    };
    await check('samplerCubeArray', 'textureLod(t, p, 1 + 1.5 * p.w)', image, sampler, reference, { points });
  });

  test("a cube's gradients are those on its face", async () => {
    const image = randomImage({ format: 'rgba8unorm', size: [16, 16], layers: 6, levels: 5 });
    const step = [0.2, -0.1, 0.3];
    const reference = (p) => {
      const [{ face, point }, moved] = [onCube(p), onCube(step.map((x, i) => p[i] + 1e-7 * x))];
      return sampleAt(image, {}, point, {
        face,
        lod: Math.log2(16e7 * Math.hypot(...point.map((s, i) => moved.point[i] - s))),
      });
    };
    await check('samplerCube', `textureGrad(t, p.xyz, vec3(0), vec3(${step}))`, image, {}, reference, {
      points: randomPoints(-1, 1),
    });
  });

  // biome-ignore format: a table
  test.each([
    ['linear', 'local_size_x = 16', (i) => [0, 1, 2, 3].map((corner) => (i & 12) + corner)],
    ['quads', 'local_size_x = 4, local_size_y = 4', (i) => [0, 1, 4, 5].map((corner) => (i & 10) + corner)],
  ])('derivatives in %s groups', async (mode, size, quadOf) => {
    const points = randomPoints(0, 0.5, 3, 16);
    const options = { points, head: '#extension GL_KHR_compute_shader_derivatives : require', layout: `derivative_group_${mode}KHR, ${size}` };
    const expression = 'dFdxFine(p.x), dFdyFine(p.x), dFdyCoarse(p.x), fwidthFine(p.x)';
    await check('sampler2D', expression, PYRAMID, {}, (_, i) => {
      const [x, corner] = [quadOf(i).map((other) => points[other][0]), quadOf(i).indexOf(i)];
      const [across, down] = [x[corner | 1] - x[corner & 2], x[corner | 2] - x[corner & 1]];
      return [across, down, x[2] - x[0], Math.abs(across) + Math.abs(down)];
    }, options);
    const lodOf = (i) => {
      const [first, ...next] = quadOf(i).slice(0, 3).map((other) => points[other]);
      return Math.log2(Math.max(...next.map(([x, y]) => Math.hypot(16 * (x - first[0]), 12 * (y - first[1])))));
    };
    await check('sampler2D', 'texture(t, p.xy, -0.5)', PYRAMID, {}, (p, i) => sampleAt(PYRAMID, {}, p.slice(0, 2), { lod: lodOf(i) - 0.5 }), options);
    await check('sampler2D', 'textureQueryLod(t, p.xy), 0, 0', PYRAMID, { lodMaxClamp: 2 }, (_, i) => [Math.min(Math.max(lodOf(i), 0), 2), lodOf(i), 0, 0], options);
  });

  test('the images and samplers of arrays can all differ', async () => {
    const images = [PLANE, PYRAMID, DEPTHS, randomImage({ format: 'bgra8unorm-srgb', size: [3, 3] })];
    const samplers = [
      { filter: 'nearest' },
      { addressMode: 'repeat', reduction: 'max' },
      { addressMode: 'clamp-to-border' },
    ];
    const declarations = `#extension GL_EXT_nonuniform_qualifier : require
      layout(binding = 2) uniform texture2D images[];
      layout(binding = 3) uniform sampler samplers[3];
      layout(binding = 4) uniform sampler2D both[4];`;
    const bindings = { images, samplers, both: images.map((image, i) => ({ ...image, sampler: samplers[i % 3] })) };
    const apart = 'textureLod(nonuniformEXT(sampler2D(images[i % 4], samplers[i % 3])), p.xy, p.z)';
    const wanted = (samplerOf) =>
      WIDE.map((p, i) => sampleAt(images[i % 4], samplers[samplerOf(i) % 3], p.slice(0, 2), { lod: p[2] }));
    expectNear(
      await evaluate(declarations, apart, WIDE, { bindings, backend }),
      wanted((i) => i),
    );
    const combined = 'textureLod(both[nonuniformEXT(i % 4)], p.xy, p.z)';
    expectNear(
      await evaluate(declarations, combined, WIDE, { bindings, backend }),
      wanted((i) => i % 4),
    );
  });

  test('images and samplers can come from the heaps, where an empty slot reads as zeros', async () => {
    const declarations = `#extension GL_EXT_descriptor_heap : require
      #extension GL_EXT_nonuniform_qualifier : require
      layout(descriptor_heap) uniform texture2D images[];
      layout(descriptor_heap) uniform sampler samplers[];`;
    const heaps = {
      resourceHeap: [PLANE, null, new Uint32Array(4), PYRAMID],
      samplerHeap: [null, { addressMode: 'repeat' }],
    };
    const got = await evaluate(declarations, 'textureLod(sampler2D(images[i % 5], samplers[1]), p.xy, 0)', WIDE, {
      ...heaps,
      backend,
    });
    const imageOf = (i) => ({ 0: PLANE, 3: PYRAMID })[i % 5];
    expectNear(
      got,
      WIDE.map((p, i) => (imageOf(i) ? sampleAt(imageOf(i), heaps.samplerHeap[1], p.slice(0, 2)) : [0, 0, 0, 0])),
    );
  });
});

test('a sampler that is not given filters linearly and clamps', async () => {
  const declarations = 'layout(binding = 2) uniform texture2D t; layout(binding = 3) uniform sampler s;';
  const t = { data: Float32Array.of(2, 4), format: 'r32float', size: [2, 1] };
  const got = await evaluate(declarations, 'textureLod(sampler2D(t, s), p.xy, 0)', [[0.5], [7]], { bindings: { t } });
  expect(got.map(([red]) => red)).toEqual([3, 4]);
});
