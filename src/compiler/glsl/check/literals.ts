import { Limit } from '../../../base/limits.js';
import { floatFromDecimal } from '../../../base/numeric/float.js';
import { wrap } from '../../../base/numeric/scalar.js';
import type { Span } from '../../../base/source.js';
import { Constant, type Expression, Text } from '../../semantics/tree.js';
import {
  E2M1,
  E2M3,
  E3M2,
  F16,
  F32,
  F64,
  I32,
  integerOf,
  isFloat,
  MXINT8,
  Trait,
  type Type,
  U32,
  UE8M0,
} from '../../semantics/types.js';
import { carrying } from '../../semantics/unrounded.js';
import type { Token } from '../preprocess/tokens.js';
import type { Context } from './context.js';
import { keepsDigits } from './folding.js';
import { scalarNames } from './type-names.js';

const SMALL_INTEGER = /^(?:0|[1-9]\d{0,8}|0x[\da-f]{1,8})$/i;
const INTEGER = /^(0x[\da-f]+|\d+)(u?)([sl]?)$/i;
const FLOAT = /^((?:\d+\.\d*|\.\d+)(?:e[+-]?\d+)?|\d+e[+-]?\d+)(\w*)$/i;

function floatType(suffix: string): Type | null {
  // biome-ignore format: a table
  switch (suffix.toLowerCase()) {
    case '': case 'f': return F32;
    case 'lf': return F64;
    case 'hf': return F16;
    default: return [E2M1, E3M2, E2M3, UE8M0, MXINT8].find(({ format }) => suffix === `f${format.name}`) ?? null;
  }
}

/** The value, or what is wrong with the text. */
function parseNumber(text: string): Constant | string {
  // Nearly every number is one of these, and tables hold thousands.
  if (SMALL_INTEGER.test(text)) return new Constant(I32, Number(text) | 0, null);
  if (text.length > Limit.TokenLength) return `a number can have at most ${Limit.TokenLength} characters`;
  const integer = INTEGER.exec(text);
  if (integer) {
    const [, digits, unsigned, size] = integer;
    if (/^0\d*[89]/.test(digits)) return `'${text}' starts with 0, so it is octal and cannot have the digits 8 or 9`;
    const type = integerOf(size === '' ? 32 : size.toLowerCase() === 's' ? 16 : 64, unsigned === '');
    const value = BigInt(digits.replace(/^0(?=\d)/, '0o'));
    if (value >> BigInt(type.format.width) !== 0n) return `'${text}' does not fit in ${type.format.width} bits`;
    return new Constant(type, wrap(type.format, value), null);
  }
  const float = FLOAT.exec(text);
  const type = float && floatType(float[2]);
  if (float && type === F32) return carrying(type, Number(float[1]));
  if (float && type) return new Constant(type, floatFromDecimal(type.format, float[1]), null);
  return /^\d+(f|hf|lf)$/i.test(text)
    ? `a floating-point number needs a point or an exponent, as in '${text.replace(/\d+/, '$&.0')}'`
    : `'${text}' is not a number`;
}

export function numberLiteral(context: Context, token: Token, span: Span): Expression {
  const literal = token.literal ?? parseNumber(token.text);
  if (typeof literal === 'string') return context.error(span, literal);
  token.literal = literal;
  const { type } = literal;
  if (type === I32 || type === U32 || type === F32) return literal;
  const gate = context.registry.find(scalarNames(type)[0])?.gate ?? null;
  // The first extension of a narrow type's gate is the one with arithmetic, which a literal needs.
  context.dialect.require(
    gate && type.traits & Trait.Narrow ? gate.slice(0, 1) : gate,
    span,
    `the number '${token.text}'`,
  );
  return isFloat(type) && keepsDigits(context, type) ? carrying(type, Number.parseFloat(token.text)) : literal;
}

const ESCAPES: Readonly<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

function unescaped(sequence: string): string {
  if (/^x./.test(sequence)) return String.fromCharCode(Number.parseInt(sequence.slice(1), 16));
  return /^[0-7]/.test(sequence) ? String.fromCharCode(Number.parseInt(sequence, 8)) : (ESCAPES[sequence] ?? sequence);
}

/** As in C, a zero ends the string. */
export function stringValue(token: Token): string {
  return token.text
    .slice(1, -1)
    .replace(/\\(x[\da-fA-F]{1,2}|[0-7]{1,3}|.)/g, (_, sequence: string) => unescaped(sequence))
    .split('\0')[0];
}

export function stringLiteral(context: Context, token: Token, span: Span): Expression {
  const stray = token.text
    .match(/\\(?:x[\da-fA-F]|.)/g)
    ?.find((sequence) => !/^.(?:x.|[0-7abfnrtv'"?\\])/.test(sequence));
  return stray ? context.error(span, `'${stray}' is not an escape sequence`) : new Text(stringValue(token));
}
