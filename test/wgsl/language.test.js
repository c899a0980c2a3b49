import { describe, expect, test } from 'vitest';
import { buildWgsl, kernel, refuseWgsl, wgslResults } from '../support/wgsl.js';

const values = (expected, body, parts) => expect(wgslResults(expected.length, body, parts)).toEqual(expected);

// biome-ignore format: a table
test.each([
  ['declarations come in any order', [7], 'o[0] = f(S(N));', 'fn f(s: S) -> u32 { return s.x; } struct S { x: T } const N = M + 1; alias T = u32; const M = 6;'],
  ['template lists are told from comparisons', [1, 3], 'let a = 1u; let b = 2u; o[0] = u32((a < b) == (b > a)); o[1] = array<vec2<u32>,1>(vec2(3u))[0].x;'],
  ['an inner name hides an outer one after its declaration', [6], 'let x = 2u; { let x = x * 3u; o[0] = x; }'],
  ['predeclared names can be hidden', [4], 'let min = 4u; o[0] = min;'],
  ['names may be Unicode', [9], 'let größe = 3u; let 面积 = größe * größe; o[0] = 面积;'],
  ['comments nest', [1], '/* a /* b */ c */ o[0] = 1;'],
  ['a loop runs its continuing block after continue', [4], 'var i = 0u; loop { if i == 2 { continue; } o[0] += i; continuing { i++; break if i == 4; } }'],
  ['default can share a clause', [2, 1], 'for (var i = 0; i < 2; i++) { switch i { case 1: { o[i] = 1; } case 5, default: { o[i] = 2; } } }'],
  ['a pointer keeps the index that it was made with', [0, 5, 0], 'var i = 1; let p = &o[i]; i = 2; *p = 5;'],
  ['a function writes through a pointer to part of a local', [8], 'var a = array(1u, 4u); twice(&a[1]); o[0] = a[1];', 'fn twice(p: ptr<function, u32>) { *p *= 2; }'],
  ['a function takes pointers to two private variables', [1, 2], 'put(&a, 1); put(&b[1], 2); o[0] = a; o[1] = b[1];', 'var<private> a: u32; var<private> b: array<u32, 2>; fn put(p: ptr<private, u32>, x: u32) { *p = x; }'],
  ['a swizzle can be assigned', [20, 2, 10], 'var v = vec3u(1, 2, 3); v.zx = vec2(1, 2); v.xz *= 10; o[0] = v.x; o[1] = v.y; o[2] = v.z;'],
  ['a constant array takes a variable index', [30], 'const table = array(10, 20, 30); o[0] = u32(table[o[1] + 2]);'],
  ['an override has its default', [12], 'o[0] = b;', 'override a = 4u; override b = a * 3;'],
])('%s', (_, expected, body, globals) => values(expected, body, { globals }));

describe('guarantees', () => {
  const MIN = 0x8000_0000;
  // biome-ignore format: a table
  test.each([
    ['x / 0 is x', [7], 'o[0] = o[0] / o[1];', [7, 0]],
    ['x % 0 is 0', [0], 'o[0] = o[0] % o[1];', [7, 0]],
    ['the least integer divided by -1 is itself', [MIN], 'o[0] = u32(i32(o[0]) / i32(o[1]));', [MIN, 2 ** 32 - 1]],
    ['a remainder has the sign of the dividend', [2 ** 32 - 1], 'o[0] = u32(i32(o[0]) % i32(o[1]));', [2 ** 32 - 7, 3]],
    ['a shift wraps at the width', [2], 'o[0] = o[0] << o[1];', [1, 33]],
    ['an index stops at the last element', [3], 'var a = array(1u, 2u, 3u); o[0] = a[o[0]];', [99]],
    ['a negative index stays inside', [3], 'var a = array(1u, 2u, 3u); o[0] = a[i32(o[0])];', [2 ** 32 - 1]],
    ['a runtime array is clamped to its length', [5], 'o[o[0]] = 5; o[0] = o[31];', [99]],
    ['a variable in a loop starts at zero each time', [2], 'for (var i = 0; i < 2; i++) { var x: u32; x++; o[0] += x; }', []],
  ])('%s', (_, expected, body, input) => values(expected, body, { input }));

  test('private and workgroup memory start at zero', () =>
    values([0, 0, 0], 'o[0] = p.y; o[1] = w[2].x; o[2] = s;', {
      globals: 'var<private> p: vec2u; var<workgroup> w: array<vec2u, 3>; var<workgroup> s: u32;',
      input: [9, 9, 9],
    }));

  test('operands and the two sides of an assignment go from left to right', () =>
    values([0, 23], 'o[next()] = next() * 10 + next();', {
      globals: 'var<private> n: u32; fn next() -> u32 { n++; return n; }',
    }));

  test('a float is clamped before it becomes an integer', () => {
    const module = buildWgsl(kernel('o[0] = u32(bitcast<f32>(o[1]));'), { clampIndices: false });
    expect(module.definitions.get(module.all('ConvertFToU')[0].operands[0])).toBe(module.all('ExtInst')[0]);
  });

  test('index clamping can be turned off', () => {
    expect(buildWgsl(kernel('o[o[1]] = 1;'), { clampIndices: false }).all('ArrayLength')).toEqual([]);
  });
});

