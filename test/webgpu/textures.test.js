import { expect, test } from 'vitest';
import { create } from '../../src/hosts/webgpu/index.ts';
import { bufferOf, deviceOf, dispatch, errorOf, kernel, pipelineOf, read, submit, Texture } from '../support/webgpu.js';

const textureOf = (device, format, size, usage = Texture.TEXTURE_BINDING, more = {}) =>
  device.createTexture({ format, size, usage: usage | Texture.COPY_SRC | Texture.COPY_DST, ...more });

/** The rows of a region, each with `width` numbers. */
async function rowsOf(device, place, size, View, width = size[0]) {
  const buffer = bufferOf(device, 256 * size[1] * size[2]);
  const layout = { buffer, bytesPerRow: 256, rowsPerImage: size[1] };
  submit(device, (encoder) => encoder.copyTextureToBuffer(place, layout, size));
  const [all, stride] = [await read(device, buffer, View), 256 / View.BYTES_PER_ELEMENT];
  return Array.from({ length: size[1] * size[2] }, (_, row) => all.slice(row * stride, row * stride + width));
}

/** Evaluates a `vec4f` in a kernel, with `t` and any `s` bound. */
async function evaluate(device, type, expression, ...resources) {
  const head = `@group(0) @binding(1) var t: ${type}; @group(0) @binding(2) var s: sampler;`;
  const values = bufferOf(device, 16);
  const pipeline = pipelineOf(device, kernel(`values[0] = ${expression};`, { size: 1, type: 'vec4f', head }));
  dispatch(device, pipeline, [values, ...resources]);
  return read(device, values, Float32Array);
}

test('copies go between regions of levels and layers', async () => {
  const device = await deviceOf();
  const small = textureOf(device, 'r8uint', [2, 2, 2]);
  const padded = Uint8Array.of(0, 1, 2, 0, 3, 4, 0, 0, 0, 0, 5, 6, 0, 7, 8);
  device.queue.writeTexture({ texture: small }, padded, { offset: 1, bytesPerRow: 3, rowsPerImage: 3 }, [2, 2, 2]);
  const texture = textureOf(device, 'r8uint', [6, 4, 3], 0, { mipLevelCount: 2 });
  const [from, to] = [
    { texture: small, origin: [0, 1] },
    { texture, mipLevel: 1, origin: [1, 0, 1] },
  ];
  submit(device, (encoder) => encoder.copyTextureToTexture(from, to, [2, 1, 2]));
  const rows = await rowsOf(device, { texture, mipLevel: 1 }, [3, 2, 3], Uint8Array);
  expect(rows.map((row) => row.join(''))).toEqual(['000', '000', '034', '000', '078', '000']);
});

test('a stencil is copied and read apart from its depth', async () => {
  const device = await deviceOf(create(), { requiredFeatures: ['depth32float-stencil8'] });
  const texture = textureOf(device, 'depth32float-stencil8', [2, 1]);
  const [stencil, depth] = [
    { texture, aspect: 'stencil-only' },
    { texture, aspect: 'depth-only' },
  ];
  device.queue.writeTexture(stencil, Uint8Array.of(7, 200), {}, [2, 1]);
  expect(await rowsOf(device, stencil, [2, 1, 1], Uint8Array)).toEqual([[7, 200]]);
  expect(await rowsOf(device, depth, [2, 1, 1], Uint32Array)).toEqual([[0, 0]]);
  const loaded = evaluate(
    device,
    'texture_2d<u32>',
    'vec4f(textureLoad(t, vec2(1, 0), 0))',
    texture.createView(stencil),
  );
  expect((await loaded)[0]).toBe(200);
});

test('a sampler filters the level and layer of its view', async () => {
  const device = await deviceOf();
  const texture = textureOf(device, 'rgba8unorm', [4, 2, 2], Texture.TEXTURE_BINDING, { mipLevelCount: 2 });
  const texels = Uint8Array.of(0, 255, 0, 255, 255, 255, 0, 0);
  device.queue.writeTexture({ texture, mipLevel: 1, origin: [0, 0, 1] }, texels, {}, [2, 1]);
  const view = texture.createView({ dimension: '2d', baseMipLevel: 1, baseArrayLayer: 1 });
  const sample = (descriptor) =>
    evaluate(
      device,
      'texture_2d<f32>',
      'textureSampleLevel(t, s, vec2(0.375), 0)',
      view,
      device.createSampler(descriptor),
    );
  expect(await sample({ magFilter: 'linear' })).toEqual([0.25, 1, 0, 0.75]);
  expect(await sample()).toEqual([0, 1, 0, 1]);
});

