// Operators and conversions. In SPIR-V the instruction says whether integers are signed, and in WGSL their type does. So
// an operand is converted where its sign matters and is the wrong one.
import { Op } from '../../../generated/enums.js';
import {
  binary,
  bitcast,
  builtin,
  construct,
  convert,
  literal,
  not,
  partsOf,
  select,
  signed,
  unary,
  unsigned,
} from '../../tree/expressions.js';
import { type Expression, Phase } from '../../tree/nodes.js';
import { assign, branch, local } from '../../tree/statements.js';
import { F32, I32, Shape, U32, vectorOf, type WgslType } from '../../tree/types.js';
import type { Rule, RuleRows } from '../body.js';
import { classify, highProduct, modulo } from '../helpers.js';

export type Operation = (type: WgslType, ...operands: Expression[]) => Expression;

/** A rule for an instruction whose operands are all values. */
export const pure =
  (operation: Operation): Rule =>
  (body, { operands }, type) =>
    operation(type, ...operands.map(body.value));

/** Calls a built-in function, with integers of one sign if that is given. */
export const named =
  (name: string, sign?: WgslType): Operation =>
  (type, ...operands) =>
    sign
      ? builtin(
          name,
          type.of(sign),
          operands.map((operand) => convert(operand, sign)),
        )
      : builtin(name, type, operands);

/** Where the sign does not matter, the operands take that of the result, or of the one that is not a constant. */
function infix(operator: string, sign?: WgslType): Rule {
  return pure((type, a, b) => {
    if (!a.type.isInteger) return binary(operator, a, b, type);
    const scalar = sign ?? (type.isInteger ? type : a.phase === Phase.Const ? b.type : a.type).scalar;
    return binary(operator, convert(a, scalar), convert(b, scalar));
  });
}

/** Holds also where an operand is NaN. */
const unordered = (opposite: string): Rule => pure((type, a, b) => not(binary(opposite, a, b, type)));
const logical = (operator: string): Rule =>
  pure((type, a, b) => binary(type.count === 1 ? operator + operator : operator, a, b));
const shift = (operator: string, sign?: WgslType): Rule =>
  pure((type, a, b) => binary(operator, convert(a, sign ?? type.scalar), unsigned(b)));
const conversion = (from: WgslType | null, to?: WgslType): Rule =>
  pure((type, a) => convert(from ? convert(a, from) : a, to ?? type.scalar));

function signedModulo(_: WgslType, dividend: Expression, divisor: Expression): Expression {
  const [a, b] = [signed(dividend), signed(divisor)];
  // The initialiser of an override cannot call a function.
  return Math.max(a.phase, b.phase) === Phase.Override
    ? binary('%', binary('+', binary('%', a, b), b), b)
    : modulo(a, b);
}

function reinterpret(type: WgslType, value: Expression): Expression {
  return type.isInteger && value.type.isInteger ? value : bitcast(value, type);
}

const choose: Rule = (body, { operands }, type) => {
  const [condition, whenTrue, whenFalse] = operands.map(body.value);
  if (type.shape <= Shape.Vector) {
    const isBit = type.count === condition.type.count && whenTrue.number === 1 && Object.is(whenFalse.number, 0);
    return isBit ? convert(condition, type) : select(condition, whenTrue, whenFalse);
  }
  const chosen = local(type);
  body.block.push(branch(condition, [assign(chosen, whenTrue)], [assign(chosen, whenFalse)]));
  return chosen;
};

/** For the instructions that give a struct of a low word and a high one. */
function extended(words: (a: Expression, b: Expression) => Expression[]): Rule {
  return pure((type, a, b) =>
    construct(
      type,
      words(unsigned(a), unsigned(b)).map((word) => convert(word, type.part(0).scalar)),
    ),
  );
}

/** Read as unsigned, a negative factor adds the other one to the high word. */
function signedHighProduct(a: Expression, b: Expression): Expression {
  const excess = (x: Expression, y: Expression): Expression => binary('*', binary('>>', x, literal(x.type, 31)), y);
  return binary('-', binary('-', highProduct(a, b), excess(a, b)), excess(b, a));
}

/** A scalar holds four bytes. */
function integerDot(...signs: WgslType[]): Rule {
  return (body, { operands }, type) => {
    const [a, b] = signs.map((sign, i) => {
      const factor = body.value(operands[i]);
      return factor.type.count > 1
        ? factor
        : builtin(sign === I32 ? 'unpack4xI8' : 'unpack4xU8', vectorOf(sign, 4), [unsigned(factor)]);
    });
    const isPacked = body.typeOf(operands[0]).isScalar && signs[0] === signs[1];
    if (isPacked)
      return builtin(signs[0] === I32 ? 'dot4I8Packed' : 'dot4U8Packed', signs[0], [a.operands[0], b.operands[0]]);
    return builtin('dot', type, [convert(a, type), convert(b, type)]);
  };
}

const derivative = (name: string): Rule =>
  pure((type, value) => convert(builtin(name, type.of(F32), [convert(value, F32)]), type.scalar));
const extractBits = (sign: WgslType): Rule =>
  pure((type, base, ...range) => builtin('extractBits', type.of(sign), [convert(base, sign), ...range.map(unsigned)]));

