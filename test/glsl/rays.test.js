import { expect, test } from 'vitest';
import { overloadsFor, parseSignatures } from '../../src/compiler/glsl/check/signatures.ts';
import { typeName } from '../../src/compiler/glsl/check/type-names.ts';
import { sharedRegistry } from '../../src/compiler/glsl/families.ts';
import { optimize } from '../../src/index.ts';
import { Capability, ExecutionMode } from '../../src/spirv/generated/enums.ts';
import { Inspector } from '../support/inspector.js';
import { build, messages, shader } from '../support/shaders.js';

const SCENE = 'layout(binding = 1) uniform accelerationStructureEXT scene;';
const querying = (body, globals = '', extensions = '') =>
  shader(`rayQueryEXT query;\n${body}`, { globals: `${SCENE}\n${globals}`, extensions: `EXT_ray_query ${extensions}` });
const START = 'rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 255, vec3(0), 0.0, vec3(1), 9.0);';

const functions = [...sharedRegistry().names].filter(
  ([name, { builtins }]) => builtins && /^(rayQuery|hitObject|reorderThread|fetchMicro)/.test(name),
);

test.each(functions)('every overload of %s gives a valid module', (name, { builtins }) => {
  const flavour = name.endsWith('NV') ? 'NV' : 'EXT';
  const array = name.includes('Radii') ? 'radii' : name.includes('LSS') ? 'ends' : 'corners';
  const named = { accelerationStructure: 'scene', rayQuery: 'query', hitObject: 'hit', array };
  const calls = builtins
    .flatMap(({ signatures }) => parseSignatures(signatures))
    .flatMap((signature) => overloadsFor(signature, [], () => true))
    .map(({ parameters }) => `${name}(${parameters.map(({ type }) => named[type] ?? `${typeName(type)}(0)`)});`);
  const source = querying(
    `hitObject${flavour} hit; float radii[2]; vec3 ends[2], corners[3];\n${calls.join('\n')}`,
    `layout(location = 0) rayPayloadEXT vec4 payload; layout(location = 0) hitObjectAttribute${flavour} vec2 attributes;`,
    `EXT_ray_tracing ${flavour}_shader_invocation_reorder NV_ray_tracing_motion_blur EXT_ray_tracing_position_fetch NV_cluster_acceleration_structure NV_linear_swept_spheres NV_displacement_micromap`,
  );
  expect(build(source, { fileName: 'a.rgen' }).all('EntryPoint')).toHaveLength(1);
});

test('a query is one object through calls, and its steps are never merged', () => {
  const module = build(
    querying(
      `${START} o[0] = uint(step(query)) + uint(step(query));`,
      'bool step(rayQueryEXT q) { return rayQueryProceedEXT(q); }',
    ),
  );
  const steps = new Inspector(optimize(module.words)).all('RayQueryProceedKHR');
  expect(steps).toHaveLength(2);
  expect(steps[0].operands).toEqual(steps[1].operands);
});

test('an address makes an acceleration structure', () => {
  const module = build(querying(START.replace('scene', 'accelerationStructureEXT(uvec2(o[0], o[1]))')));
  expect(module.all('ConvertUToAccelerationStructureKHR')).toHaveLength(1);
});

test.each([
  ['', 'ConstantFalse'],
  ['const bool gl_EnableOpacityMicromapEXT = true;', 'ConstantTrue'],
  ['layout(constant_id = 4) gl_EnableOpacityMicromapEXT;', 'SpecConstantFalse'],
])("the micromap mode with '%s' is an %s", (declaration, opcode) => {
  const module = build(querying(START, declaration, 'EXT_opacity_micromap_ray_query_mode'));
  const [{ operands }] = module.all('ExecutionModeId');
  expect(operands.slice(1)).toEqual([ExecutionMode.OpacityMicromapIdKHR, module.all(opcode)[0].result]);
});

test.each([
  ['rayQueryGetIntersectionTEXT(query, o[0] > 0);', 'must be a constant'],
  ['vec3 two[2]; rayQueryGetIntersectionTriangleVertexPositionsEXT(query, true, two);', "must be 'vec3[3]'"],
  ['accelerationStructureEXT(1u);', "made from one 'uint64_t' or 'uvec2'"],
  ['rayQueryEXT other; other = query;', 'cannot be'],
  ['reorderThreadEXT(1u, 1u);', 'only for'],
])('%s is refused', (body, message) => {
  const source = querying(body, '', 'EXT_ray_tracing_position_fetch EXT_shader_invocation_reorder');
  expect(messages(source)).toEqual([expect.stringContaining(message)]);
});

test.each([
  'rayQueryInitializeEXT(query, scene, 1025, 255, vec3(0), 0.0, vec3(1), 9.0);',
  'traceRayEXT(scene, 1025, 255, 0, 0, 0, vec3(0), 0.0, vec3(1), 9.0, 0);',
  'hitObjectEXT hit; hitObjectTraceRayEXT(hit, scene, 1025, 255, 0, 0, 0, vec3(0), 0.0, vec3(1), 9.0, 0);',
])('a flag that is written as a number needs its extension in %s', (body) => {
  const source = (more) =>
    querying(
      body,
      'layout(location = 0) rayPayloadEXT vec4 payload;',
      `EXT_ray_tracing EXT_shader_invocation_reorder ${more}`,
    );
  expect(messages(source(''), { fileName: 'a.rgen' })).toEqual([expect.stringContaining('GL_EXT_opacity_micromap')]);
  const declared = build(source('EXT_opacity_micromap'), { fileName: 'a.rgen' }).all('Capability');
  expect(declared.map(({ operands }) => operands[0])).toContain(Capability.RayTracingOpacityMicromapKHR);
});
