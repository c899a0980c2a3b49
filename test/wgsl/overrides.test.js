import { describe, expect, test } from 'vitest';
import { assemble, disassemble, optimize, reflect, run } from '../../src/index.ts';
import { buildWgsl as inspect, kernel, refuseWgsl } from '../support/wgsl.js';

const buildWgsl = (source, options) => inspect(source, options).words;

async function results(spirv, spec, options) {
  const o = new Uint32Array(2);
  await run(spirv, { groups: [1, 1, 1], bindings: { '0.0': o }, spec, ...options });
  return [...o];
}

describe('a derived override', () => {
  const globals = `override width = 4u; override tiled = width > 8; override stride = width * 2;
    override half = f32(stride) / 2;`;
  const spirv = () => buildWgsl(kernel('o[0] = u32(tiled) * 100 + stride; o[1] = u32(half);', globals));

  test.each([
    [{}, [8, 4]],
    [{ width: 16 }, [132, 16]],
    [{ width: 16, tiled: false, stride: 8 }, [8, 4]],
    [{ width: 16, half: 4 }, [132, 4]],
    [{ 0: 16, 2: 8 }, [108, 4]],
  ])('has its value under %o, when run and when frozen', async (spec, expected) => {
    expect(await results(spirv(), spec)).toEqual(expected);
    expect(await results(optimize(spirv(), { spec, stripDebug: true }), {})).toEqual(expected);
  });

  test('still follows what is frozen later', async () => {
    expect(await results(optimize(spirv(), { spec: { stride: 8 } }), { width: 16 })).toEqual([108, 4]);
  });

  test('is reflected with its flag, and sizes a workgroup', () => {
    const sized = buildWgsl('override a = 2u; override b = a * 2; @compute @workgroup_size(b) fn main() {}');
    const { entryPoints, specConstants } = reflect(sized, { spec: { a: 8, b: 4 } });
    expect(entryPoints[0].workgroupSize).toEqual([4, 1, 1]);
    expect(specConstants.map(({ name, givenId }) => [name, givenId])).toEqual([
      ['a', undefined],
      ['b', 2],
    ]);
  });
});

describe('an override without a value', () => {
  const source = `override scale: f32; override n: u32; override twice = n * 2; override unused: i32;
    @group(0) @binding(0) var<storage, read_write> o: array<u32>;
    fn helper() -> u32 { return u32(scale); }
    @compute @workgroup_size(1) fn both() { o[0] = helper() + twice; }
    @compute @workgroup_size(n) fn one() { o[0] = 5; }`;

  test('is an error for the entry points that use it', async () => {
    for (const spirv of [buildWgsl(source), optimize(buildWgsl(source), { stripDebug: true })]) {
      await expect(results(spirv, {}, { entryPoint: 'both' })).rejects.toThrow("overrides 'scale', 'n' have no");
      await expect(results(spirv, { 1: 1 }, { entryPoint: 'both' })).rejects.toThrow("override 'scale' has no");
      expect(() => optimize(spirv, { spec: { 1: 1 } })).toThrow("override 'scale' has no");
    }
    expect(await results(buildWgsl(source), { n: 1 }, { entryPoint: 'one' })).toEqual([5, 0]);
  });

  test('is reflected as required', () => {
    const required = reflect(buildWgsl(source)).specConstants.filter((constant) => constant.required);
    expect(required.map(({ name }) => name)).toEqual(['scale', 'n']);
  });
});

const SCALARS = 'enable f16; enable subgroups; override i = 1i; override u = 1u; override f = 1f;';

