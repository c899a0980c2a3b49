import { describe, expect, test } from 'vitest';
import { formatDiagnostics, run } from '../../src/index.ts';
import { briefly, findingsOf } from '../support/checking.js';
import { moduleOf } from '../support/kernels.js';
import { blocksOf } from '../support/transcripts.js';

const VULKAN = '#pragma use_vulkan_memory_model\n';
const data = (qualifier) => `layout(binding = 0) ${qualifier} buffer Data { uint d[]; };`;

/** Each race as its severity and its advice. */
async function racesOf(body, options) {
  const races = (await findingsOf(body, options)).filter(({ kind }) => kind === 'race');
  return races.map(({ severity, notes }) => `${severity}: ${notes.find(({ excerpt }) => !excerpt)?.message}`);
}

const expectAdvice = (races, advice) => expect(races).toEqual(advice ? [expect.stringMatching(advice)] : []);

function semantics(scope, storage, ...flags) {
  const mask = (prefix, names) => names.map((name) => prefix + name).join(' | ');
  return `gl_Scope${scope}, ${mask('gl_StorageSemantics', storage.split(' '))}, ${mask('gl_Semantics', flags)}`;
}

const barrierOf = (...all) => `controlBarrier(gl_ScopeWorkgroup, ${semantics(...all)})`;

describe('between workgroups', () => {
  const passing = (place, release = 'memoryBarrierBuffer()', acquire = 'memoryBarrierBuffer()') => `
    if (ID == 0) { ${place} = 5; ${release}; atomicExchange(o[0], 1); }
    if (ID == 64 && atomicAdd(o[0], 0) == 1) { ${acquire};
      o[99] = ${place}; }`;

  test.each([
    [data(''), 'd[1]', /^error.*must be 'coherent'/],
    [data('coherent'), 'd[1]', null],
    [data('volatile'), 'd[1]', null],
    ['layout(binding = 0) buffer Data { uint a; coherent uint b; uint c; };', 'b', null],
    ['layout(binding = 0) buffer Data { uint a; coherent uint b; uint c; };', 'c', /'coherent'/],
    ['struct S { uint x; };\nlayout(binding = 0) buffer Data { uint a; coherent S s[]; } all;', 'all.s[2].x', null],
    [VULKAN + data('coherent'), 'd[1]', null],
    [VULKAN + data(''), 'd[1]', /both are private.*'coherent'/],
    [VULKAN + data('workgroupcoherent'), 'd[1]', /not made available.*scope of the device/],
  ])('%s', async (globals, place, advice) => {
    expectAdvice(await racesOf(passing(place), { globals, groups: 2 }), advice);
  });

  test.each([
    ['', /'coherent'/],
    ['coherent', null],
  ])('through a reference that is %j', async (qualifier, advice) => {
    const globals = `layout(buffer_reference) ${qualifier} buffer Data { uint d[]; };
      layout(push_constant) uniform Push { Data data; };`;
    const push = { data: new Uint32Array(4) };
    expectAdvice(await racesOf(passing('data.d[1]'), { globals, groups: 2, push }), advice);
  });

  const fence = (...flags) => `memoryBarrier(${semantics('Device', 'Buffer', ...flags)})`;
  test.each([
    [fence('Release', 'MakeAvailable'), fence('Acquire', 'MakeVisible'), null],
    [fence('Release'), fence('Acquire', 'MakeVisible'), /not made available/],
    [fence('Release', 'MakeAvailable'), fence('Acquire'), /not made visible/],
    [fence('Release', 'MakeAvailable'), '', /needs an acquire/],
    ['', fence('Acquire', 'MakeVisible'), /barriers do not order workgroups/],
  ])('by %s and %s', async (release, acquire, advice) => {
    const options = { globals: VULKAN + data('nonprivate'), groups: 2 };
    expectAdvice(await racesOf(passing('d[1]', release, acquire), options), advice);
  });

  test('one invocation makes available and visible what its workgroup has shared with it', async () => {
    const share = barrierOf('Workgroup', 'Buffer', 'AcquireRelease');
    const body = (before, after) => `
      if (GROUP == 0) d[64 + ME] = ME + 1;
      ${before};
      if (ME == 0) atomicAdd(o[0], 1, ${semantics('Device', 'Buffer', 'AcquireRelease', 'MakeAvailable', 'MakeVisible')});
      ${after};
      if (GROUP == 1) o[128 + ME] = d[127 - ME];`;
    const options = { globals: VULKAN + data('workgroupcoherent'), groups: 2 };
    expect(await racesOf(body(share, share), options)).toEqual([]);
    expect(await racesOf(body('barrier()', share), options)).toHaveLength(1);
    expect(await racesOf(body(share, 'barrier()'), options)).toHaveLength(1);
  });

  test.each([
    ['atomicAdd(o[0], 0)', 0],
    ['atomicStore(o[0], 1, gl_ScopeDevice, 0, 0)', 1],
  ])('a release sequence, after %s', async (between, count) => {
    const body = `if (ID == 1) ${between};\n${passing('d[1]').replace('ID == 64', 'ID == 2')}`;
    expect(await racesOf(body, { globals: data('coherent'), size: 1, groups: 3 })).toHaveLength(count);
  });
});

