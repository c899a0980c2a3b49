import { decodeFloat, encodeFloat, floatFromInteger } from './float.js';
import { type NumberFormat, NumberKind, type Scalar } from './formats.js';

/** The low bits of an integer, read as `format`. For a float format they are its bit pattern. */
export function wrap(format: NumberFormat, value: Scalar): Scalar {
  const { width } = format;
  const signed = format.kind === NumberKind.Signed;
  if (width === 64) return signed ? BigInt.asIntN(64, BigInt(value)) : BigInt.asUintN(64, BigInt(value));
  const top = (typeof value === 'number' ? value : Number(BigInt.asIntN(32, value))) << (32 - width);
  return signed ? top >> (32 - width) : top >>> (32 - width);
}

/** The nearest value to an integer that the integer format can hold. */
export function saturate(format: NumberFormat, value: bigint): Scalar {
  const signed = format.kind === NumberKind.Signed;
  const limit = 1n << BigInt(signed ? format.width - 1 : format.width);
  const lowest = signed ? -limit : 0n;
  return wrap(format, value < lowest ? lowest : value >= limit ? limit - 1n : value);
}

export function toNumber(format: NumberFormat, value: Scalar): number {
  return format.kind === NumberKind.Float ? decodeFloat(format, value) : Number(value);
}

/** Rounds to a float format; truncates and saturates to an integer one, where NaN becomes 0. */
export function fromNumber(format: NumberFormat, value: number): Scalar {
  if (format.kind === NumberKind.Float) return encodeFloat(format, value);
  if (format.kind === NumberKind.Bool) return value === 0 ? 0 : 1;
  return saturate(format, BigInt(Math.trunc(Math.max(-1e20, Math.min(value, 1e20))) || 0));
}

export function convertScalar(from: NumberFormat, to: NumberFormat, value: Scalar): Scalar {
  if (from === to) return value;
  if (from.kind === NumberKind.Float || to.kind === NumberKind.Bool) return fromNumber(to, toNumber(from, value));
  return to.kind === NumberKind.Float ? floatFromInteger(to, value) : wrap(to, value);
}

/** Reads the bits of `values` as values of another format. The first component holds the lowest bits. */
export function reinterpret(from: NumberFormat, to: NumberFormat, values: readonly Scalar[]): Scalar[] {
  if (from.width === to.width) return values.map((value) => wrap(to, value));
  const bits = values.reduceRight<bigint>(
    (high, low) => (high << BigInt(from.width)) | BigInt.asUintN(from.width, BigInt(low)),
    0n,
  );
  const length = (values.length * from.width) / to.width;
  return Array.from({ length }, (_, i) => wrap(to, bits >> BigInt(i * to.width)));
}
