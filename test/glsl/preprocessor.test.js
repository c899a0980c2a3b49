import { expect, test } from 'vitest';
import { compile } from '../../src/index.ts';
import { results } from '../support/interpreter.js';
import { build, messages, refusal, shader } from '../support/shaders.js';

const files = (texts) => (name) => (name in texts ? { fileName: name, source: texts[name] } : undefined);

test.each([
  ['an object macro', '#define N 4', 'N', 4],
  ['nested calls', '#define ADD(a, b) ((a) + (b))', 'ADD(ADD(1, 2), max(3, 4))', 7],
  ['pasting', '#define CAT(a, b) a##b', 'CAT(1, 2) + CAT(0x, F) + CAT(, 3)', 30],
  [
    'expansion before pasting, one level down',
    '#define CAT(a, b) a##b\n#define JOIN(a, b) CAT(a, b)\n#define N 4',
    'JOIN(N, N)',
    44,
  ],
  ['a macro that names itself', 'const uint x = 2;\n#define x (x + 1)', 'x', 3],
  ['a function macro without parentheses', 'const uint F = 5;\n#define F(a) 9', 'F + F(0)', 14],
  ['a name that the next tokens call', '#define A B\n#define B(x) x * 2', 'A(21)', 42],
  ['continued lines, even in a token', '#define LO\\\nNG 1 + \\\r\n 2', 'LONG', 3],
  ['comments in a directive', '/* a */ # /* b */ define N /* c\n d */ 6 // e', 'N', 6],
  ['#undef', '#define N 1\n#undef N\n#define N 2', 'N', 2],
  ['#line', '#line 100', '__LINE__', 101],
  ['predefined macros', '', '__VERSION__ + VULKAN + GL_ARM_tensors + GL_NV_cooperative_vector + GL_EXT_bfloat16', 563],
  [
    'an inactive region of anything',
    "#if 0\n@ don't\n#bogus\n#if 1\n#error no\n#endif\n#elif 1\n#define N 8\n#else\n#error no\n#endif",
    'N',
    8,
  ],
])('%s', (_, globals, expression, expected) => {
  expect(results(1, `o[0] = ${expression};`, { globals })).toEqual([expected]);
});

test.each([
  ['1 + 2 * 3 == 7', 1],
  ['(1 << 4 | 3) % 5 == 4', 1],
  ['-7 / 2 == -3 && ~0 == -1', 1],
  ['0x10 == 020', 1],
  ['defined(VULKAN) && !defined NOTHING', 1],
  ['NOTHING', 0],
  ['0 && 1 / 0', 0],
])('#if %s', (condition, expected) => {
  expect(results(1, `#if ${condition}\no[0] = 1;\n#else\no[0] = 0;\n#endif`, { input: [9] })).toEqual([expected]);
});

test.each([
  ['#if 1', 'this conditional has no #endif'],
  ['#endif', '#endif has no #if before it'],
  ['#if 1 / 0\n#endif', 'zero'],
  ['#define A 1\n#define A 2', "the macro 'A' is already defined differently"],
  ['#define GL_mine 1', 'reserved'],
  ['#define F(a) a\nint x = F(1, 2);', 'takes 1 argument, not 2'],
  ['#if 1\n#else junk\n#endif', "unexpected 'junk'"],
  ['#if 1 ^^ 0\n#endif', "no '^^'"],
  ['#define S(a) #b', "'#' needs a parameter"],
  ['#define VULKAN 1', 'already defined as 100'],
  ['#pragma optimize', "expected '#pragma optimize(on)'"],
  ['#defien X', "did you mean 'define'?"],
  ['#error stop here', '#error stop here'],
  ['/* open', 'this comment is never closed'],
  ['#extension GL_NV_imaginary : require', 'extension not supported: GL_NV_imaginary'],
])('refuses %j', (globals, message) => {
  expect(messages(shader('', { globals }))).toEqual([expect.stringContaining(message)]);
});

