import { describe, expect, test } from 'vitest';
import { formatDiagnostics, run } from '../../src/index.ts';
import { briefly, briefsOf, findingsOf, messagesOf } from '../support/checking.js';
import { moduleOf } from '../support/kernels.js';
import { shader } from '../support/shaders.js';

const globals = 'shared uint s[64];\nshared uint flag;';
const exchange = (between, distance) => `s[ME] = ME;\n${between};\no[ME] = s[ME ^ ${distance}];`;

describe.each(['forward', 'reverse'])('in %s order', (order) => {
  test.each([
    ['', 1, true],
    ['', 32, true],
    ['subgroupAdd(1)', 1, true],
    ['memoryBarrierShared()', 1, true],
    ['controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0)', 32, true],
    ['subgroupBarrier()', 32, true],
    ['subgroupBarrier()', 31, false],
    ['barrier()', 32, false],
    ['memoryBarrierShared(); controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0)', 32, false],
    ['controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0); memoryBarrierShared()', 32, true],
    ['subgroupMemoryBarrierShared(); controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0)', 32, true],
    ['', 0, false],
  ])('shared memory with %j between, at a distance of %i', async (between, distance, races) => {
    const wanted = races ? [`race: s[ME ^ ${distance}] and s[ME]`] : [];
    expect(await briefsOf(exchange(between, distance), { globals, order, groups: 3, words: 64, robust: true })).toEqual(
      wanted,
    );
  });

  test.each([
    ['barrier()', true],
    ['memoryBarrierBuffer(); barrier()', false],
    ['groupMemoryBarrier(); barrier()', false],
    ['if (ME != 5) memoryBarrierBuffer(); barrier()', true],
    [
      'controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease)',
      false,
    ],
  ])('a buffer with %j between', async (between, races) => {
    const body = `o[ME] = ME;\n${between};\no[64 + ME] = o[63 - ME];`;
    expect(await briefsOf(body, { order })).toEqual(races ? ['race: o[63 - ME] and o[ME]'] : []);
  });

  test.each([
    ['', ['error']],
    ['barrier()', ['warning']],
    ['memoryBarrierBuffer(); barrier()', []],
  ])('a write after a read, with %j between', async (between, severities) => {
    const findings = await findingsOf(`uint x = o[63 - ME];\n${between};\no[ME] = x + 1;`, { order });
    expect(findings.map(({ severity }) => severity)).toEqual(severities);
  });

  test('no barrier orders workgroups', async () => {
    const body = 'o[ID] = 1;\nmemoryBarrier(); barrier();\no[128 + ID] = o[ID ^ 64];';
    expect(await briefsOf(body, { order, groups: 2 })).toEqual(['race: o[ID ^ 64] and o[ID]']);
  });

  test.each([0, 1, 31, 32, 63])('of many readers, %i alone writes too soon', async (writer) => {
    const body = `flag = 1; barrier();\no[ME] = flag;\nsubgroupBarrier();\nif (ME == ${writer}) flag = 2;`;
    expect(await briefsOf(body, { globals, order })).toEqual(['race: flag and flag']);
  });
});

test.each([4, 8, 16, 32, 64, 128])('a subgroup of %i is as wide as its barrier reaches', async (subgroupSize) => {
  const findings = await findingsOf(exchange('subgroupBarrier()', 16), { globals, subgroupSize });
  expect(findings).toHaveLength(subgroupSize > 16 ? 0 : 1);
});

test('a finding names both accesses', async () => {
  const findings = await findingsOf(exchange('subgroupBarrier()', 32), { globals });
  expect(formatDiagnostics(findings)).toMatchInlineSnapshot(`
    "kernel.comp:15:1: error: data race on 's[32]', written by invocation 32 of workgroup 0 (64 times)
      s[ME] = ME;
      ^^^^^
    kernel.comp:17:9: note: also read here by invocation 0 of workgroup 0, in another subgroup
      o[ME] = s[ME ^ 32];
              ^^^^^^^^^^
    note: the scope of the nearest barrier or fence does not hold the workgroup
    "
  `);
  expect(findings[0]).toMatchObject({ kind: 'race', count: 64, invocation: [32, 0, 0], workgroup: [0, 0, 0] });
});

test('a barrier that leaves buffers out is pointed to', async () => {
  const [{ notes }] = await findingsOf('o[ME] = ME; barrier();\no[64 + ME] = o[63 - ME];');
  expect(notes[1].message).toBe(
    'a barrier lies between them, but it does not order buffers with the scope of the workgroup',
  );
});

