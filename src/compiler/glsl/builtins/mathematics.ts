// The trigonometric, exponential, common, geometric, matrix and relational functions.

import { GlslStd, Op } from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { extract, math, operation, select } from '../../semantics/operations.js';
import { type Expression, once, sequence } from '../../semantics/tree.js';
import { I32, Member, reshaped, type Type, TypeKind } from '../../semantics/types.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Family, Predeclared } from '../check/records.js';
import { SHADER_5 } from '../check/versions.js';
import { eachComponent, fn, overloaded, pure, std, stdEach } from './define.js';
import { INTEGER_MIX, SHADER_5_OR_ES } from './versions.js';

/** Devices have no transcendental functions of doubles. */
const transcendental = (instruction: GlslStd): Predeclared => fn('<T: f32 f16> T[N] (T[N])', std(instruction));
const real = (instruction: GlslStd): Predeclared => fn('<T: real> T[N] (T[N])', std(instruction));
const relation = (operator: Operator, types = 'number'): Predeclared =>
  fn(`<T: ${types}> bool[V] (T[V], T[V])`, eachComponent(operator));

/** The struct in which an instruction gives two results. */
export function pairOf({ context }: BuiltinCall, first: Type, second: Type): Type {
  return context.types.struct('').define([new Member('', first), new Member('', second)]);
}

/** Returns the first of two results, and stores the second to an `out` argument. */
export function splitResult(call: BuiltinCall, results: Expression, index = call.args.length - 1): Expression {
  const pair = once(results);
  return sequence([pair, call.output(index, extract(pair, 1)), extract(pair, 0)]);
}

const modf = (call: BuiltinCall): Expression =>
  splitResult(call, math(GlslStd.ModfStruct, pairOf(call, call.type, call.type), [call.args[0]]));
const frexp = (call: BuiltinCall): Expression =>
  splitResult(call, math(GlslStd.FrexpStruct, pairOf(call, call.type, reshaped(call.type, I32)), [call.args[0]]));

const choose = ({ args }: BuiltinCall): Expression => select(args[2], args[1], args[0]);

export function dot({ type, args }: BuiltinCall): Expression {
  return args[0].type.kind === TypeKind.Scalar
    ? componentwise(Operator.Multiply, args[0], args[1])
    : operation(Op.Dot, type, args);
}

