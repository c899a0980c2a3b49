import { describe, expect, test } from 'vitest';
import { formatDiagnostics, run } from '../../src/index.ts';
import { briefsOf, findingsOf, messagesOf } from '../support/checking.js';
import { moduleOf } from '../support/kernels.js';
import { shader } from '../support/shaders.js';

const MATRIX = `#define Tile coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
#define BY_ROWS gl_CooperativeMatrixLayoutRowMajor
layout(binding = 1) buffer Floats { float f[]; };`;
const onFloats = (more) => ({ size: 32, globals: MATRIX, bindings: { 0.1: new Float32Array(128) }, ...more });
const REFERENCE = `layout(buffer_reference, buffer_reference_align = 16) buffer Row { uint cells[]; };
layout(push_constant) uniform Push { Row row; uint skew; };`;

describe('bounds', () => {
  test.each([
    ['o[ID + 193] = 1;', "write to 'o[256]' by invocation 63 of workgroup 0: the buffer has 1024 bytes"],
    [
      'o[ME] = o[int(ME) - 1 + 128 * int(ME > 0)];',
      "read of 'o[-1]' by invocation 0 of workgroup 0: the buffer has 1024 bytes",
    ],
    ['s[ME / 8][ME % 8 + ME / 63] = 1;', "write to 's[7][8]' by invocation 63 of workgroup 0: the length is 8"],
    ['if (ME == 8) s[0][ME] = 1;', "write to 's[0][8]' by invocation 8 of workgroup 0: the length is 8"],
    [
      'uint own[4] = uint[](ME, 2, 3, 4); o[ME] = own[ME / 15];',
      "read of 'own[4]' by invocation 60 of workgroup 0: the length is 4 (4 times)",
    ],
    [
      'uint own[4]; for (uint i = 0; i <= 4; i++) own[i] = i; o[ME] = own[ME & 3];',
      "write to 'own[4]' by invocation 0 of workgroup 0: the length is 4 (64 times)",
    ],
    [
      'if (ME == 2) pairs[1].halves[ME] = 1;',
      "write to 'pairs[1].halves[2]' by invocation 2 of workgroup 0: the length is 2",
    ],
  ])('%s', async (body, message) => {
    const globals = 'shared uint s[8][8];\nstruct Pair { uint halves[2]; };\nshared Pair pairs[4];';
    expect(await messagesOf(body, { globals })).toEqual([`out-of-bounds ${message}`]);
  });

  test('a read that is not made, or whose value is not used, is no finding', async () => {
    expect(await briefsOf('uint x = ME < 8 ? o[248 + ME] : 0;\nuint unused = o[999];\no[ME] = x;')).toEqual([]);
  });

  test('robust access forgives bindings, and nothing else', async () => {
    const body = 'o[ID + 250] = 1;\ns[ME] = 1;\nrow.cells[ME] = 1;';
    const options = { globals: `shared uint s[63];\n${REFERENCE}`, push: { row: new Uint32Array(60) } };
    expect(await briefsOf(body, options)).toEqual(['bounds: o[ID + 250]', 'bounds: s[ME]', 'bounds: row.cells[ME]']);
    expect(await briefsOf(body, { ...options, robust: true })).toEqual(['bounds: s[ME]', 'bounds: row.cells[ME]']);
  });

  test('a null reference', async () => {
    expect(await messagesOf('o[0] = row.cells[3];', { size: 1, globals: REFERENCE, push: { row: 0n } })).toEqual([
      "out-of-bounds read of 'row.cells[3]' by invocation 0 of workgroup 0: no buffer is there",
    ]);
  });

  test('a matrix', async () => {
    const body = (start) => `Tile m;\ncoopMatLoad(m, f, ${start}, 8, BY_ROWS);\ncoopMatStore(m, f, 0, 8, BY_ROWS);`;
    expect(await messagesOf(body(64), onFloats())).toEqual([]);
    expect(await messagesOf(body(68), onFloats())).toEqual([
      "out-of-bounds read of 'f[128]' by invocation 28 of workgroup 0: the buffer has 512 bytes (4 times)",
    ]);
  });

  test('a cooperative vector', async () => {
    const body = 'coopVecStoreNV(coopvecNV<float, 8>(1.0), f, 496);';
    expect(await messagesOf(body, onFloats({ size: 1, extensions: 'NV_cooperative_vector' }))).toEqual([
      "out-of-bounds write to 'f[128]' by invocation 0 of workgroup 0: the buffer has 512 bytes (4 times)",
    ]);
  });

  test('a tensor layout without a clamp mode', async () => {
    const body = (
      mode,
    ) => `tensorLayoutNV<2, ${mode}> t = setTensorLayoutDimensionNV(createTensorLayoutNV(2, ${mode}), 8, 7);
      coopMatStoreTensorNV(Tile(1.0), f, 0, sliceTensorLayoutNV(t, 0, 8, 0, 8));`;
    const options = onFloats({ extensions: 'NV_cooperative_matrix2' });
    expect(await messagesOf(body('gl_CooperativeMatrixClampModeConstantNV'), options)).toEqual([]);
    expect(await messagesOf(body('gl_CooperativeMatrixClampModeUndefinedNV'), options)).toEqual([
      "out-of-bounds write to 'f' at (0, 7) by invocation 7 of workgroup 0: the tensor is 8 x 7 (8 times)",
    ]);
  });

  test('a tensor, unless the read gives a value for outside', async () => {
    const options = {
      size: 4,
      extensions: 'ARM_tensors',
      globals: 'layout(binding = 1) uniform tensorARM<uint, 2> t;',
      bindings: { t: { data: new Uint32Array(6), shape: [2, 3] } },
    };
    const body = (more) => `uint x; tensorReadARM(t, uint[](0, ME), x${more}); o[ME] = x;`;
    expect(await messagesOf(body(', gl_TensorOperandsOutOfBoundsValueARM, 7u'), options)).toEqual([]);
    expect(await messagesOf(body(''), options)).toEqual([
      "out-of-bounds read of 't' at (0, 3) by invocation 3 of workgroup 0: the tensor is 2 x 3",
    ]);
  });
});

