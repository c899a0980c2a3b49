// Indices, members, swizzles and `.length()`.

import type { Span } from '../../../base/source.js';
import { didYouMean } from '../../../base/words.js';
import { Op, StorageClass } from '../../../spirv/generated/enums.js';
import { filled, int, POISON } from '../../semantics/constants.js';
import { asInt32, convert } from '../../semantics/convert.js';
import { extract, subscript, swizzle } from '../../semantics/operations.js';
import {
  Address,
  Dereference,
  type Expression,
  Index,
  isKnown,
  Kind,
  Operation,
  rootOf,
  Word,
} from '../../semantics/tree.js';
import {
  Access,
  ERROR,
  I32,
  innermost,
  isCooperative,
  isIntegerScalar,
  isScalarOrVector,
  isSpecSized,
  isUnsized,
  Trait,
  type Type,
  TypeKind,
  U32,
  U64,
} from '../../semantics/types.js';
import { read, storageOf } from './access.js';
import type { Context } from './context.js';
import { requireArithmetic } from './conversions.js';
import { rulesOf } from './hooks.js';
import type { Name } from './scopes.js';
import { quoted } from './type-names.js';
import { requireVersion, SHADER_5 } from './versions.js';

export const INDEXING_64 = ['GL_EXT_shader_64bit_indexing'];
const PACK_420 = ['GL_ARB_shading_language_420pack'];
const LONGEST_ARRAY = 0x7fff_ffff;

function indexByConstant(context: Context, base: Expression, position: number, span: Span): Expression {
  const { type } = base;
  const hasKnownLength = !isUnsized(type) && !isSpecSized(type) && type.kind !== TypeKind.CooperativeMatrix;
  if (position < 0 || position >= (hasKnownLength ? type.length : LONGEST_ARRAY)) {
    return context.error(span, `the index ${position} is out of range for ${quoted(type)}`);
  }
  if (hasKnownLength) return extract(base, position);
  if (isUnsized(type) && !type.isRuntimeSized) type.length = Math.max(type.length, position + 1);
  if (type.kind !== TypeKind.Array && base.kind <= Kind.Spec) return extract(base, position);
  return new Index(type.element, base, int(position));
}

/** The older versions choose among resources only by constants. */
function checkVariableIndex(context: Context, element: Type, base: Expression, span: Span): void {
  if (base.kind !== Kind.Reference || !base.variable.binding) return;
  const what = `a variable index into an array of ${quoted(element)}`;
  if (element.block?.isStorage) requireVersion(context, { desktop: 140, es: 0, gate: [] }, span, what);
  else if (element.block || element.kind === TypeKind.SampledImage) context.dialect.require(SHADER_5, span, what);
}

export function index(
  context: Context,
  base: Expression,
  position: Expression,
  baseSpan: Span,
  span: Span,
): Expression {
  const { type } = base;
  if (type === ERROR || position.type === ERROR) return POISON;
  if (!isIntegerScalar(position.type))
    return context.error(span, `an index must be an integer, not ${quoted(position.type)}`);
  requireArithmetic(context, position.type, span, 'an index of');
  const rules = rulesOf(context, type);
  if (rules?.index) return rules.index(context, read(context, base, baseSpan), position, span);
  const isIndexable = (type.kind >= TypeKind.Vector && type.kind <= TypeKind.Array) || isCooperative(type);
  if (!isIndexable) return context.error(baseSpan, `${quoted(type)} cannot be indexed`);
  if (position.type.format.width === 64) context.dialect.require(INDEXING_64, span, 'an index of 64 bits');
  const isBeyondInt = type.isRuntimeSized && position.kind === Kind.Constant && position.bits > LONGEST_ARRAY;
  if (isBeyondInt && context.dialect.allows(INDEXING_64)) return new Index(type.element, base, convert(position, U64));
  if (position.kind === Kind.Constant) return indexByConstant(context, base, Number(position.bits), span);
  if (context.dialect.version < 400 && !isKnown(position)) checkVariableIndex(context, innermost(type), base, span);
  if (isUnsized(type) && !type.isRuntimeSized) {
    const isResource = base.kind === Kind.Reference && base.variable.binding !== null;
    if (!isResource) return context.error(span, 'an array whose length is not declared can only have constant indices');
    context.dialect.require(
      ['GL_EXT_nonuniform_qualifier'],
      span,
      'a variable index into an unsized array of resources',
    );
    type.isRuntimeSized = true;
  }
  // SPIR-V takes every index as signed, so a narrow unsigned one must be widened first.
  return subscript(base, position.type.format.width < 32 ? asInt32(position) : position);
}