describe('writes', () => {
  test.each([
    ['o[0] = 7;', false],
    ['o[0] = ME / 63;', true],
    ['o[0] = ME & 1;', true],
    ['if (ME == 0) o[0] = GROUP;', true],
    ['if (ME == 0) o[0] += 0;', true],
  ])('%s', async (body, races) => {
    expect(await findingsOf(body, { groups: 2 })).toHaveLength(Number(races));
  });

  test('to neighbouring bytes do not race, and to overlapping ones do', async () => {
    const options = {
      globals:
        'layout(binding = 0) buffer Bytes { uint8_t bytes[]; };\nlayout(binding = 0) buffer Wide { uint64_t wide[]; };',
    };
    expect(await briefsOf('bytes[ME] = uint8_t(ME);', options)).toEqual([]);
    expect(await briefsOf('if (ME == 0) wide[1] = 0;\nif (ME == 1) bytes[15] = uint8_t(1);', options)).toEqual([
      'race: bytes[15] and wide[1]',
    ]);
    expect(await briefsOf('wide[0] = uint64_t(ME / 32) << 40;', options)).toEqual(['race: wide[0] and wide[0]']);
  });

  test("to an invocation's own element race only if another has the same id", async () => {
    const check = async (groups, size = '4') => {
      const spirv = moduleOf(
        shader('o[gl_GlobalInvocationID.x] += 1;', { globals: `layout(local_size_x = ${size}) in;` }),
      );
      return (await run(spirv, { groups, bindings: { o: new Uint32Array(8) }, check: true })).findings.length > 0;
    };
    expect([await check([2, 1, 1]), await check([2, 2, 1]), await check([2, 1, 1], '4, local_size_y = 2')]).toEqual([
      false,
      true,
      true,
    ]);
    expect(await briefsOf('o[ID] =\no[ID + 1] + 1;')).toHaveLength(1);
    const o = new Uint32Array(65);
    const aliased = {
      globals: 'layout(binding = 1) buffer In { uint given[]; };',
      bindings: { o, given: o.subarray(1) },
    };
    expect(await briefsOf('o[ID] = given[ID] + 1;', aliased)).toEqual(['race: given[ID] and o[ID]']);
  });

  test('race with reads through another binding of the same array', async () => {
    const o = new Uint32Array(65);
    const options = { globals: 'layout(binding = 1) readonly buffer In { uint given[]; };' };
    expect(await briefsOf('o[ME] = given[ME] + 1;', { ...options, bindings: { o, given: o } })).toEqual([]);
    expect(await briefsOf('o[ME] = given[ME] + 1;', { ...options, bindings: { o, given: o.subarray(1) } })).toEqual([
      'race: given[ME] and o[ME]',
    ]);
  });

  test("a matrix's elements are named by their place in the array", async () => {
    const body = `coopmat<uint, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> m = coopmat<uint, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(1);
      coopMatStore(m, o, 64, 8, gl_CooperativeMatrixLayoutRowMajor);
      if (ME == 0) o[0] = o[77];`;
    expect(await messagesOf(body, { size: 32 })).toEqual(["data race on 'o[77]', read by invocation 0 of workgroup 0"]);
  });
});

describe('atomics', () => {
  const add = (scope) => `atomicAdd(o[0], 1, gl_Scope${scope}, 0, 0);`;
  test.each([
    [add('Device'), 2, 0],
    [add('QueueFamily'), 2, 0],
    [add('Workgroup'), 1, 0],
    [add('Workgroup'), 2, 1],
    [add('Subgroup'), 1, 1],
    ['atomicMax(o[0], ME);\no[1 + ID] = o[0];', 1, 1],
    ['if (ME == 0) flag = 0;\natomicAdd(flag, 1);', 1, 1],
    ['if (ME == 0) flag = 0;\nbarrier(); atomicAdd(flag, 1); barrier();\no[ID] = flag;', 2, 0],
    ['atomicCompSwap(o[0], 9, 1);\no[1 + ID] = o[0];', 1, 0],
  ])('%j in %i workgroups', async (body, groups, count) => {
    const findings = await findingsOf(body, { globals: `#pragma use_vulkan_memory_model\n${globals}`, groups });
    expect(findings.map(({ kind }) => kind)).toEqual(new Array(count).fill('race'));
  });
});

