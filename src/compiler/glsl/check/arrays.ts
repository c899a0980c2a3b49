import { Limit } from '../../../base/limits.js';
import type { Span } from '../../../base/source.js';
import { Op } from '../../../spirv/generated/enums.js';
import { uint } from '../../semantics/constants.js';
import { asInt32, convert } from '../../semantics/convert.js';
import { operation } from '../../semantics/operations.js';
import { type Expression, isKnown, Kind, type Known } from '../../semantics/tree.js';
import {
  ERROR,
  holds,
  isInteger,
  isIntegerScalar,
  isSpecSized,
  Trait,
  type Type,
  TypeKind,
  VOID,
} from '../../semantics/types.js';
import type { Context } from './context.js';
import { quoted } from './type-names.js';
import { type Availability, requireVersion } from './versions.js';

const ARRAYS_OF_ARRAYS: Availability = { desktop: 430, es: 310, gate: ['GL_ARB_arrays_of_arrays'] };
const LARGEST_SIZE = 0x7fff_ffff;

/** Where a constant is needed, makes one of an expression that asks about a type, such as for its length. */
export function asSize(context: Context, value: Expression): Expression {
  if (value.kind !== Kind.Operation) return value;
  const { type, opcode, operands } = value;
  if (operands[0]?.kind === Kind.TypeName) return context.types.specOperation(type, opcode, [operands[0]], uint(1));
  const sizes = operands.map((operand) => asSize(context, operand));
  if (sizes.every((size, i) => size === operands[i])) return value;
  return opcode === Op.Bitcast && isInteger(type) && isInteger(sizes[0].type)
    ? convert(sizes[0], type)
    : operation(opcode, type, sizes);
}

/** Checks the length of an array, or a parameter of a type. Gives `least` after an error. */
export function checkSize(context: Context, given: Expression, span: Span, what: string, least = 1): Known {
  const value = asSize(context, given);
  if (value.type === ERROR) return uint(least);
  if (!isKnown(value) || !isIntegerScalar(value.type)) {
    context.error(span, `${what} must be a constant integer`);
    return uint(least);
  }
  // An operation on specialisation constants is left to be judged once they are set.
  const size = value.isSpec
    ? value.opcode === Op.SpecConstant
      ? Number(value.value.bits)
      : least
    : Number(value.bits);
  if (size >= least && size <= LARGEST_SIZE) return asInt32(value) as Known;
  context.error(
    span,
    `${what} must be from ${least} to ${LARGEST_SIZE}, not ${size}${value.isSpec ? ' by default' : ''}`,
  );
  return uint(least);
}

/** Reports an assignment or an initialiser that would copy an array of a length that is yet to be specialised. */
export function checkCopy(context: Context, type: Type, span: Span): void {
  if (type.traits & Trait.SpecSized && holds(type, (part) => part.kind === TypeKind.Array && isSpecSized(part)))
    context.error(span, `${quoted(type)} has a length that is not fixed, so it cannot be copied whole`);
}

export function checkNesting(context: Context, type: Type, span: Span): Type {
  if (type.depth > Limit.TypeNesting)
    context.reporter.fatal(span, `types are nested more than ${Limit.TypeNesting} deep`);
  return type;
}

/** `lengths` are outermost first, and null where one is left out. */
export function arrayOf(context: Context, element: Type, lengths: readonly (Known | null)[], span: Span): Type {
  if (element.traits & Trait.Error) return ERROR;
  if (element === VOID) return context.error(span, "there are no arrays of 'void'").type;
  if (lengths.length > 1 || element.kind === TypeKind.Array)
    requireVersion(context, ARRAYS_OF_ARRAYS, span, 'an array of arrays');
  return lengths.reduceRight(
    (inner, length) =>
      checkNesting(context, length ? context.types.array(inner, length) : context.types.unsizedArray(inner), span),
    element,
  );
}
