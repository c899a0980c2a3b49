/**
 * A scalar as it is stored: an integer's value, a float's bit pattern, or 0 or 1 for a boolean.
 * It is a `bigint` exactly when the format is 64 bits wide. Bit patterns keep -0 and NaN payloads apart.
 */
export type Scalar = number | bigint;

export const enum NumberKind {
  Bool,
  Signed,
  Unsigned,
  Float,
}

/** What the largest codes of a float format mean. */
export const enum TopCodes {
  /** The top exponent holds infinity and the NaNs. */
  Ieee,
  /** Only the all-ones code is special: it is NaN, and stands in for infinity. */
  Nan,
  /** Every code is a number, so conversions saturate. */
  Finite,
}

export const enum Sign {
  Bit,
  None,
  TwosComplement,
}

export interface NumberFormat {
  readonly name: string;
  readonly kind: NumberKind;
  readonly width: number;
  readonly fractionBits: number;
  /** The exponent of the smallest normal number. */
  readonly minExponent: number;
  readonly top: TopCodes;
  readonly sign: Sign;
}

function integer(name: string, kind: NumberKind, width: number): NumberFormat {
  const sign = kind === NumberKind.Signed ? Sign.TwosComplement : Sign.None;
  return { name, kind, width, fractionBits: 0, minExponent: 0, top: TopCodes.Finite, sign };
}

function float(
  name: string,
  width: number,
  fractionBits: number,
  minExponent: number,
  top: TopCodes,
  sign = Sign.Bit,
): NumberFormat {
  return { name, kind: NumberKind.Float, width, fractionBits, minExponent, top, sign };
}

export const BOOL = integer('bool', NumberKind.Bool, 1);
export const I8 = integer('i8', NumberKind.Signed, 8);
export const U8 = integer('u8', NumberKind.Unsigned, 8);
export const I16 = integer('i16', NumberKind.Signed, 16);
export const U16 = integer('u16', NumberKind.Unsigned, 16);
export const I32 = integer('i32', NumberKind.Signed, 32);
export const U32 = integer('u32', NumberKind.Unsigned, 32);
export const I64 = integer('i64', NumberKind.Signed, 64);
export const U64 = integer('u64', NumberKind.Unsigned, 64);

export const F64 = float('f64', 64, 52, -1022, TopCodes.Ieee);
export const F32 = float('f32', 32, 23, -126, TopCodes.Ieee);
export const F16 = float('f16', 16, 10, -14, TopCodes.Ieee);
export const BF16 = float('bf16', 16, 7, -126, TopCodes.Ieee);
export const E5M2 = float('e5m2', 8, 2, -14, TopCodes.Ieee);
export const E4M3 = float('e4m3', 8, 3, -6, TopCodes.Nan);
export const E3M2 = float('e3m2', 6, 2, -2, TopCodes.Finite);
export const E2M3 = float('e2m3', 6, 3, 0, TopCodes.Finite);
export const E2M1 = float('e2m1', 4, 1, 0, TopCodes.Finite);
/** Powers of two only: with no fraction bits there are no subnormals, and so no zero. */
export const UE8M0 = float('ue8m0', 8, 0, -127, TopCodes.Nan, Sign.None);
/** Fixed point with steps of 1/64, which is a float whose every value is subnormal. */
export const MXINT8 = float('mxint8', 8, 7, 1, TopCodes.Finite, Sign.TwosComplement);

const FORMATS = [
  BOOL,
  I8,
  U8,
  I16,
  U16,
  I32,
  U32,
  I64,
  U64,
  F64,
  F32,
  F16,
  BF16,
  E5M2,
  E4M3,
  E3M2,
  E2M3,
  E2M1,
  UE8M0,
  MXINT8,
];

/** By the name that reflection gives it. */
export function formatNamed(name: string | undefined): NumberFormat | undefined {
  return FORMATS.find((format) => format.name === name);
}
