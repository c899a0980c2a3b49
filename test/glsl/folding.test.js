import fc from 'fast-check';
import { expect, test } from 'vitest';
import { results } from '../support/interpreter.js';
import { ARITHMETIC, floatBits } from '../support/shaders.js';

const extensions = `${ARITHMETIC} EXT_bfloat16 EXT_float_e4m3 EXT_float_e5m2 EXT_integer_dot_product`;

test.each([
  ['floatBitsToUint(0.1 + 0.2)', floatBits(0.1 + 0.2)],
  ['floatBitsToUint(-0.0)', 0x80000000],
  ['uint(2048.0hf + 1.0hf)', 2048],
  ['uint(16777216.0 + 1.0)', 16777217],
  ['floatBitsToUint(0.587 / 0.299)', floatBits(0.587 / 0.299)],
  ['floatBitsToUint(normalize(vec2(0.1, 0.7) * 3).x)', floatBits(0.1 / Math.hypot(0.1, 0.7))],
  ['unpackDouble2x32(0.1234567890123).x', new Uint32Array(Float64Array.of(0.1234567890123).buffer)[0]],
  ['uint(float(16777217))', 16777216],
  ['uint(float(16777217.0lf))', 16777216],
  ['float16BitsToUint16(0.3hf)', 0x34cd],
  ['floatBitsToUint(float(float16_t(0.3)))', floatBits(0.300048828125)],
  ['uint(16777216.0lf + 1.0lf)', 16777217],
  ['floate4m3BitsToUintEXT(floate4m3_t(320.0))', 0x7a],
  ['uint(float(floate4m3_t(440.0)))', 448],
  ['floate5m2BitsToUintEXT(floate5m2_t(-1.5))', 0xbe],
  ['uint(float(uintBitsToFloate5m2EXT(uint8_t(0x4a))))', 12],
  ['bfloat16BitsToUintEXT(bfloat16_t(1.5))', 0x3fc0],
  ['pack32(i16vec2(-5, 1))', 0x1fffb],
  ['pack32(i8vec4(-1, 0, -128, 1))', 0x018000ff],
  ['unpack8(0x11223344u).z', 0x22],
  ['packHalf2x16(vec2(1, -2))', 0xc0003c00],
  ['packUnorm4x8(vec4(0, 1, 2, 0.2))', 0x33ffff00],
  ['packSnorm2x16(vec2(-1, 0))', 0x8001],
  ['bitfieldExtract(-64, 4, 4)', 0xfffffffc],
  ['bitfieldInsert(0u, 7u, 8, 2)', 0x300],
  ['findMSB(-2) + findLSB(8) * 10 + bitCount(7) * 100', 330],
  ['bitfieldReverse(1u)', 0x80000000],
  ['uint(length(vec2(3, 4)) + dot(vec2(1, 2), vec2(3, 4)) + cross(vec3(1, 0, 0), vec3(0, 2, 0)).z)', 18],
  ['uint(determinant(mat2(4, 1, 2, 3)) + (mat2(1, 2, 3, 4) * vec2(1, 1)).y + inverse(mat2(0.5))[1][1])', 18],
  ['uint(mod(-1.0, 4.0) + roundEven(2.5) + clamp(9.0, 0.0, 5.0) + mix(0.0, 8.0, 0.25))', 12],
  ['dotEXT(ivec2(3, -4), ivec2(5, 6))', 0xfffffff7],
  ['int8_t(127) + int8_t(1)', 0xffffff80],
  ['uint((1ul << 40) >> 38)', 4],
])('%s folds to its value', (expression, expected) => {
  const globals = `const uint folded = uint(${expression});`;
  expect(results(1, 'o[0] = folded;', { globals, extensions })).toEqual([expected]);
});

const OPERATORS = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': Math.imul,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
};

test('an expression has the same value folded, specialised and computed', () => {
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 5 },
      fc.nat(2).map((i) => ({ text: `v${i}`, value: (inputs) => inputs[i] })),
      fc.tuple(tie('tree'), fc.constantFrom(...Object.keys(OPERATORS)), tie('tree')).map(([a, operator, b]) => ({
        text: `(${a.text} ${operator} ${b.text})`,
        value: (inputs) => OPERATORS[operator](a.value(inputs), b.value(inputs)) | 0,
      })),
      fc.tuple(tie('tree'), tie('tree'), fc.nat(31)).map(([a, b, bits]) => ({
        text: `(${a.text} < ${b.text} ? ${a.text} >> ${bits} : int(uint(${b.text}) / ${bits + 1}u))`,
        value: (inputs) =>
          a.value(inputs) < b.value(inputs) ? a.value(inputs) >> bits : ((b.value(inputs) >>> 0) / (bits + 1)) | 0,
      })),
    ),
  }));
  fc.assert(
    fc.property(tree, fc.array(fc.integer(), { minLength: 3, maxLength: 3 }), ({ text, value }, inputs) => {
      const input = inputs.map((each) => each >>> 0);
      for (const declare of [
        (i) => `const int v${i} = int(${input[i]}u);`,
        (i) => `layout(constant_id = ${i}) const int v${i} = int(${input[i]}u);`,
        (i) => `int v${i} = int(o[${i}]);`,
      ]) {
        expect(results(1, `o[0] = ${text};`, { globals: [0, 1, 2].map(declare).join(''), input })).toEqual([
          value(inputs) >>> 0,
        ]);
      }
    }),
  );
});
