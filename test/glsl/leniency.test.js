// What real projects write and glslang accepts, whether or not the specification does.
import { expect, test } from 'vitest';
import { compile, disassemble } from '../../src/index.ts';
import { build, messages, shader } from '../support/shaders.js';

const words = (source, options) => {
  build(source, options);
  return compile(source, options).spirv;
};
const listing = (source, options) => disassemble(words(source, options));

test.each([
  'layout(binding = 1) buffer PRECISION restrict B { float x; };',
  'layout(binding = 1) uniform PRECISION B { float x; };',
  'layout(push_constant) PRECISION uniform B { float x; };',
  'layout(location = 0) in PRECISION B { float x; };',
])('a precision changes nothing in %s', (block) => {
  const [plain, ...qualified] = ['', 'highp', 'mediump'].map((precision) =>
    words(shader('o[0] = uint(x * x);', { globals: block.replace('PRECISION', precision) }), { stage: 'fragment' }),
  );
  expect(qualified).toEqual([plain, plain]);
});

test('an atomic may read a writeonly buffer, and nothing else may', () => {
  const globals = 'layout(binding = 1) writeonly buffer B { uint w; };';
  expect(build(shader('atomicCompSwap(w, 0u, 1u);', { globals })).all('AtomicCompareExchange')).toHaveLength(1);
  expect(messages(shader('o[0] = w;', { globals }))).toEqual(["'w' is writeonly, so it cannot be read"]);
  expect(messages(shader('atomicAdd(w, 1u);', { globals: globals.replace('write', 'read') }))).toHaveLength(1);
});

const reference = (layout, members, instance = '') =>
  shader('', {
    extensions: 'EXT_buffer_reference',
    globals: `struct S { double d; };\nlayout(buffer_reference${layout}) buffer R { ${members} } ${instance};`,
  });

test('a buffer reference may have an instance name', () => {
  expect(compile(reference('', 'float v[];', 'unused'))).toEqual({ spirv: expect.anything(), diagnostics: [] });
});

test.each([
  ['vec4 v;', 4],
  ['int i; S s[2];', 8],
  ['R next;', 8],
])('a reference to %s needs an alignment of %i', (members, least) => {
  build(reference(`, buffer_reference_align = ${least}`, members));
  expect(messages(reference(`, buffer_reference_align = ${least / 2}`, members))).toEqual([
    `'buffer_reference_align' must be at least ${least}, the size of the block's largest scalar`,
  ]);
});

test.each(['3u', '0x3u', '3e0', '3.0', '3.', '30e-1f'])('%s can be swizzled', (number) => {
  expect(words(shader(`o[0] = uint(${number}.xx.y);`))).toEqual(words(shader('o[0] = 3u;')));
});

test('a ballot can be unpacked without an extension for 64-bit integers, from version 450', () => {
  const source = shader('o[0] = unpackUint2x32(ballotARB(true)).y;', { extensions: 'ARB_shader_ballot' });
  expect(listing(source)).toContain('OpCapability Int64');
  expect(messages(source.replace('460', '440'))).toEqual([expect.stringContaining('needs version 450 or')]);
});

const EMPTY = '#version 450\nvoid main() {}';
const withPragma = (name) => EMPTY.replace('\n', `\n#pragma shader_stage(${name})\n`);

test.each([
  [withPragma('vertex'), {}, 'Vertex'],
  [withPragma('vertex'), { fileName: 'a.frag' }, 'Vertex'],
  [withPragma('vertex'), { stage: 'fragment' }, 'Fragment'],
  [withPragma('vertex').replace('#pragma', '// #pragma'), {}, 'GLCompute'],
  [
    EMPTY.replace('\n', '\n#include "stage.h"\n'),
    { fileName: 'a.glsl', include: (fileName) => ({ fileName, source: '#pragma shader_stage(fragment)' }) },
    'Fragment',
  ],
  [EMPTY, { fileName: 'A.FRAG' }, 'Fragment'],
  [EMPTY, { fileName: 'A.Vert.GLSL' }, 'Vertex'],
  ['@fragment fn main() {}', { fileName: 'A.WGSL' }, 'Fragment'],
])('the stage of %j with %j is %s', (source, options, model) => {
  expect(listing(source, options)).toContain(`OpEntryPoint ${model}`);
});

test('a pragma that names no stage is an error', () => {
  expect(messages(withPragma('vertx'))).toEqual(["invalid stage for 'shader_stage' #pragma: 'vertx'"]);
});

const deriving = (body, extension = 'NV') =>
  shader(body, {
    extensions: `${extension}_compute_shader_derivatives ARB_sparse_texture_clamp`,
    globals: 'layout(local_size_x = 4) in;\nlayout(binding = 1) uniform sampler2D s;',
  });

test("without a layout, NVIDIA's derivatives are zero", () => {
  const optimized = (body) => listing(deriving(body), { optimize: true });
  expect(optimized('o[0] = uint(dFdx(float(o[1]++)) + 7.0);')).toMatch(/OpIAdd.*OpStore %\w+ %uint_7/s);
  expect(optimized('o[0] = uint(texture(s, vec2(0), 3.0).x);')).toMatch(/ExplicitLod .* Lod %float_0$/m);
  expect(optimized('o[0] = uint(textureClampARB(s, vec2(0), 3.0).x);')).toMatch(/ExplicitLod .* Lod %float_3$/m);
  expect(optimized('o[0] = uint(textureQueryLod(s, vec2(0)).x);')).not.toContain('QueryLod');
  expect(messages(deriving('dFdx(1.0);', 'KHR'))).toEqual([expect.stringContaining('needs a layout')]);
});

test('a derivative layout may follow the call', () => {
  expect(listing(`${deriving('dFdx(float(o[0]));')}layout(derivative_group_linearNV) in;`)).toContain('OpDPdx');
});

test('the extensions bring fine and coarse derivatives to GLSL ES', () => {
  const source = `#version 320 es
    #extension GL_NV_compute_shader_derivatives : require
    layout(local_size_x = 4, derivative_group_linearNV) in;
    void main() { dFdxFine(1.0) + fwidthCoarse(1.0); }`;
  expect(listing(source)).toMatch(/OpDPdxFine.*OpFwidthCoarse/s);
});
