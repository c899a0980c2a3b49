import { describe, test } from 'vitest';
import { expectResults, fractionOf, idOf, round, roundFraction, rowsOf, widthOf } from '../support/instructions.js';

const FLOATS = ['f16', 'f32', 'f64'];
const LEAST_NORMAL = { f16: 2 ** -14, f32: 2 ** -126, f64: 2 ** -1022 };

const add = ([a, b], [c, d]) => [a * d + c * b, b * d];
const multiply = ([a, b], [c, d]) => [a * c, b * d];

/** Each on exact fractions, and on doubles for the results that are zero or not finite. */
const ARITHMETIC = [
  ['FAdd', 2, add, (x, y) => x + y],
  ['FSub', 2, (x, [c, d]) => add(x, [-c, d]), (x, y) => x - y],
  ['FMul', 2, multiply, (x, y) => x * y],
  ['FDiv', 2, (x, [c, d]) => multiply(x, [d, c]), (x, y) => x / y],
  [
    'FmaKHR',
    3,
    (x, y, z) => add(multiply(x, y), z),
    (x, y, z) => (Number.isFinite(x) && Number.isFinite(y) && !Number.isFinite(z) ? z : x * y + z),
  ],
];

const MODES = FLOATS.flatMap((type) =>
  ['RoundingModeRTE', 'RoundingModeRTZ', 'DenormFlushToZero'].map((mode) => [type, mode]),
).filter(([type, mode]) => type !== 'f64' || mode !== 'RoundingModeRTZ');

describe.each(MODES)('%s with %s', (type, mode) => {
  const isTowardsZero = mode === 'RoundingModeRTZ';
  const flush = (x) => (mode === 'DenormFlushToZero' && Math.abs(x) < LEAST_NORMAL[type] ? x * 0 : x);
  const options = { needs: `${mode} FMAKHR SPV_KHR_fma`, modes: [`${mode} ${widthOf(type)}`] };

  test.each(ARITHMETIC)('Op%s rounds once', (name, count, exactly, roughly) => {
    const types = Array(count).fill(type);
    const expected = (...given) => {
      const row = given.map(flush);
      if (!row.every(Number.isFinite)) return roughly(...row);
      const result = exactly(...row.map(fractionOf));
      return result.includes(0n) ? roughly(...row) : flush(roundFraction(type, result, isTowardsZero));
    };
    const rows = rowsOf(types, 400);
    // Only a fused sum sees what the product loses.
    if (count === 3) rows.push(...rows.map(([x, y]) => [x, y, -round(type, x * y)]));
    // Products next to the subnormals, where a second rounding would show.
    if (count === 3)
      rows.push(
        ...rows
          .slice(-400)
          .map(([x, y], i) => [round(type, x * LEAST_NORMAL[type]), y, i % 2 ? 0 : LEAST_NORMAL[type]]),
      );
    const body = `%r = Op${name} %${type} ${['%a', '%b', '%c'].slice(0, count).join(' ')}`;
    return expectResults(body, type, types, rows, expected, options);
  });

  test.each(FLOATS.filter((other) => other !== type))('conversion from %s', (other) =>
    expectResults(
      `%r = OpFConvert %${type} %a`,
      type,
      [other],
      rowsOf([other], 500),
      (x) => flush(round(type, x, isTowardsZero)),
      options,
    ),
  );

  test.each(['i8', 'u16', 'i32', 'u32', 'i64', 'u64'])('conversion from %s', (other) => {
    const body = `%r = OpConvert${other[0] === 'u' ? 'U' : 'S'}ToF %${type} %a`;
    return expectResults(
      body,
      type,
      [other],
      rowsOf([other]),
      (n) => roundFraction(type, [n, 1n], isTowardsZero),
      options,
    );
  });
});

const roundEven = (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));
const differing = (compute) => (x, y) => (x === y ? undefined : compute(x, y));
const ordered = (compute) => differing((x, y) => (Number.isNaN(x) || Number.isNaN(y) ? undefined : compute(x, y)));
const preferNumber = (choose) => differing((x, y) => (Number.isNaN(x) ? y : Number.isNaN(y) ? x : choose(x, y)));