describe('alignment', () => {
  test.each([
    [4, 12, []],
    [2, 8, ['the offset is 8 bytes, which is no multiple of 16 (32 times)']],
    [0, 9, ['the stride is 36 bytes, which is no multiple of 16 (32 times)']],
  ])('of a matrix at %i with a stride of %i', async (start, stride, wanted) => {
    expect(await messagesOf(`coopMatStore(Tile(1.0), f, ${start}, ${stride}, BY_ROWS);`, onFloats())).toEqual(
      wanted.map((why) => `misaligned access to 'f' by invocation 0 of workgroup 0: ${why}`),
    );
  });

  test('of a reference', async () => {
    const check = (skew) =>
      findingsOf('o[0] = Row(uint64_t(row) + skew).cells[0];', {
        size: 1,
        globals: REFERENCE,
        push: { row: new Uint32Array(16), skew },
      });
    expect(await check(16)).toEqual([]);
    expect(await check(4)).toMatchObject([{ kind: 'alignment' }]);
  });
});

describe('divergence', () => {
  test.each([
    [
      'if (ME >= 60) return;\nbarrier();',
      'only 60 of the 64 invocations in a workgroup reach this barrier; invocation 60 of workgroup 0 does not',
    ],
    [
      'for (uint i = ME; i < 100; i += 64)\nbarrier();',
      'only 36 of the 64 invocations in a workgroup reach this barrier; invocation 36 of workgroup 0 does not',
    ],
    [
      'if (ME != 33)\ncoopMatStore(Tile(1.0), f, 0, 8, BY_ROWS);',
      'only 31 of the 32 invocations in a subgroup reach this cooperative operation; invocation 33 of workgroup 0 does not',
    ],
    ['if (GROUP == 0) barrier();', undefined],
    ['if (ME < 5) subgroupBarrier();', undefined],
    ['if (gl_SubgroupID == 1) coopMatStore(Tile(1.0), f, 0, 8, BY_ROWS);', undefined],
  ])('%s', async (body, message) => {
    expect(await messagesOf(body, onFloats({ size: 64 }))).toEqual(message ? [message] : []);
  });

  test.each([1, 3, 5, 37])('a workgroup of %i is whole', async (size) => {
    expect(
      await messagesOf(
        'barrier(); if (gl_SubgroupID == 0) coopMatStore(Tile(1.0), f, 0, 8, BY_ROWS);',
        onFloats({ size }),
      ),
    ).toEqual([]);
  });
});