test('a view can decode sRGB, swizzle, and stand in for an external texture', async () => {
  const device = await deviceOf(create(), { requiredFeatures: ['texture-component-swizzle'] });
  const texture = textureOf(device, 'rgba8unorm', [1], Texture.TEXTURE_BINDING, { viewFormats: ['rgba8unorm-srgb'] });
  device.queue.writeTexture({ texture }, Uint8Array.of(188, 0, 255, 255), {}, [1]);
  const view = texture.createView({ format: 'rgba8unorm-srgb', swizzle: 'b0r1' });
  const decoded = await evaluate(device, 'texture_2d<f32>', 'textureLoad(t, vec2(0), 0)', view);
  expect(decoded).toEqual([1, 0, expect.closeTo(0.5029, 3), 1]);
  const external = await evaluate(device, 'texture_external', 'textureLoad(t, vec2(0))', texture);
  expect(external).toEqual([expect.closeTo(188 / 255, 6), 0, 1, 1]);
});

test('a kernel writes a storage texture, in the order of its channels', async () => {
  const device = await deviceOf(create(), { requiredFeatures: ['bgra8unorm-storage'] });
  const texture = textureOf(device, 'bgra8unorm', [2, 1], Texture.STORAGE_BINDING);
  const code = `@group(0) @binding(0) var image: texture_storage_2d<bgra8unorm, write>;
    @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
      textureStore(image, vec2(i, 0), vec4(f32(i), 0.2, 0, 1));
    }`;
  dispatch(device, pipelineOf(device, code), [texture]);
  expect(await rowsOf(device, { texture }, [2, 1, 1], Uint8Array, 8)).toEqual([[0, 51, 0, 255, 0, 51, 255, 255]]);
});

test('the flag for the tiers of formats allows read-write storage of rgba8unorm', async () => {
  const descriptor = { requiredFeatures: ['texture-formats-tier2'] };
  await expect(deviceOf(create(), descriptor)).rejects.toThrow("flag 'format-tiers'");
  const device = await deviceOf(create(['format-tiers']), descriptor);
  const texture = textureOf(device, 'rgba8unorm', [1], Texture.STORAGE_BINDING);
  device.queue.writeTexture({ texture }, Uint8Array.of(1, 2, 3, 4), {}, [1]);
  const code = `@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, read_write>;
    @compute @workgroup_size(1) fn main() { textureStore(image, vec2(0), 1 - textureLoad(image, vec2(0))); }`;
  dispatch(device, pipelineOf(device, code), [texture]);
  expect(await rowsOf(device, { texture }, [1, 1, 1], Uint8Array, 4)).toEqual([[254, 253, 252, 251]]);
});

test('an automatic layout asks for filtering only where a sampler reaches the texture', async () => {
  const device = await deviceOf();
  const head = `@group(0) @binding(1) var sampled: texture_2d<f32>; @group(0) @binding(2) var loaded: texture_2d<f32>;
    @group(0) @binding(3) var s: sampler;
    fn inner(t: texture_2d<f32>, by: sampler) -> f32 { let same = t; return textureSampleLevel(same, by, vec2f(), 0).x; }
    fn outer(a: texture_2d<f32>, b: texture_2d<f32>) -> f32 { return textureLoad(a, vec2(0), 0).x + inner(b, s); }`;
  const pipeline = pipelineOf(device, kernel('values[i] = outer(loaded, sampled);', { type: 'f32', head }));
  const [filterable, not] = ['r8unorm', 'r32float'].map((format) => textureOf(device, format, [1]));
  const errorWith = (...textures) =>
    errorOf(device, () => dispatch(device, pipeline, [bufferOf(device, 16), ...textures, device.createSampler()]));
  expect(await errorWith(filterable, not)).toBeUndefined();
  expect(await errorWith(not, filterable)).toMatch(/binding 1, filtering .*'r32float' needs .*'float32-filterable'/);
});
