// Images of seeded texels, a kernel that reads them, and Vulkan's sampling in plain JavaScript to hold it to.
import { expect } from 'vitest';
import { run } from '../../src/index.ts';
import { texelFormat } from '../../src/job/images/formats.ts';
import { channelsOf, decodeTexel, encodeTexels } from '../../src/job/images/texels.ts';
import { moduleOf } from './kernels.js';

/** Numbers from 0 up to 1. */
export function fractions(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) / 2 ** 24;
  };
}

const sizeAt = ({ size }, level) => [0, 1, 2].map((axis) => Math.max((size[axis] ?? 1) >> level, 1));
const texelsIn = (image, level) =>
  sizeAt(image, level).reduce((x, y) => x * y) * (image.layers ?? 1) * (image.samples ?? 1);
const texelsBefore = (image, level) => (level === 0 ? 0 : texelsBefore(image, level - 1) + texelsIn(image, level - 1));

export function randomImage(shape, seed = 1) {
  const [format, next] = [texelFormat(shape.format), fractions(seed)];
  const length = texelsBefore(shape, shape.levels ?? 1) * channelsOf(format).length;
  const values = Array.from({ length }, () => (format.kind === 'float' ? next() : Math.floor(100 * next())));
  return { ...shape, data: encodeTexels(format, values) };
}

export function texelAt(image, [x, y = 0, z = 0], { level = 0, layer = 0, sample = 0 } = {}) {
  const [[width, height, depth], format] = [sizeAt(image, level), texelFormat(image.format)];
  const index = (((layer * depth + z) * height + y) * width + x) * (image.samples ?? 1) + sample;
  return decodeTexel(format, image.data, (texelsBefore(image, level) + index) * format.bytes);
}

const clamp = (x, least, most) => Math.min(Math.max(x, least), most);
const mod = (x, y) => ((x % y) + y) % y;
const mirror = (n) => (n >= 0 ? n : -(1 + n));
const WRAPS = {
  repeat: mod,
  'mirror-repeat': (i, size) => size - 1 - mirror(mod(i, 2 * size) - size),
  'clamp-to-edge': (i, size) => clamp(i, 0, size - 1),
  'clamp-to-border': (i) => i,
  'mirror-clamp-to-edge': (i, size) => clamp(mirror(i), 0, size - 1),
};

/** For each face: the directions across it, down it and out of it. */
// biome-ignore format: a table
const FACES = [
  [[0, 0, -1], [0, -1, 0], [1, 0, 0]], [[0, 0, 1], [0, -1, 0], [-1, 0, 0]],
  [[1, 0, 0], [0, 0, 1], [0, 1, 0]], [[1, 0, 0], [0, 0, -1], [0, -1, 0]],
  [[1, 0, 0], [0, -1, 0], [0, 0, 1]], [[-1, 0, 0], [0, -1, 0], [0, 0, -1]],
];

export function onCube(direction) {
  const seen = FACES.map((axes) => axes.map((axis) => axis.reduce((sum, x, i) => sum + x * direction[i], 0)));
  const face = seen.reduce((best, [, , out], i) => (out > seen[best][2] ? i : best), 0);
  return { face, point: [0, 1].map((axis) => (0.5 * seen[face][axis]) / seen[face][2] + 0.5) };
}

/** Null beyond a corner. */
function cubeTexel(image, place, { level, layer, face }) {
  const [size] = sizeAt(image, level);
  if (place.every((i) => i < 0 || i >= size)) return null;
  const weights = [...place.map((i) => (2 * i + 1) / size - 1), 1];
  const found = onCube([0, 1, 2].map((i) => FACES[face].reduce((sum, axis, j) => sum + weights[j] * axis[i], 0)));
  const at = found.point.map((s) => Math.floor(s * size));
  return texelAt(image, at, { level, layer: layer + found.face });
}

function wrappedTexel(image, sampler, place, where) {
  const sizes = sizeAt(image, where.level);
  const modeOf = (axis) => sampler[`addressMode${'UVW'[axis]}`] ?? sampler.addressMode ?? 'clamp-to-edge';
  const at = place.map((i, axis) => WRAPS[modeOf(axis)](i, sizes[axis]));
  if (at.every((i, axis) => i >= 0 && i < sizes[axis])) return texelAt(image, at, where);
  return texelFormat(image.format).channels.map((has, i) => (has ? (sampler.borderColor?.[i] ?? 0) : Number(i === 3)));
}

