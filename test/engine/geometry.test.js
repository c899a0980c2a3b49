// The instructions on whole vectors and matrices, and those that blend or pack numbers.
import { describe, expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { round } from '../support/instructions.js';
import { Random } from '../support/random-expressions.js';
import { ARITHMETIC, build, shader } from '../support/shaders.js';

const SIZE = 20;
const dot = (x, y) => x.reduce((sum, part, i) => sum + part * y[i], 0);
const combine = (s, x, t, y) => x.map((part, i) => s * part + t * y[i]);
const cross = (x, y) => [1, 2, 0].map((i) => x[i] * y[(i + 1) % 3] - y[i] * x[(i + 1) % 3]);
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const thrice = (x) => [x, x, x];

function refract(incident, normal, eta) {
  const cosine = dot(normal, incident);
  const k = 1 - eta * eta * (1 - cosine * cosine);
  return k < 0 ? thrice(0) : combine(eta, incident, -(eta * cosine + Math.sqrt(k)), normal);
}

/** Each case is GLSL on the vectors `a`, `b` and `c`, of type `V`. */
async function expectNear(cases, prefix, tolerance) {
  const random = new Random(3);
  const data = Float64Array.from({ length: 9 * SIZE }, () => (2 * random.below(32) - 31) / 16);
  const found = new Float64Array(3 * SIZE * cases.length);
  const globals = `layout(local_size_x = ${SIZE}) in;
    #define V ${prefix}vec3
    #define M ${prefix}mat3
    layout(binding = 1, scalar) buffer Data { dvec3 data[][3]; };
    layout(binding = 2, scalar) buffer Found { dvec3 found[]; };`;
  const body = `uint i = gl_LocalInvocationIndex;
    V a = V(data[i][0]), b = V(data[i][1]), c = V(data[i][2]);
    ${cases.map(([text], n) => `found[${n * SIZE}u + i] = dvec3(${text});`).join('\n')}`;
  const { words } = build(shader(body, { globals, extensions: `${ARITHMETIC} EXT_scalar_block_layout` }));
  await run(words, { groups: [1, 1, 1], bindings: { '0.0': new Uint32Array(1), 0.1: data, 0.2: found } });
  const vectorAt = (array, i) => [...array.subarray(3 * i, 3 * i + 3)];
  cases.forEach(([text, compute], n) => {
    for (let i = 0; i < SIZE; i++) {
      const wanted = compute(...[0, 1, 2].map((k) => vectorAt(data, 3 * i + k)));
      const error = Math.hypot(...combine(1, vectorAt(found, n * SIZE + i), -1, wanted));
      expect(error, text).toBeLessThanOrEqual(tolerance * Math.max(1, Math.hypot(...wanted)));
    }
  });
}

// biome-ignore format: a table
const GEOMETRY = [
  ['dot(a, b)', (a, b) => thrice(dot(a, b))],
  ['length(a)', (a) => thrice(Math.hypot(...a))],
  ['distance(a, b)', (a, b) => thrice(Math.hypot(...combine(1, a, -1, b)))],
  ['normalize(a)', (a) => a.map((x) => x / Math.hypot(...a))],
  ['cross(a, b)', cross],
  ['faceforward(a, b, c)', (a, b, c) => a.map((x) => (dot(b, c) < 0 ? x : -x))],
  ['reflect(a, b)', (a, b) => combine(1, a, -2 * dot(a, b), b)],
  ['refract(a, b, c.x)', (a, b, c) => refract(a, b, c[0])],
  ['determinant(M(a, b, c))', (a, b, c) => thrice(dot(a, cross(b, c)))],
  ['transpose(inverse(M(a, b, c)))[1]', (a, b, c) => cross(c, a).map((x) => x / dot(a, cross(b, c)))],
  ['a * M(a, b, c)', (a, b, c) => [dot(a, a), dot(a, b), dot(a, c)]],
  ['(M(a, b, c) * M(c, a, b))[2]', (a, b, c) => combine(1, combine(b[0], a, b[1], b), b[2], c)],
  ['outerProduct(a, b)[1]', (a, b) => a.map((x) => x * b[1])],
  ['mix(a, b, c)', (a, b, c) => a.map((x, i) => x + (b[i] - x) * c[i])],
  ['fma(a, b, c)', (a, b, c) => a.map((x, i) => x * b[i] + c[i])],
  ['mod(a, b)', (a, b) => a.map((x, i) => x - b[i] * Math.floor(x / b[i]))],
  ['clamp(a, -abs(b), abs(c))', (a, b, c) => a.map((x, i) => clamp(x, -Math.abs(b[i]), Math.abs(c[i])))],
  ['smoothstep(V(-1), V(1), a)', (a) => a.map((x) => clamp((x + 1) / 2, 0, 1)).map((t) => t * t * (3 - 2 * t))],
];

describe('vectors and matrices', () => {
  test.each([
    ['f16', 2e-3],
    ['f32', 1e-6],
    ['f64', 1e-14],
  ])('of %s', (prefix, tolerance) => expectNear(GEOMETRY, prefix, tolerance));
});

test('packing and unpacking', () => {
  const stepped = (low, steps) => (x) => Math.round(clamp(x, low, 1) * steps) / steps;
  const cases = [
    ['unpackUnorm4x8(packUnorm4x8(a.xxyz)).yzw', (a) => a.map(stepped(0, 255))],
    ['unpackSnorm4x8(packSnorm4x8(a.xxyz)).yzw', (a) => a.map(stepped(-1, 127))],
    ['unpackUnorm2x16(packUnorm2x16(a.xy)), 0', ([x, y]) => [x, y, 0].map(stepped(0, 65_535))],
    ['unpackSnorm2x16(packSnorm2x16(a.xy)), 0', ([x, y]) => [x, y, 0].map(stepped(-1, 32_767))],
    ['unpackHalf2x16(packHalf2x16(a.xy / 3.0)), 0', ([x, y]) => [x, y, 0].map((part) => round('f16', part / 3))],
    ['packDouble2x32(unpackDouble2x32(a.x) ^ uvec2(0, 1u << 31))', ([x]) => thrice(-x)],
  ];
  return expectNear(cases, 'f32', 1e-7);
});
