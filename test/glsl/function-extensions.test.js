// The extensions that bring a few types or functions each.
import { describe, expect, test } from 'vitest';
import { families } from '../../src/compiler/glsl/families.ts';
import { optimize } from '../../src/index.ts';
import { Inspector } from '../support/inspector.js';
import { ARITHMETIC, build, MATRICES, messages, shader } from '../support/shaders.js';

const GLOBALS = `#define M(T, rows, columns, use) coopmat<T, gl_ScopeSubgroup, rows, columns, gl_MatrixUse##use>
#define NV(kind, bits) kind##coopmatNV<bits, gl_ScopeSubgroup, 16, 16>
layout(binding = 1) buffer Halves { f16vec2 pair; };
float add(const in float a, const in float b) { return a + b; }`;
const kernel = (extension, body) =>
  shader(body, { extensions: `${MATRICES} ${ARITHMETIC} ${extension}`, globals: GLOBALS });

const NV = 'NV_cooperative_matrix NV_integer_cooperative_matrix';
const QCOM = 'QCOM_cooperative_matrix_conversion';
const MAINTENANCE = 'EXT_cooperative_matrix_maintenance1';
const SCOPES = 'gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer';

// biome-ignore format: a table
describe.each([
  [NV, 'NV(f, 16) a; NV(f, 32) c; coopMatLoadNV(a, o, 0, 8, true); c = coopMatMulAddNV(a, a, c * 2.0);', 'CooperativeMatrixMulAddNV'],
  [NV, 'NV(i, 8) a; coopMatStoreNV(NV(u, 32)(a), o, 0, a.length(), false);', 'CooperativeMatrixStoreNV'],
  [QCOM, 'uint row[8]; M(float16_t, 32, 16, A) m; vectorToCoopmatQCOM(row, m);', 'CompositeConstructCoopMatQCOM'],
  [QCOM, 'float column[8]; M(float, 8, 32, B) m; coopmatToVectorQCOM(m, column);', 'CompositeExtractCoopMatQCOM'],
  [QCOM, 'uint words[8]; float16_t halves[16]; bitcastQCOM(words, halves);', 'BitCastArrayQCOM'],
  [QCOM, 'uint whole[16], part[8]; extractSubArrayQCOM(whole, o[0], part);', 'ExtractSubArrayQCOM'],
  [MAINTENANCE, 'M(float, 8, 8, A) a; M(float, 8, 8, Accumulator) c = M(float, 8, 8, Accumulator)(a);', 'CooperativeMatrixConvertUseEXT'],
  [MAINTENANCE, 'M(float, 8, 8, Accumulator) c; coopMatReduceEXT(c, c, gl_CooperativeMatrixReduceRowEXT, add);', 'CooperativeMatrixReduceEXT'],
  [MAINTENANCE, 'M(float, 8, 16, Accumulator) c; M(float16_t, 16, 8, A) a; coopMatTransposeEXT(a, c);', 'FConvert'],
  [MAINTENANCE, 'M(float, 8, 8, B) b; o[0] = coopMatGetCoordinateEXT(b, 1).x;', 'CooperativeMatrixGetCoordinateEXT'],
  ['EXT_split_barrier', 'controlBarrierArrive(); controlBarrierWait();', 'ControlBarrierWaitEXT'],
  ['EXT_split_barrier', `controlBarrierArrive(${SCOPES}, gl_SemanticsRelease);`, 'ControlBarrierArriveEXT'],
  ['EXT_shader_64bit_indexing', 'M(float, 8, 8, A) a; coopMatLoad(a, o, 1ul << 33, 8, 0); o[o.length64() - 1] = 1;', 'ArrayLength'],
  ['NV_shader_atomic_fp16_vector', 'atomicMax(pair, f16vec2(1));', 'AtomicFMaxEXT'],
  ['ARB_shader_clock', 'o[0] = uint(clockARB()) + clock2x32ARB().y;', 'ReadClockKHR'],
  ['EXT_shader_realtime_clock', 'o[0] = uint(clockRealtimeEXT());', 'ReadClockKHR'],
  ['ARB_shader_ballot', 'o[0] = uint(ballotARB(true) & gl_SubGroupLtMaskARB) + readInvocationARB(uvec2(o[1]), 2).y;', 'SubgroupBallotKHR'],
  ['AMD_shader_ballot', 'o[0] = addInvocationsExclusiveScanNonUniformAMD(swizzleInvocationsAMD(o[1], uvec4(1, 0, 3, 2)));', 'GroupIAddNonUniformAMD'],
  ['AMD_shader_trinary_minmax', 'o[0] = mid3(o[1], o[2], o[3]);', 'ExtInst'],
  ['AMD_gcn_shader', 'o[0] = uint(cubeFaceIndexAMD(vec3(o[1])));', 'ExtInst'],
  ['INTEL_shader_integer_functions2', 'o[0] = absoluteDifference(int(o[1]), -3);', 'AbsISubINTEL'],
  ['NV_gpu_shader5', 'o[0] = uint(anyThreadNV(o[1] > 0));', 'SubgroupAnyKHR'],
  ['NV_explicit_typecast', 'o[0] = (uint) -(float) o[1] + ((uvec2) 3).y;', 'ConvertFToU'],
  ['EXT_abort', 'if (o[0] > 1) abortEXT("%u of %v2f", o[0], vec2(1), true, mat2(1)); o[1] = 1;', 'AbortKHR'],
])('%s: %s', (extension, body, opcode) => {
  test('gives its instruction', () => expect(build(kernel(extension, body)).all(opcode)).not.toEqual([]));
  test('needs its extension', () => expect(messages(kernel('', body))[0]).toContain('needs the extension'));
});

