// Sums of products, as the instructions that multiply matrices and the dot products have them.
import { F64, I8, type NumberFormat, NumberKind, U32 } from '../../../base/numeric/formats.js';
import { Op } from '../../../spirv/generated/enums.js';
import { isFloat, Repr, type Value } from '../../ir/nodes.js';
import { addSaturating, signExtend, truncate } from '../../math/bits.js';
import { reprOf } from '../../math/floats.js';
import { reinterpret } from '../conversions.js';
import { numbersOf } from '../data.js';
import { dot } from '../floats.js';
import type { Lowering, Rule, Rules } from '../lowering.js';
import { formatOf } from '../type-parts.js';

/** Floats are summed in at least 32 bits and rounded once. Integers wrap at the result's width. */
export class Sum {
  readonly repr: Repr;

  constructor(
    private readonly l: Lowering,
    private readonly result: NumberFormat,
    operands: readonly NumberFormat[],
  ) {
    const all = [result, ...operands];
    this.repr = all.some(({ kind }) => kind === NumberKind.Float)
      ? all.includes(F64)
        ? Repr.F64
        : Repr.F32
      : reprOf(result);
  }

  widen(value: Value, { kind, width }: NumberFormat, isSigned: boolean): Value {
    const { b } = this.l;
    const isInteger = kind !== NumberKind.Float;
    return b.convert(isInteger && isSigned ? signExtend(b, value, width) : value, this.repr, isSigned || !isInteger);
  }

  finish(total: Value, isSigned: boolean): Value {
    const { b, floats } = this.l;
    const { result } = this;
    if (result.kind === NumberKind.Float) return floats.round(result, total);
    return truncate(b, isFloat(total.repr) ? b.convert(total, reprOf(result), isSigned) : total, result.width);
  }

  addSaturating(products: Value, addend: Value, isSigned: boolean): Value {
    return addSaturating(this.l.b, products, addend, this.result.width, isSigned);
  }
}

/** Signed if its first operand is. */
function integerDot(signs: readonly boolean[], accumulates: boolean): Rule {
  return (l, { type, operands }) => {
    const sum = new Sum(l, formatOf(type), []);
    const [xs, ys] = signs.map((isSigned, i) => {
      const isPacked = l.typeOf(operands[i]).isScalar;
      const parts = numbersOf(l, operands[i]);
      const format = isPacked ? I8 : formatOf(l.typeOf(operands[i]));
      return (isPacked ? reinterpret(l, parts, U32, I8) : parts).map((part) => sum.widen(part, format, isSigned));
    });
    const total = dot(l.b, xs, ys);
    const [isSigned] = signs;
    return sum.finish(
      accumulates
        ? sum.addSaturating(total, sum.widen(l.value(operands[2]), formatOf(type), isSigned), isSigned)
        : total,
      isSigned,
    );
  };
}

const mixedDot: Rule = (l, { type, operands: [x, y, addend] }) =>
  l.floats.round(formatOf(type), l.b.add(dot(l.b, numbersOf(l, x), numbersOf(l, y)), l.value(addend)));

export const dotProductRules = (): Rules => ({
  [Op.SDot]: integerDot([true, true], false),
  [Op.UDot]: integerDot([false, false], false),
  [Op.SUDot]: integerDot([true, false], false),
  [Op.SDotAccSat]: integerDot([true, true], true),
  [Op.UDotAccSat]: integerDot([false, false], true),
  [Op.SUDotAccSat]: integerDot([true, false], true),
  [Op.FDot2MixAcc32VALVE]: mixedDot,
  [Op.FDot2MixAcc16VALVE]: mixedDot,
  [Op.FDot4MixAcc32VALVE]: mixedDot,
});
