// Integer dot products, and those of narrow floats into wider sums.
import { describe, expect, test } from 'vitest';
import { Capability, Op } from '../../src/spirv/generated/enums.ts';
import { compute, list, noise, stored, total, zeros } from '../support/ml.js';

const COUNT = 64;
const integer = (isSigned, width) => `${isSigned ? '' : 'u'}int${width === 32 ? '' : `${width}_t`}`;
const limitsOf = (isSigned, width) =>
  isSigned ? [-(2n ** BigInt(width - 1)), 2n ** BigInt(width - 1) - 1n] : [0n, 2n ** BigInt(width) - 1n];

/** Declares an instruction as the function `dotOf`, and applies it to each invocation's share of `a`, `b` and `c`. */
async function applied({ opcode, needs, types, length, accumulates = true, isPacked = false }, values) {
  const vectors = types.slice(0, 2).map((type) => (isPacked ? 'uint' : vectorOf(type, length)));
  const operand = (name, i) => {
    const vector = `${vectorOf(types[i], length)}(${list(length, (k) => `${name}[${length} * ME + ${k}]`)})`;
    return isPacked ? `pack32(u8vec4(${vector}))` : vector;
  };
  const parameters = [
    `${vectors[0]} x`,
    `${vectors[1]} y`,
    accumulates && `${types[2]} z`,
    isPacked && 'spirv_literal int format',
  ];
  const operands = [operand('a', 0), operand('b', 1), accumulates && 'c[ME]', isPacked && '0'];
  const { c } = await compute(
    `c[ME] = dotOf(${operands.filter(Boolean)});`,
    { a: [types[0], values[0]], b: [types[1], values[1]], c: [types[2], values[2]] },
    {
      size: COUNT,
      extensions: 'EXT_spirv_intrinsics',
      globals: `spirv_instruction(${needs}, id = ${opcode}) ${types[2]} dotOf(${parameters.filter(Boolean)});`,
    },
  );
  return c;
}

// biome-ignore format: a table
const PREFIXES = {
  int8_t: 'i8', uint8_t: 'u8', int16_t: 'i16', uint16_t: 'u16', int: 'i', uint: 'u', int64_t: 'i64', uint64_t: 'u64',
  float16_t: 'f16', bfloat16_t: 'bf16', floate4m3_t: 'fe4m3', floate5m2_t: 'fe5m2',
};
const vectorOf = (type, length) => `${PREFIXES[type]}vec${length}`;

const INTEGER_NEEDS = `capabilities = [${[Capability.DotProduct, Capability.DotProductInputAll, Capability.DotProductInput4x8BitPacked]}]`;

describe.each([
  ['SDot', true, true],
  ['UDot', false, false],
  ['SUDot', true, false],
])('%s', (name, ...signs) => {
  const [isSigned] = signs;
  describe.each([
    [8, 4, 32, true],
    [8, 4, 64, true],
    [8, 4, 32, false],
    [8, 3, 8, false],
    [8, 2, 16, false],
    [16, 2, 32, false],
    [32, 3, 32, false],
    [32, 4, 64, false],
    [64, 2, 64, false],
  ])('of %i bits, %i times, into %i bits, packed: %s', (width, length, resultWidth, isPacked) => {
    const types = [...signs.map((sign) => integer(sign, width)), integer(isSigned, resultWidth)];
    const shape = { needs: INTEGER_NEEDS, types, length, isPacked };
    const sumsOf = (a, b) =>
      list(COUNT, (me) =>
        list(length, (k) => BigInt(a[length * me + k]) * BigInt(b[length * me + k])).reduce((x, y) => x + y),
      );

    test('wraps', async () => {
      const [a, b] = [0, 1].map((i) => stored(types[i], noise(COUNT * length, i, -(2 ** 31), 2 ** 31)));
      const found = await applied({ ...shape, opcode: Op[name], accumulates: false }, [a, b, zeros(COUNT)]);
      expect(found.map(BigInt)).toEqual(
        sumsOf(a, b).map((sum) => (isSigned ? BigInt.asIntN : BigInt.asUintN)(resultWidth, sum)),
      );
    });

    // Only the last addition may overflow, so the factors are small enough for their products to fit.
    test('saturates', async () => {
      const bound = 2 ** Math.min(width - 1, resultWidth / 2 - 2) - 1;
      const [a, b] = signs.map((sign, i) => noise(COUNT * length, i, sign ? -bound : 0, bound));
      const [least, most] = limitsOf(isSigned, resultWidth);
      const c = noise(COUNT, 2, 0, 20).map((x, i) => [least + BigInt(x), most - BigInt(x), BigInt(x)][i % 3]);
      const found = await applied({ ...shape, opcode: Op[`${name}AccSat`] }, [a, b, c]);
      const wanted = sumsOf(a, b)
        .map((sum, i) => sum + c[i])
        .map((sum) => [least, sum, most].sort((x, y) => Number(x - y))[1]);
      expect(found.map(BigInt)).toEqual(wanted);
    });
  });
});

test.each([
  ['FDot2MixAcc32VALVE', 'DotProductFloat16AccFloat32VALVE', 2, 'float16_t', 'float16_t', 'float'],
  ['FDot2MixAcc32VALVE', 'DotProductBFloat16AccVALVE', 2, 'bfloat16_t', 'bfloat16_t', 'float'],
  ['FDot2MixAcc16VALVE', 'DotProductFloat16AccFloat16VALVE', 2, 'float16_t', 'float16_t', 'float16_t'],
  ['FDot2MixAcc16VALVE', 'DotProductBFloat16AccVALVE', 2, 'bfloat16_t', 'bfloat16_t', 'bfloat16_t'],
  ['FDot4MixAcc32VALVE', 'DotProductFloat8AccFloat32VALVE', 4, 'floate4m3_t', 'floate5m2_t', 'float'],
])('%s with %s', async (name, capability, length, ...types) => {
  const [a, b, c] = types.map((type, i) => stored(type, noise(COUNT * (i < 2 ? length : 1), i, -150, 150)));
  const needs = `extensions = ["SPV_VALVE_mixed_float_dot_product"], capabilities = [${Capability[capability]}]`;
  const found = await applied({ opcode: Op[name], needs, types, length }, [a, b, c]);
  expect(found).toEqual(
    stored(
      types[2],
      c.map((z, me) => z + total(length, (k) => a[length * me + k] * b[length * me + k])),
    ),
  );
});
