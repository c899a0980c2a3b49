// Builtins whose overloads are signatures such as `afh: T, T -> T`.
//
// Before the colon are the scalars that `S` can be: abstract float `a`, abstract integer `n`, `f`32, f16 `h`, `i`32,
// `u`32 and `b`ool. A parameter is `S`, `T` for S or a vector of S, `V` for a vector, `V3` for one of that length, or
// `M` for a matrix. A scalar in brackets replaces S, as in `T<bool>`; `u32` is short for `S<u32>`, and `int` for either
// integer. A scalar may also go by its letter, and a result may be `void`.

import { type Expression, isKnown } from '../../semantics/tree.js';
import {
  BOOL,
  F16,
  F32,
  I32,
  isScalarOrVector,
  reshaped,
  type Type,
  TypeKind,
  U32,
  VOID,
  vectorOf,
} from '../../semantics/types.js';
import type { Builtin, Site } from '../check/builtin.js';
import { converted } from '../check/conversions.js';
import { withOperands } from '../check/guarantees.js';
import { finite, finiteSteps } from '../check/operators.js';
import { faultIf } from '../check/pipeline-errors.js';
import {
  ABSTRACT_FLOAT,
  ABSTRACT_INT,
  commonScalar,
  concreteScalar,
  isAbstract,
  isIndex,
  nameOf,
  scalarConverts,
} from '../check/types.js';
import { BAD, inPhase, latestPhase, Phase, type Value } from '../check/values.js';
import type { Formula } from './formulas.js';

export type Builtins = Readonly<Record<string, Builtin>>;

/** Makes the code. Each operand may be used any number of times. */
export type Lowering = (operands: Expression[], result: Type, site: Site) => Expression;

export interface Traits {
  /** It is no const-expression, whatever its arguments. */
  readonly isRuntime?: boolean;
  /** Says what is wrong with arguments that have the right types. */
  readonly fault?: (site: Site) => string | false | undefined;
  readonly formula?: Formula;
}

interface Pattern {
  readonly shape: string;
  readonly length: number;
  readonly scalar: Type | 'int' | undefined;
}

interface Signature {
  /** In the order in which an abstract value prefers them. */
  readonly scalars: readonly Type[];
  readonly parameters: readonly Pattern[];
  readonly result: Pattern;
}

const LETTERS = { n: ABSTRACT_INT, i: I32, u: U32, a: ABSTRACT_FLOAT, f: F32, h: F16, b: BOOL };

const scalarNamed = (name: string | undefined): Type | undefined =>
  Object.entries(LETTERS).find(([letter, type]) => name === letter || name === type.name)?.[1];

function parsePattern(text: string): Pattern {
  const [, shape = 'S', length = '0', name] = /^(?:([STVM])(\d)?)?<?(\w+)?>?$/.exec(text) as RegExpExecArray;
  return {
    shape,
    length: Number(length),
    scalar: name === 'int' ? name : name === 'void' ? VOID : scalarNamed(name),
  };
}

function parseSignature(text: string): Signature {
  const [, letters = '', parameters, result] = /^(?:(\w+): )?(.*?) ?-> (.*)$/.exec(text) as RegExpExecArray;
  const scalars = Object.entries(LETTERS).flatMap(([letter, type]) => (letters.includes(letter) ? [type] : []));
  return {
    scalars,
    parameters: parameters ? parameters.split(', ').map(parsePattern) : [],
    result: parsePattern(result),
  };
}

function fitsShape({ shape, length }: Pattern, type: Type): boolean {
  if (shape === 'T') return isScalarOrVector(type);
  if (shape === 'V') return type.kind === TypeKind.Vector && (length === 0 || length === type.length);
  return type.kind === (shape === 'S' ? TypeKind.Scalar : TypeKind.Matrix);
}

