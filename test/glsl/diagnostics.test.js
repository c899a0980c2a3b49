import { expect, test } from 'vitest';
import { compile, formatDiagnostics, SpvkitError } from '../../src/index.ts';
import { messages, refusal, shader } from '../support/shaders.js';

const rendered = (source, options) =>
  `\n${formatDiagnostics(compile(source, { fileName: 'k.comp', ...options }).diagnostics)}`;

test('a misspelt name', () => {
  expect(rendered(shader('\tfloat total = 1; total = totl + 1;'))).toMatchInlineSnapshot(`
    "
    k.comp:5:27: error: unknown name 'totl'; did you mean 'total'?
          float total = 1; total = totl + 1;
                                   ^^^^
    "
  `);
});

test('the nearest overloads', () => {
  expect(rendered(shader('clamp(vec2(1), vec3(0), 1.0);'))).toMatchInlineSnapshot(`
    "
    k.comp:5:1: error: no overload fits the call 'clamp(vec2, vec3, float)'
      clamp(vec2(1), vec3(0), 1.0);
      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
    note: candidate: clamp(vec2, float, float), whose parameter 2 does not fit
    note: candidate: clamp(dvec2, double, double), whose parameter 2 does not fit
    note: candidate: clamp(vec2, vec2, vec2), whose parameter 2 does not fit
    "
  `);
});

test('a name behind an extension', () => {
  expect(rendered(shader('o[0] = subgroupAdd(1u);'))).toMatchInlineSnapshot(`
    "
    k.comp:5:8: error: 'subgroupAdd' needs the extension GL_KHR_shader_subgroup_arithmetic
      o[0] = subgroupAdd(1u);
             ^^^^^^^^^^^
    note: add '#extension GL_KHR_shader_subgroup_arithmetic : require' after the #version line
    "
  `);
});

test('the way through macros and includes', () => {
  const include = (fileName) => ({
    fileName,
    source: '#define INNER(x) (x).w\n#define OUTER INNER(vec2(0))\nfloat f = OUTER;',
  });
  expect(rendered(shader('', { globals: '#include "lib.glsl"' }), { include })).toMatchInlineSnapshot(`
    "
    lib.glsl:3:11: error: 'vec2' has no component 'w'
      float f = OUTER;
                ^^^^^
    lib.glsl:2:15: note: in the macro 'OUTER'
      #define OUTER INNER(vec2(0))
                    ^^^^^^^^^^^^^^
    lib.glsl:1:22: note: in the macro 'INNER'
      #define INNER(x) (x).w
                           ^
    k.comp:3:10: note: included from here
      #include "lib.glsl"
               ^^^^^^^^^^
    "
  `);
});

test('several errors, with no noise after each', () => {
  const errors = refusal(
    shader('float a = missing * 2;\nvec2 b = vec2(a, a) +;\nUnknown c;\nfloat d = a + b.x;\nint e = d;'),
  );
  expect(errors.map(({ line }) => line)).toEqual([5, 6, 7, 9]);
});

test('a long line is cut to a window around the place', () => {
  const [{ column, excerpt }] = refusal(shader(`${'o[0]++; '.repeat(500)}missing; ${'o[0]++; '.repeat(500)}`));
  expect(column).toBe(4001);
  expect(excerpt.text.length).toBeLessThan(130);
  expect(excerpt.text.slice(excerpt.start, excerpt.start + excerpt.length)).toBe('missing');
});

test('a long chain of macros is cut to its ends', () => {
  const chain = Array.from({ length: 50 }, (_, i) => `#define M${i + 1} M${i}\n`).join('');
  const [{ notes }] = refusal(shader('M50;', { globals: chain }));
  expect(notes.map(({ message }) => /M\d+|\d+ more/.exec(message)[0])).toEqual([
    'M50',
    'M49',
    'M48',
    '44 more',
    'M3',
    'M2',
    'M1',
  ]);
});

test('#line renames and renumbers', () => {
  expect(refusal(shader('#line 70 "other.glsl"\nmissing;'))).toMatchObject([{ fileName: 'other.glsl', line: 70 }]);
});

test("colour is ours to give, never the shader's", () => {
  const { diagnostics } = compile(shader('missing; // \x1b[2J'));
  expect(formatDiagnostics(diagnostics)).not.toContain('\x1b');
  expect(formatDiagnostics(diagnostics, { color: true })).toContain('\x1b[1;31merror:');
});

test.each([
  ['RWStructuredBuffer<uint> words;', 'HLSL, which is not supported'],
  ['layout(binding = 1) uniform atomic_uint counter;', 'atomic counters, which Vulkan does not have'],
  ['int first = gl_VertexID;', "Vulkan has 'gl_VertexIndex'"],
])('%s is refused by name', (globals, message) => {
  expect(messages(shader('', { globals }))[0]).toContain(message);
});

test.each([
  [42, {}],
  ['', null],
  ['', { targetEnv: 'vulkan9' }],
  ['', { defines: { 'A B': '1' } }],
  ['', { defines: { A: '1\n#error' } }],
  ['', { include: 'folder' }],
])('a wrong call throws (%#)', (source, options) => {
  expect(() => compile(source, options)).toThrow(SpvkitError);
});
