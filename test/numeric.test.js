import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeFloat, encodeFloat, floatFromDecimal, floatFromInteger } from '../src/base/numeric/float.ts';
import {
  BF16,
  E2M1,
  E2M3,
  E3M2,
  E4M3,
  E5M2,
  F16,
  F32,
  F64,
  I8,
  I16,
  I32,
  MXINT8,
  U8,
  U32,
  U64,
  UE8M0,
} from '../src/base/numeric/formats.ts';
import { convertScalar, reinterpret, wrap } from '../src/base/numeric/scalar.ts';
import { floatBits } from './support/shaders.js';

/** The textbook reading of a sign, an exponent and a fraction, written apart from the code under test. */
const textbook = (exponentBits, fractionBits, specials) => (code) => {
  const fraction = code % 2 ** fractionBits;
  const exponent = (code >> fractionBits) % 2 ** exponentBits;
  const sign = code >> (exponentBits + fractionBits) ? -1 : 1;
  const isTop = exponent === 2 ** exponentBits - 1;
  if (isTop && specials === 'ieee') return fraction ? Number.NaN : sign * Infinity;
  if (isTop && specials === 'nan' && fraction === 2 ** fractionBits - 1) return Number.NaN;
  const bias = 2 ** (exponentBits - 1) - 1;
  return sign * (fraction / 2 ** fractionBits + Math.sign(exponent)) * 2 ** (Math.max(exponent, 1) - bias);
};

describe.each([
  ['f16', F16, textbook(5, 10, 'ieee'), 65504],
  ['bfloat16', BF16, textbook(8, 7, 'ieee'), 255 * 2 ** 120],
  ['e5m2', E5M2, textbook(5, 2, 'ieee'), 57344],
  ['e4m3', E4M3, textbook(4, 3, 'nan'), 448],
  ['e3m2', E3M2, textbook(3, 2), 28],
  ['e2m3', E2M3, textbook(2, 3), 7.5],
  ['e2m1', E2M1, textbook(2, 1), 6],
  ['ue8m0', UE8M0, (code) => (code === 255 ? Number.NaN : 2 ** (code - 127)), 2 ** 127],
  ['mxint8', MXINT8, (code) => ((code << 24) >> 24) / 64, 127 / 64],
])('%s', (_, format, meaning, largest) => {
  const codes = Array.from({ length: 2 ** format.width }, (_, code) => code);
  const finite = codes.filter((code) => Number.isFinite(meaning(code)));

  test('decodes every code', () => {
    expect(codes.filter((code) => !Object.is(decodeFloat(format, code), meaning(code)))).toEqual([]);
  });

  test('encodes every value as itself', () => {
    expect(codes.filter((code) => !Number.isNaN(meaning(code)) && encodeFloat(format, meaning(code)) !== code)).toEqual(
      [],
    );
  });

  test('rounds to the nearer of every two neighbours, and ties to even', () => {
    const ordered = finite.toSorted((a, b) => meaning(a) - meaning(b) || b - a);
    const wrong = ordered.slice(1).filter((high, i) => {
      const low = ordered[i];
      const [middle, nudge] = [(meaning(low) + meaning(high)) / 2, (meaning(high) - meaning(low)) / 2 ** 30];
      // With no fraction bits, the even significand of a tie is the 2 above.
      const even = format === UE8M0 || low % 2 ? high : low;
      return (
        nudge > 0 &&
        [middle - nudge, middle, middle + nudge].map((value) => encodeFloat(format, value)).join() !==
          [low, even, high].join()
      );
    });
    expect(wrong).toEqual([]);
  });

  test('saturates to its largest value', () => {
    expect([largest * 4, Infinity].map((value) => decodeFloat(format, encodeFloat(format, value, true)))).toEqual([
      largest,
      largest,
    ]);
  });
});

test.each([
  [F16, 65519.99, 65504],
  [F16, 65520, Infinity],
  [E5M2, -61440, -Infinity],
  [E4M3, 464, 448],
  [E4M3, 465, Number.NaN],
  [E2M1, -100, -6],
  [MXINT8, -3, -2],
])('overflow follows the format (%#)', (format, value, expected) => {
  expect(decodeFloat(format, encodeFloat(format, value))).toBe(expected);
});

test('f32 rounds as the hardware does, and f64 is kept whole', () => {
  fc.assert(
    fc.property(fc.oneof(fc.double({ noNaN: true }), fc.double({ min: 1e-46, max: 1e39, noNaN: true })), (value) => {
      expect(encodeFloat(F32, value)).toBe(floatBits(value));
      expect(decodeFloat(F64, encodeFloat(F64, value))).toBe(value);
    }),
    { numRuns: 5000 },
  );
});

test('decimals and 64-bit integers are rounded once', () => {
  expect(floatFromDecimal(F32, '1.00000005960464477539062500001')).toBe(0x3f800001);
  expect(floatFromDecimal(F32, '1.000000059604644775390625')).toBe(0x3f800000);
  expect(floatFromDecimal(F16, '-1.00048828125000000000000001')).toBe(0xbc01);
  expect(decodeFloat(F32, floatFromInteger(F32, 2n ** 60n + 2n ** 36n + 1n))).toBe(2 ** 60 + 2 ** 37);
});

test('integers wrap, floats truncate, and bits regroup with the first lowest', () => {
  expect([wrap(I8, 200), wrap(U8, -1), wrap(U64, -1)]).toEqual([-56, 255, 2n ** 64n - 1n]);
  expect([-2.9, 1e20, Number.NaN].map((value) => convertScalar(F32, I32, floatBits(value)))).toEqual([
    -2, 0x7fffffff, 0,
  ]);
  expect(reinterpret(I16, U32, [-1, 2])).toEqual([0x2ffff]);
});