describe('within a workgroup', () => {
  const exchange = (between) => `d[ME] = ME + 1;\n${between};\no[64 + ME] = d[63 - ME];`;
  test.each([
    ['', 'memoryBarrierBuffer(); barrier()', null],
    ['', 'memoryBarrierImage(); barrier()', /does not order buffers/],
    ['', 'subgroupBarrier()', /scope of the nearest barrier/],
    ['', barrierOf('Workgroup', 'Buffer', 'Release'), /needs an acquire/],
    ['', `${barrierOf('Workgroup', 'Buffer', 'Release')}; memoryBarrierBuffer()`, null],
    ['', barrierOf('Workgroup', 'Buffer', 'Acquire'), /does not order buffers/],
    ['workgroupcoherent', barrierOf('Workgroup', 'Buffer', 'AcquireRelease'), null],
    ['workgroupcoherent', 'memoryBarrierBuffer(); barrier()', /needs an acquire/],
    ['subgroupcoherent', barrierOf('Workgroup', 'Buffer', 'AcquireRelease'), /'workgroupcoherent'/],
    ['nonprivate', barrierOf('Workgroup', 'Buffer', 'AcquireRelease', 'MakeAvailable', 'MakeVisible'), null],
  ])('%s %s', async (qualifier, between, advice) => {
    const globals = (qualifier && VULKAN) + data(qualifier);
    expectAdvice(await racesOf(exchange(between), { globals }), advice);
  });

  test.each([
    ['memoryBarrierImage', null],
    ['memoryBarrierBuffer', /does not order images and tensors/],
  ])('a tensor, after %s', async (fence, advice) => {
    const body = `tensorWriteARM(t, uint[](ME), ME + 1); ${fence}(); barrier();
      uint x; tensorReadARM(t, uint[](63 - ME), x); o[ME] = x;`;
    const options = {
      extensions: 'ARM_tensors',
      globals: 'layout(binding = 1) uniform tensorARM<uint, 1> t;',
      bindings: { t: { data: new Uint32Array(64), shape: [64] } },
    };
    expectAdvice(await racesOf(body, options), advice);
  });

  test('a split barrier orders only what comes before its first half', async () => {
    const write = 's[ME] = ME + 1;';
    const options = { extensions: 'EXT_split_barrier', globals: 'shared uint s[64];' };
    const body = (before, between) =>
      `${before} controlBarrierArrive(); ${between} controlBarrierWait();\no[ME] = s[63 - ME];`;
    expect(await racesOf(body(write, ''), options)).toEqual([]);
    expect(await racesOf(body('', write), options)).toHaveLength(1);
  });

  test('atomics of two widths race', async () => {
    const options = { extensions: 'EXT_shader_atomic_int64', globals: 'layout(binding = 0) buffer W { uint64_t w; };' };
    expectAdvice(await racesOf('if (ME == 0) atomicAdd(o[1], 1);\nif (ME == 1) atomicAdd(w, 1ul);', options), /widths/);
  });
});

