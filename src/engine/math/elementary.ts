// The elementary functions on `F32`. They use only IEEE operations, so every machine gives the same bits.

import type { Builder } from '../ir/builder.js';
import { Code } from '../ir/codes.js';
import { Repr, type Value } from '../ir/nodes.js';
import type { Operations } from '../ir/operations.js';
import { copySign, signBitOf } from './bits.js';

/** A minimax fit of (e^r - 1 - r) / r^2 for |r| up to ln(2) / 2. */
const EXP_TAIL = [0.49999231, 0.16667115, 0.041890239, 0.0083125113];
/** Its multiples by an exponent are exact. */
const LN2_HIGH = 355 / 512;
const LN2_LOW = Math.LN2 - LN2_HIGH;
const HALF_PI = Math.PI / 2;
/** Adding this rounds to an integer, which is then in the low bits. */
const ROUNDER = 1.5 * 2 ** 23;

const float = (b: Operations, bits: Value): Value => b.bitcast(bits, Repr.F32);
const sqrt = (b: Operations, x: Value): Value => b.unary(Code.Sqrt, x);

/** The first coefficient is the constant. */
function polynomial(b: Operations, x: Value, coefficients: readonly number[]): Value {
  let sum = b.number(Repr.F32, coefficients[coefficients.length - 1]);
  for (let i = coefficients.length - 2; i >= 0; i--) sum = b.add(b.mul(sum, x), coefficients[i]);
  return sum;
}

/** x * (1 + c0 x^2 + c1 x^4 + ...) */
function oddSeries(b: Operations, x: Value, coefficients: readonly number[]): Value {
  const square = b.mul(x, x);
  return b.add(x, b.mul(b.mul(x, square), polynomial(b, square, coefficients)));
}

/** In two halves, which a processor works on side by side. */
function smallExpMinusOne(b: Operations, r: Value): Value {
  const square = b.mul(r, r);
  const [low, high] = [0, 2].map((first) => polynomial(b, r, EXP_TAIL.slice(first, first + 2)));
  return b.add(r, b.mul(square, b.add(low, b.mul(square, high))));
}

/** The nearest integer, as a float and, plus `bias`, in the low bits of a word. */
function nearestInteger(b: Operations, x: Value, bias: number): [Value, Value] {
  const sum = b.add(x, ROUNDER + bias);
  return [b.sub(sum, ROUNDER + bias), b.asInteger(sum)];
}

/** e^x is 2^n * (1 + tail). Gives the tail, and n + bias. */
function reduceExp(b: Operations, x: Value, bias: number): [Value, Value] {
  const [n, bits] = nearestInteger(b, b.mul(x, Math.LOG2E), bias);
  return [smallExpMinusOne(b, b.sub(b.sub(x, b.mul(n, LN2_HIGH)), b.mul(n, LN2_LOW))), bits];
}

/** (1 + tail) * 2^(biased - 254), by two factors so that it can overflow and underflow. */
function scaled(b: Operations, tail: Value, biased: Value): Value {
  const half = b.shrU(biased, 1);
  return b.mul(b.mul(b.add(tail, 1), float(b, b.shl(half, 23))), float(b, b.shl(b.sub(biased, half), 23)));
}

export function exp(b: Operations, x: Value): Value {
  return scaled(b, ...reduceExp(b, b.clamp(x, -176, 89), 254));
}

export function exp2(b: Operations, x: Value): Value {
  const limited = b.clamp(x, -254, 129);
  const [n, bits] = nearestInteger(b, limited, 254);
  return scaled(b, smallExpMinusOne(b, b.mul(b.sub(limited, n), Math.LN2)), bits);
}

/** For x from 0 to 20. */
function expMinusOne(b: Operations, x: Value): Value {
  const [tail, biased] = reduceExp(b, x, 127);
  const power = float(b, b.shl(biased, 23));
  return b.add(b.mul(tail, power), b.sub(power, 1));
}

export function tanh(b: Operations, x: Value): Value {
  const grown = expMinusOne(b, b.min(b.abs(b.add(x, x)), 20));
  return copySign(b, b.div(grown, b.add(grown, 2)), x);
}

