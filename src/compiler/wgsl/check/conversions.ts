// The load rule, and the conversions that abstract values undergo by themselves.

import { roundFloat } from '../../../base/numeric/float.js';
import { convertScalar, toNumber } from '../../../base/numeric/scalar.js';
import type { Span } from '../../../base/source.js';
import { composite, numberOf, zeroOf } from '../../semantics/constants.js';
import { Constant } from '../../semantics/tree.js';
import { ERROR, I32, isFloat, isInteger, Member, reshaped, type Type, TypeKind } from '../../semantics/types.js';
import type { Context } from './context.js';
import {
  ABSTRACT_FLOAT,
  ABSTRACT_INT,
  concreteScalar,
  converts,
  isAbstract,
  isConstructible,
  largestOf,
  leafOf,
  Mode,
  nameOf,
} from './types.js';
import { BAD, inPhase, Phase, runtime, type Value } from './values.js';

export const isReference = ({ view, type }: Value): boolean => view !== null && type.kind !== TypeKind.Pointer;

/** What a reference holds. Any other value stays as it is. */
export function loaded(context: Context, value: Value, span: Span): Value {
  const { view, type } = value;
  if (view === null || type.kind === TypeKind.Pointer) return value;
  if (!isConstructible(type)) return context.error(span, `a value of type '${nameOf(type)}' cannot be read as a whole`);
  if (!(view.mode & Mode.Read)) return context.error(span, 'this memory cannot be read');
  context.noteRead(view.root);
  return runtime(value.code);
}

/** What `frexp` or `modf` returns for a float type. */
export function splitStruct(context: Context, builtin: string, type: Type): Type {
  const isExact = type.scalar === ABSTRACT_FLOAT;
  const shape = type.length > 1 ? `vec${type.length}_` : '';
  const name = `__${builtin}_result_${shape}${isExact ? 'abstract' : type.scalar.name}`;
  const second =
    builtin === 'modf' ? new Member('whole', type) : new Member('exp', reshaped(type, isExact ? ABSTRACT_INT : I32));
  return resultStruct(context, name, [new Member('fract', type), second]);
}

export function resultStruct({ resultStructs, types }: Context, name: string, members: readonly Member[]): Type {
  if (!resultStructs.has(name)) resultStructs.set(name, types.struct(name).define(members));
  return resultStructs.get(name) as Type;
}

/** The type of the same shape with another scalar. */
export function withScalar(context: Context, type: Type, scalar: Type): Type {
  if (type.kind === TypeKind.Array)
    return context.types.array(withScalar(context, type.element, scalar), type.parameters[0]);
  if (type.kind === TypeKind.Struct)
    return splitStruct(context, type.name.split('_')[2], reshaped(type.members[0].type, scalar));
  return reshaped(type, scalar);
}

/** Thrown for the first scalar that its new type cannot hold. */
class OutOfRange {
  constructor(
    readonly value: Constant,
    readonly type: Type,
  ) {}
}

/**
 * A number just past the largest float, like the 3.4028235e38 that stands for it in C, may be rounded down to it or be
 * an error. Browsers choose the error.
 */
export function noteRoundedDown(context: Context, number: number, type: Type, span: Span): void {
  const largest = largestOf(type);
  if (Math.abs(number) <= largest || context.isSkipped || context.usesDefaults) return;
  if (!Number.isFinite(roundFloat(type.format, number))) return;
  const message = `${number} is beyond ${largest}, the largest '${type.name}'`;
  if (context.options.isForWebGpu) context.error(span, message);
  else context.reporter.warning(span, `${message}, so a browser would refuse it`);
}

function convertParts(context: Context, constant: Constant, to: Type, span: Span): Constant {
  const { type, bits, parts } = constant;
  if (type === to) return constant;
  if (to.kind === TypeKind.Scalar) {
    const converted = convertScalar(type.format, to.format, bits);
    const fits = isFloat(to)
      ? Number.isFinite(toNumber(to.format, converted))
      : !isInteger(to) || Number(converted) === Number(bits);
    if (!fits) throw new OutOfRange(constant, to);
    if (isFloat(to) && to !== ABSTRACT_FLOAT) noteRoundedDown(context, toNumber(type.format, bits), to, span);
    return new Constant(to, converted, null);
  }
  if (!parts) return zeroOf(to);
  const known = context.conversions.get(constant);
  if (known?.type === to) return known;
  const converted = composite(
    to,
    parts.map((part, i) => convertParts(context, part, to.part(i), span)),
  );
  if (to.kind === TypeKind.Array) context.conversions.set(constant, converted);
  return converted;
}

/** A constant in a type that must be able to hold it. */
export function convertExactly(context: Context, value: Value, to: Type, span: Span): Value {
  try {
    return inPhase(convertParts(context, value.constant, to, span), Phase.Const);
  } catch (failure) {
    if (!(failure instanceof OutOfRange)) throw failure;
    const shown = isFloat(failure.value.type) ? numberOf(failure.value) : failure.value.bits;
    return context.evaluationError(
      span,
      `'${nameOf(failure.type)}' cannot hold ${shown}`,
      inPhase(zeroOf(to), Phase.Const),
    );
  }
}

/** For a value that is known to convert. */
export function converted(context: Context, value: Value, to: Type, span: Span): Value {
  return value.type === to || value === BAD ? value : convertExactly(context, value, to, span);
}

/** `what` is the thing that must have the type. */
export function expectType(context: Context, value: Value, to: Type, span: Span, what: string): Value {
  if (value === BAD || to === ERROR) return BAD;
  return converts(value.type, to)
    ? converted(context, value, to, span)
    : context.error(span, `${what} must have type '${nameOf(to)}', not '${nameOf(value.type)}'`);
}

export function concrete(context: Context, value: Value, span: Span): Value {
  const { type } = value;
  return isAbstract(type)
    ? convertExactly(context, value, withScalar(context, type, concreteScalar(leafOf(type))), span)
    : value;
}