describe.each(FLOATS)('%s', (type) => {
  test.each(['i8', 'u8', 'i16', 'u16', 'i32', 'u32', 'i64', 'u64'])('conversion to %s saturates', (to) => {
    const lowest = to[0] === 'u' ? 0n : -(1n << BigInt(widthOf(to) - 1));
    const highest = lowest + (1n << BigInt(widthOf(to))) - 1n;
    const expected = (x) => (Number.isNaN(x) ? 0 : x < lowest ? lowest : x > highest ? highest : Math.trunc(x));
    return expectResults(
      `%r = OpConvertFTo${to[0] === 'u' ? 'U' : 'S'} ${idOf(to)} %a`,
      to,
      [type],
      rowsOf([type]),
      expected,
    );
  });

  // biome-ignore format: a table
  test.each([
    ['RoundEven', 1, roundEven], ['Trunc', 1, Math.trunc], ['Floor', 1, Math.floor], ['Ceil', 1, Math.ceil],
    ['FAbs', 1, Math.abs], ['FSign', 1, (x) => Math.sign(x) || 0], ['Sqrt', 1, (x) => round(type, Math.sqrt(x))],
    ['Fract', 1, (x) => round(type, x - Math.floor(x))], ['Step', 2, (edge, x) => (x < edge ? 0 : 1)],
    ['FMin', 2, ordered(Math.min)], ['FMax', 2, ordered(Math.max)],
    ['NMin', 2, preferNumber(Math.min)], ['NMax', 2, preferNumber(Math.max)],
  ])('%s', (name, count, expected) => {
    const types = Array(count).fill(type);
    return expectResults(`%r = OpExtInst %${type} %glsl ${name} %a ${count > 1 ? '%b' : ''}`, type, types, rowsOf(types), expected);
  });

  test.each([
    ['FOrdNotEqual', (x, y) => x < y || x > y],
    ['FOrdLessThanEqual', (x, y) => x <= y],
    ['FOrdGreaterThan', (x, y) => x > y],
    ['FUnordEqual', (x, y) => !(x < y || x > y)],
    ['FUnordNotEqual', (x, y) => x !== y],
    ['FUnordLessThan', (x, y) => !(x >= y)],
    ['FUnordGreaterThanEqual', (x, y) => !(x < y)],
  ])('Op%s', (name, expected) =>
    expectResults(
      `%holds = Op${name} %bool %a %b %r = OpSelect %u32 %holds %u1 %u0`,
      'u32',
      [type, type],
      rowsOf([type, type]),
      expected,
    ),
  );

  test('Ldexp', () => {
    const range = { f16: 45, f32: 290, f64: 2200 }[type];
    const rows = rowsOf([type, 'i32'], 3000).map(([x, n], i) => [x, i < 200 ? n : (n + BigInt(i)) % BigInt(range)]);
    const expected = (x, n) => {
      if (x === 0 || !Number.isFinite(x)) return x;
      const shift = n > 3000n ? 3000n : n < -3000n ? -3000n : n;
      return roundFraction(type, multiply(fractionOf(x), shift < 0n ? [1n, 1n << -shift] : [1n << shift, 1n]));
    };
    return expectResults(`%r = OpExtInst %${type} %glsl Ldexp %a %b`, type, [type, 'i32'], rows, expected);
  });

  test('Frexp and Modf', async () => {
    const part = (name, second, index, expected) => {
      const result = [type, second][index];
      const body = `%both = OpExtInst %pair %glsl ${name} %a %r = OpCompositeExtract %${result} %both ${index}`;
      const whereFinite = (x) => (Number.isFinite(x) ? expected(x) : undefined);
      return expectResults(body, result, [type], rowsOf([type]), whereFinite, {
        globals: `%pair = OpTypeStruct %${type} %${second}`,
      });
    };
    const exponentOf = (x) => (x === 0 ? 0 : fractionOf(Math.abs(x))[0].toString(2).length - 1074);
    await part('FrexpStruct', 'i32', 0, (x) => x * 2 ** -(exponentOf(x) >> 1) * 2 ** -((exponentOf(x) + 1) >> 1));
    await part('FrexpStruct', 'i32', 1, exponentOf);
    await part('ModfStruct', type, 0, (x) => x % 1);
    await part('ModfStruct', type, 1, Math.trunc);
  });
});