export function cosh(b: Operations, x: Value): Value {
  const root = exp(b, b.mul(b.abs(x), 0.5));
  const half = b.mul(b.mul(root, 0.5), root);
  return b.add(half, b.div(0.25, half));
}

export function sinh(b: Operations, x: Value): Value {
  const size = b.abs(x);
  const grown = expMinusOne(b, b.min(size, 10));
  return copySign(b, b.select(b.lt(size, 10), b.mul(b.add(grown, b.div(grown, b.add(grown, 1))), 0.5), cosh(b, x)), x);
}

/** x is 2^n * m, with m near 1. `join` gets n and ln(m). */
function logarithm(b: Operations, x: Value, join: (n: Value, rest: Value) => Value): Value {
  const isTiny = b.lt(x, 2 ** -126);
  const bits = b.asInteger(b.select(isTiny, b.mul(x, 2 ** 23), x));
  const n = b.shr(b.sub(bits, b.asInteger(b.number(Repr.F32, Math.SQRT1_2))), 23);
  const f = b.sub(float(b, b.sub(bits, b.shl(n, 23))), 1);
  // ln(1 + f) is 2 atanh(s), and 2s is f - fs.
  const s = b.div(f, b.add(f, 2));
  const square = b.mul(s, s);
  const rest = b.sub(f, b.mul(s, b.sub(f, b.mul(square, polynomial(b, square, [2 / 3, 2 / 5, 2 / 7, 2 / 9])))));
  const result = join(b.convert(b.sub(n, b.select(isTiny, 23, 0)), Repr.F32), rest);
  const outside = b.select(b.eq(x, 0), -Infinity, b.number(Repr.F32, NaN));
  return b.select(b.lt(0, x), b.select(b.lt(x, Infinity), result, x), outside);
}

export const log = (b: Operations, x: Value): Value =>
  logarithm(b, x, (n, rest) => b.add(b.mul(n, LN2_HIGH), b.add(rest, b.mul(n, LN2_LOW))));

export const log2 = (b: Operations, x: Value): Value => logarithm(b, x, (n, rest) => b.add(n, b.mul(rest, Math.LOG2E)));

export const pow = (b: Operations, x: Value, y: Value): Value => b.select(b.eq(y, 0), 1, exp2(b, b.mul(y, log2(b, x))));

/** ln(1 + small), or where `x` is too large to square, ln(2x). */
function inverseHyperbolic(b: Operations, small: Value, x: Value): Value {
  const isHuge = b.lt(2 ** 30, x);
  const sum = b.add(small, 1);
  const whole = log(b, b.select(isHuge, x, sum));
  const lost = b.select(b.lt(small, 2 ** 24), b.div(b.sub(small, b.sub(sum, 1)), sum), 0);
  return b.add(whole, b.select(isHuge, Math.LN2, lost));
}

export function asinh(b: Operations, x: Value): Value {
  const size = b.abs(x);
  const square = b.mul(x, x);
  return copySign(b, inverseHyperbolic(b, b.add(size, b.div(square, b.add(sqrt(b, b.add(square, 1)), 1))), size), x);
}

export function acosh(b: Operations, x: Value): Value {
  const above = b.sub(x, 1);
  return inverseHyperbolic(b, b.add(above, b.mul(sqrt(b, above), sqrt(b, b.add(x, 1)))), x);
}

export function atanh(b: Operations, x: Value): Value {
  // Beyond 1 the result is NaN, which a huge value would lose to rounding.
  const size = b.min(b.abs(x), 2);
  return copySign(b, b.mul(inverseHyperbolic(b, b.div(b.add(size, size), b.sub(1, size)), size), 0.5), x);
}