describe('cooperative matrices', () => {
  const globals = `shared float s[256];
    #define Tile(use) coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUse##use>
    #define ROWS gl_CooperativeMatrixLayoutRowMajor`;
  const STEPS = {
    write: 'for (uint i = ME; i < 256; i += 32) s[i] = float(++n);',
    read: 'for (uint i = ME; i < 256; i += 32) o[i] += uint(s[i]);',
    store: 'coopMatStore(Tile(Accumulator)(float(++n)), s, 0, 16, ROWS);',
    load: '{ Tile(Accumulator) m; coopMatLoad(m, s, 0, 16, ROWS); o[ME] += uint(m[0]); }',
    loadA: '{ Tile(A) m; coopMatLoad(m, s, 0, 16, ROWS); o[ME] += uint(m[0]); }',
    barrier: 'subgroupBarrier();',
    fence:
      'subgroupMemoryBarrierShared(); controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, 0, 0); subgroupMemoryBarrierShared();',
  };
  test.each([
    ['store read', true],
    ['store write', true],
    ['write load', true],
    ['store loadA', true],
    ['write barrier load write', true],
    ['write barrier read store', true],
    ['store barrier read', false],
    ['write barrier load', false],
    ['write fence load fence write', false],
    ['store load store', false],
    ['write barrier loadA store', false],
  ])('%s', async (steps, races) => {
    const body = ['uint n = 0;', ...steps.split(' ').map((step) => STEPS[step])].join('\n');
    expectAdvice(await racesOf(body, { globals, size: 32 }), races && /device chooses which invocation/);
  });
});

describe('writes of the same value hide no race', () => {
  test.each([
    ['a write', 'if (ME == 0) { o[0] = 1; subgroupBarrier(); o[0] = 2; }'],
    ['a read', 'if (ME == 0) { o[1] = o[0]; o[0] = 2; }'],
    ['an atomic', 'if (ME == 0) { atomicAdd(o[0], 1); o[0] = 2; }'],
  ])('with %s that came before', async (_, before) => {
    expect(await racesOf(`${before}\nif (ME == 40) o[0] = 2;`)).toHaveLength(1);
  });

  test('with a read that only some of them are ordered before', async () => {
    const body = 'o[0] = 2;\nsubgroupBarrier();\nif (ME == 63) o[1] = o[0];';
    expect(briefly(await findingsOf(body))).toEqual(['race: o[0] and o[0]']);
  });
});

test.each([
  [64, 0],
  [37, 1],
])('among millions of reads, the one that no fence follows is remembered', async (careless, count) => {
  const body = `uint sum = 0;
    for (uint i = 0; i < 20000; i++) sum += d[1 + (i & 1)];
    if (ME != ${careless}) memoryBarrierBuffer();
    barrier();
    o[64 + ME] = sum;
    if (ME == 0) d[1] = 7;`;
  expect(await racesOf(body, { globals: data('') })).toHaveLength(count);
});

test('the example in docs/memory-model.md has the finding that it shows', async () => {
  const [kernel, shown] = blocksOf('docs/memory-model.md');
  const check = async (source) => {
    const bindings = { total: new Uint32Array(1), parts: new Uint32Array(8), tickets: new Uint32Array(1) };
    const spirv = moduleOf(source, { fileName: 'total.comp', debug: true });
    return formatDiagnostics((await run(spirv, { groups: [8, 1, 1], bindings, check: true })).findings);
  };
  expect(await check(kernel.body)).toBe(shown.body);
  expect(await check(kernel.body.replace('buffer Parts', 'coherent buffer Parts'))).toBe('');
});
