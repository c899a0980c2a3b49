// Floats in hexadecimal, as SPIR-V's text writes them: exactly, and with infinities and NaNs as the numbers that
// their codes would be if the top exponent were an ordinary one.
import { decodeFloat } from './float.js';
import { type NumberFormat, type Scalar, Sign } from './formats.js';

const bitLength = (value: bigint): number => value.toString(2).length;
const signBitOf = ({ width, sign }: NumberFormat): bigint => 1n << BigInt(sign === Sign.None ? width : width - 1);

export function floatToHex(format: NumberFormat, value: Scalar): string {
  const { width, fractionBits, minExponent } = format;
  const bits = BigInt.asUintN(width, BigInt(value));
  const signBit = signBitOf(format);
  const sign = bits >= signBit ? '-' : '';
  const code = sign && format.sign === Sign.TwosComplement ? 2n * signBit - bits : bits % signBit;
  // With no fraction bits there are no subnormals, so code 0 is already a normal number.
  const binade = Number(code >> BigInt(fractionBits)) + (fractionBits === 0 ? 1 : 0);
  const significand = BigInt.asUintN(fractionBits, code) + (binade > 0 ? 1n << BigInt(fractionBits) : 0n);
  if (significand === 0n) return `${sign}0x0p+0`;
  const top = bitLength(significand) - 1;
  const exponent = minExponent + Math.max(binade - 1, 0) - fractionBits + top;
  const digits = (significand << BigInt(-top & 3)).toString(16).slice(1).replace(/0+$/, '');
  return `${sign}0x1${digits && '.'}${digits}p${exponent < 0 ? '' : '+'}${exponent}`;
}

/** `value` divided by 2 to the `shift`, rounded to nearest even, and whether that lost nothing. */
function shiftRounding(value: bigint, shift: number): [bigint, boolean] {
  if (shift <= 0) return [value << BigInt(-shift), true];
  if (shift > bitLength(value)) return [0n, false];
  const kept = value >> BigInt(shift);
  const excess = (BigInt.asUintN(shift, value) << 1n) - (1n << BigInt(shift));
  return [kept + (excess > 0n || (excess === 0n && kept % 2n === 1n) ? 1n : 0n), kept << BigInt(shift) === value];
}

/** The bits for a text such as `-0x1.8p+3`, or undefined if it has another form or is out of range. */
export function floatFromHex(format: NumberFormat, text: string): Scalar | undefined {
  const match = /^([+-]?)0x([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d{1,9})$/i.exec(text);
  if (!match) return undefined;
  const [, sign, whole, fraction = '', power] = match;
  const { width, fractionBits, minExponent } = format;
  const significand = BigInt(`0x0${whole}${fraction}`);
  const scale = Number(power) - 4 * fraction.length;
  const exponent = significand === 0n ? minExponent : Math.max(scale + bitLength(significand) - 1, minExponent);
  const [steps, isExact] =
    significand === 0n ? [0n, true] : shiftRounding(significand, exponent - fractionBits - scale);
  const code = (BigInt(exponent - minExponent) << BigInt(fractionBits)) + steps - (fractionBits === 0 ? 1n : 0n);

  const signBit = signBitOf(format);
  const isComplement = sign === '-' && format.sign === Sign.TwosComplement;
  if (code < 0n || code >= signBit + (isComplement ? 1n : 0n) || (sign === '-' && format.sign === Sign.None))
    return undefined;
  const bits = isComplement ? BigInt.asUintN(width, -code) : sign === '-' ? code + signBit : code;
  const scalar = width === 64 ? bits : Number(bits);
  return isExact || Number.isFinite(decodeFloat(format, scalar)) ? scalar : undefined;
}
