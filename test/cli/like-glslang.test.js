// What a build sees of a stand-in's module. The expected values are what glslc 2026.3 gave.
import { expect, test } from 'vitest';
import { disassemble } from '../../src/index.ts';
import load from '../../src/tools/webgpu-glslang.ts';
import { standIn } from '../support/command.js';
import { ARITHMETIC, shader } from '../support/shaders.js';

const listingOf = (source) => disassemble(load().compileGLSL(source, 'compute', false, '1.3'));
const EXTENSIONS = `${ARITHMETIC} EXT_bfloat16 EXT_float_e4m3 EXT_buffer_reference`;

test.each([
  ['float', '0.587 / 0.299', '1.9632107'],
  ['float', '1e39 / 1e10', '1.00000002e+29'],
  ['float', 'mod(1.0, 0.1)', '0'],
  ['float', 'round(-2.5)', '-2'],
  ['float', 'sinh(0.7)', '0.758583724'],
  ['float', 'float(float16_t(0.3))', '0.300000012'],
  ['double', '0.1234567890123', '0.12345678901230001'],
  ['double', 'float(16777217)', '16777217'],
  ['int', 'int(0.3 / 0.1)', '2'],
  ['int', '-7 % 3', '-1'],
  ['int', '7 / 0', '2147483647'],
  ['int', '7 % 0', '7'],
  ['float', 'round(2.5)', '3'],
  ['float', 'pow(-2.0, 2.0)', '4'],
  ['int', '-8 >> 33', '-4'],
  ['uint', 'uint(-1.5)', '4294967295'],
  ['float16_t', '0.3hf', '0x1.33p-2'],
  ['float16_t', '65530.0hf', '0x1.ffcp+15'],
  ['float16_t', 'float16_t(1e5)', '0x1p+16'],
  ['bfloat16_t', 'bfloat16_t(-1.007)', '-0x1p+0'],
  ['floate4m3_t', 'floate4m3_t(440.0)', '0x1.ap+8'],
])('the %s %s is %s', (type, expression, value) => {
  const globals = `layout(constant_id = 0) const ${type} folded = ${expression};`;
  expect(/%folded = OpSpecConstant \S+ (\S+)/.exec(listingOf(shader('', { globals, extensions: EXTENSIONS })))[1]).toBe(
    value,
  );
});

const RESOURCES = shader('o[0] = 1;', {
  globals: 'layout(binding = 1) uniform sampler2D spare; layout(push_constant) uniform Push { int p; };',
});

test.each([
  ['', true, true],
  ['-O', false, false],
  ['-O -fpreserve-bindings -fmax-id-bound=0x400000', true, false],
])("with '%s', an unused binding stays: %s, and unused push constants: %s", (flags, hasBinding, hasPush) => {
  const { stdout } = standIn('glslc', { 'k.comp': RESOURCES }).run(`-S k.comp -o - ${flags}`.trim());
  expect([/Binding 0/.test(stdout), /Binding 1/.test(stdout), /PushConstant/.test(stdout)]).toEqual([
    true,
    hasBinding,
    hasPush,
  ]);
});

test('-fmax-id-bound takes only a number of 32 bits', () => {
  const { status, stderr } = standIn('glslc', { 'k.comp': RESOURCES }).run('-fmax-id-bound=99999999999 k.comp');
  expect([status, stderr]).toEqual([1, "glslc: error: invalid value '99999999999' in '-fmax-id-bound=99999999999'\n"]);
});

test.each([
  ['', ''],
  ['float a, out uint b, bool c, double d, float16_t e, int64_t g', 'f1;u1;b1;d1;f161;i641;'],
  ['ivec3 a, mat2x3 b, u8vec4 c, bfloat16_t d, vec2 e[2][4]', 'vi3;mf23;vu84;bf161;vf2[2][4];'],
  ['S a[2], R b', 'struct-S-f1-vf2[2]1[2];1;'],
  [
    'sampler2DArrayShadow a, usamplerCube b, texture2DMS c, samplerShadow d, iimageBuffer e',
    'sAS21;usC1;t2M1;pS1;iIB1;',
  ],
])('the function f(%s) has the name f(%s', (parameters, codes) => {
  const globals = `struct S { float a; vec2 b[2]; }; layout(buffer_reference) buffer R { int x; }; void f(${parameters}) {}`;
  const { run, listing } = standIn('glslang', { 'k.comp': shader('', { globals, extensions: EXTENSIONS }) });
  run('-V --target-env vulkan1.3 --keep-uncalled k.comp -o k.spv');
  expect(listing('k.spv', 'vulkan1.3')).toContain(`"f(${codes}"`);
  expect(listing('k.spv', 'vulkan1.3')).toContain('OpName %main "main"');
});
