// Arithmetic, logic and bit operations on integers and booleans.
import { Op } from '../../spirv/generated/enums.js';
import type { Builder } from '../ir/builder.js';
import { Code, isDivision } from '../ir/codes.js';
import type { Value } from '../ir/nodes.js';
import { bitsIn, highProduct, lowOnes, reverseBits, signExtend, truncate } from '../math/bits.js';
import { reprOf } from '../math/floats.js';
import { componentwise, compose, numbersOf } from './data.js';
import type { Rule, Rules } from './lowering.js';

type Compute = (b: Builder, values: Value[], width: number) => Value;

/** Every operand is extended to the first one's size. An integer result is cut to its width. */
function integers(isSigned: boolean, compute: Compute): Rule {
  return componentwise(({ b }, values, { to, from }) => {
    const extend = (value: Value, i: number): Value =>
      b.convert(isSigned ? signExtend(b, value, from[i].width) : value, values[0].repr, isSigned);
    const result = compute(b, values.map(extend), from[0].width);
    return to.width === 1 ? result : truncate(b, b.convert(result, reprOf(to)), to.width);
  });
}

export const unsigned = (compute: Compute): Rule => integers(false, compute);
export const signed = (compute: Compute): Rule => integers(true, compute);

const plain =
  (code: Code): Compute =>
  (b, [x, y]) =>
    isDivision(code) ? b.divide(code, x, y) : b.binary(code, x, y);
const swapped =
  (code: Code): Compute =>
  (b, [x, y]) =>
    b.binary(code, y, x);

/** The count wraps at the operand's width, as on most devices. */
const shift =
  (code: Code): Compute =>
  (b, [x, count], width) =>
    b.binary(code, x, width < 32 ? b.and(count, width - 1) : count);

/** With the sign of the divisor. */
export function modulo(b: Builder, x: Value, y: Value): Value {
  const rest = b.rem(x, y);
  return b.select(b.and(b.ne(rest, 0), b.lt(b.xor(rest, y), 0)), b.add(rest, y), rest);
}

const field: Compute = (b, [base, offset, count]) => b.and(b.shrU(base, offset), lowOnes(b, count));

const signedField: Compute = (b, values, width) => {
  const spare = b.sub(bitsIn(values[0]), values[2]);
  return b.shr(b.shl(field(b, values, width), spare), spare);
};

const insertField: Compute = (b, [base, part, offset, count]) => {
  const mask = b.shl(lowOnes(b, count), offset);
  return b.or(b.and(base, b.not(mask)), b.and(b.shl(part, offset), mask));
};

/** An instruction that gives a struct of a low and a high part. */
function pair(low: Rule, high: Rule): Rule {
  return (l, site) =>
    compose(
      l,
      site.type,
      [low, high].map((rule) => rule(l, { ...site, type: site.type.members[0] }) as Value),
    );
}

const flag = (b: Builder, condition: Value, like: Value): Value => b.select(condition, b.number(like.repr, 1), 0);

const across =
  (code: Code): Rule =>
  (l, { operands }) =>
    numbersOf(l, operands[0]).reduce((x, y) => l.b.binary(code, x, y));

export const integerRules = (): Rules => ({
  [Op.IAdd]: unsigned(plain(Code.Add)),
  [Op.ISub]: unsigned(plain(Code.Sub)),
  [Op.IMul]: unsigned(plain(Code.Mul)),
  [Op.UDiv]: unsigned(plain(Code.DivU)),
  [Op.UMod]: unsigned(plain(Code.RemU)),
  [Op.SDiv]: signed(plain(Code.Div)),
  [Op.SRem]: signed(plain(Code.Rem)),
  [Op.SMod]: signed((b, [x, y]) =>
    x.most < 2 ** 31 && y.most < 2 ** 31 && bitsIn(x) === 32 ? b.remU(x, y) : modulo(b, x, y),
  ),
  [Op.SNegate]: unsigned((b, [x]) => b.neg(x)),
  [Op.IAddCarry]: pair(
    unsigned(plain(Code.Add)),
    unsigned((b, [x, y], width) => flag(b, b.ltU(truncate(b, b.add(x, y), width), x), x)),
  ),
  [Op.ISubBorrow]: pair(
    unsigned(plain(Code.Sub)),
    unsigned((b, [x, y]) => flag(b, b.ltU(x, y), x)),
  ),
  [Op.UMulExtended]: pair(
    unsigned(plain(Code.Mul)),
    unsigned((b, [x, y], width) => highProduct(b, x, y, width, false)),
  ),
  [Op.SMulExtended]: pair(
    unsigned(plain(Code.Mul)),
    signed((b, [x, y], width) => highProduct(b, x, y, width, true)),
  ),

  [Op.IEqual]: unsigned(plain(Code.Eq)),
  [Op.INotEqual]: unsigned(plain(Code.Ne)),
  [Op.ULessThan]: unsigned(plain(Code.LtU)),
  [Op.ULessThanEqual]: unsigned(plain(Code.LeU)),
  [Op.UGreaterThan]: unsigned(swapped(Code.LtU)),
  [Op.UGreaterThanEqual]: unsigned(swapped(Code.LeU)),
  [Op.SLessThan]: signed(plain(Code.Lt)),
  [Op.SLessThanEqual]: signed(plain(Code.Le)),
  [Op.SGreaterThan]: signed(swapped(Code.Lt)),
  [Op.SGreaterThanEqual]: signed(swapped(Code.Le)),

  [Op.LogicalEqual]: unsigned(plain(Code.Eq)),
  [Op.LogicalNotEqual]: unsigned(plain(Code.Ne)),
  [Op.LogicalAnd]: unsigned(plain(Code.And)),
  [Op.LogicalOr]: unsigned(plain(Code.Or)),
  [Op.LogicalNot]: unsigned((b, [x]) => b.not(x)),
  [Op.Any]: across(Code.Or),
  [Op.All]: across(Code.And),

  [Op.BitwiseAnd]: unsigned(plain(Code.And)),
  [Op.BitwiseOr]: unsigned(plain(Code.Or)),
  [Op.BitwiseXor]: unsigned(plain(Code.Xor)),
  [Op.Not]: unsigned((b, [x]) => b.not(x)),
  [Op.ShiftLeftLogical]: unsigned(shift(Code.Shl)),
  [Op.ShiftRightLogical]: unsigned(shift(Code.ShrU)),
  [Op.ShiftRightArithmetic]: signed(shift(Code.Shr)),
  [Op.BitFieldUExtract]: unsigned(field),
  [Op.BitFieldSExtract]: unsigned(signedField),
  [Op.BitFieldInsert]: unsigned(insertField),
  [Op.BitReverse]: unsigned((b, [x], width) => b.shrU(reverseBits(b, x), bitsIn(x) - width)),
  [Op.BitCount]: unsigned((b, [x]) => b.unary(Code.Popcount, x)),
});