/** The texels that a filter draws on in one level, each with its weight. */
export function footprint(image, sampler, point, { isLinear = true, offset = [], level = 0, layer = 0, face } = {}) {
  const sizes = sizeAt(image, level);
  const scaled = point.map((s, axis) => s * (sampler.unnormalizedCoordinates ? 1 : sizes[axis]) + (offset[axis] ?? 0));
  const found = Array.from({ length: isLinear ? 2 ** point.length : 1 }, (_, corner) => {
    const place = scaled.map((u, axis) => Math.floor(u - (isLinear ? 0.5 : 0)) + ((corner >> axis) & 1));
    const weight = isLinear ? scaled.reduce((all, u, axis) => all * (1 - Math.abs(u - 0.5 - place[axis])), 1) : 1;
    const where = { level, layer, face };
    return {
      weight,
      texel: face === undefined ? wrappedTexel(image, sampler, place, where) : cubeTexel(image, place, where),
    };
  });
  const mean = (i) => found.reduce((sum, { texel }) => sum + (texel?.[i] ?? 0), 0) / 3;
  return found.map(({ weight, texel }) => ({ weight, texel: texel ?? [0, 1, 2, 3].map(mean) }));
}

export function sampleAt(image, sampler, point, { lod = 0, each = (texel) => texel, ...where } = {}) {
  const isLinear = (name) => (sampler[name] ?? sampler.filter ?? 'linear') === 'linear';
  const lambda = clamp(lod + (sampler.lodBias ?? 0), sampler.lodMinClamp ?? 0, sampler.lodMaxClamp ?? 1000);
  const exact = clamp(lambda, 0, (image.levels ?? 1) - 1);
  const chosen = isLinear('mipmapFilter') ? exact : Math.ceil(exact + 0.5) - 1;
  const parts = [...new Set([Math.floor(chosen), Math.ceil(chosen)])].flatMap((level) =>
    footprint(image, sampler, point, { ...where, level, isLinear: isLinear(lambda > 0 ? 'minFilter' : 'magFilter') })
      .map(({ texel, weight }) => ({ texel: each(texel), weight: weight * (1 - Math.abs(chosen - level)) }))
      .filter(({ weight }) => weight > 0),
  );
  const reduce = { min: Math.min, max: Math.max }[sampler.reduction];
  return [0, 1, 2, 3].map((i) =>
    reduce
      ? reduce(...parts.map(({ texel }) => texel[i]))
      : parts.reduce((sum, { texel, weight }) => sum + weight * texel[i], 0),
  );
}

/** Vectors of four numbers between two bounds. They are odd multiples of a small step, so none is on a texel's edge. */
export function randomPoints(least, most, seed = 7, count = 64) {
  const next = fractions(seed);
  const one = () => (2 * Math.floor((least + (most - least) * next()) * 512) + 1) / 1024;
  return Array.from({ length: count }, () => [one(), one(), one(), one()]);
}

/** Computes the expression for each point `p`. The declarations have bindings from 2 on. */
export async function evaluate(
  declarations,
  expression,
  points,
  { bindings, layout = 'local_size_x = 16', ...options },
) {
  const spirv = moduleOf(`#version 460
    ${declarations}
    layout(${layout}) in;
    layout(binding = 0) readonly buffer Points { vec4 points[]; };
    layout(binding = 1) writeonly buffer Results { vec4 results[]; };
    void main() {
      uint i = 16 * gl_WorkGroupID.x + gl_LocalInvocationIndex;
      vec4 p = points[i];
      results[i] = vec4(${expression});
    }`);
  const count = Math.ceil(points.length / 16);
  const [given, results] = [new Float32Array(64 * count), new Float32Array(64 * count)];
  given.set(points.flatMap(([x = 0, y = 0, z = 0, w = 0]) => [x, y, z, w]));
  await run(spirv, { groups: [count, 1, 1], bindings: { '0.0': given, 0.1: results, ...bindings }, ...options });
  return points.map((_, i) => [...results.subarray(4 * i, 4 * i + 4)]);
}

export function expectNear(got, wanted, tolerance = 1e-5) {
  const isNear = (x, y) => Object.is(x, y) || Math.abs(x - y) <= tolerance * Math.max(1, Math.abs(y));
  expect(got.map((row, i) => (row.every((x, j) => isNear(x, wanted[i][j])) ? wanted[i] : row))).toEqual(wanted);
}
