import { describe, expect, test } from 'vitest';
import { Meaning } from '../../src/compiler/glsl/check/records.ts';
import { Registry } from '../../src/compiler/glsl/check/registry.ts';
import { families, sharedRegistry } from '../../src/compiler/glsl/families.ts';
import { compile, SpvkitError } from '../../src/index.ts';
import { ExecutionModel } from '../../src/spirv/generated/enums.ts';
import { buildStage, decorationsOf, lengthOf, modesOf, REQUIRED, stageErrors } from '../support/stages.js';

describe('records', () => {
  test("a lazy family's pattern matches each of its names", () => {
    const lazy = families().filter(({ names }) => names.pattern instanceof RegExp);
    const missed = lazy.flatMap(({ names }) => Object.keys(names.create()).filter((name) => !names.pattern.test(name)));
    expect(missed).toEqual([]);
  });

  test('the words of a plain compute shader make no lazy family', () => {
    const registry = new Registry(families());
    const words = 'gl_GlobalInvocationID gl_WorkGroupID gl_SubgroupSize barrier shared buffer float16_t sum main exp';
    for (const word of words.split(' ')) registry.find(word);
    expect([registry.tables.size, registry.layoutRules]).toEqual([0, null]);
  });

  const { names, extensions } = sharedRegistry();
  const variables = [...names].filter(([name, { meaning }]) => meaning === Meaning.Value && !/^gl_M(ax|in)/.test(name));

  const all = [...extensions.keys()].map((name) => name.slice('GL_'.length));
  const options = { extensions: all.filter((name) => !/NV_(mesh_shader|ray_tracing)$/.test(name)).join(' ') };

  test.each(Object.keys(REQUIRED))('the built-in variables of .%s give a valid module', (ending) => {
    // One line for each use. Those that the stage refuses are left out of the second compile.
    const uses = variables.flatMap(([name]) => [`${name} == ${name};`, `${name}[0] == ${name}[0];`]);
    const refused = new Set(stageErrors(ending, '', `\n${uses.join('\n')}`, options).map(({ line }) => line - 3));
    const kept = uses.filter((_, i) => !refused.has(i));
    expect(buildStage(ending, '', kept.join('\n'), options).decorations('BuiltIn').length).toBeGreaterThan(10);
  });
});

