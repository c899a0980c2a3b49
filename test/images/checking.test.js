import { expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { findingsOf } from '../support/checking.js';
import { moduleOf } from '../support/kernels.js';

const STORAGE = 'layout(binding = 1, r32ui) uniform uimage2D t;';
const SAMPLED = 'layout(binding = 1) uniform usampler2D t;';

async function found(body, globals = STORAGE, { image, ...options } = {}) {
  const t = image ?? { data: new Uint32Array(8), format: 'r32uint', size: [4, 2] };
  const findings = await findingsOf(body, { globals, size: 4, bindings: { t }, ...options });
  return findings.map(
    ({ severity, kind, message }) =>
      `${severity} ${kind}: ${message.replace(/(?:, (\w+))? by invocation [^:]*/, (_, verb) => (verb ? ` ${verb.trim()}` : ''))}`,
  );
}

test('a sound kernel has no findings, even if it samples beyond the border or writes single bytes', async () => {
  const image = {
    data: new Uint8Array(4),
    format: 'r8uint',
    size: [4, 1],
    sampler: { addressMode: 'clamp-to-border' },
  };
  expect(await found('o[ME] = textureLod(t, vec2(ME), 0).r;', SAMPLED, { image })).toEqual([]);
  expect(
    await found('imageStore(t, ivec2(ME, 0), uvec4(ME));', 'layout(binding = 1) uniform writeonly uimage2D t;', {
      image,
    }),
  ).toEqual([]);
  expect(await found('imageAtomicAdd(t, ivec2(1), 1);', STORAGE, { groups: 2 })).toEqual([]);
});

test('a read outside an image is an error if its value matters, unless access is robust', async () => {
  const body = 'o[ME] = imageLoad(t, ivec2(ME + 1, 1)).r;';
  expect(await found(body)).toEqual(["error bounds: out-of-bounds read of 't[4, 1]': the image is 4 x 2"]);
  expect(await found(body, STORAGE, { robust: true })).toEqual([]);
  expect(await found('uint x = texelFetch(t, ivec2(int(ME) - 1, 0), 0).r; o[ME] = ME > 0 ? x : 0;', SAMPLED)).toEqual([
    "warning bounds: out-of-bounds read of 't[-1, 0]': the image is 4 x 2",
  ]);
});

test('a finding names the level or the descriptor that is not there', async () => {
  expect(await found('o[ME] = texelFetch(t, ivec2(0), int(ME)).r;', SAMPLED)).toEqual([
    "error bounds: out-of-bounds read of 't[0, 0, level 1]': the image has 1 level (3 times)",
  ]);
  const image = [{ data: new Uint32Array(1), size: [1, 1] }];
  expect(
    await found('imageAtomicAdd(t[GROUP], ivec2(0), 1);', 'layout(binding = 1, r32ui) uniform uimage2D t[];', {
      image,
      groups: 2,
      extensions: 'EXT_nonuniform_qualifier',
    }),
  ).toEqual(["error bounds: out-of-bounds write to 't[1][0, 0]': no image is there (4 times)"]);
});

test('a store outside an image is a warning, since Vulkan drops it, but outside a texel buffer an error', async () => {
  expect(await found('imageStore(t, ivec2(0, ME), uvec4(1));')).toEqual([
    "warning bounds: out-of-bounds write to 't[0, 2]': the image is 4 x 2 (2 times)",
  ]);
  const globals = 'layout(binding = 1, r32ui) uniform uimageBuffer t;';
  expect(await found('imageStore(t, int(ME), uvec4(1));', globals, { image: new Uint32Array(3) })).toEqual([
    "error bounds: out-of-bounds write to 't[3]': the image is 3",
  ]);
});

test('an undefined value is an error in a channel that the format has, and as a coordinate', async () => {
  expect(await found('uvec4 v; v.x = 1; imageStore(t, ivec2(ME, 0), v);')).toEqual([]);
  expect(await found('uvec4 v; v.y = 1; imageStore(t, ivec2(ME, 0), v);')).toEqual([
    "error uninitialised: an undefined value is stored in 't[0, 0]'",
  ]);
  expect(await found('int y; if (ME > 0) y = 1; o[ME] = imageLoad(t, ivec2(0, y)).r;')).toEqual([
    "error uninitialised: 't' is indexed with an undefined value",
  ]);
});

test.each(['', '#pragma use_vulkan_memory_model'])('only a barrier for images orders them %s', async (pragma) => {
  const globals = `${pragma}\nlayout(binding = 1, r32ui) uniform coherent uimage2D t;`;
  const passing = (storage) => `imageStore(t, ivec2(ME, 1), uvec4(ME));
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemantics${storage}, gl_SemanticsAcquireRelease);
    o[ME] = imageLoad(t, ivec2(3 - ME, 1)).r;`;
  expect(await found(passing('Image'), globals)).toEqual([]);
  expect(await found(passing('Buffer'), globals)).toEqual(["error race: data race on 't[3, 1]' read"]);
});

test('workgroups race on a texel, and so does a sampled view of what is written', async () => {
  expect(await found('imageStore(t, ivec2(ME, 0), uvec4(GROUP));', STORAGE, { groups: 2 })).toEqual([
    "error race: data race on 't[0, 0]' written",
  ]);
  const t = { data: new Uint32Array(4), format: 'r32uint', size: [4, 1] };
  const globals = `${STORAGE} layout(binding = 2) uniform usampler2D same;`;
  const body = 'imageStore(t, ivec2(ME, 0), texelFetch(same, ivec2(3 - ME, 0), 0) + 1);';
  expect(await found(body, globals, { bindings: { t, same: t } })).toEqual([
    "error race: data race on 't[0, 0]' written",
  ]);
});

test('an index of images that differs must say so', async () => {
  const globals = 'layout(binding = 1) uniform utexture2D t[4]; layout(binding = 2) uniform sampler s;';
  const options = {
    image: Array(4).fill({ data: new Uint32Array(1), format: 'r32uint', size: [1, 1] }),
    extensions: 'EXT_nonuniform_qualifier',
  };
  const sampling = (image) => `o[ME] = textureLod(${image}, vec2(0), 0).r;`;
  expect(await found(sampling('nonuniformEXT(usampler2D(t[ME], s))'), globals, options)).toEqual([]);
  expect(await found(sampling('usampler2D(t[ME], s)'), globals, options)).toEqual([
    expect.stringMatching(/^error uniformity/),
  ]);
});

test('a derivative is undefined where its quad has parted, and findings name invocations by their ids', async () => {
  const globals = 'layout(derivative_group_quadsKHR, local_size_y = 2) in;';
  const body = 'if (gl_LocalInvocationID.x != 3) o[ME] = uint(dFdxFine(float(ME)));';
  const findings = await findingsOf(body, { globals, size: 4, extensions: 'KHR_compute_shader_derivatives' });
  expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining("in 'o[2]' by invocation (2, 0)")]);
});

test('WGSL is told of a texel outside its texture', async () => {
  const source = `@group(0) @binding(0) var t: texture_storage_2d<r32uint, read_write>;
    @compute @workgroup_size(1) fn main() { textureStore(t, vec2u(), textureLoad(t, vec2(5, 0))); }`;
  const t = { data: new Uint32Array(2), size: [2, 1] };
  const { findings } = await run(moduleOf(source, { language: 'wgsl' }), {
    groups: [1, 1, 1],
    bindings: { t },
    check: true,
  });
  expect(findings.map(({ message }) => message)).toEqual([expect.stringMatching(/^out-of-bounds read of 't\[5, 0\]'/)]);
});
