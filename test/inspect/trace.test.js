import { describe, expect, test } from 'vitest';
import { createBuffer, createCoverage, optimize, run } from '../../src/index.ts';
import { checkTrace, tracedProgram } from '../fuzz/traces.js';
import { onEachTarget } from '../support/backends.js';
import { workspace } from '../support/command.js';
import { moduleOf } from '../support/kernels.js';
import { Random } from '../support/random-expressions.js';
import { ARITHMETIC, MATRICES, shader } from '../support/shaders.js';

const sourceOf = (body, globals = '', size = 'local_size_x = 8') =>
  shader(body, {
    extensions: `${ARITHMETIC} ${MATRICES} KHR_shader_subgroup_basic`,
    globals: `#define ME gl_LocalInvocationIndex\nlayout(${size}) in;\n${globals}`,
  });

async function traceOf(body, { globals, size, o = new Uint32Array(256), ...options } = {}) {
  const spirv = moduleOf(sourceOf(body, globals, size), { fileName: 'kernel.comp', debug: true });
  return (await run(spirv, { groups: [1, 1, 1], bindings: { '0.0': o }, trace: 3, ...options })).trace;
}

const valuesOf = ({ steps }) => steps.flatMap(({ values }) => values);
const textsOf = (trace) => valuesOf(trace).map(({ name, text }) => `${name} = ${text}`);

test('random programs have the values of a plain evaluation', async () => {
  for (let seed = 0; seed < 40; seed++) await checkTrace(tracedProgram(new Random(seed), seed));
});

onEachTarget((backend) => {
  describe('a value that nothing depends on', () => {
    const spirv = moduleOf(
      `#version 460
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Far { uint word; };
layout(binding = 0) buffer Spare { uint spare[]; };
layout(binding = 1) uniform usampler2D picture;
layout(binding = 2) buffer Out { uint o[]; };
layout(push_constant) uniform Push { Far far; uint count; };
void main() {
  uint read = spare[1];
  uint texel = texelFetch(picture, ivec2(0), 0).x;
  uint pushed = count;
  uint reached = far.word;
  if (read > 5) { uint unused = 1; }
  o[gl_WorkGroupID.x] = 4;
}`,
      { fileName: 'kernel.comp', debug: true },
    );
    const job = { groups: [2, 1, 1], trace: 1, backend };

    test.each([{}, { check: true }, { coverage: createCoverage() }])('is read all the same, with %j', async (more) => {
      const picture = { data: Uint32Array.of(22), format: 'r32uint', size: [1, 1] };
      const bindings = { spare: Uint32Array.of(0, 11), picture, o: new Uint32Array(2) };
      const far = createBuffer(Uint32Array.of(44));
      const { trace } = await run(spirv, { ...job, ...more, bindings, push: { far: far.address, count: 33 } });
      expect(textsOf(trace)).toEqual([
        'read = 11',
        'texel = 22',
        'pushed = 33',
        'reached = 44',
        'unused = 1',
        'o[1] = 4',
      ]);
      expect([...bindings.o]).toEqual([4, 4]);
    });

    test('needs no resource that the plain run does without', async () => {
      const { trace } = await run(spirv, { ...job, bindings: { o: new Uint32Array(2) } });
      expect(textsOf(trace)).toEqual(expect.arrayContaining(['read = undefined', 'texel = undefined', 'o[1] = 4']));
    });
  });

  test('values are shown by their types', async () => {
    const body = `Ray ray = Ray(vec2(0.1, ME), int8_t(-2), ME > 2);
      ray.at.y = 1.0 / 3.0;
      float16_t third = float16_t(ray.at.y);
      uint64_t large = uint64_t(ME) << 60;
      mat2x3 m = mat2x3(1, 2, 3, 4, 5, ME);
      uint unset[3]; unset[ME % 3] = 7; uint copy[3] = unset;
      atomicMax(o[ME + 1], 9);`;
    const trace = await traceOf(body, { globals: 'struct Ray { vec2 at; int8_t step; bool hits; };', backend });
    expect(textsOf(trace)).toEqual([
      'ray = { at: [0.1, 3], step: -2, hits: true }',
      'ray.at[1] = 0.33333334',
      'third = 0.3333',
      'large = 3458764513820540928',
      'm = | 1 4 |\n| 2 5 |\n| 3 3 |',
      'unset[0] = 7',
      'copy = [7, undefined, undefined]',
      'o[4] = 9',
    ]);
    expect(valuesOf(trace).slice(-2)).toMatchObject([
      { type: 'array<u32, 3>', value: [7, null, null], isStored: false },
      { atomic: 'max', isStored: true },
    ]);
  });

  test.each([
    ['Subgroup', 8, 64],
    ['Subgroup', 32, 0],
    ['Workgroup', 8, 0],
  ])('a cooperative matrix of a %s is whole, with subgroups of %d', async (scope, subgroupSize, first) => {
    const [trace, offset] = [11, scope === 'Workgroup' ? 0 : 'gl_SubgroupID * 64'];
    const o = Uint32Array.from({ length: 256 }, (_, i) => i);
    const body = `coopmat<uint, gl_Scope${scope}, 8, 8, gl_MatrixUseAccumulator> m;
      coopMatLoad(m, o, ${offset}, 8, gl_CooperativeMatrixLayoutColumnMajor);`;
    const [{ value, type }] = valuesOf(
      await traceOf(body, { o, size: 'local_size_x = 32', subgroupSize, trace, backend }),
    );
    expect(type).toBe('matrix<u32, 8x8>');
    expect(value).toEqual(
      Array.from({ length: 8 }, (_, row) => Array.from({ length: 8 }, (_, column) => first + 8 * column + row)),
    );
  });
});

