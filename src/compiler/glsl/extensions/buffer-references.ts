// Device addresses. Their blocks are declared in `check/blocks.ts`.
import type { Span } from '../../../base/source.js';
import { Op } from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { filled, POISON } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { layoutOf, memberPacking, roundUp } from '../../semantics/layout.js';
import { type Expression, Kind, Operation, once, sequence } from '../../semantics/tree.js';
import { I64, isIntegerScalar, Trait, type Type, TypeKind, U32, U64, vectorOf } from '../../semantics/types.js';
import type { Context, Operand } from '../check/context.js';
import { convertImplicitly } from '../check/conversions.js';
import type { Family } from '../check/records.js';
import { quoted } from '../check/type-names.js';

const BASE = 'GL_EXT_buffer_reference';
const ARITHMETIC = `${BASE}2`;
const AS_UVEC2 = `${BASE}_uvec2`;

/** The address of a reference that was made from constants. */
function knownAddress(reference: Expression): Expression | null {
  if (reference.kind === Kind.Conditional && reference.condition.kind === Kind.Constant)
    return knownAddress(reference.condition.bits ? reference.whenTrue : reference.whenFalse);
  if (reference.kind !== Kind.Operation) return null;
  const [operand] = reference.operands;
  if (reference.opcode === Op.Bitcast && operand.type.kind === TypeKind.Reference) return knownAddress(operand);
  return reference.opcode === Op.ConvertUToPtr && operand.kind === Kind.Constant ? operand : null;
}

const addressOf = (reference: Expression): Expression =>
  knownAddress(reference) ?? new Operation(U64, Op.ConvertPtrToU, [reference]);
const referenceTo = (type: Type, address: Expression): Expression => new Operation(type, Op.ConvertUToPtr, [address]);

/** A constructor to or from a reference. */
function convertReference(context: Context, type: Type, args: readonly Operand[], span: Span): Expression {
  const [{ value }] = args;
  const other = type.kind === TypeKind.Reference ? value.type : type;
  if (args.length > 1) return context.error(span, 'a buffer reference is made from one value');
  if (type === value.type) return value;
  if (other === vectorOf(U32, 2)) context.dialect.require([AS_UVEC2], span, "a buffer reference as a 'uvec2'");
  if (other.kind === TypeKind.Reference || other === vectorOf(U32, 2)) return new Operation(type, Op.Bitcast, [value]);
  if (type === U64) return addressOf(value);
  const address =
    type.kind === TypeKind.Reference && context.dialect.hasInt64 ? convertImplicitly(context, value, U64) : null;
  if (address) return referenceTo(type, address);
  return context.error(
    span,
    `a buffer reference converts to and from other references, 'uint64_t' and 'uvec2', not ${quoted(other)}`,
  );
}

/** How far one step moves a reference. */
function strideOf(context: Context, type: Type, span: Span): Expression {
  const { element: struct } = type;
  context.dialect.require([ARITHMETIC], span, 'arithmetic on a buffer reference');
  if (!struct.block) return context.error(span, `the size of ${quoted(type)} is not known before it is defined`);
  if (struct.traits & Trait.Unsized)
    return context.error(span, `${quoted(type)} ends in an array of unknown length, so it has no size to step by`);
  // As in C's `sizeof`, but the padding after the last member is up to the reference's alignment.
  const last = struct.length - 1;
  const { packing, addressAlignment } = struct.block;
  const end =
    layoutOf(struct, packing).offsets[last] + layoutOf(struct.part(last), memberPacking(struct, last, packing)).size;
  return filled(I64, roundUp(end, addressAlignment));
}

function stepped(
  context: Context,
  operator: Operator,
  reference: Expression,
  steps: Expression,
  span: Span,
): Expression {
  const stride = strideOf(context, reference.type, span);
  if (stride === POISON) return POISON;
  const bytes = componentwise(Operator.Multiply, convert(steps, U64), convert(stride, U64));
  return referenceTo(reference.type, componentwise(operator, addressOf(reference), bytes));
}

function indexReference(context: Context, reference: Expression, index: Expression, span: Span): Expression {
  return reference === POISON ? POISON : stepped(context, Operator.Add, reference, index, span);
}

/** Null if the operands are not ones that references have an operator for. */
function referenceArithmetic(
  context: Context,
  operator: Operator,
  left: Expression,
  right: Expression,
  span: Span,
): Expression | null {
  if (operator === Operator.Add && right.type.kind === TypeKind.Reference && isIntegerScalar(left.type)) {
    const steps = once(left);
    const sum = stepped(context, operator, right, steps, span);
    return sum === POISON ? POISON : sequence([steps, sum]);
  }
  if (left.type.kind !== TypeKind.Reference || operator > Operator.Subtract) return null;
  if (isIntegerScalar(right.type)) return stepped(context, operator, left, right, span);
  if (operator !== Operator.Subtract || left.type !== right.type) return null;
  const stride = strideOf(context, left.type, span);
  if (stride === POISON) return POISON;
  return componentwise(
    Operator.Divide,
    convert(componentwise(operator, addressOf(left), addressOf(right)), I64),
    stride,
  );
}

export function bufferReferences(): Family {
  return {
    title: 'Memory',
    extensions: {
      [BASE]: { summary: 'blocks reached through device addresses' },
      [ARITHMETIC]: { summary: 'indexing and arithmetic on them', implies: [BASE] },
      [AS_UVEC2]: { summary: 'their conversion to and from `uvec2`', implies: [BASE] },
    },
    names: {},
    types: {
      [TypeKind.Reference]: {
        construct: convertReference,
        convert: convertReference,
        operate: referenceArithmetic,
        index: indexReference,
      },
    },
  };
}
