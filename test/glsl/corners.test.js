import { describe, expect, test } from 'vitest';
import { compile } from '../../src/index.ts';
import { Decoration, MemoryAccess } from '../../src/spirv/generated/enums.ts';
import { ARITHMETIC, build, MATRICES, messages, refusal, shader } from '../support/shaders.js';
import { buildStage, stageErrors } from '../support/stages.js';

const messagesIn = (...args) => stageErrors(...args).map(({ message }) => message);
const only = (message) => [expect.stringContaining(message)];

describe('what a valid module takes', () => {
  test('a shared scalar starts as a null constant', () => {
    const module = build(shader('o[0] = s;', { globals: 'shared uint s = {};', extensions: 'EXT_null_initializer' }));
    expect(module.all('ConstantNull')).toHaveLength(1);
  });

  test('a switch on a stored byte computes with it', () => {
    const globals = 'layout(binding = 1) buffer B { int8_t c; };';
    const module = build(shader('switch (c) { case 1: o[0] = 1; }', { globals, extensions: ARITHMETIC }));
    expect(module.capabilities).toContain('Int8');
  });

  test("a function's nonuniform result makes the resource that it picks nonuniform", () => {
    const globals = 'layout(binding = 1) buffer B { uint x; } b[]; nonuniformEXT uint pick() { return o[0]; }';
    const module = build(shader('o[1] = b[pick()].x;', { globals, extensions: 'EXT_nonuniform_qualifier' }));
    expect(module.capabilities).toContain('StorageBufferArrayNonUniformIndexing');
    expect(module.all('Decorate').filter(({ operands }) => operands[1] === Decoration.NonUniform)).toHaveLength(3);
  });

  test('a volatile reference is volatile itself, as is what it points to', () => {
    const globals = 'layout(buffer_reference) buffer R { uint x; }; layout(push_constant) uniform P { R p; };';
    const module = build(shader('volatile R r = p; r.x = 1;', { globals, extensions: 'EXT_buffer_reference' }));
    expect(module.all('Store').map(({ operands }) => operands[2] & MemoryAccess.Volatile)).toEqual([1, 1]);
  });

  test('the components of a vector whose length can be specialised are listed with a warning', () => {
    const source = shader('o[0] = vector<uint, N>(o[1], uvec2(2, 3))[o[2]];', {
      globals: 'layout(constant_id = 0) const uint N = 3;',
      extensions: 'EXT_long_vector',
    });
    expect(build(source).all('CompositeConstruct')[0].operands).toHaveLength(3);
    expect(compile(source).diagnostics.map(({ message }) => message)).toEqual(only('keeps its default length'));
  });
});

describe('machine learning', () => {
  const kernel = (body) =>
    shader(body, {
      extensions: `${MATRICES} ${ARITHMETIC} NV_cooperative_matrix NV_cooperative_vector EXT_bfloat16`,
      globals: `coopmat<float, 3, 8, 8, 2> m; fcoopmatNV<32, 3, 8, 8> n; coopvecNV<float, 4> v; bfloat16_t b; float f;
        layout(binding = 1) buffer B { vec3 threes[64]; vec4 fours[64]; uvec4 words[64]; int ints[64]; };`,
    });

  test.each([
    'm = m * 2.0; m *= 2;',
    'f += b;',
    'coopMatLoad(m, fours, 0, 8, 0);',
    'coopMatLoadNV(n, words, 0, 8, false);',
    'coopVecLoadNV(v, threes, 0);',
  ])('%s compiles', (body) => {
    build(kernel(body));
  });

  test.each([
    ['m * 2;', "'*' cannot be applied"],
    ['n * n;', "'*' cannot be applied"],
    ['b + f;', "'+' cannot be applied"],
    ['f == b;', "'==' cannot be applied"],
    ['coopMatLoad(m, threes, 0, 8, 0);', 'vectors of 2 or 4'],
    ['coopMatLoadNV(n, fours, 0, 8, false);', "a buffer of 'vec4' cannot hold"],
    ['coopMatStoreNV(n, ints, 0, 8, false);', "a buffer of 'int' cannot hold"],
    ['coopVecReduceSumAccumulateNV(v, fours, 0);', "must be numbers, not 'vec4'"],
  ])('%s is refused', (body, message) => {
    expect(messages(kernel(body))).toEqual(only(message));
  });

  test('the scopes come with their own extension', () => {
    const source = shader('coopmat<float, gl_ScopeSubgroup, 8, 8, 2> m;', { extensions: 'KHR_cooperative_matrix' });
    expect(messages(source)).toEqual(only('GL_KHR_memory_scope_semantics'));
  });
});

