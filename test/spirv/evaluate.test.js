// The product's arithmetic on constants against that of the tests' interpreter, which was written apart from it.
import { expect, test } from 'vitest';
import { formatNamed } from '../../src/base/numeric/formats.ts';
import { evaluate } from '../../src/spirv/evaluate.ts';
import { Op } from '../../src/spirv/generated/enums.ts';
import { BOOLEAN, calculate, FLOATS, integerFormat, wrap } from '../support/arithmetic.js';
import { Random } from '../support/random-expressions.js';

const SIGNED = ['i8', 'i16', 'i32', 'i64'];
const UNSIGNED = ['u8', 'u16', 'u32', 'u64'];
const INTEGERS = [...SIGNED, ...UNSIGNED];
const FORMATS = {
  bool: BOOLEAN,
  ...Object.fromEntries(INTEGERS.map((name) => [name, integerFormat(Number(name.slice(1)), SIGNED.includes(name))])),
  f16: FLOATS[16],
  f32: FLOATS[32],
  f64: FLOATS[64],
  bf16: FLOATS.BFloat16KHR,
  e4m3: FLOATS.Float8E4M3EXT,
  e5m2: FLOATS.Float8E5M2EXT,
};
const REALS = Object.keys(FORMATS).filter((name) => FORMATS[name].kind === 'float');

const alike = (names) => names.map((name) => [name, name]);
const across = (froms, tos) => froms.flatMap((from) => tos.map((to) => [from, to]));
const ORDERS = ['LessThan', 'LessThanEqual', 'GreaterThan', 'GreaterThanEqual'];

// biome-ignore format: a table
const GROUPS = [
  ['SNegate IAdd ISub IMul UDiv SDiv UMod SRem SMod Not BitwiseAnd BitwiseOr BitwiseXor BitCount BitReverse', alike(INTEGERS)],
  ['ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic', alike(INTEGERS)],
  [`IEqual INotEqual ${ORDERS.map((order) => `S${order} U${order}`).join(' ')}`, across(INTEGERS, ['bool'])],
  ['LogicalNot LogicalAnd LogicalOr LogicalEqual LogicalNotEqual', alike(['bool'])],
  ['FNegate FAdd FSub FMul FDiv', alike(REALS)],
  [`FOrdEqual FUnordNotEqual IsNan IsInf ${ORDERS.map((order) => `FOrd${order}`).join(' ')}`, across(REALS, ['bool'])],
  ['SConvert UConvert', across(INTEGERS, INTEGERS)],
  ['FConvert', across(REALS, REALS)],
  ['ConvertFToS', across(REALS, SIGNED)],
  ['ConvertFToU', across(REALS, UNSIGNED)],
  ['ConvertSToF', across(SIGNED, REALS)],
  ['ConvertUToF', across(UNSIGNED, REALS)],
];

/** Runs of ones and zeros at both ends make edges and ties. */
function randomValue(random, format) {
  const bits = (BigInt(random.word()) << 32n) | BigInt(random.word());
  const run =
    BigInt.asIntN(random.below(format.width + 1), bits) << BigInt(random.below(2) * random.below(format.width));
  return wrap(format, random.below(3) ? run : bits);
}

const isNan = (format, value) => format.kind === 'float' && calculate('IsNan', BOOLEAN, format, value) === 1;

test.each(GROUPS.flatMap(([names, pairs]) => names.split(' ').map((name) => [name, pairs])))('%s', (name, pairs) => {
  const random = new Random(0);
  const wrong = pairs.flatMap(([from, to]) =>
    Array.from({ length: 200 }, () => {
      const [x, y] = [0, 1].map(() => randomValue(random, FORMATS[from]));
      const found = evaluate(Op[name], formatNamed(to), formatNamed(from), x, y);
      const wanted = calculate(name, FORMATS[to], FORMATS[from], x, y);
      const agree = found === wanted || (isNan(FORMATS[to], found) && isNan(FORMATS[to], wanted));
      return agree ? [] : { from, to, x, y, found, wanted };
    }).flat(),
  );
  expect(wrong.slice(0, 3)).toEqual([]);
});