test.each([
  '(1 << 40) >> 38 == 4',
  '7 / -2 == -3 && 7 % -2 == 1',
  '0x1.8p1 == 3 && 1e2f == 100',
  '0.1 + 0.2 != 0.3 && f32(16777217) == 16777216',
  '2147483647i + 1 == -2147483648',
  'u32(-1.5f) == 0 && i32(1e20f) == 2147483520',
  'all(mat2x2(1, 2, 3, 4) * vec2(1, 1) == vec2(4, 6))',
  'determinant(mat2x2(1, 2, 3, 4)) == -2',
  'frexp(12.0).exp == 4 && modf(-1.25).fract == -0.25',
  'firstLeadingBit(-1i) == -1 && countTrailingZeros(8u) == 3 && extractBits(0xf0i, 4, 4) == -1',
  'pack4x8unorm(vec4(0, 1, 0.5, 2)) == 0xff80ff00 && bitcast<u32>(1f) == 0x3f800000',
  'round(2.5) == 2 && all(cross(vec3(1, 0, 0), vec3(0, 1, 0)) == vec3(0, 0, 1))',
  'true || 1 / 0 == 0',
])('the constant %s holds', (condition) => {
  buildWgsl(kernel(`const_assert ${condition};`));
  expect(refuseWgsl(kernel(`const_assert !(${condition});`))).toHaveLength(1);
});

// biome-ignore format: a table
test.each([
  ['const x = 1 / 0;', 'zero'],
  ['const x: u32 = -1;', 'cannot hold -1'],
  ['const x = 3e38f * 2;', 'f32'],
  ['let x = o[0] << 32;', 'shift'],
  ['let x = array(1, 2)[2];', 'outside'],
  ['let x = 1i + 1u;', "'i32'"],
  ['let x = 1; x = 2;', 'only a variable'],
  ['var v: vec2f; v.xx = vec2f();', 'only a variable'],
  ['var v: vec2f; let p = &v.x;', 'no address'],
  ['let x = 1h;', 'f16'],
  ['let x = 1 & 2 | 3;', 'parentheses'],
  ['let x = clmap(1, 2, 3);', "did you mean 'clamp'"],
  ['loop { }', 'never ends'],
  ['discard;', 'compute shader'],
  ['switch 1 { case 1: { } }', "needs a 'default'"],
  ['min(1, 2);', 'result'],
  ['var x = 1; both(&x, &x);', 'two arguments point into', 'fn both(a: ptr<function, i32>, b: ptr<function, i32>) { *a = *b; }'],
])('%s is refused', (body, message, globals = '') => {
  const [error] = refuseWgsl(kernel(body, globals));
  expect(error).toMatchObject({ line: 4, message: expect.stringContaining(message) });
});

test.each([
  ['const a = b; const b = a;', 'itself'],
  ['fn f() { f(); }', 'recursive'],
  ['fn f(x: bool) -> i32 { if x { return 1; } }', 'return'],
  ['var<storage> b: u32;', '@group'],
  ['@group(1) @binding(0) var<storage> b: bool;', 'bool'],
  ['struct S { a: array<u32>, b: u32 }', 'last'],
  ['enable ray_tracing;', "'ray_tracing' is not supported"],
  ['requires buffer_view;', "'buffer_view' is not supported"],
])('the declaration %s is refused', (globals, message) => {
  expect(refuseWgsl(kernel('', globals))[0]).toMatchObject({ line: 1, message: expect.stringContaining(message) });
});

test('several mistakes are reported in one run', () => {
  const errors = refuseWgsl(kernel('let a = nothing;\nlet b = a + 1;\nlet c: bool = 1;'));
  expect(errors.map(({ line }) => line)).toEqual([4, 6]);
});

test('a byte-order mark, CRLF and accents change nothing', () => {
  const source = kernel('o[0] = 1; // résumé');
  expect(buildWgsl(`\ufeff${source.replaceAll('\n', '\r\n')}`).words).toEqual(buildWgsl(source).words);
});
