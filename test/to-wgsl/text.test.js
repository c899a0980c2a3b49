// How the WGSL reads, and what is refused.
import { describe, expect, test } from 'vitest';
import { assemble, compile, disassemble, SpvkitError, toWgsl } from '../../src/index.ts';
import { converted, moduleOf, translated } from '../support/to-wgsl.js';

const fragment = (globals, body) => `#version 460
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
${globals}
void main() {
${body}
}`;
const textOf = async (...parts) => (await converted(fragment(...parts), { stage: 'fragment' })).wgsl;

test('it has the names, the expressions and the loops of the source', async () => {
  const globals = `layout(binding = 0) uniform Scene { mat4 view; int count; } scene;
    float unused(float x) { return mod(x, 2.0); }
    float falloff(float reach) { while (reach > 1.0 && reach < 9.0) reach *= 0.5; return reach; }`;
  const body = `vec3 total = vec3(0);
    for (int i = 0; i < scene.count; i++) total += mat3(scene.view) * vec3(uv, falloff(uv.x + i));
    color = vec4(total, 1.0);`;
  expect(await textOf(globals, body)).toMatchInlineSnapshot(`
    "struct Scene {
      view: mat4x4f,
      count: i32,
    }

    @group(0) @binding(0) var<uniform> scene: Scene;

    fn falloff(reach: f32) -> f32 {
      var reach_1 = reach;
      while reach_1 > 1.0 && reach_1 < 9.0 {
        reach_1 *= 0.5;
      }
      return reach_1;
    }

    @fragment
    fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
      var total = vec3f(0.0);
      for (var i = 0; i < scene.count; i++) {
        total += mat3x3f(scene.view[0].xyz, scene.view[1].xyz, scene.view[2].xyz)
          * vec3f(uv, falloff(uv.x + f32(i)));
      }
      let color = vec4f(total, 1.0);
      return color;
    }
    "
  `);
});

test('a long chain of operators is broken into lines', async () => {
  const terms = [0, 1, 2].map((i) => `aRatherLongNameForSomeWeights[${i}] * uv.x`);
  const text = await textOf(
    'layout(binding = 0) uniform U { vec4 aRatherLongNameForSomeWeights[3]; };',
    `color = ${terms.join(' + ')};`,
  );
  expect(text).toMatch(/\[0\] \* uv.x\n {4}\+ .*\n {4}\+ .*;/);
});

test('names that WGSL reserves, or that the text needs, are changed', async () => {
  const text = await textOf(
    'float select(float loop) { return loop; }',
    'float var = uv.x, f32 = select(var), vec4f = f32 + 1.0; color = mix(vec4(0), vec4(vec4f), bvec4(var > 0.0));',
  );
  for (const name of ['select_1', 'loop_1', 'var_1', 'f32_1', 'vec4f_1']) expect(text).toContain(name);
});

test.each(['x = 1; } fn evil() { let y', '*/ //\n', '__x', '_', '9', 'ünï', ''])(
  'the name %j stays a name',
  async (name) => {
    const listing = disassemble(
      moduleOf(fragment('struct S { float m; }; float f(S s) { return s.m; }', 'color = vec4(f(S(uv.x)));'), {
        stage: 'fragment',
      }),
    );
    const { wgsl } = await translated(
      assemble(listing.replace(/"(main|S|m|s|uv|color|f\b.*)"/g, () => `"${name}"`)).spirv,
    );
    expect(wgsl.match(/\bfn /g)).toHaveLength(2);
  },
);

test('the rule for derivatives is off only in a function that breaks it', async () => {
  const globals = 'float slope() { return dFdx(uv.x); } float rise() { return dFdy(uv.y); }';
  expect(await textOf(globals, 'color = vec4(slope() + rise());')).not.toContain('diagnostic');
  const text = await textOf(globals, 'color = vec4(slope()); if (uv.x > 0.0) color.x = rise();');
  expect(text.match(/@diagnostic.*\n.*/g)).toEqual(['@diagnostic(off, derivative_uniformity)\nfn rise() -> f32 {']);
});

test('a specialisation constant is an override, unless it is given a value', async () => {
  const source = fragment('layout(constant_id = 3) const float GAIN = 2.0;', 'color = vec4(uv * GAIN, 0, 1);');
  expect((await converted(source, { stage: 'fragment' })).wgsl).toContain('@id(3) override GAIN: f32 = 2.0;');
  expect((await converted(source, { stage: 'fragment' }, { spec: { GAIN: 5 } })).wgsl).toContain('uv * 5.0');
});