test('a long loop keeps its first rounds and its last', async () => {
  const { steps, isCut } = await traceOf(
    'uint sum = 0;\nfor (uint i = 0; i < 100000; i++)\n  sum += i % 2;\no[ME] = sum;',
  );
  expect(textsOf({ steps }).filter((text) => text.startsWith('i '))).toEqual(
    [0, 1, 2, 3, 100_000].map((i) => `i = ${i}`),
  );
  expect(steps.flatMap(({ folded }) => folded ?? [])).toEqual([99_996]);
  expect([textsOf({ steps }).at(-1), isCut]).toEqual(['o[3] = 50000', false]);
});

test('a return from a loop ends its count of rounds', async () => {
  const globals = 'uint find(uint n) {\nfor (uint i = 0; ; i++)\nif (i == n) return i;\n}';
  const { steps } = await traceOf('o[ME] = find(3) + find(3) + find(9);', { globals });
  expect(steps.flatMap(({ folded }) => folded ?? [])).toEqual([5]);
  expect(steps.filter(({ isEntry }) => isEntry).map(({ functionName, depth }) => [functionName, depth])).toEqual([
    ['main', 0],
    ...Array(3).fill(['find', 1]),
  ]);
});

test('a trace that is too long is cut', async () => {
  const loops = [...'abcdefg'].map((name) => `for (uint ${name} = 0; ${name} < 4; ${name}++)\n`).join('');
  const { steps, isCut } = await traceOf(`${loops}o[ME]++;`, { size: 'local_size_x = 4' });
  expect([steps.length <= 20_000, isCut]).toEqual([true, true]);
});

describe('the invocation', () => {
  const size = 'local_size_x = 4, local_size_y = 2';
  const options = { size, groups: [2, 3, 1] };

  test.each([
    [13, [5, 1, 0]],
    [
      [6, 5, 0],
      [6, 5, 0],
    ],
  ])('%j is %j', async (trace, id) => {
    const found = await traceOf('uvec3 id = gl_GlobalInvocationID;', { ...options, trace });
    expect([found.globalId, valuesOf(found)[0].value]).toEqual([id, id]);
  });

  test.each([
    [48, 'there is no invocation 48 to trace: the dispatch has those from 0 to 47'],
    [[8, 0, 0], 'the dispatch has those from (0, 0, 0) to (7, 5, 0)'],
    [-1, "'trace'"],
  ])('%j is refused', async (trace, message) => {
    await expect(traceOf('', { ...options, trace })).rejects.toThrow(message);
  });

  test.each(['forward', 'reverse'])(
    'may be the last to write an element, and sees earlier workgroups: %s',
    async (order) => {
      const o = new Uint32Array(4);
      const body = 'if (ME == 2) { uint ticket = atomicAdd(o[0], 1); o[1 + ticket % 2] = gl_WorkGroupID.x; }';
      const trace = await traceOf(body, { o, order, groups: [5, 1, 1], trace: { data: o, byteOffset: 8 } });
      expect([trace.workgroup[0], trace.invocation[0], textsOf(trace)[0]]).toEqual([o[2], 2, 'ticket = 3']);
      expect(o[0]).toBe(5);
      await expect(traceOf(body, { o, trace: { data: o, byteOffset: 12 } })).rejects.toThrow('no invocation writes');
    },
  );
});

