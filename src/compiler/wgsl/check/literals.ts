import { decodeFloat, floatFromDecimal } from '../../../base/numeric/float.js';
import { floatFromHex } from '../../../base/numeric/hex-float.js';
import { FALSE, TRUE } from '../../semantics/constants.js';
import { Constant } from '../../semantics/tree.js';
import { F16, F32, I32, U32 } from '../../semantics/types.js';
import type { Literal } from '../syntax/ast.js';
import { Token } from '../syntax/tokens.js';
import type { Context } from './context.js';
import { noteRoundedDown } from './conversions.js';
import { ABSTRACT_FLOAT, ABSTRACT_INT, nameOf } from './types.js';
import { inPhase, Phase, type Value } from './values.js';

function integer({ text }: Literal): Constant | string {
  const suffix = text[text.length - 1];
  if (suffix !== 'i' && suffix !== 'u') {
    // Parsing a bigint is slow, and a short number is exact as a double.
    const value = BigInt(text.length < 15 ? Number(text) : text);
    return value <= 0x7fff_ffff_ffff_ffffn ? new Constant(ABSTRACT_INT, value, null) : nameOf(ABSTRACT_INT);
  }
  const [type, value] = [suffix === 'i' ? I32 : U32, Number(text.slice(0, -1))];
  return value < 2 ** (type === I32 ? 31 : 32) ? new Constant(type, value, null) : type.name;
}

function float(context: Context, literal: Literal): Constant | string {
  const { text } = literal;
  const isHex = text[1] === 'x' || text[1] === 'X';
  const hasPower = isHex && /p/i.test(text);
  // Without a power, a last `f` of a hexadecimal number is a digit.
  const suffix = isHex && !hasPower ? '' : text[text.length - 1];
  const type = suffix === 'f' ? F32 : suffix === 'h' ? F16 : ABSTRACT_FLOAT;
  if (type === F16) context.requireExtension('f16', literal, "a number that ends in 'h'");
  const digits = type === ABSTRACT_FLOAT ? text : text.slice(0, -1);
  const hex = hasPower ? digits : `${digits}p0`;
  const bits = isHex ? floatFromHex(type.format, hex) : floatFromDecimal(type.format, digits);
  if (bits === undefined || !Number.isFinite(decodeFloat(type.format, bits))) return nameOf(type);
  if (!isHex && type !== ABSTRACT_FLOAT) noteRoundedDown(context, Number(digits), type, literal);
  const isRounded =
    isHex &&
    decodeFloat(type.format, bits) !==
      decodeFloat(ABSTRACT_FLOAT.format, floatFromHex(ABSTRACT_FLOAT.format, hex) ?? 0n);
  return isRounded ? type.name : new Constant(type, bits, null);
}

export function checkLiteral(context: Context, literal: Literal): Value {
  const { token } = literal;
  const constant =
    token === Token.Integer
      ? integer(literal)
      : token === Token.Float
        ? float(context, literal)
        : token === Token.True
          ? TRUE
          : FALSE;
  return typeof constant === 'string'
    ? context.error(literal, `'${constant}' cannot hold ${literal.text}`)
    : inPhase(constant, Phase.Const);
}
