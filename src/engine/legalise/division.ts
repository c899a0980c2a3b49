// Division of words without a division instruction, or with only the quotient's.
import { Code } from '../ir/codes.js';
import { Repr, type Value } from '../ir/nodes.js';
import type { MachineBuilder } from './machine.js';

/** Multiplies by the reciprocal, after Granlund and Montgomery. A small dividend needs only the lower word. */
function quotientByConstant(b: MachineBuilder, x: Value, divisor: number): Value {
  if ((divisor & (divisor - 1)) === 0) return b.shrU(x, 31 - Math.clz32(divisor));
  const [d, most] = [BigInt(divisor), BigInt(x.most)];
  const bits = 32 - Math.clz32(divisor);
  for (let shift = bits; shift < 32 + bits; shift++) {
    const factor = (1n << BigInt(shift)) / d + 1n;
    if ((factor * d - (1n << BigInt(shift))) * most >= 1n << BigInt(shift)) continue;
    if (shift < 32 && factor * most < 1n << 32n) return b.shrU(b.mul(x, Number(factor)), shift);
    if (shift >= 32) return b.shrU(b.binary(Code.MulHighU, x, Number(factor)), shift - 32);
  }
  // The factor needs 33 bits, of which the highest is added by hand.
  const part = b.binary(Code.MulHighU, x, Number(BigInt.asUintN(32, (1n << BigInt(32 + bits)) / d + 1n)));
  return b.shrU(b.add(b.shrU(b.sub(x, part), 1), part), bits - 1);
}

/** For a target that has `MulHighU`. It gives undefined for an operation that is better left as it is. */
export function expandDivision(b: MachineBuilder, code: Code, [x, y]: readonly Value[]): Value | undefined {
  if (x.repr !== Repr.I32) return undefined;
  const isByConstant = y.isConstant && y.literal > 0;
  if (code === Code.Rem || code === Code.RemU) {
    const quotient = code === Code.Rem ? Code.Div : Code.DivU;
    const isCheaper = isByConstant || !(x.isVector || y.isVector) || b.machine.hasVectorForm(quotient, [x, y]);
    return isCheaper ? b.sub(x, b.mul(b.binary(quotient, x, y), y)) : undefined;
  }
  if (!isByConstant) return undefined;
  if (code === Code.DivU) return quotientByConstant(b, x, y.literal);
  const sign = b.shr(x, 31);
  return b.sub(b.xor(quotientByConstant(b, b.sub(b.xor(x, sign), sign), y.literal), sign), sign);
}
