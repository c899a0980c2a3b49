// The ways in which a shader that the front end accepts could still give an invalid module.
import { describe, expect, test } from 'vitest';
import { bundleOf } from '../../scripts/bundle-sizes.mjs';
import { compile, optimize, validate } from '../../src/index.ts';
import { build, MATRICES, messages, refusal, shader } from '../support/shaders.js';

const spelling = (globals, body = '') => shader(body, { extensions: 'EXT_spirv_intrinsics', globals });
const adding = (type) =>
  spelling(`spirv_instruction(id = 128) ${type} add(${type} a, ${type} b);`, `o[0] = uint(add(${type}(o[1]), 1));`);

describe('SPIR-V that a shader spells', () => {
  test.each([{}, { optimize: true }, { debugInfo: true }])('is refused at its statement with %j', (options) => {
    expect(build(adding('int'), options).all('IAdd')).toHaveLength(1);
    expect(refusal(adding('float'), options)).toMatchObject([{ line: 6, message: expect.stringContaining('OpIAdd') }]);
  });

  test.each([
    ['an unknown opcode', 'spirv_instruction(id = 60000) void f();', 'f();'],
    ['an instruction of another stage', 'spirv_instruction(id = 218) void f();', 'f();'],
    ['a misplaced decoration', 'spirv_decorate(2) uint x;', 'x = o[1]; o[0] = x;'],
    ['a mode of another stage', 'spirv_execution_mode(7);', ''],
    ['a vector of one component', 'spirv_type(id = 23, uint, 1) x;', 'x = x;'],
  ])('is refused for %s', (_, globals, body) => {
    const [{ line, message }] = refusal(spelling(globals, body));
    expect(message).toContain('the SPIR-V that this shader spells is invalid');
    expect(line).toBeGreaterThan(3);
  });

  test('needs the validator to be passed in a browser', async () => {
    const code = Buffer.from(await bundleOf('compile')).toString('base64');
    const browser = await import(`data:text/javascript;base64,${code}`);
    expect(browser.compile(adding('int')).diagnostics[0].message).toContain("pass 'validate'");
    expect(browser.compile(adding('int'), { validate })).toEqual(compile(adding('int')));
    expect(browser.compile(adding('float'), { validate })).toEqual(compile(adding('float')));
  });
});

describe.each([
  ['a variable', 'uint f = 1024u;'],
  ['a sum', 'uint f = 1000u; f += 24u;'],
])('a ray flag in %s brings its capability', (_, flags) => {
  const tracing = (extensions) =>
    shader(`rayQueryEXT q; ${flags} rayQueryInitializeEXT(q, scene, f, 255, vec3(0), 0.0, vec3(1), 1.0);`, {
      extensions,
      globals: 'layout(binding = 1) uniform accelerationStructureEXT scene;',
    });

  test('with the extension', () => {
    expect(build(tracing('EXT_ray_query EXT_opacity_micromap')).all('Extension')).toHaveLength(2);
  });

  test('without it, once the flag is a constant', () => {
    const source = tracing('EXT_ray_query');
    build(source);
    expect(build(source, { optimize: true }).all('Extension')).toHaveLength(2);
    expect(validate(optimize(compile(source).spirv))).toEqual([]);
  });
});

describe.each([
  ['const in float a, const in float b', 'coopMatReduceNV(m, m, gl_CooperativeMatrixReduceRowNV, f);'],
  ['const in uint r, const in uint c, const in float a', 'coopMatPerElementNV(m, m, f);'],
  [
    'const in R r, const in uint block[2], const in uint within[2]',
    'coopMatLoadTensorNV(m, o, 0, createTensorLayoutNV(2), f);',
  ],
])('a callback that takes %s', (parameters, call) => {
  const MATRIX = 'coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>';
  const calling = (statement) =>
    `${shader(`${MATRIX} m = ${MATRIX}(0.0); ${call} barrier();`, {
      extensions: `${MATRICES} NV_cooperative_matrix2 EXT_buffer_reference KHR_shader_subgroup_arithmetic`,
      globals: `layout(buffer_reference) buffer R { float x; };
        ${MATRIX} g;
        void later();
        float f(${parameters}) { later(); return 0.0; }`,
    })}void later() { ${statement} }`;

  test.each(['barrier();', 'subgroupAdd(1);', 'g = g + g;', `${MATRIX}(1.0);`])('cannot reach %s', (statement) => {
    expect(messages(calling(statement))).toEqual([expect.stringContaining("'f' runs for one element at a time")]);
  });

  test('may use memory barriers and atomics', () => {
    expect(build(calling('subgroupMemoryBarrier(); atomicAdd(o[0], 1u);')).all('AtomicIAdd')).toHaveLength(1);
  });
});

describe.each([{}, { optimize: true }])('with %j, a variable that turns out to be constant', (options) => {
  test('may be a negative index', () => {
    const source = shader('int before = -1; if (o[0] > 0u) o[before] = 1u;');
    expect(build(source, options).all('Store')).toHaveLength(1);
  });

  test('may be more than a mesh can hold', () => {
    const source = shader('uint count = 9u; if (o[0] > 0u) SetMeshOutputsEXT(3u, count);', {
      extensions: 'EXT_mesh_shader',
      globals: 'layout(triangles, max_vertices = 3, max_primitives = 1) out;',
    });
    expect(build(source, { ...options, stage: 'mesh' }).all('CopyObject')).toHaveLength(1);
  });
});