export function atan2(b: Operations, y: Value, x: Value): Value {
  const [across, up] = [b.abs(x), b.abs(y)];
  const isSteep = b.lt(across, up);
  const quotient = b.div(b.select(isSteep, across, up), b.select(isSteep, up, across));
  const ratio = b.select(b.eq(across, up), b.select(b.eq(up, 0), up, 1), quotient);
  const isFar = b.lt(Math.SQRT2 - 1, ratio);
  const series = Array.from({ length: 8 }, (_, i) => (i % 2 ? 1 : -1) / (2 * i + 3));
  const near = oddSeries(b, b.select(isFar, b.div(b.sub(ratio, 1), b.add(ratio, 1)), ratio), series);
  const octant = b.select(isFar, b.add(near, Math.PI / 4), near);
  const quadrant = b.select(isSteep, b.sub(HALF_PI, octant), octant);
  return copySign(b, b.select(b.ne(signBitOf(b, x), 0), b.sub(Math.PI, quadrant), quadrant), y);
}

const otherLeg = (b: Operations, x: Value): Value => sqrt(b, b.mul(b.sub(1, x), b.add(x, 1)));
export const asin = (b: Operations, x: Value): Value => atan2(b, x, otherLeg(b, x));
export const acos = (b: Operations, x: Value): Value => atan2(b, otherLeg(b, x), x);
export const atan = (b: Operations, x: Value): Value => atan2(b, x, b.number(Repr.F32, 1));

/** The digits of 2 / pi in base 2^24. */
const TWO_OVER_PI = [0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c, 0x439041];

/** What is left of x after a whole number of quarter turns, and the low bits of that number. */
function reduceLargeAngle(b: Operations, x: Value): Value[] {
  // The leading digits only add whole turns to a large x, so it takes four from further on.
  const bySize = (choice: (skipped: number) => number): Value =>
    [1, 2, 3, 4].reduce(
      (smaller, skipped) => b.select(b.lt(b.abs(x), 2 ** (24 * skipped + 25)), smaller, choice(skipped)),
      b.number(Repr.F32, choice(0)),
    );
  const double = (value: Value): Value => b.convert(value, Repr.F64);
  const scaled = double(
    b.mul(
      x,
      bySize((skipped) => 2 ** (-24 * skipped)),
    ),
  );
  const [first, second, third, fourth] = [0, 1, 2, 3].map((i) =>
    b.mul(scaled, double(bySize((skipped) => TWO_OVER_PI[skipped + i] * 2 ** (-24 * (i + 1))))),
  );
  const head = b.add(b.sub(first, b.mul(b.unary(Code.Nearest, b.mul(first, 0.25)), 4)), second);
  const tail = b.add(third, fourth);
  const whole = b.unary(Code.Nearest, b.add(head, tail));
  return [b.convert(b.mul(b.add(b.sub(head, whole), tail), HALF_PI), Repr.F32), b.convert(whole, Repr.I32)];
}

/** The sine of x plus each number of quarter turns. */
function sines(b: Builder, x: Value, turns: readonly number[]): Value[] {
  const [n, bits] = nearestInteger(b, b.mul(x, 1 / HALF_PI), 0);
  // The first two parts are short, so their multiples are exact.
  const [high, middle] = [201 / 128, 2029 / 2 ** 22];
  const quick = [high, middle, HALF_PI - high - middle].reduce((rest, part) => b.sub(rest, b.mul(n, part)), x);
  const [angle, quadrant] = b.choose(b.lt(8192, b.abs(x)), () => reduceLargeAngle(b, x), [quick, bits]);
  const sine = oddSeries(b, angle, [-1 / 6, 1 / 120, -1 / 5040, 1 / 362_880]);
  const cosine = polynomial(b, b.mul(angle, angle), [1, -1 / 2, 1 / 24, -1 / 720, 1 / 40_320, -1 / 3_628_800]);
  return turns.map((more) => {
    const total = b.add(quadrant, more);
    return float(b, b.xor(b.asInteger(b.select(b.eq(b.and(total, 1), 0), sine, cosine)), b.shl(b.and(total, 2), 30)));
  });
}

export const sin = (b: Builder, x: Value): Value => sines(b, x, [0])[0];
export const cos = (b: Builder, x: Value): Value => sines(b, x, [1])[0];
export const tan = (b: Builder, x: Value): Value => sines(b, x, [0, 1]).reduce(b.div);
