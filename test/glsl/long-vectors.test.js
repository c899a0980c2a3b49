import { expect, test } from 'vitest';
import { ARITHMETIC, build, messages, shader } from '../support/shaders.js';

const kernel = (body, globals = '') =>
  shader(body, {
    extensions: `EXT_long_vector NV_cooperative_vector EXT_float_e2m1 EXT_scalar_block_layout ${ARITHMETIC}`,
    globals: `layout(constant_id = 0) const uint N = 3;\n${globals}`,
  });

test('a length of 2, 3 or 4 is an ordinary vector', () => {
  const module = build(kernel('vector<uint, 3> v = uvec3(o[0]); o[1] = dot(vec3(v), vec3(1)) > 0 ? 1 : 0;'));
  expect(module.capabilities).toEqual(['Shader']);
});

test.each(['1', '7', 'N', 'N * 2'])('a vector of %s has the operators and functions', (length) => {
  const module = build(
    kernel(
      `#define V(T) vector<T, ${length}>
      V(float) a = V(float)(o[0]), b = a * 2 - V(float)(1);
      V(uint) u = V(uint)(clamp(b, 0.0, 9.0)) << 1;
      u++;
      a += u;
      V(int) e;
      a = mix(frexp(a, e), smoothstep(0.0, 1.0, b), lessThan(e, findMSB(u)));
      o[0] = uint(dot(a, b)) + u[o[1]] + u[0] + u.length() + uint(a == b) + uint(any(V(bool)(u)));`,
    ),
  );
  expect(module.capabilities).toContain('LongVectorEXT');
  expect(module.all('TypeVectorIdEXT').length > 0).toBe(length.includes('N'));
});

test('constant long vectors fold', () => {
  const module = build(
    kernel(
      'const vector<int, 5> v = vector<int, 5>(ivec2(1, 2), 3, ivec2(4, 5)) * 2; int a[v[4] - 9]; o[0] = a.length();',
    ),
  );
  expect(module.capabilities).toEqual(['Shader']);
});

test('a long vector is aligned as one of four', () => {
  const members = '{ float a; vector<float, 5> b; vector<float, 1> c; }';
  const module = build(
    kernel(
      'o[0] = uint(x.a + y.a);',
      `layout(binding = 1) buffer X ${members} x; layout(binding = 2, scalar) buffer Y ${members} y;`,
    ),
  );
  expect(module.memberDecorations('X', 'Offset')).toEqual([0, 16, 36]);
  expect(module.memberDecorations('Y', 'Offset')).toEqual([0, 4, 24]);
});

test.each(['3', '6', 'N'])('a cooperative vector of %s converts to and from a vector', (length) => {
  const module = build(
    kernel(`vector<float, ${length}> v; v = vector<float, ${length}>(coopvecNV<float, ${length}>(v));`),
  );
  expect(module.capabilities).toContain('CooperativeVectorNV');
});

test('eight four-bit floats pack into a word', () => {
  expect(build(kernel('o[0] = packFloat8xfe2m1EXT(unpackFloat8xfe2m1EXT(o[1]));')).all('Bitcast')).toHaveLength(2);
});

test.each([
  ['vector<float, 5> v; v.x;', 'have no names'],
  ['vector<float, 5> v; v[5];', 'out of range'],
  [
    'vector<float, 5> v; vector<float, 6> w; v + w;',
    "'+' cannot be applied to 'vector<float, 5>' and 'vector<float, 6>'",
  ],
  ['vector<float, N> v; vec3 w = v;', "must be 'vec3', not 'vector<float, N>'"],
  ['vector<float, N> v; mat3(1) * v;', "'*' cannot be applied"],
  ['vector<float, N>(1, 2);', 'needs 3 components'],
  ['vector<float, 5> v; vector<uint, 5> u; max(v, u);', 'no overload fits'],
  ['vector<float, 5> v; outerProduct(v, v);', 'no overload fits'],
  ['vector<float, 0> v;', 'must be from 1'],
  ['vector<vec2, 5> v;', "the components cannot be 'vec2'"],
])('%s is refused', (body, message) => {
  expect(messages(kernel(body))).toEqual([expect.stringContaining(message)]);
});

test("'vector' is an ordinary name without the extension", () => {
  expect(build(shader('uint vector = 3; o[0] = vector;')).capabilities).toEqual(['Shader']);
});