describe('faults', () => {
  const globals = `layout(buffer_reference) buffer R { uint x; }; struct Holder { R r; }; R r; Holder h;
    layout(constant_id = 0) const int N = 2; struct Row { int a[N]; }; Row row; int list[N];
    layout(binding = 1) writeonly buffer W { int w; };`;

  test.each([
    ['r == r;', "'==' cannot be applied"],
    ['h != h;', "'!=' cannot be applied"],
    ['const R c = r;', "cannot be 'const'"],
    ['row = row;', 'cannot be copied whole'],
    ['int copy[N] = list;', 'cannot be copied whole'],
    ['w++;', 'is writeonly'],
    ['nonuniformEXT(1, 2);', "expected ')'"],
  ])('%s is refused', (body, message) => {
    const extensions = 'EXT_buffer_reference EXT_nonuniform_qualifier';
    expect(messages(shader(body, { globals, extensions }))).toEqual(only(message));
  });

  test('recursion is refused where nothing calls it, but a missing body is not', () => {
    expect(messages(shader('', { globals: 'void f() { f(); }' }))).toEqual(only('recursive'));
    build(shader('', { globals: 'void g(); void f() { g(); }' }));
  });

  test.each(['max(1,\nvec2(1),\n2);', 'o(1,\n2,\n3);'])(
    '%j is reported at its end, with a note at its start',
    (call) => {
      const [error] = refusal(shader(`#line 1\n${call}`));
      expect([error.line, error.notes[0].line]).toEqual([3, 1]);
    },
  );

  test.each([
    ['SetMeshOutputsEXT(7, 2);', 'at most 6'],
    ['SetMeshOutputsEXT(6, 3);', 'at most 2'],
    ['float x = a[0];', 'cannot be read'],
    ['a[0] += 1.0;', 'cannot be read'],
  ])('%s is refused in a mesh shader', (body, message) => {
    expect(messagesIn('mesh', 'layout(location = 0) out float a[];', body)).toEqual(only(message));
  });
});

describe('versions', () => {
  const samplers = 'layout(binding = 0) uniform sampler2D s[2];';
  const buffers = 'layout(binding = 0) buffer B { int x; } b[2];';

  test.each([
    [samplers, 'textureSize(s[gl_VertexIndex], 0);', '310 es', '320 es', 'a variable index'],
    [buffers, 'b[gl_VertexIndex].x = 1;', '320 es', '430', 'a variable index'],
    ['struct S { int a; };;', '', '450', '460', "a ';' that ends no declaration"],
    ['int sample;', '', '310 es', '330', 'a reserved word'],
    ['void f(highp int x); void f(mediump int x) {}', '', '320 es', '450', 'other qualifiers'],
  ])('%s %s is not in %s, but is in %s', (globals, body, without, version, message) => {
    expect(messagesIn('vert', globals, body, { version: without })).toEqual(only(message));
    buildStage('vert', globals, body, { version });
  });
});

describe('what SPIR-V for Vulkan cannot say', () => {
  const semantics = 'gl_ScopeInvocation, gl_StorageSemanticsBuffer, gl_SemanticsRelease';

  // biome-ignore format: a table
  test.each([
    ['comp', 'EXT_ray_query', 'void f(rayQueryEXT q) {}', 'rayQueryEXT q[2]; f(q[1]);', 'an element of an array'],
    ['comp', 'QCOM_tile_shading', 'layout(tile_attachmentQCOM, binding = 0) uniform sampler2D s; void f(sampler2D x) {}', 'f(s);', 'a tile attachment'],
    ['comp', 'EXT_uniform_buffer_unsized_array', 'layout(binding = 0) uniform U { vec4 a[]; };', 'a.length();', 'no known length'],
    ['comp', 'KHR_memory_scope_semantics', '', `memoryBarrier(${semantics});`, 'must be relaxed'],
    ['frag', 'AMD_shader_explicit_vertex_parameter', 'layout(location = 0) in float a;', 'interpolateAtVertexAMD(a, 1);', '__explicitInterpAMD'],
    ['vert', '', 'out float gl_ClipDistance[9];', '', 'at most 8 elements'],
  ])('%s %s: %s %s', (stage, extensions, globals, body, message) => {
    expect(messagesIn(stage, globals, body, { extensions })).toEqual(only(message));
  });

  test('a mesh has room for something', () => {
    const required = 'layout(points, max_vertices = 0, max_primitives = 1) out;';
    expect(messagesIn('mesh', '', '', { required })).toEqual(only('at least 1'));
  });

  test('an extension that is newer than the target can be on, but not used', () => {
    const options = { extensions: 'QCOM_image_processing', targetEnv: 'vulkan1.1' };
    const globals = 'layout(binding = 0) uniform sampler2D s;';
    buildStage('frag', globals, '', options);
    expect(messagesIn('frag', globals, 'textureBoxFilterQCOM(s, vec2(0), vec2(1));', options)).toEqual(
      only('vulkan1.1spv1.4'),
    );
  });

  test('a sample before the derivative group is not quietly taken from the first level', () => {
    const globals = `layout(binding = 0) uniform sampler2D s; vec4 f() { return texture(s, vec2(0)); }
      layout(local_size_x = 4, derivative_group_linearKHR) in;`;
    expect(messagesIn('comp', globals, 'f();', { extensions: 'KHR_compute_shader_derivatives' })).toEqual(
      only('declared before'),
    );
  });
});

test('an attachment can be a parameter', () => {
  const globals =
    'layout(location = 0) tileImageEXT attachmentEXT a; vec4 f(attachmentEXT x) { return colorAttachmentReadEXT(x); }';
  expect(
    buildStage('frag', globals, 'f(a);', { extensions: 'EXT_shader_tile_image' }).all('FunctionCall'),
  ).toHaveLength(1);
});

test('halves can be interpolated', () => {
  const module = buildStage('frag', 'layout(location = 0) in f16vec2 h;', 'interpolateAtCentroid(h);', {
    extensions: 'AMD_gpu_shader_half_float',
  });
  expect(module.capabilities).toContain('InterpolationFunction');
});