describe('entry points', () => {
  test.each([
    ['vert', 'Vertex', 'Shader', []],
    ['frag', 'Fragment', 'Shader', ['OriginUpperLeft']],
    ['tesc', 'TessellationControl', 'Tessellation', ['OutputVertices 3']],
    ['tese', 'TessellationEvaluation', 'Tessellation', ['SpacingEqual', 'Triangles', 'VertexOrderCcw']],
    ['geom', 'Geometry', 'Geometry', ['Invocations 1', 'OutputPoints', 'OutputVertices 2', 'Triangles']],
    ['task', 'TaskEXT', 'MeshShadingEXT', ['LocalSize 1 1 1']],
    [
      'mesh',
      'MeshEXT',
      'MeshShadingEXT',
      ['LocalSize 1 1 1', 'OutputPrimitivesEXT 2', 'OutputTrianglesEXT', 'OutputVertices 6'],
    ],
    ['rgen', 'RayGenerationKHR', 'RayTracingKHR', []],
    ['rcall', 'CallableKHR', 'RayTracingKHR', []],
  ])('.%s is %s', (ending, model, capability, modes) => {
    const module = buildStage(ending, '');
    expect(ExecutionModel[module.all('EntryPoint')[0].operands[0]]).toBe(model);
    expect([module.capabilities, modesOf(module)]).toEqual([[capability], modes]);
  });

  test.each(['tesc', 'tese', 'geom', 'mesh'])('.%s says which layout it lacks', (ending) => {
    expect(stageErrors(ending, '', '', { required: '' })[0].message).toMatch(/must declare .* as in 'layout\(/);
  });

  test('of two primitives in one layout the last counts', () => {
    expect(modesOf(buildStage('tese', '', '', { required: 'layout(quads, isolines, cw) in;' }))).toEqual([
      'Isolines',
      'SpacingEqual',
      'VertexOrderCw',
    ]);
  });

  test.each([
    [{ fileName: 'k.hlsl' }, 'HLSL'],
    [{ language: 'hlsl' }, 'HLSL'],
    [{ targetEnv: 'opengl4.5' }, 'OpenGL'],
  ])('%j is refused by name', (options, name) => {
    expect(() => compile('', options)).toThrow(SpvkitError);
    expect(() => compile('', options)).toThrow(name);
  });
});

describe('built-ins', () => {
  test('a member of gl_PerVertex asks for its capability only when it is used', () => {
    expect(buildStage('geom', '', 'gl_Position = gl_in[0].gl_Position;').capabilities).toEqual(['Geometry']);
    expect(buildStage('geom', '', 'gl_PointSize = gl_in[0].gl_ClipDistance[1];').capabilities).toEqual([
      'ClipDistance',
      'Geometry',
      'GeometryPointSize',
    ]);
  });

  test('a redeclared block has only the members that it names', () => {
    const globals = 'out gl_PerVertex { float gl_ClipDistance[2]; invariant vec4 gl_Position; };';
    const module = buildStage('vert', globals, 'for (int i = 0; i < 2; i++) gl_ClipDistance[i] = 1.0;');
    expect([0, 1, 2].map((i) => decorationsOf(module, 'gl_PerVertex', i))).toEqual([
      ['BuiltIn Position', 'Invariant'],
      ['BuiltIn ClipDistance'],
      [],
    ]);
  });

  test.each([
    ['vulkan1.1', 'ShaderViewportIndexLayerEXT'],
    ['vulkan1.2', 'ShaderLayer'],
  ])('gl_Layer of a vertex on %s takes %s', (targetEnv, capability) => {
    const options = { targetEnv, extensions: 'ARB_shader_viewport_layer_array' };
    expect(buildStage('vert', '', 'gl_Layer = 1;', options).capabilities).toContain(capability);
  });

  test('writing the depth sets its modes', () => {
    const module = buildStage('frag', 'layout(depth_less) out float gl_FragDepth;', 'gl_FragDepth = 0.5;');
    expect(modesOf(module)).toEqual(['DepthLess', 'DepthReplacing', 'OriginUpperLeft']);
  });

  test('a limit can become a specialisation constant', () => {
    const module = buildStage('frag', 'layout(constant_id = 7) gl_MaxDrawBuffers;');
    expect(decorationsOf(module, 'gl_MaxDrawBuffers')).toEqual(['SpecId 7']);
  });

  test('version 140 has the deprecated ports', () => {
    const module = buildStage('frag', 'varying vec4 tint;', 'gl_FragData[1] = tint;', {
      version: '140',
      autoMap: true,
    });
    expect([decorationsOf(module, 'gl_FragData'), lengthOf(module, 'gl_FragData')]).toEqual([['Location 0'], 2]);
  });
});

describe('stage functions', () => {
  const VALUE = 'layout(location = 0) in vec4 v; layout(location = 0) out vec4 o;';
  const SCENE =
    'layout(binding = 0) uniform accelerationStructureEXT scene; layout(location = 2) rayPayloadEXT vec4 p;';
  const RAY = 'scene, 0u, 1u, 0u, 0u, 0u, vec3(0), 0.0, vec3(1), 9.0';

  // biome-ignore format: a table
  test.each([
    ['Kill', 'frag', VALUE, 'if (v.x > 0.0) { discard; o = v; }', { targetEnv: 'vulkan1.2' }],
    ['DemoteToHelperInvocation', 'frag', '', 'discard;', {}],
    ['TerminateInvocation', 'frag', '', 'for (;;) terminateInvocation;', { extensions: 'EXT_terminate_invocation' }],
    ['IsHelperInvocationEXT', 'frag', '', 'if (helperInvocationEXT()) demote;', { extensions: 'EXT_demote_to_helper_invocation' }],
    ['FwidthCoarse', 'frag', VALUE, 'o = fwidthCoarse(v) + vec4(dFdx(dvec4(v)));', {}],
    ['DPdy', 'comp', 'layout(derivative_group_quadsKHR) in; layout(local_size_x = 2, local_size_y = 2) in;', 'dFdy(1.0);', { extensions: 'KHR_compute_shader_derivatives' }],
    ['ExtInst', 'frag', VALUE, 'o.xy = interpolateAtOffset(v.zw, vec2(0.25));', {}],
    ['EndInvocationInterlockEXT', 'frag', '', 'beginInvocationInterlockARB(); endInvocationInterlockARB();', { extensions: 'ARB_fragment_shader_interlock' }],
    ['EndPrimitive', 'geom', '', 'EmitVertex(); EndPrimitive();', {}],
    ['ControlBarrier', 'tesc', '', 'gl_out[gl_InvocationID].gl_Position = vec4(1); barrier();', {}],
    ['EmitMeshTasksEXT', 'task', 'taskPayloadSharedEXT uint n;', 'EmitMeshTasksEXT(n++, 1, 1); n = 2;', {}],
    ['SetMeshOutputsEXT', 'mesh', '', 'SetMeshOutputsEXT(3, 1); gl_PrimitiveTriangleIndicesEXT[gl_LocalInvocationIndex] = uvec3(0, 1, 2);', {}],
    ['WritePackedPrimitiveIndices4x8NV', 'mesh', '', 'writePackedPrimitiveIndices4x8NV(0, 1); gl_MeshVerticesNV[0].gl_PointSize = 1.0;', { extensions: 'NV_mesh_shader' }],
    ['TraceRayKHR', 'rgen', SCENE, `traceRayEXT(${RAY}, 2);`, {}],
    ['TraceRayMotionNV', 'rmiss', SCENE, `traceRayMotionNV(${RAY}, 0.5, 2);`, { extensions: 'NV_ray_tracing_motion_blur' }],
    ['ExecuteCallableKHR', 'rchit', 'layout(location = 1) callableDataEXT float d;', 'executeCallableEXT(0, 1);', {}],
    ['ExecuteCallableNV', 'rgen', 'layout(location = 1) callableDataNV float d;', 'executeCallableNV(0, 1);', { extensions: 'NV_ray_tracing' }],
    ['ReportIntersectionKHR', 'rint', 'hitAttributeEXT vec2 a;', 'a = vec2(1); reportIntersectionEXT(gl_RayTmaxEXT, 0);', {}],
    ['IgnoreIntersectionKHR', 'rahit', '', 'if (gl_HitTEXT > 1.0) ignoreIntersectionEXT; terminateRayEXT;', {}],
  ])('Op%s', (opcode, ending, globals, body, options) => {
    expect(buildStage(ending, globals, body, options).all(opcode)).toHaveLength(1);
    expect(buildStage(ending, globals, body, { ...options, optimize: true }).all('EntryPoint')).toHaveLength(1);
  });

  // biome-ignore format: a table
  test.each([
    ['vert', '', 'discard;', /only for fragment shaders, and this is a vertex shader/],
    ['frag', '', 'gl_Position;', /only for vertex, tessellation-evaluation and geometry shaders/],
    ['frag', '', 'demote;', /GL_EXT_demote_to_helper_invocation/],
    ['frag', 'vec4 g;', 'interpolateAtCentroid(g);', /must be an input/],
    ['comp', '', 'dFdx(1.0);', /GL_KHR_compute_shader_derivatives/],
    ['tesc', '', 'if (gl_InvocationID == 0) barrier();', /cannot be in a selection or a loop/],
    ['tesc', '', 'return; barrier();', /after a 'return'/],
    ['tesc', '', 'gl_out[0].gl_Position = vec4(0);', /only be written at the index gl_InvocationID/],
    ['task', 'int n;', 'n > 0 ? EmitMeshTasksEXT(1, 1, 1) : barrier();', /statement of its own/],
    ['mesh', 'taskPayloadSharedEXT uint n;', 'n = 1;', /cannot be changed/],
    ['mesh', '', 'gl_PrimitiveLineIndicesEXT[0] = uvec2(0);', /layout\(lines\) out/],
    ['rgen', SCENE, `traceRayEXT(${RAY}, 3);`, /no payload is declared with 'layout\(location = 3\)'/],
    ['rchit', 'hitAttributeEXT vec2 a;', 'a.x = 1.0;', /cannot be changed/],
    ['vert', 'out gl_PerVertex { vec4 gl_Position; };', 'gl_PointSize = 1.0;', /has no member 'gl_PointSize'/],
    ['frag', '', 'gl_FragColor = vec4(1);', /this version has no 'gl_FragColor'/],
  ])('.%s refuses %s %s', (ending, globals, body, message) => {
    expect(stageErrors(ending, globals, body).map((error) => error.message)).toEqual([expect.stringMatching(message)]);
  });
});
