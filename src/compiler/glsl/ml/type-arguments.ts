// Checks that the parameterised types share.
import type { Span } from '../../../base/source.js';
import { Kind, type Known } from '../../semantics/tree.js';
import { BOOL, Trait, type Type, TypeKind } from '../../semantics/types.js';
import { checkSize } from '../check/arrays.js';
import type { Context } from '../check/context.js';
import type { TypeArgument } from '../check/records.js';
import { quoted } from '../check/type-names.js';

/** `usage` is the type with a name for each parameter. */
export function checkCount(
  context: Context,
  args: readonly TypeArgument[],
  least: number,
  most: number,
  usage: string,
  span: Span,
): boolean {
  if (args.length < least || args.length > most) context.error(span, `this type is written '${usage}'`);
  return args.length >= least && args.length <= most;
}

/** Null after an error. */
export function componentArgument(
  context: Context,
  arg: TypeArgument,
  allowsBool = false,
  allowsSubByte = false,
): Type | null {
  const { type } = arg;
  if (arg.value) context.error(arg, 'the first parameter must be the type of the components');
  else if (
    type.kind !== TypeKind.Scalar ||
    (type === BOOL && !allowsBool) ||
    (type.traits & Trait.SubByte && !allowsSubByte)
  )
    context.error(arg, `the components cannot be ${quoted(type)}`);
  else return type;
  return null;
}

export function sizeArgument(
  context: Context,
  arg: TypeArgument,
  what: string,
  least: number,
  most = Number.POSITIVE_INFINITY,
): Known {
  const value = arg.value ?? context.error(arg, `${what} must be a constant integer, not a type`);
  // The default of a specialisation constant is often just a placeholder.
  const size = checkSize(context, value, arg, what, value.kind === Kind.Spec ? 0 : least);
  if (!size.isSpec && Number(size.bits) > most)
    context.error(arg, `${what} must be from ${least} to ${most}, not ${size.bits}`);
  return size;
}

/** Whether two sizes are known to differ. With a specialisation constant, that is for the host to get right. */
export const differ = (a: Known, b: Known): boolean => !a.isSpec && !b.isSpec && a.bits !== b.bits;
export const same = (a: Known, b: Known): boolean => (a.isSpec || b.isSpec ? a === b : a.bits === b.bits);
export const isNot = (size: Known, value: number): boolean => !size.isSpec && size.bits !== value;
