import { Limit } from '../../../base/limits.js';
import { counted } from '../../../base/words.js';
import { GlslStd } from '../../../spirv/generated/enums.js';
import { filled, uint, zeroOf } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { construct, math, splat } from '../../semantics/operations.js';
import { type Expression, once } from '../../semantics/tree.js';
import {
  BOOL,
  F16,
  I8,
  I32,
  isBasic,
  isFloat,
  isInteger,
  isScalarOrVector,
  matrixOf,
  reshaped,
  Trait,
  type Type,
  TypeKind,
  U8,
  U32,
  vectorOf,
} from '../../semantics/types.js';
import type { Call } from '../syntax/ast.js';
import type { Context } from './context.js';
import { convertExactly, converted, expectType, withScalar } from './conversions.js';
import { Demand } from './demands.js';
import { safeConversion } from './guarantees.js';
import { finite } from './operators.js';
import { checkLimits } from './type-names.js';
import {
  ABSTRACT_FLOAT,
  ABSTRACT_INT,
  commonScalar,
  concreteScalar,
  converts,
  isAbstract,
  isConstructible,
  leafOf,
  nameOf,
  scalarConverts,
} from './types.js';
import { BAD, inPhase, latestPhase, Phase, type Value } from './values.js';

function mismatch(context: Context, name: string, values: readonly Value[], call: Call): Value {
  return context.error(call, `'${name}' cannot be made from (${values.map(({ type }) => nameOf(type)).join(', ')})`);
}

/** An explicit change of the component type. */
function conversion(context: Context, value: Value, to: Type, call: Call): Value {
  const { type, code, phase } = value;
  if (type === to) return inPhase(once(code), phase);
  const isExact = value.isConst && (isFloat(to) ? type.scalar !== BOOL : type.scalar === ABSTRACT_INT && isInteger(to));
  if (isExact) return convertExactly(context, value, to, call);
  const result = safeConversion(code, to);
  return to.scalar === F16 ? finite(context, result, phase, call) : inPhase(result, phase);
}

/** The operands with a scalar type that they all convert to. Null after an error. */
function codesAs(context: Context, values: readonly Value[], scalar: Type, call: Call): Expression[] | null {
  const results = values.map((value, i) => converted(context, value, reshaped(value.type, scalar), call.arguments[i]));
  return results.includes(BAD) ? null : results.map(({ code }) => code);
}

function vectorFrom(type: Type, codes: readonly Expression[]): Expression | null {
  if (codes.length === 1 && codes[0].type.kind === TypeKind.Scalar) return splat(codes[0], type);
  if (
    !codes.every((code) => isScalarOrVector(code.type)) ||
    codes.reduce((sum, code) => sum + code.type.length, 0) !== type.length
  )
    return null;
  return construct(type, codes);
}

function matrixFrom(type: Type, codes: readonly Expression[]): Expression | null {
  const { element, length } = type;
  if (codes.length === length && codes.every((code) => code.type === element)) return construct(type, codes);
  if (codes.length !== length * element.length || codes.some((code) => code.type !== type.scalar)) return null;
  return construct(
    type,
    Array.from({ length }, (_, i) => construct(element, codes.slice(i * element.length, (i + 1) * element.length))),
  );
}

function constructBasic(context: Context, type: Type, values: readonly Value[], call: Call): Value {
  const [first] = values;
  if (!values.every((value) => isBasic(value.type))) return mismatch(context, nameOf(type), values, call);
  if (values.length === 1 && reshaped(first.type, type.scalar) === type) return conversion(context, first, type, call);
  if (type.kind === TypeKind.Scalar || !values.every((value) => scalarConverts(value.type.scalar, type.scalar)))
    return mismatch(context, nameOf(type), values, call);
  const codes = codesAs(context, values, type.scalar, call);
  if (!codes) return BAD;
  const code = (type.kind === TypeKind.Vector ? vectorFrom : matrixFrom)(type, codes);
  return code ? inPhase(code, latestPhase(values)) : mismatch(context, nameOf(type), values, call);
}