test('the compile goes on after a macro with too few arguments', () => {
  const source = shader('o[0] = ADD(1);\nmissing;', { globals: '#define ADD(a, b) a + b' });
  expect(refusal(source).map(({ line }) => line)).toEqual([5, 6]);
});

test('the compile goes on after a stray conditional', () => {
  const source = shader('missing;', { globals: '#endif\n#if 0\n#else\n#else\n#endif' });
  expect(refusal(source).map(({ line }) => line)).toEqual([3, 6, 9]);
});

test.each([
  ['#version 310 es\n#define J(a, b) a##b', "no '##'"],
  ['#version 310 es\n#undef __LINE__', 'reserved'],
  ['// first\n#version 310 es', 'even before comments'],
])('GLSL ES refuses %j', (start, message) => {
  expect(messages(`${start}\nvoid main() {}`)).toEqual([expect.stringContaining(message)]);
});

test.each(['#define MY__NAME', '#undef __LINE__', '#define A+1'])('%s is a warning', (globals) => {
  expect(compile(shader('', { globals })).diagnostics).toMatchObject([{ severity: 'warning', line: 3 }]);
});

test.each([
  ['450', 'compute', 'GL_core_profile GL_FRAGMENT_PRECISION_HIGH GL_COMPUTE_SHADER GL_ARB_gpu_shader_int64'],
  ['310 es', 'fragment', 'GL_ES GL_es_profile GL_FRAGMENT_PRECISION_HIGH GL_FRAGMENT_SHADER'],
])('version %s of a %s shader predefines %s', (version, stage, expected) => {
  const names =
    'GL_ES GL_es_profile GL_core_profile GL_FRAGMENT_PRECISION_HIGH GL_COMPUTE_SHADER GL_FRAGMENT_SHADER GL_ARB_gpu_shader_int64 GL_SPIRV';
  const probes = names.replace(/\w+ ?/g, '#ifdef $&\n#error $&\n#endif\n');
  expect(messages(`#version ${version}\n${probes}`, { stage }).join(' ').replaceAll('#error ', '')).toBe(expected);
});

test('a predefined macro can be spelled by pasting', () => {
  expect(results(1, 'o[0] = HAS(float_e3m2);', { globals: '#define HAS(name) GL_EXT_##name' })).toEqual([1]);
});

test('an unknown extension that is only enabled is a warning', () => {
  const { spirv, diagnostics } = compile(shader('', { globals: '#extension GL_NV_imaginary : enable' }));
  expect(spirv).toBeDefined();
  expect(diagnostics).toMatchObject([{ severity: 'warning', line: 3 }]);
});

test('includes need no extension, and #pragma once is kept', () => {
  const include = files({
    'a.glsl': '#pragma once\n#include <b.glsl>\nconst uint a = b + SCALE(1);',
    'b.glsl': 'const uint b = 4;',
  });
  const options = { include, defines: { 'SCALE(x)': 'x * 10' } };
  expect(results(1, 'o[0] = a;', { globals: '#include "a.glsl"\n#include "a.glsl"', options })).toEqual([14]);
});

test('a missing include is named where it is asked for', () => {
  expect(refusal(shader('', { globals: '#include "gone.glsl"' }), { include: files({}) })).toMatchObject([
    { line: 3, column: 10, message: "cannot find the include 'gone.glsl'" },
  ]);
});

test('no compile changes another, even from inside an include', () => {
  const source = shader('o[0] = N;', { globals: '#include "n"' });
  const first = build(source, { include: files({ n: '#define N 1' }) }).words;
  const include = (fileName) => {
    build(source, { include: files({ n: '#define N 2' }) });
    return { fileName, source: '#define N 1' };
  };
  expect(build(source, { include }).words).toEqual(first);
});

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['a byte-order mark', (text) => `\ufeff${text}`],
  ['tabs', (text) => text.replaceAll(' ', '\t')],
  ['accents in comments', (text) => `// café 😀\n${text}/* naïve */`],
])('%s changes nothing', (_, save) => {
  const source = shader('o[0] = N;', { globals: '#define N 1 + \\\n 2' });
  expect(build(save(source)).words).toEqual(build(source).words);
});