test("with its workgroup, a trace has the others' values and shared memory", async () => {
  const body =
    'for (uint i = 0; i < ME % 3; i++) {\nuint square = ME * ME + i;\n}\nif (ME < 2)\ntile[ME] = 1.5hf;\nbarrier();\no[ME] = 1;';
  const { steps } = await traceOf(body, { globals: 'shared float16_t tile[3];', trace: 2, traceWorkgroup: true });
  expect(valuesOf({ steps }).flatMap(({ name, across }) => (name === 'square' ? [across] : []))).toEqual([
    [undefined, 1, 4, undefined, 16, 25, undefined, 49],
    [undefined, undefined, 5, undefined, undefined, 26, undefined, undefined],
  ]);
  expect([steps[0], steps.at(-1)].map(({ shared: [{ name, value }] }) => [name, value])).toEqual([
    ['tile', [null, null, null]],
    ['tile', [1.5, 1.5, null]],
  ]);
});

test('an invocation of a workgroup that is laid out in quads is found by its id', async () => {
  const source = `#version 460
    #extension GL_NV_compute_shader_derivatives : require
    layout(local_size_x = 4, local_size_y = 2, derivative_group_quadsNV) in;
    layout(binding = 0) buffer Out { float o[]; };
    void main() { uint i = gl_LocalInvocationIndex; o[i] = dFdx(float(i)); }`;
  const options = { groups: [1, 1, 1], bindings: { o: new Float32Array(8) }, trace: [2, 0, 0], traceWorkgroup: true };
  const { trace } = await run(moduleOf(source), options);
  expect(valuesOf(trace)[0]).toMatchObject({ value: 2, across: [0, 1, 2, 3, 4, 5, 6, 7] });
});

test('a module without lines is traced by its instructions', async () => {
  const spirv = optimize(moduleOf(sourceOf('o[ME] = ME * 7;')), { stripDebug: true });
  const { trace } = await run(spirv, { groups: [1, 1, 1], bindings: { '0.0': new Uint32Array(8) }, trace: 3 });
  const step = trace.steps.find(({ text }) => text.includes('OpIMul'));
  expect([step.line, step.values[0].value]).toEqual([undefined, 21]);
});

describe('the command', () => {
  const source =
    '#version 460\nlayout(local_size_x = 2) in;\nlayout(binding = 0) buffer Out { float o[]; };\nvoid main() {\n  uint i = gl_GlobalInvocationID.x;\n  o[i] = 1.0 / (3.0 - i);\n}\n';
  const command = (...flags) => workspace({ 'k.comp': source }).run(['run', 'k.comp', '--groups', '2', ...flags]);

  test('says which flag leads from a wrong number to its invocation', () => {
    const { stderr } = command('-b', 'o=zeros:4', '--expect', '0.33333334,0.5,1,0');
    expect(stderr).toContain("add --trace 'o[3]' to follow");
    const { stdout } = command('-b', 'o=zeros:4', '--trace', 'o[3]');
    expect(stdout).toMatch(
      /^invocation 3, which is invocation 1 of workgroup 1\nk.comp:\n.*\n.* i = 3\n {2}6 \| o.* o\[3\] = Infinity\n/,
    );
    expect(command('-b', 'o=zeros:3', '--check').stderr).toContain('add --trace 3 to follow');
  });

  test('gives the trace as JSON', () => {
    const { trace } = JSON.parse(command('-b', 'o=zeros:4', '--trace', '3,0', '--format', 'json').stdout);
    expect(trace.steps.at(-1)).toMatchObject({ line: 6, values: [{ name: 'o[3]', type: 'f32', value: 'Infinity' }] });
  });

  test.each([
    ['o[4]', "there is no element [4] to trace: 'o' goes from [0] to [3]"],
    ['4', 'from 0 to 3'],
    ['1,2,3,4', 'It must be an invocation'],
  ])('refuses --trace %s', (text, message) => {
    const { status, stderr } = command('-b', 'o=zeros:4', '--trace', text);
    expect([status > 0, stderr]).toEqual([true, expect.stringContaining(message)]);
  });
});