function constructAggregate(context: Context, type: Type, values: readonly Value[], call: Call): Value {
  if (values.length !== type.length)
    return context.error(call, `'${nameOf(type)}' is made from ${counted(type.length, 'value')}, not ${values.length}`);
  if (values.length > Limit.CompositeParts)
    return context.error(call, `a constructor can have at most ${Limit.CompositeParts} arguments`);
  const what = (i: number): string =>
    type.kind === TypeKind.Array ? 'an element' : `the member '${type.members[i].name}'`;
  const parts = values.map((value, i) =>
    value.type === type.part(i) ? value : expectType(context, value, type.part(i), call.arguments[i], what(i)),
  );
  return parts.includes(BAD)
    ? BAD
    : inPhase(
        construct(
          type,
          parts.map(({ code }) => code),
        ),
        latestPhase(parts),
      );
}

/** The type in which a shader handles one component of a subgroup matrix. */
export const shaderScalar = ({ scalar }: Type): Type => (scalar === I8 ? I32 : scalar === U8 ? U32 : scalar);

/** A subgroup matrix with a value, clamped to its component type, in every place. */
export function filledMatrix(type: Type, value: Expression): Expression {
  const { scalar } = type;
  if (scalar === value.type) return construct(type, [value]);
  const bounds = (scalar === I8 ? [-128, 127] : [0, 255]).map((bound) => filled(value.type, bound));
  return construct(type, [
    convert(math(scalar === I8 ? GlslStd.SClamp : GlslStd.UClamp, value.type, [value, ...bounds]), scalar),
  ]);
}

function constructSubgroupMatrix(context: Context, type: Type, values: readonly Value[], call: Call): Value {
  if (values.length > 1) return mismatch(context, nameOf(type), values, call);
  const value = expectType(context, values[0], shaderScalar(type), call, 'the value');
  context.demands.set(call, Demand.ofMatrix(context, [0]));
  return value === BAD ? BAD : inPhase(filledMatrix(type, value.code), Phase.Runtime);
}

export function checkConstructor(context: Context, type: Type, values: readonly Value[], call: Call): Value {
  if (!isConstructible(type)) return context.error(call, `a value of type '${nameOf(type)}' cannot be constructed`);
  const isCooperative = (type.traits & Trait.Cooperative) !== 0;
  if (values.length === 0) return inPhase(zeroOf(type), isCooperative ? Phase.Runtime : Phase.Const);
  if (isBasic(type)) return constructBasic(context, type, values, call);
  return (type.kind === TypeKind.CooperativeMatrix ? constructSubgroupMatrix : constructAggregate)(
    context,
    type,
    values,
    call,
  );
}

function inferArray(context: Context, values: readonly Value[], call: Call): Value {
  if (values.length === 0) return context.error(call, 'an array with no elements needs its type and length');
  let { type } = values[0];
  for (const [i, value] of values.entries()) {
    if (converts(type, value.type)) type = value.type;
    else if (!converts(value.type, type))
      return context.error(
        call.arguments[i],
        `this has type '${nameOf(value.type)}', but the elements before it have '${nameOf(type)}'`,
      );
  }
  if (!isConstructible(type)) return context.error(call, `an array of '${nameOf(type)}' cannot be constructed`);
  if (isAbstract(type) && latestPhase(values) !== Phase.Const)
    type = withScalar(context, type, concreteScalar(leafOf(type)));
  const array = checkLimits(context, context.types.array(type, uint(values.length)), call);
  return array.kind === TypeKind.Array ? constructAggregate(context, array, values, call) : BAD;
}

export const INFERRING = /^(array|vec[234]|mat[234]x[234])$/;

/** For one of `INFERRING` without its template list. */
export function checkInferredConstructor(context: Context, values: readonly Value[], call: Call): Value {
  const name = call.callee.text;
  if (name === 'array') return inferArray(context, values, call);
  const isVector = name.startsWith('vec');
  let scalar: Type | null = isVector ? ABSTRACT_INT : ABSTRACT_FLOAT;
  if (isVector && values[0]?.type.scalar === BOOL) scalar = BOOL;
  for (const { type } of values) scalar = scalar && isBasic(type) ? commonScalar(scalar, type.scalar) : null;
  if (!scalar || (!isVector && values.length === 0)) return mismatch(context, name, values, call);
  return checkConstructor(
    context,
    isVector ? vectorOf(scalar, Number(name[3])) : matrixOf(scalar, Number(name[3]), Number(name[5])),
    values,
    call,
  );
}
