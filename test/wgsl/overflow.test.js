// Steps that overflow inside a builtin, in const-expressions and in override-expressions.
import { describe, expect, test } from 'vitest';
import { compile, optimize } from '../../src/index.ts';
import { buildWgsl, kernel, refuseWgsl, wgslResults } from '../support/wgsl.js';

// Each result would fit an f32 with either number for `x`, but a step fits only with the first.
// biome-ignore format: a table
const FORMULAS = [
  ['length(vec2f(x, 0))', 1e19, 1e20],
  ['distance(vec2f(x, 0), vec2f(1))', 1e19, 1e20],
  ['normalize(vec2f(x, 0))', 1e19, 1e20],
  ['normalize(vec2f(x, 0))', 1e-18, 1e-30],
  ['cross(vec3f(x), vec3f(x))', 1e19, 1e20],
  ['faceForward(vec2f(1), vec2f(x, 0), vec2f(x, 0))', 1e19, 1e20],
  ['reflect(vec2f(x, -x), vec2f(1e10))', 1e20, 1e30],
  ['refract(vec2f(0, 1), vec2f(1, 0), x)', 1e19, 1e20],
  ['refract(vec2f(x, 0), vec2f(1, 0), 0)', 1e19, 1e20],
  ['mix(vec2f(x), vec2f(x), 2)', 1e38, 2e38],
  ['fma(x, 2, -x)', 1e38, 2e38],
  ['smoothstep(-x, x, 0)', 1e38, 2e38],
  ['smoothstep(0, 0.5, x)', 1e38, 2e38],
  ['determinant(mat3x3f(1, 0, 0, 0, x, x, 0, x, x))', 1e19, 1e20],
  ['x % 0.5', 1e38, 2e38],
];
const OVERFLOW = "a step in working out this is not a finite 'f32'";

describe.each(FORMULAS)('%s', (expression, fitting, overflowing) => {
  const source = (declaration) => kernel(`_ = ${expression};`, declaration);

  test(`of a constant is valid with ${fitting}, and not with ${overflowing}`, () => {
    buildWgsl(source(`const x: f32 = ${fitting.toExponential()};`));
    expect(refuseWgsl(source(`const x: f32 = ${overflowing.toExponential()};`))[0].message).toBe(OVERFLOW);
  });

  test('of an override is checked in the same way when that is given', () => {
    const { words } = buildWgsl(source('override x: f32;'));
    optimize(words, { spec: { x: fitting } });
    expect(() => optimize(words, { spec: { x: overflowing } })).toThrow(OVERFLOW);
  });
});

test('what has no step that overflows keeps its value', () => {
  const conditions = [
    'length(-1e30f) == 1e30f',
    'distance(1e30f, 0f) == 1e30f',
    'radians(1.7e308) > 2.9e306',
    'degrees(3e306) > 1.7e308',
    'ldexp(1.0, -10000000000) == 0',
    'all(refract(vec2f(0, 1), vec2f(1, 0), 2) == vec2f())',
    'dot(vec2i(0x7fffffff), vec2i(1)) == -2',
    '!(false && length(vec2f(1e30)) > 0)',
  ];
  const body = conditions.map((condition, i) => `o[${i}] = u32(${condition});`).join('\n');
  expect([...wgslResults(conditions.length, body)]).toEqual(conditions.map(() => 1));
});

test.each(['vec2(0x100000000), vec2(0x100000000, -0x100000000)', 'vec3(0x4000000000000000), vec3(1, 1, -1)'])(
  'dot(%s) does not wrap',
  (operands) => {
    expect(refuseWgsl(kernel('', `const d = dot(${operands});`))[0].message).toContain("does not fit 'abstract-int'");
  },
);

test.each(['3.4028235e38f', 'f32(-3.4028235e38)', 'vec2h(1, 65505)', 'quantizeToF16(65505f)'])(
  '%s is rounded to the largest float, with a warning',
  (expression) => {
    const { spirv, diagnostics } = compile(kernel(`_ = ${expression};`, 'enable f16;'), { language: 'wgsl' });
    expect(spirv).toBeDefined();
    expect(diagnostics).toMatchObject([{ severity: 'warning', message: expect.stringContaining('a browser would') }]);
  },
);