// biome-ignore format: a table
export const arithmeticRules = (): RuleRows => [
  [infix('+'), Op.IAdd, Op.FAdd],
  [infix('-'), Op.ISub, Op.FSub],
  [infix('*'), Op.IMul, Op.FMul, Op.VectorTimesScalar, Op.MatrixTimesScalar],
  [infix('*'), Op.VectorTimesMatrix, Op.MatrixTimesVector, Op.MatrixTimesMatrix],
  [infix('/', I32), Op.SDiv, Op.FDiv],
  [infix('/', U32), Op.UDiv],
  [infix('%', I32), Op.SRem, Op.FRem],
  [infix('%', U32), Op.UMod],
  [pure(signedModulo), Op.SMod],
  [pure((_, a, b) => modulo(a, b)), Op.FMod],
  [pure((_, a) => unary('-', signed(a))), Op.SNegate],
  [pure((_, a) => unary('-', a)), Op.FNegate],
  [pure(named('fma')), Op.FmaKHR],
  [pure(named('dot')), Op.Dot],
  [pure(named('transpose')), Op.Transpose],
  [pure((type, a, b) => construct(type, partsOf(b).map((factor) => binary('*', a, factor)))), Op.OuterProduct],
  [extended((a, b) => [binary('+', a, b), binary('<', binary('+', a, b), a)]), Op.IAddCarry],
  [extended((a, b) => [binary('-', a, b), binary('<', a, b)]), Op.ISubBorrow],
  [extended((a, b) => [binary('*', a, b), highProduct(a, b)]), Op.UMulExtended],
  [extended((a, b) => [binary('*', a, b), signedHighProduct(a, b)]), Op.SMulExtended],
  [integerDot(I32, I32), Op.SDot],
  [integerDot(U32, U32), Op.UDot],
  [integerDot(I32, U32), Op.SUDot],

  [infix('&'), Op.BitwiseAnd],
  [infix('|'), Op.BitwiseOr],
  [infix('^'), Op.BitwiseXor],
  [pure((_, a) => unary('~', a)), Op.Not],
  [shift('<<'), Op.ShiftLeftLogical],
  [shift('>>', U32), Op.ShiftRightLogical],
  [shift('>>', I32), Op.ShiftRightArithmetic],
  [pure((_, a) => builtin('countOneBits', a.type, [a])), Op.BitCount],
  [pure(named('reverseBits')), Op.BitReverse],
  [extractBits(I32), Op.BitFieldSExtract],
  [extractBits(U32), Op.BitFieldUExtract],
  [pure((type, a, b, ...range) => builtin('insertBits', type, [a, b, ...range.map(unsigned)])), Op.BitFieldInsert],

  [infix('=='), Op.IEqual, Op.FOrdEqual, Op.LogicalEqual],
  [infix('!='), Op.INotEqual, Op.FUnordNotEqual, Op.LogicalNotEqual],
  [infix('<', I32), Op.SLessThan, Op.FOrdLessThan],
  [infix('>', I32), Op.SGreaterThan, Op.FOrdGreaterThan],
  [infix('<=', I32), Op.SLessThanEqual, Op.FOrdLessThanEqual],
  [infix('>=', I32), Op.SGreaterThanEqual, Op.FOrdGreaterThanEqual],
  [infix('<', U32), Op.ULessThan],
  [infix('>', U32), Op.UGreaterThan],
  [infix('<=', U32), Op.ULessThanEqual],
  [infix('>=', U32), Op.UGreaterThanEqual],
  [unordered('>='), Op.FUnordLessThan],
  [unordered('<='), Op.FUnordGreaterThan],
  [unordered('>'), Op.FUnordLessThanEqual],
  [unordered('<'), Op.FUnordGreaterThanEqual],
  [pure((_, a, b) => binary('|', binary('<', a, b), binary('>', a, b))), Op.FOrdNotEqual],
  [pure((_, a, b) => not(binary('|', binary('<', a, b), binary('>', a, b)))), Op.FUnordEqual],
  [pure((_, a) => classify('isnan', a)), Op.IsNan],
  [pure((_, a) => classify('isinf', a)), Op.IsInf],
  [logical('&'), Op.LogicalAnd],
  [logical('|'), Op.LogicalOr],
  [pure((_, a) => not(a)), Op.LogicalNot],
  [pure(named('any')), Op.Any],
  [pure(named('all')), Op.All],
  [choose, Op.Select],

  [conversion(null), Op.FConvert, Op.SConvert, Op.UConvert],
  [conversion(null, I32), Op.ConvertFToS],
  [conversion(null, U32), Op.ConvertFToU],
  [conversion(I32), Op.ConvertSToF],
  [conversion(U32), Op.ConvertUToF],
  [pure(reinterpret), Op.Bitcast],
  [pure(named('quantizeToF16')), Op.QuantizeToF16],
  [pure((_, value) => value), Op.ExpectKHR],
  [() => undefined, Op.AssumeTrueKHR],

  [derivative('dpdx'), Op.DPdx],
  [derivative('dpdy'), Op.DPdy],
  [derivative('fwidth'), Op.Fwidth],
  [derivative('dpdxFine'), Op.DPdxFine],
  [derivative('dpdyFine'), Op.DPdyFine],
  [derivative('fwidthFine'), Op.FwidthFine],
  [derivative('dpdxCoarse'), Op.DPdxCoarse],
  [derivative('dpdyCoarse'), Op.DPdyCoarse],
  [derivative('fwidthCoarse'), Op.FwidthCoarse],
];
