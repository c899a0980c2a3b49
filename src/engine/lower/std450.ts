// The instructions of GLSL.std.450 that work on each component.
import { F16, F64, I8, I16, type NumberFormat, NumberKind, U8, U16, U32 } from '../../base/numeric/formats.js';
import { GlslStd } from '../../spirv/generated/enums.js';
import type { Type } from '../../spirv/types.js';
import type { Builder } from '../ir/builder.js';
import { Code } from '../ir/codes.js';
import { Repr, type Value } from '../ir/nodes.js';
import { copySign, highestBit, lowestBit, signExtend, truncate } from '../math/bits.js';
import * as elementary from '../math/elementary.js';
import { exponentOf, ldexp } from '../math/exponents.js';
import { reprOf } from '../math/floats.js';
import { floatToInteger, reinterpret } from './conversions.js';
import { componentwise, compose, mapNumbers, numbersOf } from './data.js';
import { exact, rounded } from './floats.js';
import { signed, unsigned } from './integers.js';
import type { Lowering, Rule, Rules } from './lowering.js';
import { write } from './memory.js';
import type { Data } from './pointer.js';
import { formatOf } from './type-parts.js';

/** A NaN loses to a number. */
export const numberMin = (b: Builder, x: Value, y: Value): Value => b.select(b.isNan(x), y, b.min(x, y));
export const numberMax = (b: Builder, x: Value, y: Value): Value => b.select(b.isNan(x), y, b.max(x, y));

const unary = (code: Code): Rule => exact((b, x) => b.unary(code, x));

type Split = (b: Builder, x: Value, second: NumberFormat) => readonly Value[];

const frexp: Split = (b, x, second) => {
  const exponent = exponentOf(b, x);
  return [ldexp(b, x, b.neg(exponent)), truncate(b, b.convert(exponent, reprOf(second)), second.width)];
};

const modf: Split = (b, x) => {
  const whole = b.unary(Code.Trunc, x);
  return [copySign(b, b.select(b.eq(x, whole), 0, b.abs(b.sub(x, whole))), x), whole];
};

function both(l: Lowering, split: Split, id: number, types: readonly Type[]): Data[] {
  return types.map((type, i) => mapNumbers(l, type, [id], ([x]) => split(l.b, x, formatOf(types[1]))[i]));
}

const asStruct =
  (split: Split): Rule =>
  (l, { type, operands }) =>
    compose(l, type, both(l, split, operands[0], type.members));

function throughPointer(split: Split): Rule {
  return (l, { type, operands: [id, pointer] }) => {
    const { element } = l.typeOf(pointer);
    const [first, second] = both(l, split, id, [type, element]);
    write(l, l.pointer(pointer), element, second);
    return first;
  };
}

const isSigned = ({ kind }: NumberFormat): boolean => kind === NumberKind.Signed;
const stepsOf = (format: NumberFormat): number => 2 ** (format.width - Number(isSigned(format))) - 1;

function pack(format: NumberFormat): Rule {
  return (l, { operands }) => {
    const { b } = l;
    const toPart = (x: Value): Value => {
      if (format === F16) return l.floats.round(F16, x);
      const steps = b.mul(b.clamp(x, isSigned(format) ? -1 : 0, 1), stepsOf(format));
      return floatToInteger(l, b.unary(Code.Nearest, steps), format, isSigned(format));
    };
    return reinterpret(l, numbersOf(l, operands[0]).map(toPart), format, U32)[0];
  };
}

function unpack(format: NumberFormat): Rule {
  return (l, { operands }) => {
    const { b } = l;
    const normalise = (part: Value): Value =>
      b.max(
        b.div(b.convert(isSigned(format) ? signExtend(b, part, format.width) : part, Repr.F32), stepsOf(format)),
        -1,
      );
    const parts = reinterpret(l, numbersOf(l, operands[0]), U32, format);
    return format === F16 ? parts : parts.map(normalise);
  };
}

function smoothStep(b: Builder, low: Value, high: Value, x: Value): Value {
  const t = b.clamp(b.div(b.sub(x, low), b.sub(high, low)), 0, 1);
  return b.mul(b.mul(t, t), b.sub(3, b.add(t, t)));
}