export function mathematics(): Family {
  const exponents = [...SHADER_5_OR_ES, 'GL_ARB_gpu_shader_fp64'];
  const extremum = '<T: number> T[N] (T[N], T[N]); T[V] (T[V], T)';
  return {
    title: 'Core language',
    extensions: {},
    names: {
      radians: transcendental(GlslStd.Radians),
      degrees: transcendental(GlslStd.Degrees),
      sin: transcendental(GlslStd.Sin),
      cos: transcendental(GlslStd.Cos),
      tan: transcendental(GlslStd.Tan),
      asin: transcendental(GlslStd.Asin),
      acos: transcendental(GlslStd.Acos),
      atan: overloaded(transcendental(GlslStd.Atan), fn('<T: f32 f16> T[N] (T[N], T[N])', std(GlslStd.Atan2))),
      sinh: transcendental(GlslStd.Sinh),
      cosh: transcendental(GlslStd.Cosh),
      tanh: transcendental(GlslStd.Tanh),
      asinh: transcendental(GlslStd.Asinh),
      acosh: transcendental(GlslStd.Acosh),
      atanh: transcendental(GlslStd.Atanh),
      pow: fn('<T: f32 f16> T[N] (T[N], T[N])', std(GlslStd.Pow)),
      exp: transcendental(GlslStd.Exp),
      log: transcendental(GlslStd.Log),
      exp2: transcendental(GlslStd.Exp2),
      log2: transcendental(GlslStd.Log2),
      sqrt: real(GlslStd.Sqrt),
      inversesqrt: real(GlslStd.InverseSqrt),

      abs: fn('<T: real signed> T[N] (T[N])', stdEach(GlslStd.FAbs, GlslStd.SAbs)),
      sign: fn('<T: real signed> T[N] (T[N])', stdEach(GlslStd.FSign, GlslStd.SSign)),
      floor: real(GlslStd.Floor),
      trunc: real(GlslStd.Trunc),
      round: real(GlslStd.Round),
      roundEven: real(GlslStd.RoundEven),
      ceil: real(GlslStd.Ceil),
      fract: real(GlslStd.Fract),
      mod: fn('<T: real> T[N] (T[N], T[N]); T[V] (T[V], T)', eachComponent(Operator.Modulo)),
      modf: fn('<T: real> T[N] (T[N], out T[N])', modf),
      min: fn(extremum, stdEach(GlslStd.FMin, GlslStd.SMin, GlslStd.UMin)),
      max: fn(extremum, stdEach(GlslStd.FMax, GlslStd.SMax, GlslStd.UMax)),
      clamp: fn(
        '<T: number> T[N] (T[N], T[N], T[N]); T[V] (T[V], T, T)',
        stdEach(GlslStd.FClamp, GlslStd.SClamp, GlslStd.UClamp),
      ),
      mix: overloaded(
        fn('<T: real> T[N] (T[N], T[N], T[N]); T[V] (T[V], T[V], T)', stdEach(GlslStd.FMix)),
        fn('<T: real> T[N] (T[N], T[N], bool[N])', choose),
        fn('<T: integer bool> T[N] (T[N], T[N], bool[N])', choose, INTEGER_MIX),
      ),
      step: fn('<T: real> T[N] (T[N], T[N]); T[V] (T, T[V])', stdEach(GlslStd.Step)),
      smoothstep: fn('<T: real> T[N] (T[N], T[N], T[N]); T[V] (T, T, T[V])', stdEach(GlslStd.SmoothStep)),
      isnan: fn('<T: real> bool[N] (T[N])', pure(Op.IsNan)),
      isinf: fn('<T: real> bool[N] (T[N])', pure(Op.IsInf)),
      fma: fn('<T: real> T[N] (T[N], T[N], T[N])', std(GlslStd.Fma), [...SHADER_5, 'GL_ARB_gpu_shader_fp64']),
      frexp: fn('<T: real> T[N] (T[N], out i32[N]); f16[N] (f16[N], out i16[N])', frexp, exponents),
      ldexp: fn('<T: real> T[N] (T[N], i32[N]); f16[N] (f16[N], i16[N])', std(GlslStd.Ldexp), exponents),

      length: fn('<T: real> T (T[N])', std(GlslStd.Length)),
      distance: fn('<T: real> T (T[N], T[N])', std(GlslStd.Distance)),
      dot: fn('<T: real> T (T[N], T[N])', dot),
      cross: fn('<T: real> T[3] (T[3], T[3])', std(GlslStd.Cross)),
      normalize: real(GlslStd.Normalize),
      faceforward: fn('<T: real> T[N] (T[N], T[N], T[N])', std(GlslStd.FaceForward)),
      reflect: fn('<T: real> T[N] (T[N], T[N])', std(GlslStd.Reflect)),
      refract: fn('<T: real> T[N] (T[N], T[N], T)', std(GlslStd.Refract)),

      matrixCompMult: fn('<T: real> T[CxR] (T[CxR], T[CxR])', eachComponent(Operator.Multiply)),
      outerProduct: fn('<T: real> T[CxR] (T[R], T[C])', pure(Op.OuterProduct)),
      transpose: fn('<T: real> T[RxC] (T[CxR])', pure(Op.Transpose)),
      determinant: fn('<T: real> T (T[CxC])', std(GlslStd.Determinant)),
      inverse: fn('<T: real> T[CxC] (T[CxC])', std(GlslStd.MatrixInverse)),

      lessThan: relation(Operator.Less),
      lessThanEqual: relation(Operator.LessOrEqual),
      greaterThan: relation(Operator.Greater),
      greaterThanEqual: relation(Operator.GreaterOrEqual),
      equal: relation(Operator.Equal, 'number bool'),
      notEqual: relation(Operator.NotEqual, 'number bool'),
      any: fn('bool (bool[V])', pure(Op.Any)),
      all: fn('bool (bool[V])', pure(Op.All)),
      not: fn('bool[V] (bool[V])', pure(Op.LogicalNot)),
    },
  };
}
