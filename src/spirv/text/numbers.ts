// Numbers as the SPIRV-Tools dialect writes them.
import { decodeFloat, exponentOf, floatFromDecimal } from '../../base/numeric/float.js';
import { F32, F64, type NumberFormat, type Scalar } from '../../base/numeric/formats.js';
import { floatFromHex, floatToHex } from '../../base/numeric/hex-float.js';
import { floatFormat, literalWordCount } from '../definitions.js';
import { Op } from '../generated/enums.js';
import { scalarWords } from '../literals.js';
import type { Instruction } from '../module.js';
import { plainNumber } from './scanner.js';

/** What C's `%g` prints. Unlike JavaScript's own methods, it rounds a tie to even. */
function general(magnitude: number, precision: number): string {
  const [exact, exactPower] = magnitude.toExponential(precision + 40).split('e');
  const isTieToEven = /^[02468]50*$/.test(exact.slice(precision));
  const [rounded, power] = isTieToEven
    ? [exact.slice(0, precision + 1), exactPower]
    : magnitude.toExponential(precision - 1).split('e');
  const exponent = Number(power);
  const digits = rounded.replace('.', '').replace(/0+$/, '');
  const withPoint = (at: number): string =>
    digits.length > at ? `${digits.slice(0, at)}.${digits.slice(at)}` : digits.padEnd(at, '0');
  if (exponent < -4 || exponent >= precision) return `${withPoint(1)}e${power[0]}${power.slice(1).padStart(2, '0')}`;
  return exponent < 0 ? `0.${'0'.repeat(-exponent - 1)}${digits}` : withPoint(exponent + 1);
}

export function formatFloat(format: NumberFormat, bits: Scalar): string {
  if (format !== F32 && format !== F64) return floatToHex(format, bits);
  const value = decodeFloat(format, bits);
  if (Number.isInteger(value) && Math.abs(value) < 1e9) return Object.is(value, -0) ? '-0' : `${value}`;
  const isNormal = Number.isFinite(value) && exponentOf(Math.abs(value)) >= format.minExponent;
  return isNormal
    ? `${value < 0 ? '-' : ''}${general(Math.abs(value), format === F32 ? 9 : 17)}`
    : floatToHex(format, bits);
}

/** The literal at `words[at]`. One of a type with no notation is given as raw words. */
export function formatLiteral(type: Instruction, words: readonly number[], at: number): string {
  const count = literalWordCount(type);
  const format = type.opcode === Op.TypeFloat ? floatFormat(type) : null;
  if (format === undefined || count > 2) return `!${words.slice(at, at + count).join(' !')}`;
  const bits = count === 1 ? words[at] : (BigInt(words[at + 1]) << 32n) | BigInt(words[at]);
  if (format) return formatFloat(format, bits);
  if (type.operands[1] === 0) return `${bits}`;
  return `${typeof bits === 'number' ? bits | 0 : BigInt.asIntN(64, bits)}`;
}

const DECIMAL_FLOAT = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** Undefined for a text that is no float, or is out of the format's range. */
export function parseFloatBits(format: NumberFormat, text: string): Scalar | undefined {
  if (!DECIMAL_FLOAT.test(text)) return floatFromHex(format, text);
  const bits = floatFromDecimal(format, text);
  const held = decodeFloat(format, bits);
  // A format with no infinity gives its largest value instead, and one with no sign its smallest.
  const hasSaturated =
    held !== 0 && (Number(text) / held < 0 || Math.abs(Number(text)) >= 2 ** (exponentOf(Math.abs(held)) + 1));
  return Number.isFinite(held) && !hasSaturated ? bits : undefined;
}

/** Reads decimal, hexadecimal and octal as C does. Hexadecimal may give the bits of a negative number. */
export function parseInteger(text: string, width: number, isSigned: boolean): Scalar | undefined {
  const plain = width === 32 ? plainNumber(text) : -1;
  if (plain >= 0 && plain <= 0x7fffffff) return plain;
  const match = /^([+-]?)(?:(0x[\da-f]{1,32})|0([0-7]{1,32})|(0|[1-9]\d{0,31}))$/i.exec(text);
  if (!match) return undefined;
  const [, sign, hex, octal, decimal] = match;
  const value = BigInt(hex ?? decimal ?? `0o${octal}`) * (sign === '-' ? -1n : 1n);
  const held = isSigned ? BigInt.asIntN(width, value) : BigInt.asUintN(width, value);
  if (held !== value && !(hex && BigInt.asUintN(width, value) === value)) return undefined;
  return width > 32 ? held : Number(held);
}

export function parseLiteral(type: Instruction, text: string): number[] | undefined {
  const [width, signedness] = type.operands;
  const format = type.opcode === Op.TypeFloat ? floatFormat(type) : null;
  if (format === undefined || width > 64) return undefined;
  const value = format ? parseFloatBits(format, text) : parseInteger(text, width, signedness !== 0);
  return value === undefined ? undefined : scalarWords(value);
}

export function describeNumberType(type: Instruction): string {
  const [width, signedness] = type.operands;
  if (type.opcode === Op.TypeFloat) return floatFormat(type)?.name ?? `a float of ${width} bits`;
  return `${signedness ? 'i' : 'u'}${width}`;
}