const COMPONENT_SETS = ['xyzw', 'rgba', 'stpq'];

function swizzled(context: Context, base: Expression, name: Name): Expression {
  const { type } = base;
  const { text } = name;
  if (type.kind === TypeKind.Scalar) context.dialect.require(PACK_420, name, 'a swizzle of a scalar');
  const set = COMPONENT_SETS.find((letters) => letters.includes(text[0])) ?? '';
  const components: number[] = [];
  for (let i = 0; i < text.length; i++) {
    const component = set.indexOf(text[i]);
    if (component < 0 || component >= type.length) {
      const mixes = component < 0 && COMPONENT_SETS.some((letters) => letters.includes(text[i]));
      return context.error(
        name,
        mixes && set ? `'${text}' mixes letters of different sets` : `${quoted(type)} has no component '${text[i]}'`,
      );
    }
    components.push(component);
  }
  if (components.length > 4) return context.error(name, 'a swizzle can have at most 4 components');
  if (components.length > 1) requireArithmetic(context, type, name, 'a swizzle of');
  return swizzle(base, components);
}

export function member(context: Context, base: Expression, name: Name): Expression {
  const { type } = base;
  if (type === ERROR) return POISON;
  if (type.kind === TypeKind.Vector && type.table)
    return context.error(name, `the components of ${quoted(type)} have no names; use an index`);
  if (isScalarOrVector(type)) return swizzled(context, base, name);
  let struct = base;
  if (type.kind === TypeKind.Reference) {
    const root = rootOf(base);
    struct = new Dereference(
      type.element,
      read(context, base, name),
      root.kind === Kind.Reference ? root.variable.pointeeAccess : Access.None,
    );
  }
  if (struct.type.kind !== TypeKind.Struct) return context.error(name, `${quoted(type)} has no members`);
  const position = struct.type.memberIndex(name.text);
  if (position >= 0) return struct.type.part(position).traits & Trait.Error ? POISON : extract(struct, position);
  if (struct.type.traits & Trait.Error) return POISON;
  return context.error(
    name,
    `${quoted(type)} has no member '${name.text}'${didYouMean(
      name.text,
      struct.type.members.map((each) => each.name),
    )}`,
  );
}

function runtimeLength(context: Context, array: Expression, type: Type, span: Span): Expression {
  if (array.kind !== Kind.Member || !array.type.isRuntimeSized)
    return context.error(span, 'the length of this array is not declared');
  if (array.base.kind === Kind.Dereference)
    return context.error(span, 'an array behind a buffer reference has no known length');
  if (storageOf(array) === StorageClass.Uniform)
    return context.error(span, 'an unsized array in a uniform block has no known length');
  return new Operation(type, Op.ArrayLength, [new Address(array.base), new Word(array.index)]);
}

/** `result` is `int`, or for `.length64()` `int64_t`. */
export function lengthOf(context: Context, base: Expression, result: Type, span: Span): Expression {
  const { type } = base;
  switch (type.kind) {
    case TypeKind.Error:
      return POISON;
    case TypeKind.Vector:
    case TypeKind.Matrix:
      if (!type.table) context.dialect.require(PACK_420, span, `the length of ${quoted(type)}`);
      return type.table ? convert(type.parameters[0], result) : filled(result, type.length);
    case TypeKind.Array: {
      const length = isUnsized(type)
        ? runtimeLength(context, base, result === I32 ? U32 : U64, span)
        : type.parameters[0];
      return length === POISON ? POISON : convert(length, result);
    }
    default: {
      const length = rulesOf(context, type)?.length?.(context, type);
      return length ? convert(length, result) : context.error(span, `${quoted(type)} has no length`);
    }
  }
}
