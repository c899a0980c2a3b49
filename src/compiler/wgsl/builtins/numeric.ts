import { roundFloat } from '../../../base/numeric/float.js';
import { GlslStd, Op } from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { componentsOf, composite, filled, fromNumbers, numbersOf } from '../../semantics/constants.js';
import { splitFloat } from '../../semantics/fold-math.js';
import { math, operation, partsOf, select, splat } from '../../semantics/operations.js';
import { type Expression, Operation, once } from '../../semantics/tree.js';
import { BOOL, F16, isFloat, isSigned, matrixOf, type Type, TypeKind } from '../../semantics/types.js';
import type { Builtin, Site } from '../check/builtin.js';
import { Stage } from '../check/context.js';
import { noteRoundedDown, splitStruct } from '../check/conversions.js';
import { Demand } from '../check/demands.js';
import { compared, either } from '../check/pipeline-errors.js';
import { ABSTRACT_INT, nameOf } from '../check/types.js';
import { isFolded } from '../check/values.js';
import { areSpecialised, type Builtins, fn, type Lowering, whenArguments } from './define.js';
import * as formulas from './formulas.js';

const extended =
  (instruction: GlslStd): Lowering =>
  (operands, result) =>
    math(instruction, result, operands);

function extreme(isMin: boolean, x: Expression, y: Expression): Expression {
  const { type } = x;
  // A size can be specialised through a choice, but not through an extended instruction.
  if (!isFloat(type) && areSpecialised([x, y]))
    return select(componentwise(isMin ? Operator.Less : Operator.Greater, x, y), x, y);
  const [least, most] = isFloat(type)
    ? [GlslStd.FMin, GlslStd.FMax]
    : isSigned(type)
      ? [GlslStd.SMin, GlslStd.SMax]
      : [GlslStd.UMin, GlslStd.UMax];
  return math(isMin ? least : most, type, [x, y]);
}

/** Unlike SPIR-V's, this is defined where the bounds cross. */
export const clamp = (x: Expression, low: Expression, high: Expression): Expression =>
  extreme(true, extreme(false, x, low), high);
const saturate = (x: Expression): Expression => clamp(x, filled(x.type, 0), filled(x.type, 1));

function smoothstep([low, high, x]: Expression[], type: Type): Expression {
  const t = once(
    saturate(
      componentwise(
        Operator.Divide,
        componentwise(Operator.Subtract, x, low),
        componentwise(Operator.Subtract, high, low),
      ),
    ),
  );
  const slope = componentwise(Operator.Subtract, filled(type, 3), componentwise(Operator.Multiply, filled(type, 2), t));
  return componentwise(Operator.Multiply, componentwise(Operator.Multiply, t, t), slope);
}

const mix: Lowering = ([x, y, t], type) => math(GlslStd.FMix, type, [x, y, splat(t, type)]);

const determinant: Lowering = ([m], type, { context, call }) =>
  m.type.length === m.type.element.length
    ? math(GlslStd.Determinant, type, [m])
    : context.error(call, 'only a square matrix has a determinant').code;

export function dot([a, b]: Expression[], result: Type): Expression {
  if (isFloat(result)) return operation(Op.Dot, result, [a, b]);
  return partsOf(componentwise(Operator.Multiply, a, b)).reduce((sum, part) => componentwise(Operator.Add, sum, part));
}

/** Concrete integers wrap, but abstract ones must fit at each step. */
function dotFault({ values: [a, b] }: Site): string | false {
  if (a.type.scalar !== ABSTRACT_INT) return false;
  const factors = componentsOf(b.constant).map(BigInt);
  const products = componentsOf(a.constant).map((x, i) => BigInt(x) * factors[i]);
  const sums = products.map((_, i) => products.slice(0, i + 1).reduce((sum, product) => sum + product));
  const fits = [...products, ...sums].every((step) => BigInt.asIntN(64, step) === step);
  return !fits && `the result of this does not fit '${nameOf(ABSTRACT_INT)}'`;
}

function split(name: string, instruction: GlslStd): Builtin {
  return fn('afh: T -> T', ([x], type, { context }) => {
    const struct = splitStruct(context, name, type);
    return isFolded(x) ? composite(struct, splitFloat(instruction, x, struct.part(1))) : math(instruction, struct, [x]);
  });
}

function exponentFault(site: Site): string | false {
  const most = 2 - site.values[0].type.format.minExponent;
  return whenArguments([1], `the exponent can be at most ${most}`, (e) => compared(e, Operator.Greater, most))(site);
}

function isUndefinedPower(x: Expression, y: Expression): Expression {
  const isPole = componentwise(Operator.And, compared(x, Operator.Equal, 0), compared(y, Operator.LessOrEqual, 0));
  return either(compared(x, Operator.Less, 0), isPole);
}

function quantize([x]: Expression[], type: Type, { context, call, values }: Site): Expression {
  if (!isFolded(x)) return operation(Op.QuantizeToF16, type, [x]);
  const numbers = numbersOf(x);
  if (values[0].isConst) for (const number of numbers) noteRoundedDown(context, number, F16, call);
  return fromNumbers(
    type,
    numbers.map((number) => roundFloat(F16.format, number)),
  );
}

function derivative(opcode: Op): Builtin {
  const lower: Lowering = (operands, result, { context, call }) => {
    context.onlyIn(Stage.Fragment, call, `'${call.callee.text}'`);
    context.demands.set(call, Demand.ofDerivative(context));
    return new Operation(result, opcode, operands);
  };
  return fn('f: T -> T', lower, { isRuntime: true });
}