/** The types of the parameters and then of the result, or null if the signature does not fit. */
function match({ scalars, parameters, result }: Signature, values: readonly Value[]): Type[] | null {
  if (values.length !== parameters.length) return null;
  let common: Type | null | undefined;
  let length = 0;
  for (let i = 0; i < values.length; i++) {
    const { type } = values[i];
    const { shape, scalar, length: fixed } = parameters[i];
    if (!fitsShape(parameters[i], type)) return null;
    if (shape === 'T' || (shape === 'V' && fixed === 0)) {
      if (length !== 0 && length !== type.length) return null;
      length = type.length;
    }
    if (!scalar) common = common ? commonScalar(common, type.scalar) : type.scalar;
    if (common === null || (scalar && !(scalar === 'int' ? isIndex(type.scalar) : scalarConverts(type.scalar, scalar))))
      return null;
  }
  const isConst = latestPhase(values) === Phase.Const;
  const chosen = common
    ? scalars.find((scalar) => scalarConverts(common as Type, scalar) && (isConst || !isAbstract(scalar)))
    : BOOL;
  if (!chosen) return null;
  const types = values.map(({ type }, i) => {
    const { scalar = chosen } = parameters[i];
    return reshaped(type, scalar === 'int' ? concreteScalar(type.scalar) : scalar);
  });
  return [
    ...types,
    vectorOf((result.scalar as Type | undefined) ?? chosen, result.shape === 'S' ? 1 : result.length || length || 1),
  ];
}

/** `forms` says what the builtin does take. */
export function noOverload({ context, call, values }: Site, forms: readonly string[]): Value {
  const { text } = call.callee;
  const notes = forms.map((form) => ({ message: `it takes ${form}` }));
  return context.error(call, `'${text}' does not take (${values.map(({ type }) => nameOf(type)).join(', ')})`, notes);
}

function describe(text: string): string {
  const { scalars, parameters } = parseSignature(text);
  const list = parameters.map(({ shape, length, scalar }) => {
    const name = scalar === 'int' ? 'i32 or u32' : scalar ? nameOf(scalar) : 'S';
    return shape === 'S'
      ? name
      : shape === 'M'
        ? `matCxR<${name}>`
        : `${shape === 'T' ? `${name} or ` : ''}vec${length || 'N'}<${name}>`;
  });
  return `(${list.join(', ')})${scalars.length > 0 ? `, where S is one of ${scalars.map(nameOf).join(', ')}` : ''}`;
}

/** Several signatures have ` | ` between them. They are parsed at the first call. */
export function fn(text: string, lower: Lowering, { isRuntime, fault, formula }: Traits = {}): Builtin {
  let signatures: Signature[] | undefined;
  const call = (given: Site): Value => {
    const { context, call: span } = given;
    signatures ??= text.split(' | ').map(parseSignature);
    let types: Type[] | null = null;
    for (let i = 0; i < signatures.length && !types; i++) types = match(signatures[i], given.values);
    if (!types) return noOverload(given, text.split(' | ').map(describe));
    const values = given.values.map((value, i) => converted(context, value, types[i], span.arguments[i]));
    if (values.includes(BAD)) return BAD;
    const site = { context, call: span, values };
    const code = withOperands(
      values.map((value) => value.code),
      (operands) => lower(operands, types[values.length], site),
    );
    const phase = isRuntime ? Phase.Runtime : latestPhase(values);
    // A fault of the arguments says more than the infinity that follows from it.
    const problem = fault?.(site);
    if (problem) return context.evaluationError(span, problem, inPhase(code, phase));
    const result = finite(context, code, phase, span);
    if (!formula || phase === Phase.Runtime || result.type === BAD.type) return result;
    return finiteSteps(context, formula(...values.map((value) => value.code)), result, span);
  };
  return { call };
}

/** A fault that the arguments at these positions have if they pass a test. */
export const whenArguments =
  (positions: readonly number[], message: string, test: (...operands: Expression[]) => Expression) =>
  ({ context, call, values }: Site): string | false =>
    faultIf(
      context,
      call,
      positions.map((i) => values[i]),
      message,
      test,
    );

/** Whether these are made of constants and overrides, with at least one override. */
export const areSpecialised = (operands: readonly Expression[]): boolean =>
  operands.every(isKnown) && operands.some((operand) => isKnown(operand) && operand.isSpec);