// biome-ignore format: a table
test.each([
  [NV, 'NV(f, 8) a;', 'one of 16, 32, 64'],
  [NV, 'NV(f, 32) a; coopMatLoad(a, o, 0, 8, 0);', 'no overload fits'],
  [NV, 'NV(f, 32) a; M(float, 16, 16, A)(a);', 'different extensions'],
  [QCOM, 'uint a[8]; float16_t b[8]; bitcastQCOM(a, b);', 'differ in size'],
  [QCOM, 'uint a[8], b[8]; extractSubArrayQCOM(a, 1, b);', 'no 8 elements from 1 on'],
  [QCOM, 'float row[16]; M(float, 32, 16, A) m; vectorToCoopmatQCOM(row, m);', 'must have 8 columns'],
  [QCOM, 'uint row[16]; M(float16_t, 32, 16, Accumulator) m; vectorToCoopmatQCOM(row, m);', 'must have 8 elements'],
  [MAINTENANCE, 'M(float, 8, 8, A) a; M(float, 8, 8, B)(a);', 'to or from that of an accumulator'],
  ['EXT_split_barrier', `controlBarrierArrive(${SCOPES}, gl_SemanticsAcquire);`, 'cannot acquire'],
  ['EXT_split_barrier', `controlBarrierWait(${SCOPES}, gl_SemanticsAcquireRelease);`, 'cannot release'],
  ['NV_explicit_typecast', 'int a[2]; (float[2]) a;', 'a cast can only give'],
  ['', 'atomicCompSwap(o[0], 1u, 2u, gl_ScopeDevice, 0, 0, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);', 'cannot be stronger'],
])('with %s, %s is refused', (extension, body, message) => {
  expect(messages(kernel(extension, body))).toEqual([expect.stringContaining(message)]);
});

test('a narrow bit field with wide offsets is promoted to int', () => {
  const opcodesOf = (offset) => {
    const module = build(kernel('', `o[0] = bitfieldExtract(uint16_t(o[1]), ${offset}, ${offset});`));
    return ['BitFieldSExtract', 'BitFieldUExtract'].map((opcode) => module.all(opcode).length);
  };
  expect(opcodesOf('3')).toEqual([1, 0]);
  expect(opcodesOf('3s')).toEqual([0, 1]);
});

test('a constructor may start a parenthesis', () => {
  expect(build(shader('o[0] = (uint(2) - o[1]) + (uvec2(1, 2).y, 3);')).all('ISub')).toHaveLength(1);
});

test("a matrix's length can size an array", () => {
  const module = build(kernel('', 'M(float, 8, 8, A) m; float copy[m.length() * 2]; o[0] = copy.length();'));
  expect(module.all('SpecConstantOp')).not.toEqual([]);
});

test('the optimiser tells a transposing conversion from a plain one', () => {
  const body = `M(float, 8, 8, Accumulator) c; coopMatLoad(c, o, 0, 8, 0);
    M(float16_t, 8, 8, A) a; coopMatTransposeEXT(a, c); coopMatStore(a, o, 64, 8, 0);
    coopMatStore(M(float16_t, 8, 8, A)(c), o, 128, 8, 0);
    coopMatTransposeEXT(a, c); coopMatStore(a, o, 192, 8, 0);`;
  const module = new Inspector(optimize(build(kernel(MAINTENANCE, body)).words));
  const transposing = module
    .all('Decorate')
    .filter(({ operands }) => module.definitions.get(operands[0]).opcode === module.all('FConvert')[0].opcode);
  const isTransposed = ({ operands }) => transposing.some((each) => each.operands[0] === operands[1]);
  expect(module.all('CooperativeMatrixStoreKHR').map(isTransposed)).toEqual([true, false, true]);
});

test("a lazy family's pattern matches all its names", () => {
  const missed = families()
    .filter(({ names }) => names.pattern instanceof RegExp)
    .flatMap(({ names }) => Object.keys(names.create()).filter((name) => !names.pattern.test(name)));
  expect(missed).toEqual([]);
});