describe('numbers', () => {
  const check = (body, more) =>
    messagesOf(
      body,
      onFloats({
        size: 1,
        checkNumbers: true,
        bindings: { f: Float32Array.from({ length: 128 }, (_, i) => [0, 1e30, 70_000, Infinity, -3][i] ?? 0) },
        ...more,
      }),
    );
  const WHO = 'invocation 0 of workgroup 0';
  test.each([
    ['f[9] = 2.0 / f[0] + 1.0;', `OpFDiv makes Infinity from 2 and 0, in ${WHO}`],
    ['f[9] = sqrt(f[4]);', `Sqrt makes NaN from -3, in ${WHO}`],
    ['f[9] = (vec2(f[3], f[1]) * f[1]).y;', `OpVectorTimesScalar makes Infinity from 1e+30 and 1e+30, in ${WHO}`],
    ['f[9] = dot(vec2(f[1]), vec2(f[1], 1));', `OpDot makes Infinity from finite numbers, in ${WHO}`],
    ['f[9] = float(float16_t(f[2]));', `70000 overflows f16 when ${WHO} converts it`],
    ['o[0] = uint(f[4]) & o[1];', `-3 overflows u32 when ${WHO} converts it`],
    ['o[0] = uint(int16_t(int(f[2])));', `70000 overflows i16 when ${WHO} converts it`],
    ['o[0] = uint(int8_t(int(f[4])));', undefined],
    ['f[9] = exp(f[3] - f[3]) * 2.0;', `OpFSub makes NaN from Infinity and Infinity, in ${WHO}`],
    ['f[9] = f[0] * -f[3];', `OpFMul makes NaN from 0 and -Infinity, in ${WHO}`],
    ['f[9] = dot(vec2(f[3]), vec2(f[0], 1));', `OpDot makes NaN from infinities, in ${WHO}`],
    ['f[9] = 1.0 / (1.0 + exp(f[2]));', `Exp makes Infinity from 70000, in ${WHO}`],
    ['f[9] = tanh(-f[2]);', `Tanh of -70000 overflows on a device that builds it from exp, in ${WHO}`],
    ['f[9] = tanh(float16_t(f[4] * 4));', `Tanh of -12 overflows on a device that builds it from exp, in ${WHO}`],
    ['f[9] = tanh(f[4] * 4) + tanh(clamp(f[2], -15.0, 15.0));', undefined],
    ['f[9] = exp(f[4] - f[3]) + dot(vec2(-f[3], 1), vec2(2));', undefined],
    ['f[9] = isinf(f[3]) ? 0.0 : exp(f[3] - f[3]);', undefined],
    ['float nan = uintBitsToFloat(~o[0]); f[9] = nan * f[3] + dot(vec2(nan, 1), vec2(f[3]));', undefined],
    ['f[9] = f[0] != 0.0 ? 1.0 / f[0] : 0.0;', undefined],
  ])('%s', async (body, message) => {
    expect(await check(body)).toEqual(message ? [message] : []);
  });

  test('a sum over a subgroup is blamed only for what it makes', async () => {
    const sum = (term) => check(`f[ME + 64] = subgroupAdd(${term});`, { size: 64 });
    expect(await sum('ME == 30 ? f[3] : 1.0')).toEqual([]);
    expect(await sum('ME == 40 ? f[3] : ME == 60 ? -f[3] : 1.0')).toEqual([
      'OpGroupNonUniformFAdd makes NaN from infinities, in invocation 32 of workgroup 0 (32 times)',
    ]);
  });

  test('are checked only on request', async () => {
    expect(await check('f[9] = 2.0 / f[0];', { checkNumbers: false })).toEqual([]);
  });

  test("a matrix's padding is not judged", async () => {
    const body = 'Tile m; coopMatLoad(m, f, 0, 8, BY_ROWS); coopMatStore(m / m, f, 64, 8, BY_ROWS);';
    expect(await check(body, { size: 24, bindings: { f: new Float32Array(128).fill(2) } })).toEqual([]);
  });
});

test('without debug information, a finding shows its instruction', async () => {
  const spirv = moduleOf(shader('o[4] = 1;'));
  const { findings } = await run(spirv, { groups: [1, 1, 1], bindings: { o: new Uint32Array(4) }, check: true });
  expect(formatDiagnostics(findings)).toMatchInlineSnapshot(`
    "error: out-of-bounds write to 'o[4]' by invocation 0 of workgroup 0: the buffer has 16 bytes
      OpStore %15 %uint_1
      ^^^^^^^
    "
  `);
  expect(spirv[findings[0].wordOffset] & 0xffff).toBe(62);
});

test('a checked run that never ends can be stopped', async () => {
  await expect(findingsOf('while (o[0] == 0) barrier();', { timeoutMs: 50 })).rejects.toThrow('time limit');
});
