// Takes a float's exponent, and scales by a power of two.
import { Repr, type Value } from '../ir/nodes.js';
import type { Operations } from '../ir/operations.js';

/** The bits after the point, and the bias of the exponent. */
const layoutOf = ({ repr }: Value): [number, number] => (repr === Repr.F64 ? [52, 1023] : [23, 127]);

/** In three steps, since the exponents of the operand and the result can be further apart than any one factor. */
export function ldexp(b: Operations, x: Value, exponent: Value): Value {
  const [fractionBits, bias] = layoutOf(x);
  const total = b.convert(b.clamp(exponent, 3 * (1 - bias), 3 * bias), Repr.I32);
  const last = b.clamp(total, 1 - bias, bias);
  const middle = b.clamp(b.sub(total, last), 1 - bias, bias);
  const power = (n: Value): Value =>
    b.bitcast(b.shl(b.convert(b.add(n, bias), b.asInteger(x).repr), fractionBits), x.repr);
  return [b.sub(b.sub(total, last), middle), middle, last].reduce((value, n) => b.mul(value, power(n)), x);
}

/** As `frexp` gives it. */
export function exponentOf(b: Operations, x: Value): Value {
  const [fractionBits, bias] = layoutOf(x);
  const size = b.abs(x);
  const isTiny = b.lt(size, 2 ** (1 - bias));
  const field = b.convert(
    b.shrU(b.asInteger(b.select(isTiny, b.mul(size, 2 ** fractionBits), size)), fractionBits),
    Repr.I32,
  );
  const isOrdinary = b.and(b.lt(0, size), b.lt(size, Infinity));
  return b.select(isOrdinary, b.sub(field, b.select(isTiny, bias - 1 + fractionBits, bias - 1)), 0);
}