// The statement, more globals, values that are fine, values that are not, and the error.
test.each([
  ['_ = i32(o[0]) / i;', '', { i: -1 }, { i: 0 }, 'divides by zero (with i = 0)'],
  ['_ = vec2(7u) % vec2(1, u);', '', { u: 2 }, { u: 0 }, 'divides by zero'],
  ['o[0] /= u;', '', { u: 2 }, { u: 0 }, 'divides by zero'],
  ['_ = i / -1;', '', { i: 1 - 2 ** 31 }, { i: -(2 ** 31) }, "does not fit 'i32'"],
  ['_ = o[0] >> u;', '', { u: 31 }, { u: 32 }, 'less than 32 bits'],
  ['_ = 1i << u;', '', { u: 30 }, { u: 31 }, "does not fit 'i32'"],
  ['_ = u << 31;', '', { u: 1 }, { u: 2 }, "does not fit 'u32'"],
  ['_ = 1 / f;', '', { f: 2 }, { f: 0 }, "not a finite 'f32'"],
  ['_ = sqrt(f - 1);', '', { f: 1 }, { f: 0.5 }, "not a finite 'f32' (with f = 0.5)"],
  ['_ = mat2x2(f, 0, 0, f) * mat2x2(f, 0, 0, 1);', '', { f: 1e19 }, { f: 1e20 }, 'not a finite'],
  ['_ = log(modf(f).whole);', '', { f: 1.5 }, { f: 0.5 }, 'not a finite'],
  ['_ = f16(u);', '', { u: 65504 }, { u: 70000 }, "not a finite 'f16'"],
  ['_ = quantizeToF16(f);', '', { f: 65504 }, { f: 7e4 }, 'not a finite'],
  ['_ = bitcast<f32>(u);', '', { u: 0 }, { u: 0x7f800000 }, 'not a finite'],
  ['_ = f;', '', { f: 3e38 }, { f: 4e38 }, "the value of 'f' is not a finite"],
  ['_ = 1 / u32(f);', '', { f: 1.5 }, { f: 0.5 }, 'divides by zero'],
  ['_ = 1 / array(1, 0, 2)[i];', '', { i: 2 }, { i: 1 }, 'divides by zero'],
  ['_ = array(1, 0, 2)[i];', '', { i: 2 }, { i: 3 }, 'the index is outside'],
  ['var v = vec3u(); v[i] = 1;', '', { i: 0 }, { i: -1 }, 'the index is outside'],
  ['_ = o[i];', '', { i: 1000 }, { i: -1 }, 'the index is outside'],
  ['_ = w[3];', 'var<workgroup> w: array<u32, u>;', { u: 4 }, { u: 3 }, 'the index is outside'],
  [
    '_ = w[o[0]];',
    'alias A = array<u32, i - 1>; var<workgroup> w: A;',
    { i: 2 },
    {},
    'length of an array must be at least 1',
  ],
  ['_ = clamp(o[0], u, 4);', '', { u: 4 }, { u: 5 }, 'lower bound is above'],
  ['_ = smoothstep(f, 2, f32(o[0]));', '', { f: 3 }, { f: 2 }, 'edges are equal'],
  ['_ = pow(f, 2);', '', { f: 0 }, { f: -1 }, 'power is not defined'],
  ['_ = ldexp(f32(o[0]), i);', '', { i: 128 }, { i: 129 }, 'at most 128'],
  ['_ = extractBits(o[0], u, 8);', '', { u: 24 }, { u: 2 ** 32 - 1 }, 'more than 32'],
  ['_ = insertBits(o[0], 1, 8, u);', '', { u: 24 }, { u: 25 }, 'more than 32'],
  ['_ = pack2x16float(vec2(0, f));', '', { f: -65504 }, { f: -7e4 }, "'f16' cannot hold"],
  ['o[0] = subgroupShuffle(1u, i);', '', { i: 127 }, { i: 128 }, 'from 0 to 127'],
  ['_ = i != 0 && 1 / i > 0; _ = u == 0 || 1 / i > 0;', '', { i: 0, u: 0 }, { i: 0 }, 'divides by zero'],
  ['_ = b;', 'override b = 1 / i;', { i: 0, b: 1 }, { i: 0 }, 'divides by zero'],
  ['_ = 1 / g;', 'override g = f * 2;', { f: 0, g: 2 }, { f: 0 }, 'not a finite'],
  ['_ = p;', 'var<private> p = 1 / u; fn uncalled() { _ = 1 / i; }', { i: 0 }, { u: 0 }, 'divides by zero'],
])('%s is checked when it is specialised', async (body, globals, fine, faulty, message) => {
  const spirv = buildWgsl(kernel(`${body} o[1] = 1;`, SCALARS + globals), { optimize: true });
  await results(spirv, fine);
  await results(optimize(spirv, { spec: fine }), {});
  await expect(results(spirv, faulty)).rejects.toThrow(message);
  expect(() => optimize(spirv, { spec: { f: 1, ...faulty } })).toThrow(message);
});

test('an error names its line, and arises from values that were frozen earlier', async () => {
  const spirv = buildWgsl(kernel('o[0] = 8 / (a - b);', 'override a = 2u; override b = 1u;'), { fileName: 'k.wgsl' });
  const frozen = optimize(spirv, { spec: { a: 5 } });
  expect(await results(frozen, { b: 3 })).toEqual([4, 0]);
  await expect(results(frozen, { b: 5 })).rejects.toThrow('k.wgsl:4: this divides by zero (with b = 5)');
});

