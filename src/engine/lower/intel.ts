// Intel's integer functions. None of them needs a wider intermediate value.
import { Op } from '../../spirv/generated/enums.js';
import type { Builder } from '../ir/builder.js';
import { Code } from '../ir/codes.js';
import type { Value } from '../ir/nodes.js';
import { bitsIn, signExtend, truncate } from '../math/bits.js';
import { signed, unsigned } from './integers.js';
import type { Rule, Rules } from './lowering.js';

/** `y` is first limited to what can be added to `x`, or taken from it. */
function signedSaturating(subtracts: boolean): Rule {
  return signed((b, [x, y], width) => {
    const most = b.shrU(b.not(b.bits(x.repr, 0)), bitsIn(x) - width + 1);
    const least = b.not(most);
    if (subtracts) return b.sub(x, b.clamp(y, b.sub(b.max(x, -1), most), b.sub(b.min(x, -1), least)));
    return b.add(x, b.clamp(y, b.sub(least, b.min(x, 0)), b.sub(most, b.max(x, 0))));
  });
}

const average =
  (halve: Code, roundsUp: boolean) =>
  (b: Builder, [x, y]: Value[]): Value => {
    const half = b.binary(halve, b.xor(x, y), b.number(x.repr, 1));
    return roundsUp ? b.sub(b.or(x, y), half) : b.add(b.and(x, y), half);
  };

export const intelRules = (): Rules => ({
  [Op.UCountLeadingZerosINTEL]: unsigned((b, [x]) => b.unary(Code.Clz, x)),
  [Op.UCountTrailingZerosINTEL]: unsigned((b, [x]) => b.unary(Code.Ctz, x)),
  [Op.AbsISubINTEL]: signed((b, [x, y]) => b.sub(b.max(x, y), b.min(x, y))),
  [Op.AbsUSubINTEL]: unsigned((b, [x, y]) => b.sub(b.maxU(x, y), b.minU(x, y))),
  [Op.IAddSatINTEL]: signedSaturating(false),
  [Op.ISubSatINTEL]: signedSaturating(true),
  [Op.UAddSatINTEL]: unsigned((b, [x, y], width) => b.add(x, b.minU(y, truncate(b, b.not(x), width)))),
  [Op.USubSatINTEL]: unsigned((b, [x, y]) => b.sub(x, b.minU(x, y))),
  [Op.IAverageINTEL]: signed(average(Code.Shr, false)),
  [Op.UAverageINTEL]: unsigned(average(Code.ShrU, false)),
  [Op.IAverageRoundedINTEL]: signed(average(Code.Shr, true)),
  [Op.UAverageRoundedINTEL]: unsigned(average(Code.ShrU, true)),
  [Op.IMul32x16INTEL]: signed((b, [x, y]) => b.mul(x, signExtend(b, truncate(b, y, 16), 16))),
  [Op.UMul32x16INTEL]: unsigned((b, [x, y]) => b.mul(x, truncate(b, y, 16))),
});
