// Each builtin gives the specification's value twice: as a const-expression, and on values that only the kernel knows.
import { describe, expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { buildWgsl, kernel } from '../support/wgsl.js';

const HIDDEN = `fn f(x: f32) -> f32 { return x + f32(o[7]); }
fn i(x: i32) -> i32 { return x + i32(o[7]); }
fn u(x: u32) -> u32 { return x + o[7]; }`;
const CONSTRUCTORS = { f: 'f32', i: 'i32', u: 'u32' };

/** `f(1)`, `i(1)` and `u(1)` in the expression are numbers that are either constant or hidden from the compiler. */
async function valuesOf(expression, type, count, isConstant) {
  const text = isConstant ? expression.replace(/\b([fiu])\(/g, (_, name) => `${CONSTRUCTORS[name]}(`) : expression;
  const stores = Array.from(
    { length: count },
    (_, i) => `o[${i}] = bitcast<u32>(${type}(r${count > 1 ? `[${i}]` : ''}));`,
  );
  const source = kernel(`${isConstant ? 'const' : 'let'} r = ${text};\n${stores.join('\n')}`, HIDDEN);
  const o = new Uint32Array(8);
  await run(buildWgsl(source).words, { groups: [1, 1, 1], bindings: { o } });
  return [...new { f32: Float32Array, i32: Int32Array, u32: Uint32Array }[type](o.buffer, 0, count)];
}

// biome-ignore format: a table
const FLOATS = [
  ['abs(f(-2.5))', 2.5], ['sign(f(-3))', -1], ['floor(f(-1.5))', -2], ['ceil(f(-1.5))', -1], ['trunc(f(-1.75))', -1],
  ['round(vec3(f(0.5), 1.5, 2.5))', 0, 2, 2], ['fract(f(-1.25))', 0.75], ['saturate(vec2(f(-1), 7))', 0, 1],
  ['clamp(f(5), 1, 3)', 3], ['mix(f(2), 6, 0.25)', 3], ['mix(vec2(f(0), 8), vec2(4, 0), 0.5)', 2, 4], ['step(f(1), 1)', 1],
  ['smoothstep(f(0), 4, 1)', 0.15625], ['fma(f(2), 3, 4)', 10], ['f(-7) % 2', -1], ['sqrt(f(6.25))', 2.5],
  ['inverseSqrt(f(16))', 0.25], ['pow(f(2), 5)', 32], ['exp(f(1))', Math.E], ['exp2(f(-2))', 0.25], ['log(f(10))', Math.LN10],
  ['log2(f(32))', 5], ['sin(f(1))', Math.sin(1)], ['cos(f(1))', Math.cos(1)], ['tan(f(1))', Math.tan(1)],
  ['asin(f(0.5))', Math.PI / 6], ['acos(f(0.5))', Math.PI / 3], ['atan2(f(1), -1)', 0.75 * Math.PI], ['sinh(f(1))', Math.sinh(1)],
  ['tanh(f(0.5))', Math.tanh(0.5)], ['acosh(f(2))', Math.acosh(2)], ['atanh(f(0.5))', Math.atanh(0.5)],
  ['radians(f(90))', Math.PI / 2], ['degrees(f(0.5))', 90 / Math.PI], ['ldexp(f(3), i(-2))', 0.75], ['frexp(f(-12)).fract', -0.75],
  ['modf(vec2(f(2.75), -1.5)).whole', 2, -1], ['quantizeToF16(f(1.0001))', 1], ['length(vec2(f(3), 4))', 5],
  ['distance(f(1), 4)', 3], ['normalize(vec2(f(3), -4))', 0.6, -0.8], ['dot(vec3(f(1), 2, 3), vec3(4, 5, 6))', 32],
  ['cross(vec3(f(1), 2, 3), vec3(4, 5, 6))', -3, 6, -3], ['reflect(vec2(f(1), -1), vec2(0, 1))', 1, 1],
  ['refract(vec2(f(0.8), -0.6), vec2(0, 1), 2)', 0, 0], ['faceForward(vec2(f(1), 2), vec2(1, 0), vec2(1, 0))', -1, -2],
  ['determinant(mat3x3(f(2), 0, 1, 1, 3, 0, 0, 1, 4))', 25], ['transpose(mat2x3(f(1), 2, 3, 4, 5, 6))[2]', 3, 6],
  ['vec2(f(1), 2) * mat2x2(1, 2, 3, 4)', 5, 11], ['(mat2x2(f(1), 2, 3, 4) * mat2x2(0, 1, 1, 0))[0]', 3, 4],
  ['(mat2x2(f(1), 2, 3, 4) - mat2x2(1, 1, 1, 1))[1]', 2, 3], ['unpack4x8snorm(u(0x7f0080ff))', -1 / 127, -1, 0, 1],
  ['unpack2x16unorm(u(0xffff0000))', 0, 1], ['unpack2x16float(u(0xc0003c00))', 1, -2],
];

// biome-ignore format: a table
const SIGNED = [
  ['abs(i(-2147483648))', -(2 ** 31)], ['sign(vec3(i(-9), 0, 9))', -1, 0, 1], ['clamp(i(-5), -2, 2)', -2], ['i(-7) / 2', -3],
  ['i(-7) % 2', -1], ['i(-8) >> 1', -4], ['firstLeadingBit(vec3(i(-1), -8, 8))', -1, 2, 3], ['extractBits(i(0x70), 4, 3)', -1],
  ['dot(vec2(i(2), -3), vec2(4, 5))', -7], ['dot4I8Packed(u(0xff020304), u(0x02020202))', 16], ['frexp(f(0.25)).exp', -1],
  ['unpack4xI8(u(0x80ff017f))', 127, 1, -1, -128], ['i32(f(-3.9))', -3], ['i32(f(3e10))', 2147483520], ['i32(u(0xffffffff))', -1],
  ['select(vec2(i(1), 2), vec2(3, 4), vec2(true, false))', 3, 2], ['10 - vec2(i(1), 2)', 9, 8],
];

// biome-ignore format: a table
const UNSIGNED = [
  ['countLeadingZeros(vec3(u(0), 1, 0x80000000))', 32, 31, 0], ['countTrailingZeros(vec2(u(0), 40))', 32, 3],
  ['countOneBits(u(0xf0f1))', 9], ['firstLeadingBit(vec2(u(0), 300))', 2 ** 32 - 1, 8], ['firstTrailingBit(u(48))', 4],
  ['reverseBits(u(6))', 0x6000_0000], ['extractBits(u(0xabcd), 4, 8)', 0xbc], ['insertBits(u(0xffff), 0x12, 4, 8)', 0xf12f],
  ['dot4U8Packed(u(0xff020304), u(0x02020202))', 528], ['pack4x8snorm(vec4(f(-1), 1, 0, -2))', 0x8100_7f81],
  ['pack2x16unorm(vec2(f(1), 0))', 0xffff], ['pack2x16snorm(vec2(f(-1), 1))', 0x7fff_8001],
  ['pack2x16float(vec2(f(1), -2))', 0xc000_3c00], ['pack4xI8(vec4(i(-1), 256, 1, 2))', 0x0201_00ff],
  ['pack4xI8Clamp(vec4(i(-200), 200, 1, 2))', 0x0201_7f80], ['pack4xU8Clamp(vec4(u(300), 0, 1, 2))', 0x0201_00ff],
  ['unpack4xU8(u(0x04030201))', 1, 2, 3, 4], ['u32(f(-3))', 0], ['any(vec2(u(1), 2) > vec2(1))', 1],
  ['all(vec2(u(1), 2) > vec2(1))', 0], ['bool(f(0.5))', 1], ['bitcast<vec2u>(vec2(f(1), -2))', 0x3f80_0000, 0xc000_0000],
];

describe.each([
  ['a const-expression', true],
  ['a kernel', false],
])('in %s', (_, isConstant) => {
  test.each(FLOATS)('%s', async (expression, ...wanted) => {
    const found = await valuesOf(expression, 'f32', wanted.length, isConstant);
    expect(found).toEqual(wanted.map((value) => expect.closeTo(value, 5)));
  });

  test.each([...SIGNED.map((row) => [...row, 'i32']), ...UNSIGNED.map((row) => [...row, 'u32'])])(
    '%s',
    async (expression, ...wanted) => {
      const type = wanted.pop();
      expect(await valuesOf(expression, type, wanted.length, isConstant)).toEqual(wanted);
    },
  );
});

// A const-expression with these arguments is an error, so only a kernel has them.
test.each([
  ['extractBits(u(0xf0000000), u(28), u(40))', 15],
  ['extractBits(u(0xffffffff), u(40), u(4))', 0],
  ['insertBits(u(0), 0xffff, u(28), u(40))', 0xf000_0000],
  ['clamp(u(5), u(4), u(2))', 2],
])('%s is defined', async (expression, wanted) => {
  expect(await valuesOf(expression, 'u32', 1, false)).toEqual([wanted]);
});

/** What each of eight invocations, in subgroups of four, makes of its index `me`. */
async function inEachInvocation(body) {
  const source = `enable subgroups;
    @group(0) @binding(0) var<storage, read_write> o: array<u32>;
    var<workgroup> counter: atomic<u32>;
    var<workgroup> word: u32;
    fn value(me: u32) -> u32 { ${body} }
    @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) me: u32) { o[me] = value(me); }`;
  const o = new Uint32Array(8);
  await run(buildWgsl(source).words, { groups: [1, 1, 1], bindings: { o }, subgroupSize: 4 });
  return [...o];
}

const afterAll = (statement) => `${statement}; workgroupBarrier(); return atomicLoad(&counter);`;
const everywhere = (value) => Array(8).fill(value);

// biome-ignore format: a table
test.each([
  ['return subgroupAdd(me);', [6, 6, 6, 6, 22, 22, 22, 22]],
  ['return subgroupExclusiveAdd(me);', [0, 0, 1, 3, 0, 4, 9, 15]],
  ['return subgroupInclusiveMul(me + 1);', [1, 2, 6, 24, 5, 30, 210, 1680]],
  ['return subgroupMax(me ^ 1);', [3, 3, 3, 3, 7, 7, 7, 7]],
  ['return subgroupBallot(me % 3 == 0).x;', [9, 9, 9, 9, 4, 4, 4, 4]],
  ['return subgroupBroadcast(me, 2);', [2, 2, 2, 2, 6, 6, 6, 6]],
  ['return subgroupShuffleXor(me, 1);', [1, 0, 3, 2, 5, 4, 7, 6]],
  ['return quadSwapDiagonal(me);', [3, 2, 1, 0, 7, 6, 5, 4]],
  ['return u32(subgroupElect());', [1, 0, 0, 0, 1, 0, 0, 0]],
  ['return arrayLength(&o);', everywhere(8)],
  ['if me == 5 { word = 9; } return workgroupUniformLoad(&word);', everywhere(9)],
  [afterAll('atomicAdd(&counter, me)'), everywhere(28)],
  [afterAll('atomicSub(&counter, 1)'), everywhere(2 ** 32 - 8)],
  [afterAll('atomicMax(&counter, me * 3)'), everywhere(21)],
  [afterAll('atomicXor(&counter, 1u << me)'), everywhere(255)],
  [afterAll('if atomicCompareExchangeWeak(&counter, 0, 5).exchanged { atomicAdd(&counter, 1); }'), everywhere(6)],
])('%s', async (body, wanted) => expect(await inEachInvocation(body)).toEqual(wanted));
