// Runs instructions on rows of operands, one row for each invocation. Types are named as in `u8`, `i64` and `f16`.
import { expect } from 'vitest';
import { run } from '../../src/index.ts';
import { assembled, listing } from './modules.js';
import { Random } from './random-expressions.js';

export const widthOf = (type) => Number(type.slice(1));
const WORDS = { 8: Uint8Array, 16: Uint16Array, 32: Uint32Array, 64: BigUint64Array };
const FRACTION_BITS = { f16: 10, f32: 23, f64: 52 };
const biasOf = (type) => 2 ** (widthOf(type) - FRACTION_BITS[type] - 2) - 1;

/** The value of a float's bits. */
export function floatOf(type, bits) {
  if (type === 'f64') return new Float64Array(BigUint64Array.of(bits).buffer)[0];
  const [unit, bias] = [2 ** FRACTION_BITS[type], biasOf(type)];
  const [exponent, fraction] = [Math.floor(Number(bits) / unit) % (2 * bias + 2), Number(bits) % unit];
  const sign = Number(bits) >= 2 ** (widthOf(type) - 1) ? -1 : 1;
  if (exponent > 2 * bias) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction / unit) * 2 ** (exponent - bias) : (fraction / unit) * 2 ** (1 - bias));
}

/** A finite number as an exact fraction. */
export function fractionOf(number) {
  const [bits] = new BigUint64Array(Float64Array.of(Math.abs(number)).buffer);
  const exponent = bits >> 52n;
  const size = exponent ? (BigInt.asUintN(52, bits) | (1n << 52n)) << (exponent - 1n) : bits;
  return [number < 0 ? -size : size, 1n << 1074n];
}

/** The bits of the float nearest to a fraction, or of the next towards zero. */
function roundedBits(type, [numerator, denominator], isTowardsZero) {
  const [fractionBits, bias] = [FRACTION_BITS[type], biasOf(type)];
  const [top, bottom] = [numerator, denominator].map((n) => (n < 0n ? -n : n));
  const scaled = (shift) => (shift < 0 ? [top, bottom << BigInt(-shift)] : [top << BigInt(shift), bottom]);
  const guess = top.toString(2).length - bottom.toString(2).length;
  const [left, right] = scaled(-guess);
  const exponent = top === 0n ? 1 - bias : Math.max(left < right ? guess - 1 : guess, 1 - bias);
  const [n, d] = scaled(fractionBits - exponent);
  const roundsUp = !isTowardsZero && 2n * (n % d) + ((n / d) & 1n) > d;
  const bits = (BigInt(exponent + bias - 1) << BigInt(fractionBits)) + n / d + BigInt(roundsUp);
  const limit = (BigInt(2 * bias + 1) << BigInt(fractionBits)) - BigInt(isTowardsZero);
  return (bits < limit ? bits : limit) | (BigInt(numerator * denominator < 0n) << BigInt(widthOf(type) - 1));
}

export const roundFraction = (type, fraction, isTowardsZero = false) =>
  floatOf(type, roundedBits(type, fraction, isTowardsZero));

export const round = (type, number, isTowardsZero) =>
  Number.isFinite(number) && number !== 0 ? roundFraction(type, fractionOf(number), isTowardsZero) : number;

function encode(type, values) {
  if (type === 'f32' || type === 'f64') return (type === 'f32' ? Float32Array : Float64Array).from(values);
  const half = (x) => {
    if (Number.isFinite(x)) return Object.is(x, -0) ? 0x8000n : roundedBits(type, fractionOf(x), false);
    return Number.isNaN(x) ? 0x7e00n : x > 0 ? 0x7c00n : 0xfc00n;
  };
  const bits = type === 'f16' ? values.map(half) : values;
  return WORDS[widthOf(type)].from(bits, widthOf(type) === 64 ? BigInt : (n) => Number(BigInt.asUintN(32, n)));
}

/** An integer is a `bigint`. */
export const wrap = (type, value) => (type[0] === 'i' ? BigInt.asIntN : BigInt.asUintN)(widthOf(type), BigInt(value));

const NEEDS = `Int8 Int16 Int64 Float16 Float64 StorageBuffer8BitAccess StorageBuffer16BitAccess`;

