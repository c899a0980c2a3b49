import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CooperativeMatrixOperands, TensorAddressingOperands } from '../../src/spirv/generated/enums.ts';
import { ARITHMETIC, build, MATRICES, messages, shader } from '../support/shaders.js';

const EXAMPLES = {
  'float8-matmul.comp': ['Float8CooperativeMatrixEXT', 'CooperativeMatrixMulAddKHR'],
  'leaky-relu.comp': ['ReplicatedCompositesEXT', 'ConstantCompositeReplicateEXT'],
  'max-pool.comp': ['DescriptorHeapEXT', 'TensorReadARM'],
  'mlp.comp': ['CooperativeVectorNV', 'CooperativeVectorMatrixMulAddNV'],
  'softmax.comp': ['GroupNonUniformArithmetic', 'GroupNonUniformFMax'],
};

test.each(Object.keys(EXAMPLES))('the example %s uses its feature', (name) => {
  const module = build(readFileSync(`examples/${name}`, 'utf8'));
  expect(module.capabilities).toContain(EXAMPLES[name][0]);
  expect(module.all(EXAMPLES[name][1])).not.toEqual([]);
});

describe('cooperative matrices', () => {
  const kernel = (body, globals = '') =>
    shader(body, {
      extensions: `${MATRICES} ${ARITHMETIC} EXT_bfloat16 EXT_float_e4m3 EXT_buffer_reference NV_cooperative_matrix2 NV_cooperative_matrix_decode_vector ARM_cooperative_matrix_layouts`,
      globals: `#define M(T, use) coopmat<T, gl_ScopeSubgroup, 16, 16, gl_MatrixUse##use>\n#define Sum M(float, Accumulator)\n${globals}`,
    });

  test('signed components are marked in a product', () => {
    const [product] = build(
      kernel('M(int8_t, A) a; M(uint8_t, B) b; M(int, Accumulator) c; c = coopMatMulAdd(a, b, c);'),
    ).all('CooperativeMatrixMulAddKHR');
    const {
      MatrixASignedComponentsKHR: a,
      MatrixCSignedComponentsKHR: c,
      MatrixResultSignedComponentsKHR: result,
    } = CooperativeMatrixOperands;
    expect(product.operands[3]).toBe(a | c | result);
  });

  test.each([
    ['Sum s; coopMatLoad(s, tiles[1], 0, 16, 0);', 'CooperativeMatrixLoadKHR', 'shared float tiles[2][256];'],
    ['Sum s; o[0] = s.length();', 'CooperativeMatrixLengthKHR'],
    ['Sum s; s *= 2.0;', 'MatrixTimesScalar'],
    ['Sum s; M(float16_t, Accumulator) h = M(float16_t, Accumulator)(s);', 'FConvert'],
    ['Sum s; M(float, B) t; coopMatTransposeNV(t, s);', 'CooperativeMatrixTransposeNV'],
    [
      'Sum s; coopMatReduceNV(s, s, gl_CooperativeMatrixReduceRowNV, add);',
      'CooperativeMatrixReduceEXT',
      'float add(const in float a, const in float b) { return a + b; }',
    ],
    [
      'Sum s; coopMatPerElementNV(s, s, f, 2.0);',
      'CooperativeMatrixPerElementOpEXT',
      'float f(const in uint r, const in uint c, const in float x, const in float k) { return x * k; }',
    ],
    [
      'Sum s; tensorLayoutNV<2> l = createTensorLayoutNV(2); coopMatStoreTensorNV(s, o, 0, sliceTensorLayoutNV(l, 0, 16, 0, 16));',
      'TensorLayoutSliceNV',
    ],
  ])('%s', (body, opcode, globals) => {
    expect(build(kernel(body, globals)).all(opcode)).toHaveLength(1);
  });

  test('an array constructor converts nothing', () => {
    const module = build(
      kernel('Sum a, b; a[0] = 1; b[0] = 2; Sum both[2] = Sum[2](a, b); coopMatStore(both[o[0]], o, 0, 16, 0);'),
    );
    expect(module.all('CompositeConstruct').map(({ operands }) => operands.length)).toEqual([2]);
    expect(module.all('FConvert')).toEqual([]);
  });

  test('decode functions are operands of the load', () => {
    const decoder = (type, name) =>
      `${type} ${name}(const in Block b, const in uint i[2], const in uint j[2]) { return ${type}(b.x); }`;
    const globals = `layout(buffer_reference) buffer Block { float x; }; ${decoder('float', 'one')} ${decoder('vec4', 'four')}`;
    const module = build(kernel('Sum s; coopMatLoadTensorNV(s, o, 0, createTensorLayoutNV(2), one, four);', globals));
    const [mask, ...functions] = module.all('CooperativeMatrixLoadTensorNV')[0].operands.slice(-3);
    expect(mask).toBe(TensorAddressingOperands.DecodeFunc | TensorAddressingOperands.DecodeVectorFunc);
    expect(module.all('Function').map(({ result }) => result)).toEqual(expect.arrayContaining(functions));
  });

  test.each([
    ['M(float, A) a; M(float, B) b; Sum c; coopMatMulAdd(a, a, c);', /gl_MatrixUseB/],
    ['M(float, A) a; M(float, B) b; Sum c; coopMatMulAdd(a, b, a);', /gl_MatrixUseAccumulator/],
    ['M(bfloat16_t, A) a; a *= bfloat16_t(2);', /bfloat16/],
    ['M(floate4m3_t, A) a; a + a;', /floate4m3/],
    ['Sum s; float local[256]; coopMatStore(s, local, 0, 16, 0);', /buffer/],
    ['Sum s; coopMatStore(s, o, 0, 3, gl_CooperativeMatrixLayoutRowBlockedInterleavedARM);', /1, 2 or 4/],
    [
      'M(int8_t, A) a; coopMatLoad(a, o, 0, 2, gl_CooperativeMatrixLayoutRowBlockedInterleavedARM);',
      /blocks of 4 by 32/,
    ],
    ['', /shared/, 'shared Sum s;'],
    [
      'Sum s; coopMatReduceNV(s, s, gl_CooperativeMatrixReduceRowNV, f);',
      /function of the form/,
      'float f(const in float a) { return a; }',
    ],
  ])('refuses %j', (body, message, globals) => {
    expect(messages(kernel(body, globals))).toEqual([expect.stringMatching(message)]);
  });
});