describe('release and acquire', () => {
  const semantics = (scope, order, storage = 'Buffer') =>
    `gl_Scope${scope}, gl_StorageSemantics${storage}, gl_Semantics${order}`;
  const coherent = `${globals}\nlayout(binding = 0) coherent buffer Passed { uint c[]; };`;
  const RELAXED = 'gl_ScopeDevice, 0, 0';
  test.each([
    [`atomicStore(o[0], 1, ${semantics('Device', 'Release')})`, semantics('Device', 'Acquire'), '', false],
    [`atomicStore(o[0], 1, ${RELAXED})`, semantics('Device', 'Acquire'), '', true],
    [`atomicStore(o[0], 1, ${semantics('Device', 'Release')})`, RELAXED, '', true],
    [`atomicStore(o[0], 1, ${semantics('Device', 'Release', 'Shared')})`, semantics('Device', 'Acquire'), '', true],
    ['memoryBarrierBuffer(); atomicExchange(o[0], 1)', RELAXED, 'memoryBarrierBuffer()', false],
    ['groupMemoryBarrier(); atomicExchange(o[0], 1)', RELAXED, 'memoryBarrierBuffer()', true],
    ['memoryBarrierBuffer(); atomicExchange(o[0], 1)', RELAXED, 'groupMemoryBarrier()', true],
    ['atomicExchange(o[0], 1); memoryBarrierBuffer()', RELAXED, 'memoryBarrierBuffer()', true],
    ['memoryBarrierBuffer(); c[1] = 6; atomicExchange(o[0], 1)', RELAXED, 'memoryBarrierBuffer()', true],
  ])('a message sent by %s, and taken with %s %s', async (send, load, fence, races) => {
    const body = `if (ID == 0) { c[1] = 5;\n${send}; }\nif (ID == 70 && atomicLoad(o[0], ${load}) == 1) { ${fence};\no[2] = c[1]; }`;
    expect(await briefsOf(body, { globals: coherent, groups: 2 })).toEqual(races ? ['race: c[1] and c[1]'] : []);
  });

  test('within a workgroup', async () => {
    const body = (order) => `if (ME == 0) flag = 0; barrier();
      if (ME == 0) { s[0] = 5; atomicStore(flag, 1, ${order}); }
      if (ME == 40 && atomicLoad(flag, ${semantics('Workgroup', 'Acquire', 'Shared')}) == 1)
        o[0] = s[0];`;
    expect(await briefsOf(body(semantics('Workgroup', 'Release', 'Shared')), { globals })).toEqual([]);
    expect(await briefsOf(body(RELAXED), { globals })).toEqual(['race: s[0] and s[0]']);
  });

  const lastSums = (release, acquire) => `c[64 + ID] = ID;
    ${release}; barrier();
    if (ME == 0) flag = atomicAdd(o[0], 1);
    barrier();
    if (flag == gl_NumWorkGroups.x - 1) {
      ${acquire};
      for (uint i = ME; i < 64 * gl_NumWorkGroups.x; i += 64) atomicAdd(o[1], c[64 + i]);
    }`;
  test.each([
    ['memoryBarrierBuffer()', 'memoryBarrierBuffer()', 0],
    ['', 'memoryBarrierBuffer()', 1],
    ['memoryBarrierBuffer()', '', 1],
  ])('the last workgroup sums what all wrote, after %j and %j', async (release, acquire, count) => {
    expect(
      await findingsOf(lastSums(release, acquire), { globals: coherent, groups: 200, words: 201 * 64 }),
    ).toHaveLength(count);
  });

  test('a lock that thousands take in turn', async () => {
    const body = (unlock) => `if (ME == 0) {
      while (atomicCompSwap(o[0], 0, 1, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire, 0, 0) != 0) {}
      c[1] += 1;
      atomicStore(o[0], 0, ${unlock});
    }`;
    expect(
      await briefsOf(body(semantics('Device', 'Release')), { globals: coherent, size: 4, groups: 20_000 }),
    ).toEqual([]);
    expect(await briefsOf(body(RELAXED), { globals: coherent, size: 4, groups: 20_000 })).toEqual([
      'race: c[1] and c[1]',
    ]);
  });

  test('order passes along a chain of workgroups', async () => {
    const body = `if (ME == 0) {
      while (GROUP > 0 && atomicLoad(o[GROUP - 1], ${semantics('Device', 'Acquire')}) == 0) {}
      c[128 + GROUP] = GROUP > 0 ? c[128] + 1 : 9;
      atomicStore(o[GROUP], 1, ${semantics('Device', 'Release')});
    }`;
    expect(await briefsOf(body, { globals: coherent, groups: 100 })).toEqual([]);
  });
});

test('WGSL has a barrier for each memory, and its workgroup memory starts as zeros', async () => {
  const check = async (barrier) => {
    const source = `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
      var<workgroup> unset: array<u32, 8>;
      @compute @workgroup_size(4, 2) fn main(@builtin(local_invocation_index) i: u32) {
        data[i] = unset[7 - i];
        ${barrier}();
        data[8 + i] = data[7 - i];
      }`;
    const spirv = moduleOf(source, { language: 'wgsl', debug: true });
    return (await run(spirv, { groups: [1, 1, 1], bindings: { data: new Uint32Array(16) }, check: true })).findings;
  };
  expect(await check('storageBarrier')).toEqual([]);
  const findings = await check('workgroupBarrier');
  expect(briefly(findings)).toEqual(['race: data[7 - i] and data[i]']);
  expect(findings[0].message).toBe("data race on 'data[7]', read by invocation (0, 0) of workgroup 0 (8 times)");
});
