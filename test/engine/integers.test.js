import { describe, test } from 'vitest';
import { expectResults, idOf, rowsOf, wrap } from '../support/instructions.js';

const ascending = (...values) => values.sort((x, y) => Number(x - y));
const least = (x, y) => ascending(x, y)[0];
const most = (x, y) => ascending(x, y)[1];
const highestBit = (x) => (x === 0n ? -1 : x.toString(2).length - 1);

describe.each([8, 16, 32, 64])('%i-bit integers', (width) => {
  const [u, i, bits] = [`u${width}`, `i${width}`, BigInt(width)];
  const check = (body, type, count, expected, options) => {
    const types = Array(count).fill(type);
    return expectResults(body.replaceAll('%T', idOf(type)), type, types, rowsOf(types), expected, options);
  };
  const dividing = (compute) => (x, y) => (y === 0n || (y === -1n && x === wrap(i, -x)) ? undefined : compute(x, y));
  const operands = (count) => ['%a', '%b', '%c'].slice(0, count).join(' ');

  // biome-ignore format: a table
  test.each([
    ['IAdd', u, 2, (x, y) => x + y], ['ISub', u, 2, (x, y) => x - y], ['IMul', u, 2, (x, y) => x * y],
    ['UDiv', u, 2, dividing((x, y) => x / y)], ['UMod', u, 2, dividing((x, y) => x % y)],
    ['SDiv', i, 2, dividing((x, y) => x / y)], ['SRem', i, 2, dividing((x, y) => x % y)],
    ['SMod', i, 2, dividing((x, y) => ((x % y) + y) % y)],
    ['SNegate', i, 1, (x) => -x], ['Not', u, 1, (x) => ~x],
    ['BitwiseAnd', u, 2, (x, y) => x & y], ['BitwiseOr', u, 2, (x, y) => x | y], ['BitwiseXor', u, 2, (x, y) => x ^ y],
    ['ShiftLeftLogical', u, 2, (x, y) => x << (y % bits)], ['ShiftRightLogical', u, 2, (x, y) => x >> (y % bits)],
    ['ShiftRightArithmetic', i, 2, (x, y) => x >> (y & (bits - 1n))],
    ['BitCount', u, 1, (x) => x.toString(2).replaceAll('0', '').length],
    ['BitReverse', u, 1, (x) => BigInt(`0b${[...x.toString(2).padStart(width, '0')].reverse().join('')}`)],
  ])('Op%s', (name, type, count, expected) => check(`%r = Op${name} %T ${operands(count)}`, type, count, expected));

  // biome-ignore format: a table
  test.each([
    ['SAbs', i, 1, (x) => most(x, -x)], ['SSign', i, 1, (x) => Math.sign(Number(x))],
    ['SMin', i, 2, least], ['SMax', i, 2, most], ['UMin', u, 2, least], ['UMax', u, 2, most],
    ['SClamp', i, 3, (x, low, high) => least(most(x, low), high)], ['UClamp', u, 3, (x, low, high) => least(most(x, low), high)],
    ...(width === 32 ? [['FindILsb', u, 1, (x) => highestBit(x & -x)], ['FindUMsb', u, 1, highestBit], ['FindSMsb', i, 1, (x) => highestBit(most(x, ~x))]] : []),
  ])('%s', (name, type, count, expected) => check(`%r = OpExtInst %T %glsl ${name} ${operands(count)}`, type, count, expected));

  test.each([
    ['IAddCarry', u, (x, y) => (x + y) >> bits],
    ['ISubBorrow', u, (x, y) => x < y],
    ['UMulExtended', u, (x, y) => (x * y) >> bits],
    ['SMulExtended', i, (x, y) => (x * y) >> bits],
  ])('the upper part of Op%s', (name, type, expected) =>
    check(`%both = Op${name} %pair %a %b %r = OpCompositeExtract %T %both 1`, type, 2, expected, {
      globals: `%pair = OpTypeStruct ${idOf(type)} ${idOf(type)}`,
    }),
  );

  test.each([u, i])('comparisons of %s', async (type) => {
    const orders = { LessThan: (x, y) => x < y, LessThanEqual: (x, y) => x <= y, GreaterThan: (x, y) => x > y };
    for (const [name, expected] of Object.entries(orders)) {
      const body = `%holds = Op${type === u ? 'U' : 'S'}${name} %bool %a %b %r = OpSelect %u32 %holds %u1 %u0`;
      await expectResults(body, 'u32', [type, type], rowsOf([type, type]), expected);
    }
  });

  test('division by constants', async () => {
    for (const divisor of [1n, 3n, 8n, -1n, -4n, 1n << (bits - 1n), (1n << (bits / 2n)) + 1n]) {
      for (const type of [u, i]) {
        const y = wrap(type, divisor);
        const [divide, modulo] = type === u ? ['UDiv', 'UMod'] : ['SDiv', 'SMod'];
        const body = `%q = Op${divide} %T %a %k %m = Op${modulo} %T %a %k %r = OpISub %T %q %m`;
        const expected = (x) => dividing(() => x / y - (((x % y) + y) % y))(x, y);
        await check(body, type, 1, expected, { globals: `%k = OpConstant ${idOf(type)} ${y}` });
      }
    }
  });

  test('bit fields', async () => {
    const fields = (type) =>
      rowsOf([type, type], 500).map((row, n) => {
        const offset = BigInt(n % (width + 1));
        return [...row, offset, BigInt(n >> 2) % (bits - offset + 1n)];
      });
    const checkField = (body, type, expected) =>
      expectResults(body.replace('%T', idOf(type)), type, [type, type, 'u32', 'u32'], fields(type), expected);
    await checkField('%r = OpBitFieldUExtract %T %a %c %d', u, (x, _, at, n) => BigInt.asUintN(Number(n), x >> at));
    await checkField('%r = OpBitFieldSExtract %T %a %c %d', i, (x, _, at, n) => BigInt.asIntN(Number(n), x >> at));
    await checkField('%r = OpBitFieldInsert %T %a %b %c %d', u, (x, y, at, n) => {
      const mask = ((1n << n) - 1n) << at;
      return (x & ~mask) | ((y << at) & mask);
    });
  });

  test.each([8, 16, 32, 64].filter((other) => other !== width))('conversion to %i bits', async (other) => {
    await expectResults(`%r = OpUConvert ${idOf(`u${other}`)} %a`, `u${other}`, [u], rowsOf([u]), (x) => x);
    await expectResults(`%r = OpSConvert %i${other} %a`, `i${other}`, [i], rowsOf([i]), (x) => x);
  });
});