describe('cooperative vectors', () => {
  const kernel = (body) =>
    shader(`coopvecNV<float16_t, 8> v; ${body}`, { extensions: `NV_cooperative_vector ${ARITHMETIC}` });

  test('the training functions ask for their capability', () => {
    const body = `coopVecReduceSumAccumulateNV(v, o, 0);
      coopVecOuterProductAccumulateNV(v, v, o, 0, 0, gl_CooperativeVectorMatrixLayoutTrainingOptimalNV, gl_ComponentTypeFloat16NV);`;
    expect(build(kernel(body)).capabilities).toContain('CooperativeVectorTrainingNV');
  });

  test.each([
    ['float16_t local[8]; coopVecLoadNV(v, local, 0);', /buffer/],
    ['v + coopvecNV<float16_t, 4>(0);', /\+/],
    [
      'coopVecMatMulNV(v, v, gl_ComponentTypeFloat16NV, o, 0, gl_ComponentTypeFloat16NV, 4, 8, 0, false, 16);',
      /M must be/,
    ],
  ])('refuses %j', (body, message) => {
    expect(messages(kernel(body))).toEqual([expect.stringMatching(message)]);
  });
});

describe('narrow floats', () => {
  const extensions = `${ARITHMETIC} EXT_bfloat16 EXT_float_e5m2 EXT_float_e2m1`;

  test('only a saturated conversion is decorated', () => {
    const module = build(
      shader('floate5m2_t a = floate5m2_t(float(o[0])), b; saturatedConvertEXT(b, float(o[1]));', { extensions }),
    );
    expect(module.all('FConvert')).toHaveLength(2);
    expect(module.decorations('SaturatedToLargestFloat8NormalConversionEXT')).toHaveLength(1);
  });

  test('FP4 is unpacked by a bit cast', () => {
    const module = build(shader('o[0] = uint(vec2(unpackFloat2xfe2m1EXT(uint8_t(o[1]))).y);', { extensions }));
    expect(module.extensions).toEqual(['SPV_EXT_ocp_microscaling_types']);
  });

  test.each(['bfloat16_t a; a + a;', 'bfloat16_t a; a++;', 'floate5m2_t a; a *= a;', 'floate5m2_t a = 1.0;'])(
    'refuses %j',
    (body) => {
      expect(messages(shader(body, { extensions }))).toEqual([expect.stringMatching(/bfloat16_t|floate5m2_t/)]);
    },
  );
});

test.each([
  ['int x; tensorReadARM(t, uint[](0), x);', /array of 2/],
  ['float x; tensorReadARM(t, uint[](0, 0), x);', /data must be 'int'/],
  ['tensorWriteARM(t, uint[](0, 0), 1);', /readonly/],
  ['tensorSizeARM(t, 2);', /only 2 dimensions/],
])('a tensor refuses %j', (body, message) => {
  const globals = 'layout(binding = 1) readonly uniform tensorARM<int, 2> t;';
  expect(messages(shader(body, { globals, extensions: 'ARM_tensors' }))).toEqual([expect.stringMatching(message)]);
});

test('composites are replicated only on request', () => {
  const kernel = (pragma) =>
    build(
      shader('uvec4 a = uvec4(o[0]) + uvec4(7) + uvec4(N); o[1] = a.y;', {
        globals: `${pragma}\nlayout(constant_id = 0) const uint N = 1;`,
      }),
    );
  const counts = (module) =>
    ['CompositeConstruct', 'ConstantComposite', 'SpecConstantComposite'].map(
      (name) => module.all(`${name}ReplicateEXT`).length,
    );
  expect(counts(kernel('#pragma use_replicated_composites'))).toEqual([1, 1, 1]);
  expect(counts(kernel(''))).toEqual([0, 0, 0]);
});