const reduction = (opcode: Op): Builtin =>
  fn('b: T -> S', ([x]) => (x.type.kind === TypeKind.Scalar ? x : operation(opcode, BOOL, [x])));

// biome-ignore format: a table
const ON_EACH_FLOAT: Readonly<Record<string, GlslStd>> = {
  acos: GlslStd.Acos, acosh: GlslStd.Acosh, asin: GlslStd.Asin, asinh: GlslStd.Asinh, atan: GlslStd.Atan,
  atanh: GlslStd.Atanh, ceil: GlslStd.Ceil, cos: GlslStd.Cos, cosh: GlslStd.Cosh, degrees: GlslStd.Degrees,
  exp: GlslStd.Exp, exp2: GlslStd.Exp2, floor: GlslStd.Floor, fract: GlslStd.Fract, inverseSqrt: GlslStd.InverseSqrt,
  log: GlslStd.Log, log2: GlslStd.Log2, radians: GlslStd.Radians, round: GlslStd.RoundEven, sin: GlslStd.Sin,
  sinh: GlslStd.Sinh, sqrt: GlslStd.Sqrt, tan: GlslStd.Tan, tanh: GlslStd.Tanh, trunc: GlslStd.Trunc,
};

export const numericBuiltins = (): Builtins => ({
  ...Object.fromEntries(
    Object.entries(ON_EACH_FLOAT).map(([name, instruction]) => [name, fn('afh: T -> T', extended(instruction))]),
  ),
  abs: fn('niuafh: T -> T', ([x], type) =>
    isFloat(type) || isSigned(type) ? math(isFloat(type) ? GlslStd.FAbs : GlslStd.SAbs, type, [x]) : x,
  ),
  sign: fn('niafh: T -> T', ([x], type) => math(isFloat(type) ? GlslStd.FSign : GlslStd.SSign, type, [x])),
  min: fn('niuafh: T, T -> T', ([x, y]) => extreme(true, x, y)),
  max: fn('niuafh: T, T -> T', ([x, y]) => extreme(false, x, y)),
  clamp: fn('niuafh: T, T, T -> T', ([x, low, high]) => clamp(x, low, high), {
    fault: whenArguments([1, 2], 'the lower bound is above the upper', (low, high) =>
      componentwise(Operator.Greater, low, high),
    ),
  }),
  saturate: fn('afh: T -> T', ([x]) => saturate(x)),
  atan2: fn('afh: T, T -> T', extended(GlslStd.Atan2)),
  pow: fn('afh: T, T -> T', extended(GlslStd.Pow), {
    fault: whenArguments([0, 1], 'this power is not defined', isUndefinedPower),
  }),
  step: fn('afh: T, T -> T', extended(GlslStd.Step)),
  smoothstep: fn('afh: T, T, T -> T', smoothstep, {
    fault: whenArguments([0, 1], 'the two edges are equal', (low, high) => componentwise(Operator.Equal, low, high)),
    formula: formulas.smoothstep,
  }),
  fma: fn('afh: T, T, T -> T', extended(GlslStd.Fma), { formula: formulas.fma }),
  mix: fn('afh: T, T, T -> T | afh: V, V, S -> V', mix, { formula: formulas.mix }),
  ldexp: fn('a: T, T<n> -> T | afh: T, T<i32> -> T', extended(GlslStd.Ldexp), { fault: exponentFault }),
  frexp: split('frexp', GlslStd.FrexpStruct),
  modf: split('modf', GlslStd.ModfStruct),
  quantizeToF16: fn('f: T -> T', quantize),

  dot: fn('niuafh: V, V -> S', dot, { fault: dotFault }),
  length: fn('afh: T -> S', extended(GlslStd.Length), { formula: formulas.length }),
  distance: fn('afh: T, T -> S', extended(GlslStd.Distance), { formula: formulas.distance }),
  cross: fn('afh: V3, V3 -> V3', extended(GlslStd.Cross), { formula: formulas.cross }),
  normalize: fn('afh: V -> V', extended(GlslStd.Normalize), { formula: formulas.normalize }),
  faceForward: fn('afh: V, V, V -> V', extended(GlslStd.FaceForward), { formula: formulas.faceForward }),
  reflect: fn('afh: V, V -> V', extended(GlslStd.Reflect), { formula: formulas.reflect }),
  refract: fn('afh: V, V, S -> V', extended(GlslStd.Refract), { formula: formulas.refract }),
  transpose: fn('afh: M -> S', ([m]) =>
    operation(Op.Transpose, matrixOf(m.type.scalar, m.type.element.length, m.type.length), [m]),
  ),
  determinant: fn('afh: M -> S', determinant, { formula: formulas.determinant }),

  all: reduction(Op.All),
  any: reduction(Op.Any),
  select: fn('niuafhb: T, T, bool -> T | niuafhb: V, V, V<bool> -> V', ([whenFalse, whenTrue, condition]) =>
    select(condition, whenTrue, whenFalse),
  ),

  dpdx: derivative(Op.DPdx),
  dpdxCoarse: derivative(Op.DPdxCoarse),
  dpdxFine: derivative(Op.DPdxFine),
  dpdy: derivative(Op.DPdy),
  dpdyCoarse: derivative(Op.DPdyCoarse),
  dpdyFine: derivative(Op.DPdyFine),
  fwidth: derivative(Op.Fwidth),
  fwidthCoarse: derivative(Op.FwidthCoarse),
  fwidthFine: derivative(Op.FwidthFine),
});