test('the sizes of a workgroup and a subgroup are checked', () => {
  const spirv = buildWgsl(`enable subgroups; enable subgroup_size_control; override x = 0; override s = 8;
    @compute @workgroup_size(x) @subgroup_size(s) fn main() {}`);
  expect(reflect(optimize(spirv, { spec: { x: 16 } })).entryPoints[0].workgroupSize).toEqual([16, 1, 1]);
  expect(() => optimize(spirv, { spec: { x: -8 } })).toThrow('the size of a workgroup must be at least 1');
  expect(() => optimize(spirv, { spec: { x: 12, s: 6 } })).toThrow('power of two');
  expect(() => optimize(spirv, { spec: { x: 12 } })).toThrow('a multiple of the size of a subgroup');
});

test('notes of any length survive a listing, and damaged ones are named', async () => {
  const chain = Array.from({ length: 1500 }, (_, i) => `override v${i + 1} = v${i} + 1;`).join('\n');
  const listing = disassemble(buildWgsl(kernel('o[0] = 9000 / v1500;', `override v0 = 0u; ${chain}`)));
  expect(listing.match(/spvkit\.wgsl\.1/g).length).toBeGreaterThan(1);
  const spec = { v0: 2 ** 32 - 1500 };
  expect(() => optimize(assemble(listing).spirv, { spec })).toThrow('divides by zero');
  expect(() => optimize(assemble(listing.replace('steps', 'stops')).spirv, { spec })).toThrow('is damaged');
});

test.each([
  ['struct T { m: mat4x4f, v: vec3f }', '.v.x', 80],
  ['struct T { a: f32, @size(40) b: f32 }', '.a', 44],
  ['struct T { @align(64) a: f32 }', '.a', 64],
  ['struct I { v: vec2f, s: f32 } struct T { i: array<I, 2> }', '.i[1].s', 32],
  ['alias T = array<vec3f, 2>;', '[1].x', 32],
  ['alias T = vec3f;', '.x', 12],
])('the size of %s includes its padding', (types, read, size) => {
  const spirv = buildWgsl(kernel(`o[0] = u32(t${read});`, `${types} @group(0) @binding(1) var<storage> t: T;`));
  const sizeIn = (module) => reflect(module).bindings.find(({ binding }) => binding === 1).type.size;
  expect([spirv, optimize(spirv, { stripDebug: true })].map(sizeIn)).toEqual([size, size]);
});

describe('a subgroup matrix', () => {
  const matrixKernel = (element, body, globals = '') => `enable chromium_experimental_subgroup_matrix; ${globals}
    @group(0) @binding(0) var<storage> a: array<${element}, 64>;
    @group(0) @binding(1) var<storage, read_write> o: array<u32>;
    @compute @workgroup_size(8) fn main() { ${body} }`;
  async function stored(source, spec) {
    const [a, o] = [Uint32Array.from({ length: 256 }, (_, i) => i), new Uint32Array(64)];
    await run(buildWgsl(source), { groups: [1, 1, 1], bindings: { a, o }, subgroupSize: 8, spec });
    return [...o];
  }
  const bytes = (position) =>
    matrixKernel(
      'u32',
      `let m = subgroupMatrixLoad<subgroup_matrix_left<u8, 8, 8>>(&a, ${position});
      subgroupMatrixStore(&o, 0, m, false, 8);`,
      'override s = 16u;',
    );

  test('counts bytes in the form with a boolean', async () => {
    expect((await stored(bytes('4, false, s'))).slice(0, 6)).toEqual([1, 2, 5, 6, 9, 10]);
    expect(JSON.stringify(refuseWgsl(bytes('2, false, 8')))).toContain('multiples of 4');
  });

  test('has its stride checked when it is specialised', async () => {
    await expect(stored(bytes('0, false, s'), { s: 4 })).rejects.toThrow('the stride must be at least 8');
    await expect(stored(bytes('0, false, s'), { s: 36 })).rejects.toThrow('reaches past the end');
  });

  test('steps over the padding of three-component vectors', async () => {
    const body = `let m = subgroupMatrixLoad<subgroup_matrix_result<u32, 8, 8>, row_major>(&a, 1, 4);
      subgroupMatrixStore<row_major>(&o, 0, m, 8);`;
    const expected = Array.from({ length: 64 }, (_, i) => 4 + 16 * (i >> 3) + (i & 7));
    expect(await stored(matrixKernel('vec3u', body))).toEqual(expected);
  });
});
