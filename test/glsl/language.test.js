import { describe, expect, test } from 'vitest';
import { results } from '../support/interpreter.js';
import { ARITHMETIC, messages, shader } from '../support/shaders.js';

const COUNTER = 'uint calls = 0; uint next() { return ++calls; }';

describe.each(['vulkan1.0', 'vulkan1.3'])('for %s', (targetEnv) => {
  test.each([
    [
      'loops',
      'for (uint i = 0; i < 9; i++) { if (i == 2) continue; if (i == 5) break; o[0] += i; } while (o[1] < 3) o[1]++; do o[2] += 7; while (false);',
      [8, 3, 7],
    ],
    [
      'switch falls through',
      'for (int i = -1; i < 3; i++) switch (i) { case -1: o[0] += 1; case 0: o[1] += 1; break; default: o[2] += 1; case 2: o[3] += 1; }',
      [1, 2, 1, 2],
    ],
    [
      '&& and || skip their right side',
      'bool a = o[9] == 1 && next() > 0; bool b = o[9] == 0 || next() > 0; bool c = b && next() > 0; o[0] = calls; o[1] = uint(a) + uint(c);',
      [1, 1],
      COUNTER,
    ],
    ['?: runs one side', 'o[0] = o[9] == 0 ? next() * 10 : next() * 20; o[1] = calls;', [10, 1], COUNTER],
    [
      'every operand of a comma runs, in order',
      'o[0] = (next(), next(), 5u); o[1] = (calls *= 3, calls + 1);',
      [5, 7],
      COUNTER,
    ],
    ['a compound assignment finds its place once', 'o[next()] += 4; o[next()]++; o[0] = calls;', [2, 4, 1], COUNTER],
    [
      'arguments go left to right',
      'uint i = 1; o[0] = digits(i, i++, i);',
      [112],
      'uint digits(uint a, uint b, uint c) { return a * 100 + b * 10 + c; }',
    ],
    [
      'parameters are copied in and out',
      'uint a = 1; f(a, a, o[1]); o[0] = a;',
      [11, 2],
      'void f(uint x, inout uint y, out uint z) { y += 10; x++; z = x; }',
    ],
    [
      'overloads',
      'o[0] = f(1); o[1] = f(1u); o[2] = f(1.0); o[3] = f(vec2(1));',
      [1, 2, 3, 4],
      'uint f(int x) { return 1; } uint f(uint x) { return 2; } uint f(float x) { return 3; } uint f(vec2 x) { return 4; }',
    ],
    [
      'swizzles',
      'uvec4 v = uvec4(1, 2, 3, 4); v.wx = v.yz; v.zy.x += 10; o[0] = v.x; o[1] = v.z; o[2] = v.abgr.x;',
      [3, 13, 2],
    ],
    [
      'an index into a swizzle picks one component',
      'uvec4 v = uvec4(5); v.wyx[o[9] + 2] = 1; v.zw[o[9]] += 2; for (int i = 0; i < 4; i++) o[i] = v[i];',
      [1, 5, 7, 5],
    ],
    [
      'arrays of arrays',
      'uint a[][2] = { { 1, 2 }, uint[](3, 4), { 5, 6 } }; a[0] = a[2]; o[0] = a[o[9]][1]; o[1] = a.length() * a[0].length(); o[2] = uint(a[0] == a[2]);',
      [6, 6, 1],
    ],
    [
      'matrix constructors',
      'mat3 m = mat3(mat2(2.0 + o[9])); mat2x3 n = mat2x3(1, vec4(2, 3, 4, 5), 6); o[0] = uint(m[1][1]); o[1] = uint(m[2][2]); o[2] = uint(n[1].y);',
      [2, 1, 5],
    ],
    [
      'a struct is a type after a comma in parameters',
      'o[0] = sum(1, P(2), P(3));',
      [6],
      'struct P { uint v; }; uint sum(uint a, P b, const P c) { return a + b.v + c.v; }',
    ],
    ['a variable hides a struct after a comma', 'uint a = 2, P = 3; o[0] = a * P;', [6], 'struct P { uint v; };'],
    ['a name is visible after its initialiser', 'uint x = 3; { uint x = x + 1; o[0] = x; } o[1] = x;', [4, 3]],
    [
      'literals keep their top bit',
      'o[0] = (o[9] - 1) & 0xF0000001; o[1] = 037777777777; o[2] = -2147483648;',
      [0xf0000001, 0xffffffff, 0x80000000],
    ],
    [
      'structs move between layouts',
      'Item a = Item(true, uint[](4, 5)); stored[1] = a; stored[0] = stored[1]; o[0] = total(stored[0]); o[1] = uint(stored[0] == a);',
      [9, 1],
      'struct Item { bool on; uint n[2]; }; layout(binding = 1, std140) buffer B { Item stored[2]; }; uint total(Item i) { return i.on ? i.n[0] + i.n[1] : 0; }',
    ],
    [
      'specialisation constants combine',
      'uint a[M]; o[0] = a.length(); o[1] = BOTH ? 1 : 2; o[2] = uint(BOTH || N > 9);',
      [7, 1, 1],
      'layout(constant_id = 0) const int N = 3; layout(constant_id = 1) const bool ON = true; const int M = N * 2 + 1; const bool BOTH = (N + 1 > 2 && ON) || (N == 0 && !ON);',
    ],
    [
      'globals are initialised before main',
      'o[0] = second;',
      [12],
      `${COUNTER} uint first = next(); uint second = first * 10 + next();`,
    ],
  ])('%s', (_, body, expected, globals) => {
    expect(results(expected.length, body, { globals, options: { targetEnv } })).toEqual(expected);
  });
});

test('narrow types wrap and round at their own width', () => {
  const body =
    'uint8_t b = uint8_t(o[0]); b += uint8_t(100); o[0] = b; o[1] = uint(float16_t(o[1]) + 1.0hf); o[2] = uint((uint64_t(o[2]) << 33) >> 32);';
  expect(results(3, body, { extensions: ARITHMETIC, input: [200, 2048, 3] })).toEqual([44, 2048, 6]);
});

test.each([
  ['int x = 1.5;', /'int', not 'float'/],
  ['const int c = 1; c = 2;', /const/],
  ['vec2 v; v.z;', /'z'/],
  ['vec2 v; v.xx = v;', /twice|repeat/],
  ['int a[2]; a[2] = 0;', /range|bounds/],
  ['int a[0];', /length/],
  ['if (1) {}', /bool/],
  ['break;', /break/],
  ['int x; int x;', /already/],
  ['return 1;', /return/],
  ['switch (1) { case 1: case 1: break; }', /already has this label/],
  ['vec3 v = vec3(1, 2);', /3/],
  ['f();', /recurs|itself/, 'void f() { f(); }'],
  ['f();', /defin|body/, 'void f();'],
  ['x = 1;', /readonly/, 'layout(binding = 1) readonly buffer B { int x; };'],
  ['int y = x;', /writeonly/, 'layout(binding = 1) writeonly buffer B { int x; };'],
  ['', /binding/, 'buffer B { int x; };'],
  ['', /binding/, 'uniform sampler2D picture;'],
  ['uint x; atomicAdd(x, 1);', /buffer|shared/],
  ['f(s);', /buffer|shared/, 'shared uint s; void f(inout uint x) { atomicMax(x, 1); }'],
])('refuses %j (%#)', (body, message, globals) => {
  expect(messages(shader(body, { globals }))).toEqual([expect.stringMatching(message)]);
});