describe('refusals', () => {
  const enable = (name) => `#extension GL_${name} : require\n`;

  test('a product of matrices whose default sizes do not match', async () => {
    const source = `#version 460
${enable('KHR_cooperative_matrix')}${enable('KHR_memory_scope_semantics')}
layout(local_size_x = 32) in;
layout(constant_id = 0) const int ROWS = 16;
layout(binding = 0) buffer B { float x[]; };
#define MATRIX(rows, use) coopmat<float, gl_ScopeSubgroup, rows, 16, gl_MatrixUse##use>
void main() {
  coopMatStore(coopMatMulAdd(MATRIX(16, A)(1), MATRIX(ROWS, B)(2), MATRIX(16, Accumulator)(3)), x, 0, 16, 0);
}`;
    const text = disassemble(compile(source, { stage: 'compute' }).spirv);
    const { spirv } = assemble(text.replace(/(OpSpecConstant %\w+) 16/, '$1 8'));
    expect(toWgsl(spirv).diagnostics[0].message).toMatch(/sizes in a product of matrices do not match/);
  });

  test('an image that is written is writable, whatever its decoration says', () => {
    const source = `@group(0) @binding(0) var picture: texture_storage_2d<rgba8unorm, write>;
      @compute @workgroup_size(1) fn main() { textureStore(picture, vec2(0), vec4(1.0)); }`;
    const text = disassemble(compile(source, { language: 'wgsl' }).spirv).replace('NonReadable', 'NonWritable');
    expect(toWgsl(assemble(text).spirv).wgsl).toContain('texture_storage_2d<rgba8unorm, write>');
  });

  test('a workgroup with more invocations than Tint can count', () => {
    const { spirv } = assemble(`OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 65536 65536 1
%void = OpTypeVoid
%function = OpTypeFunction %void
%main = OpFunction %void None %function
%start = OpLabel
OpReturn
OpFunctionEnd`);
    expect(toWgsl(spirv).diagnostics[0].message).toMatch(/workgroup is far more than any device allows/);
  });

  // biome-ignore format: a table
  test.each([
    ['frag', 'layout(location = 0) out float o;', 'o = float(double(gl_FragCoord.x) * 3.0lf);', /64-bit floats/],
    ['comp', `${enable('EXT_buffer_reference')}layout(buffer_reference) buffer R { int n; }; layout(binding = 0) buffer B { R r; };`, 'r.n = 1;', /buffer references/],
    ['comp', 'layout(local_size_x = 4) in;', 'if (gl_LocalInvocationIndex > 1u) barrier();', /barrier.*depends on 'gl_LocalInvocationIndex'/],
    ['comp', 'layout(binding = 0) buffer B { int a; vec4 b[140000000]; };', 'a = 1;', /under 2 GB/],
    ['vert', '', 'gl_PointSize = 4.0;', /point size/],
    ['vert', '', 'gl_Position = vec4(gl_BaseVertex);', /base vertex/],
    ['vert', 'layout(binding = 0) buffer B { int n; };', 'n = 1;', /nothing that is writable/],
    ['comp', 'layout(binding = 0) writeonly uniform image2D picture;', 'imageStore(picture, ivec2(0), vec4(0));', /format of the storage image 'picture'/],
    ['comp', 'layout(binding = 0) buffer A { int a; }; layout(binding = 0) buffer B { int b; };', 'a = b;', /both need binding 0/],
    ['frag', 'layout(binding = 0) uniform texture2D t[64]; layout(binding = 64) uniform sampler s[64]; layout(location = 0) flat in ivec3 i; layout(location = 0) out vec4 o; vec4 f(texture2D a, texture2D b, sampler c) { return texture(sampler2D(a, c), vec2(0)) + texture(sampler2D(b, c), vec2(0)); }', 'o = f(t[i.x], t[i.y], s[i.z]);', /more than 4096 cases/],
  ])('%s: %s %s', (ending, globals, statement, message) => {
    const source = `#version 460\n${globals}\nvoid main() {\n${statement}\n}`;
    const fileName = `shader.${ending}`;
    expect(toWgsl(moduleOf(source, { fileName, debug: true }))).toMatchObject({
      diagnostics: [{ severity: 'error', message: expect.stringMatching(message), fileName, line: source.split('\n').length - 1 }],
    });
  });

  test.each([
    ['geometry', 'layout(points) in; layout(points, max_vertices = 1) out;', 'WGSL has no geometry stage'],
    ['miss', enable('EXT_ray_tracing'), 'WGSL has no ray tracing stages'],
  ])('the %s stage', (stage, globals, message) => {
    expect(toWgsl(moduleOf(`#version 460\n${globals}\nvoid main() {}`, { stage })).diagnostics).toMatchObject([
      { message },
    ]);
  });

  test.each([
    [/LocalSize(Id)? .*/, 'LocalSize 4294967295 1 1', /size of a workgroup/],
    [/(OpSwitch .*) 7 /, '$1 5 ', /the case 5 twice/],
    ['BuiltIn LocalInvocationIndex', 'Location 0', /only built-ins/],
  ])('a listing in which %s becomes %s', (from, to, message) => {
    const source = `#version 460
      layout(binding = 0) buffer B { int a; };
      void main() { switch (gl_LocalInvocationIndex) { case 5: a = 1; break; case 7: a = 2; } }`;
    const { spirv } = assemble(disassemble(moduleOf(source, { stage: 'compute' })).replace(from, to));
    expect(toWgsl(spirv).diagnostics).toMatchObject([{ message: expect.stringMatching(message) }]);
  });

  test('damaged words or notes are a diagnostic without the validator too', () => {
    const listing = disassemble(
      moduleOf('override n: u32; @compute @workgroup_size(n) fn main() {}', { language: 'wgsl' }),
    );
    const { spirv } = assemble(listing.replace('overrides', 'overruled'));
    expect(toWgsl(spirv).diagnostics).toMatchObject([{ message: expect.stringContaining('is damaged') }]);
    expect(toWgsl(spirv.slice(0, 6), { validate: () => [] }).diagnostics).toMatchObject([{ severity: 'error' }]);
  });

  test('an invalid module is a diagnostic, and a wrong call throws', () => {
    const spirv = moduleOf(fragment('', ''), { stage: 'fragment' });
    expect(toWgsl(spirv.slice(0, -1)).diagnostics[0].message).toMatch(/^the module is invalid/);
    for (const options of [{ flipy: true }, { pushGroup: -1 }, { entryPoint: 'mian' }])
      expect(() => toWgsl(spirv, options)).toThrow(SpvkitError);
  });
});