export const standardRules = (): Rules => ({
  [GlslStd.Round]: unary(Code.Nearest),
  [GlslStd.RoundEven]: unary(Code.Nearest),
  [GlslStd.Trunc]: unary(Code.Trunc),
  [GlslStd.Floor]: unary(Code.Floor),
  [GlslStd.Ceil]: unary(Code.Ceil),
  [GlslStd.FAbs]: unary(Code.Abs),
  [GlslStd.FSign]: exact((b, x) => b.select(b.lt(0, x), 1, b.select(b.lt(x, 0), -1, b.number(x.repr, 0)))),
  [GlslStd.Fract]: rounded((b, x) => b.sub(x, b.unary(Code.Floor, x))),
  [GlslStd.FMin]: exact((b, x, y) => b.min(x, y)),
  [GlslStd.FMax]: exact((b, x, y) => b.max(x, y)),
  [GlslStd.FClamp]: exact((b, x, low, high) => b.clamp(x, low, high)),
  [GlslStd.NMin]: exact(numberMin),
  [GlslStd.NMax]: exact(numberMax),
  [GlslStd.NClamp]: exact((b, x, low, high) => numberMin(b, numberMax(b, x, low), high)),
  [GlslStd.Step]: exact((b, edge, x) => b.select(b.lt(x, edge), 0, b.number(x.repr, 1))),
  [GlslStd.SmoothStep]: rounded(smoothStep),
  [GlslStd.FMix]: rounded((b, x, y, t) => b.add(b.mul(x, b.sub(1, t)), b.mul(y, t))),
  [GlslStd.Fma]: rounded((b, x, y, z) => b.add(b.mul(x, y), z)),
  [GlslStd.Radians]: rounded((b, x) => b.mul(x, Math.PI / 180)),
  [GlslStd.Degrees]: rounded((b, x) => b.mul(x, 180 / Math.PI)),
  [GlslStd.Sqrt]: rounded((b, x) => b.unary(Code.Sqrt, x)),
  [GlslStd.InverseSqrt]: rounded((b, x) => b.div(1, b.unary(Code.Sqrt, x))),

  [GlslStd.Sin]: rounded(elementary.sin),
  [GlslStd.Cos]: rounded(elementary.cos),
  [GlslStd.Tan]: rounded(elementary.tan),
  [GlslStd.Asin]: rounded(elementary.asin),
  [GlslStd.Acos]: rounded(elementary.acos),
  [GlslStd.Atan]: rounded(elementary.atan),
  [GlslStd.Atan2]: rounded(elementary.atan2),
  [GlslStd.Sinh]: rounded(elementary.sinh),
  [GlslStd.Cosh]: rounded(elementary.cosh),
  [GlslStd.Tanh]: rounded(elementary.tanh),
  [GlslStd.Asinh]: rounded(elementary.asinh),
  [GlslStd.Acosh]: rounded(elementary.acosh),
  [GlslStd.Atanh]: rounded(elementary.atanh),
  [GlslStd.Pow]: rounded(elementary.pow),
  [GlslStd.Exp]: rounded(elementary.exp),
  [GlslStd.Exp2]: rounded(elementary.exp2),
  [GlslStd.Log]: rounded(elementary.log),
  [GlslStd.Log2]: rounded(elementary.log2),

  [GlslStd.Modf]: throughPointer(modf),
  [GlslStd.ModfStruct]: asStruct(modf),
  [GlslStd.Frexp]: throughPointer(frexp),
  [GlslStd.FrexpStruct]: asStruct(frexp),
  [GlslStd.Ldexp]: componentwise(({ b, floats }, [x, n], { to, from }) =>
    floats.round(to, ldexp(b, x, signExtend(b, n, from[1].width))),
  ),

  [GlslStd.SAbs]: signed((b, [x]) => b.abs(x)),
  [GlslStd.SSign]: signed((b, [x]) => b.clamp(x, -1, 1)),
  [GlslStd.SMin]: signed((b, [x, y]) => b.min(x, y)),
  [GlslStd.SMax]: signed((b, [x, y]) => b.max(x, y)),
  [GlslStd.SClamp]: signed((b, [x, low, high]) => b.clamp(x, low, high)),
  [GlslStd.UMin]: unsigned((b, [x, y]) => b.minU(x, y)),
  [GlslStd.UMax]: unsigned((b, [x, y]) => b.maxU(x, y)),
  [GlslStd.UClamp]: unsigned((b, [x, low, high]) => b.minU(b.maxU(x, low), high)),
  [GlslStd.FindILsb]: unsigned((b, [x]) => lowestBit(b, x)),
  [GlslStd.FindUMsb]: unsigned((b, [x]) => highestBit(b, x)),
  [GlslStd.FindSMsb]: signed((b, [x]) => highestBit(b, b.max(x, b.not(x)))),

  [GlslStd.PackSnorm4x8]: pack(I8),
  [GlslStd.PackUnorm4x8]: pack(U8),
  [GlslStd.PackSnorm2x16]: pack(I16),
  [GlslStd.PackUnorm2x16]: pack(U16),
  [GlslStd.PackHalf2x16]: pack(F16),
  [GlslStd.PackDouble2x32]: (l, { operands }) => reinterpret(l, numbersOf(l, operands[0]), U32, F64)[0],
  [GlslStd.UnpackSnorm4x8]: unpack(I8),
  [GlslStd.UnpackUnorm4x8]: unpack(U8),
  [GlslStd.UnpackSnorm2x16]: unpack(I16),
  [GlslStd.UnpackUnorm2x16]: unpack(U16),
  [GlslStd.UnpackHalf2x16]: unpack(F16),
  [GlslStd.UnpackDouble2x32]: (l, { operands }) => reinterpret(l, numbersOf(l, operands[0]), F64, U32),
});
