// Members, swizzles, indices, and taking and following pointers.

import type { Span } from '../../../base/source.js';
import { didYouMean } from '../../../base/words.js';
import { GlslStd, Op } from '../../../spirv/generated/enums.js';
import { CLAMPED_INDEX } from '../../../spirv/wgsl-notes.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { uint } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { extract, math, subscript, swizzle } from '../../semantics/operations.js';
import {
  Address,
  type Expression,
  Index,
  isKnown,
  Kind,
  MemberOf,
  Operation,
  once,
  Word,
} from '../../semantics/tree.js';
import { isSigned, type Type, TypeKind, U32 } from '../../semantics/types.js';
import type * as Ast from '../syntax/ast.js';
import type { Context } from './context.js';
import { concrete, isReference, loaded } from './conversions.js';
import { compared, deferError } from './pipeline-errors.js';
import { isIndex, nameOf, pointerTo } from './types.js';
import { BAD, isFolded, Phase, Value } from './values.js';

/** The reference that a pointer stands for. Any other value stays as it is. */
export const followed = (value: Value): Value =>
  value.type.kind === TypeKind.Pointer ? new Value(value.type.element, value.code, Phase.Runtime, value.view) : value;

export function dereference(context: Context, value: Value, span: Span): Value {
  return value.type.kind === TypeKind.Pointer
    ? followed(value)
    : context.error(span, `'*' needs a pointer, not '${nameOf(value.type)}'`);
}

export function addressOf(context: Context, value: Value, span: Span): Value {
  const { type, code, view } = value;
  if (!view || !isReference(value)) return context.error(span, "'&' needs a variable or a part of one");
  if (code.kind === Kind.Swizzle || (code.kind === Kind.Index && code.base.type.kind === TypeKind.Vector))
    return context.error(span, 'the components of a vector have no address');
  return new Value(pointerTo(context.types, type, view.space, view.mode), code, Phase.Runtime, view);
}

/** The same place with each index worked out once, by a step that is added to `steps`. */
export function pinned(place: Expression, steps: Expression[]): Expression {
  if (place.kind === Kind.Member) return new MemberOf(place.type, pinned(place.base, steps), place.index);
  if (place.kind === Kind.Swizzle) return swizzle(pinned(place.base, steps), place.components);
  if (place.kind !== Kind.Index) return place;
  const base = pinned(place.base, steps);
  const index = once(place.index);
  if (!isKnown(index)) steps.push(index);
  return new Index(place.type, base, index);
}

/**
 * The number of elements in an array, a vector or a matrix. A runtime array is always the last member of a variable.
 */
export function lengthOf(type: Type, place: Expression): Expression {
  if (type.kind !== TypeKind.Array) return uint(type.length);
  if (!type.isRuntimeSized) return convert(type.parameters[0], U32);
  return new Operation(
    U32,
    Op.ArrayLength,
    place.kind === Kind.Member ? [new Address(place.base), new Word(place.index)] : [],
  );
}

export const unsignedMin = (a: Expression, b: Expression): Expression => math(GlslStd.UMin, a.type, [a, b]);

function deferIndexFault(context: Context, type: Type, index: Expression, length: Expression, span: Span): void {
  const message = `the index is outside '${nameOf(type)}'`;
  if (isKnown(length))
    deferError(context, span, message, componentwise(Operator.GreaterOrEqual, convert(index, U32), length));
  else if (isSigned(index.type)) deferError(context, span, message, compared(index, Operator.Less, 0));
}

export function checkIndex(context: Context, whole: Value, given: Value, { base, index: span }: Ast.Index): Value {
  if (whole === BAD || given === BAD) return BAD;
  const composite = given.isConst ? followed(whole) : concrete(context, followed(whole), base);
  const index = concrete(context, given, span);
  const { type, view } = composite;
  if (composite === BAD || index === BAD) return BAD;
  if (type.kind !== TypeKind.Array && type.kind !== TypeKind.Vector && type.kind !== TypeKind.Matrix)
    return context.error(base, `'${nameOf(type)}' has no elements`);
  if (!isIndex(index.type)) return context.error(span, `an index must be an integer, not '${nameOf(index.type)}'`);
  const length = lengthOf(type, composite.code);
  const isInside =
    isFolded(index.code) && Number(index.code.bits) >= 0 && (!isFolded(length) || index.code.bits < length.bits);
  if (index.isConst && !isInside) {
    const fallback = new Value(type.element, extract(composite.code, 0), composite.phase, view);
    return context.evaluationError(span, `the index ${index.constant.bits} is outside '${nameOf(type)}'`, fallback);
  }
  if (index.phase === Phase.Override || (index.isConst && length.kind === Kind.Spec))
    deferIndexFault(context, type, index.code, length, span);
  // A constant is clamped even where the option is off, since SPIR-V would refuse it.
  const isClamped =
    isFolded(index.code) && isFolded(length)
      ? !isInside
      : context.options.clampIndices && !(isFolded(index.code) && index.code.bits === 0);
  const position = isClamped
    ? unsignedMin(convert(index.code, U32), componentwise(Operator.Subtract, length, uint(1)))
    : index.code;
  if (isClamped && position.kind === Kind.Operation) position.name = CLAMPED_INDEX;
  const source = view || composite.code.kind !== Kind.Swizzle ? composite.code : once(composite.code);
  return new Value(type.element, subscript(source, position), Math.max(composite.phase, index.phase), view);
}

function checkSwizzle(context: Context, vector: Value, { base, member }: Ast.Member): Value {
  const { text } = member;
  const letters = 'xyzw'.includes(text[0]) ? 'xyzw' : 'rgba';
  const components: number[] = [];
  let repeats = false;
  for (let i = 0; i < text.length; i++) {
    const component = letters.indexOf(text[i]);
    if (i >= 4 || component < 0 || component >= vector.type.length)
      return context.error(member, `'${nameOf(vector.type)}' has no components '${text}'`);
    repeats ||= components.includes(component);
    components.push(component);
  }
  // A swizzle that repeats a component cannot be assigned, so it is only a value.
  const { code, phase, view } = repeats ? loaded(context, vector, base) : vector;
  const chosen = swizzle(code, components);
  return new Value(chosen.type, chosen, phase, view);
}

export function checkMember(context: Context, whole: Value, expr: Ast.Member): Value {
  if (whole === BAD) return BAD;
  const value = followed(whole);
  const { type, code, phase, view } = value;
  const { member } = expr;
  if (type.kind === TypeKind.Vector) return checkSwizzle(context, value, expr);
  const index = type.kind === TypeKind.Struct ? type.memberIndex(member.text) : -1;
  if (index >= 0) return new Value(type.members[index].type, extract(code, index), phase, view);
  return context.error(
    member,
    `'${nameOf(type)}' has no member '${member.text}'${didYouMean(
      member.text,
      type.members.map(({ name }) => name),
    )}`,
  );
}