/** `body` makes `%r` from `%a`, `%b` and so on. */
export async function evaluate(
  body,
  resultType,
  types,
  rows,
  { size = 20, needs = '', modes = [], globals = '', locals = '', after } = {},
) {
  const all = [...types, resultType];
  const used = [...new Set(all)];
  const text = listing({
    needs: `${NEEDS} ${needs}`,
    modes: [`LocalSize ${size} 1 1`, ...modes],
    decorations: `OpDecorate %ids BuiltIn GlobalInvocationId
      ${used.map((t) => `OpDecorate %${t}s ArrayStride ${widthOf(t) / 8} OpDecorate %${t}Block Block OpMemberDecorate %${t}Block 0 Offset 0`).join('\n')}
      ${all.map((_, i) => `OpDecorate %buffer${i} DescriptorSet 0 OpDecorate %buffer${i} Binding ${i}`).join('\n')}`,
    globals: `${[8, 16, 64].map((n) => `%u${n}t = OpTypeInt ${n} 0 %i${n} = OpTypeInt ${n} 1`).join(' ')}
      %f16 = OpTypeFloat 16 %f64 = OpTypeFloat 64 %toIds = OpTypePointer Input %uvec3 %ids = OpVariable %toIds Input
      ${used.map((t) => `%${t}s = OpTypeRuntimeArray ${idOf(t)} %${t}Block = OpTypeStruct %${t}s %to${t}Block = OpTypePointer StorageBuffer %${t}Block %to${t} = OpTypePointer StorageBuffer ${idOf(t)}`).join('\n')}
      ${all.map((t, i) => `%buffer${i} = OpVariable %to${t}Block StorageBuffer`).join('\n')}
      ${globals}`,
    after,
    body: `${locals} %id3 = OpLoad %uvec3 %ids %id = OpCompositeExtract %u32 %id3 0
      ${all.map((t, i) => `%at${i} = OpAccessChain %to${t} %buffer${i} %u0 %id`).join('\n')}
      ${types.map((t, i) => `%${'abcd'[i]} = OpLoad ${idOf(t)} %at${i}`).join('\n')}
      ${body}
      OpStore %at${types.length} %r`,
  });
  const results = new WORDS[widthOf(resultType)](rows.length);
  const columns = types.map((type, i) =>
    encode(
      type,
      rows.map((row) => row[i]),
    ),
  );
  const bindings = Object.fromEntries([...columns, results].map((array, i) => [`0.${i}`, array]));
  await run(assembled(text), { groups: [Math.ceil(rows.length / size), 1, 1], bindings, threads: 1 });
  return Array.from(results, (bits) => (resultType[0] === 'f' ? floatOf : wrap)(resultType, bits));
}

/** In a listing, `%u8` and `%u16` are constants. */
export const idOf = (type) => (type[0] === 'u' && type !== 'u32' ? `%${type}t` : `%${type}`);

/** Compares with `expected` wherever that is defined, both in vector lanes and in an invocation that runs alone. */
export async function expectResults(body, resultType, types, rows, expected, options) {
  const cases = rows.map((row) => ({ row, wanted: expected(...row) })).filter(({ wanted }) => wanted !== undefined);
  expect(cases.length).toBeGreaterThan(0);
  for (const size of [20, 1]) {
    const found = await evaluate(
      body,
      resultType,
      types,
      cases.map(({ row }) => row),
      { ...options, size },
    );
    const wrong = cases
      .map(({ row, wanted }, i) => ({
        row,
        wanted: resultType[0] === 'f' ? wanted : wrap(resultType, wanted),
        found: found[i],
      }))
      .filter(({ wanted, found }) => !Object.is(wanted, found));
    expect(wrong.slice(0, 3), `${body}: ${wrong.length} wrong`).toEqual([]);
  }
}

function edgesOf(type) {
  if (type[0] !== 'f') {
    const half = 1n << BigInt(widthOf(type) - 1);
    return [0n, 1n, 2n, 7n, -1n, -2n, half, half - 1n, half + 1n].map((value) => wrap(type, value));
  }
  const [unit, bias] = [2 ** -FRACTION_BITS[type], biasOf(type)];
  const sizes = [0, 0.5, 1, 1 + unit, 2.5, 2 ** (1 - bias), unit * 2 ** (1 - bias), (2 - unit) * 2 ** bias, Infinity];
  return [NaN, ...sizes.flatMap((size) => [size, -size])];
}

function randomValue(random, type) {
  const bits = (BigInt(random.word()) << 32n) | BigInt(random.word());
  if (type[0] !== 'f') return wrap(type, BigInt.asIntN(random.below(2) ? 64 : 1 + random.below(widthOf(type)), bits));
  if (random.below(2)) return floatOf(type, BigInt.asUintN(widthOf(type), bits));
  return round(type, Number(BigInt.asIntN(54, bits)) * 2 ** (random.below(12) - 56));
}

/** Every pair of edge values for the first two operands, and then random rows. */
export function rowsOf(types, count = 200) {
  const random = new Random(types.length);
  const [first, second = [0], ...rest] = types.map(edgesOf);
  const edges = first.flatMap((x) => second.map((y) => [x, y, ...rest.map((list) => random.pick(list))]));
  const others = Array.from({ length: count }, () => types.map((type) => randomValue(random, type)));
  return [...edges, ...others].map((row) => row.slice(0, types.length));
}
