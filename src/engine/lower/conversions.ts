import { F16, type NumberFormat, U32 } from '../../base/numeric/formats.js';
import { Decoration, FPRoundingMode, Op } from '../../spirv/generated/enums.js';
import { Repr, type Value } from '../ir/nodes.js';
import { copySign, signExtend, truncate } from '../math/bits.js';
import { reprOf } from '../math/floats.js';
import { componentwise, compose, type Formats, numbersOf } from './data.js';
import { exact } from './floats.js';
import type { Lowering, Rule, Rules } from './lowering.js';
import { pointerFrom, pointerWords } from './memory.js';
import { formatOf } from './type-parts.js';

function roundingOf({ site: { node } }: Formats): [mode: FPRoundingMode | undefined, saturates: boolean] {
  return [
    node.decoration(Decoration.FPRoundingMode)?.operands[2],
    node.decoration(Decoration.SaturatedToLargestFloat8NormalConversionEXT) !== undefined,
  ];
}

/** Whether every value of one float format is a value of another. */
const holds = (to: NumberFormat, from: NumberFormat): boolean =>
  to.width > from.width && to.fractionBits >= from.fractionBits && to.minExponent <= from.minExponent;

const floatToFloat = (l: Lowering, [x]: Value[], formats: Formats): Value => {
  const {
    to,
    from: [from],
  } = formats;
  const value = l.floats.flush(from, x);
  return holds(to, from) ? l.b.convert(value, reprOf(to)) : l.floats.round(to, value, ...roundingOf(formats));
};

function integerToFloat(isSigned: boolean): Rule {
  return componentwise(({ b, floats }, [x], formats) =>
    floats.fromInteger(
      formats.to,
      isSigned ? signExtend(b, x, formats.from[0].width) : x,
      isSigned,
      ...roundingOf(formats),
    ),
  );
}

/** It saturates, and NaN becomes 0. */
export function floatToInteger({ b }: Lowering, x: Value, to: NumberFormat, isSigned: boolean): Value {
  if (to.width >= 32) return b.convert(x, reprOf(to), isSigned);
  const least = isSigned ? -(2 ** (to.width - 1)) : 0;
  return truncate(b, b.convert(b.clamp(x, least, least + 2 ** to.width - 1), Repr.I32), to.width);
}

/** Reads a row of numbers as another. The first has the lowest bits. */
export function reinterpret(
  { b, floats }: Lowering,
  values: readonly Value[],
  from: NumberFormat,
  to: NumberFormat,
): Value[] {
  const bits = values.map((value) => floats.toBits(from, value));
  const repr = to.width === 64 ? Repr.I64 : Repr.I32;
  return Array.from({ length: (bits.length * from.width) / to.width }, (_, i) => {
    let word = b.bits(repr, 0);
    for (let at = Math.floor((i * to.width) / from.width); at * from.width < (i + 1) * to.width; at++) {
      const shift = at * from.width - i * to.width;
      const piece = b.convert(shift < 0 ? b.shrU(bits[at], -shift) : bits[at], repr, false);
      word = word.isConstant && word.literal === 0 && shift <= 0 ? piece : b.or(word, b.shl(piece, shift));
    }
    return floats.fromBits(to, to.width === from.width ? word : truncate(b, word, to.width));
  });
}

const bitcast: Rule = (l, site) => {
  const {
    type,
    operands: [id],
  } = site;
  const source = l.typeOf(id);
  if (source.isPointer && type.isPointer) return l.get(id);
  if (source.width === type.width)
    return componentwise((_, values, { to, from }) => reinterpret(l, values, from[0], to)[0])(l, site);
  if (source.isPointer) return compose(l, type, reinterpret(l, pointerWords(l, l.pointer(id)), U32, formatOf(type)));
  const parts = reinterpret(l, numbersOf(l, id), formatOf(source), type.isPointer ? U32 : formatOf(type));
  return type.isPointer ? pointerFrom(l, type, parts) : compose(l, type, parts);
};

const extractBits: Rule = (lowering, site) =>
  componentwise(({ b, floats }, [base, offset], { to, from }) => {
    const bits = floats.toBits(from[0], base);
    return floats.fromBits(to, truncate(b, b.convert(b.shrU(bits, b.convert(offset, bits.repr)), Repr.I32), to.width));
  })(lowering, site);

const quantise: Rule = (l, site) =>
  exact((b, x) => {
    const half = l.floats.round(F16, x, FPRoundingMode.RTE);
    return b.select(b.lt(b.abs(half), 2 ** F16.minExponent), copySign(b, b.number(Repr.F32, 0), x), half);
  })(l, site);

function resize(isSigned: boolean): Rule {
  return componentwise(({ b }, [x], { to, from }) =>
    truncate(b, b.convert(isSigned ? signExtend(b, x, from[0].width) : x, reprOf(to), isSigned), to.width),
  );
}

export const conversionRules = (): Rules => ({
  [Op.FConvert]: componentwise(floatToFloat),
  [Op.ConvertSToF]: integerToFloat(true),
  [Op.ConvertUToF]: integerToFloat(false),
  [Op.ConvertFToS]: componentwise((l, [x], { to }) => floatToInteger(l, x, to, true)),
  [Op.ConvertFToU]: componentwise((l, [x], { to }) => floatToInteger(l, x, to, false)),
  [Op.SConvert]: resize(true),
  [Op.UConvert]: resize(false),
  [Op.QuantizeToF16]: quantise,
  [Op.Bitcast]: bitcast,
  [Op.BitcastExtractEXT]: extractBits,
});
