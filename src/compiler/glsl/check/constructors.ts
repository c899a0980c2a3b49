import { Limit } from '../../../base/limits.js';
import type { Span } from '../../../base/source.js';
import { counted } from '../../../base/words.js';
import { Op } from '../../../spirv/generated/enums.js';
import { filled, POISON, uint } from '../../semantics/constants.js';
import { construct, extract, partsOf, splat, swizzle } from '../../semantics/operations.js';
import { type Expression, isKnown, Kind, Operation, once } from '../../semantics/tree.js';
import {
  BF16,
  BOOL,
  componentCount,
  E4M3,
  E5M2,
  ERROR,
  hasComponents,
  hasFixedShape,
  isBasic,
  isFloat,
  isSpecSized,
  isUnsized,
  reshaped,
  Trait,
  type Type,
  TypeKind,
} from '../../semantics/types.js';
import { asValue } from './access.js';
import type { Context, Operand } from './context.js';
import { coerce, convertValue, requireArithmetic, widened } from './conversions.js';
import { rulesOf } from './hooks.js';
import { quoted } from './type-names.js';

const isMicroscaling = (scalar: Type): boolean =>
  (scalar.traits & Trait.MlFloat) !== 0 && scalar !== BF16 && scalar !== E4M3 && scalar !== E5M2;

function whyNotConvertible(value: Expression, to: Type): string | null {
  const from = value.type.scalar;
  if (from === to || !((from.traits | to.traits) & Trait.MlFloat)) return null;
  if (from === BOOL || to === BOOL) return `${quoted(from)} does not convert to ${quoted(to)}`;
  if (value.kind === Kind.Constant) return null;
  if (isMicroscaling(to)) return `only a constant converts to ${quoted(to)}`;
  return isMicroscaling(from) && !isFloat(to) ? `${quoted(from)} converts only to wider floating-point types` : null;
}

/** Changes the component type, as a constructor does. */
export function convertExplicitly(context: Context, value: Expression, scalar: Type, span: Span): Expression {
  const reason = whyNotConvertible(value, scalar);
  return reason ? context.error(span, reason) : convertValue(context, value, reshaped(value.type, scalar));
}

/** Without an extension, only vectors of integers and booleans can be specialisation constants. */
function assemble(context: Context, type: Type, parts: readonly Expression[]): Expression {
  return restrictSpec(context, construct(type, parts));
}

export function restrictSpec(context: Context, value: Expression): Expression {
  if (value.kind !== Kind.Spec || value.opcode !== Op.CompositeConstruct) return value;
  const isAllowed =
    (value.type.kind === TypeKind.Vector && !isFloat(value.type)) ||
    context.dialect.allows(['GL_EXT_spec_constant_composites']);
  return isAllowed ? value : new Operation(value.type, Op.CompositeConstruct, value.operands);
}

function scalarsOf(value: Expression): Expression[] {
  return value.type.kind === TypeKind.Scalar ? [value] : partsOf(value).flatMap(scalarsOf);
}

/** Up to `count` components from the start of a scalar or vector. One of unknown length is trusted to have them. */
function leading(value: Expression, count: number): Expression[] {
  const { type } = value;
  if (hasFixedShape(type) && type.length <= count) return [value];
  if (!type.table) return [swizzle(value, [0, 1, 2].slice(0, count))];
  const whole = once(value);
  return Array.from({ length: count }, (_, i) => extract(whole, i));
}

/** The arguments as scalars and vectors of `scalar`, with exactly `count` components between them. */
function gather(context: Context, type: Type, scalar: Type, args: readonly Operand[], span: Span): Expression[] | null {
  const count = componentCount(type);
  const pieces: Expression[] = [];
  let missing = count;
  for (const arg of args) {
    if (missing === 0) {
      context.error(arg, `this argument is not needed: ${quoted(type)} has ${counted(count, 'component')}`);
      return null;
    }
    const stored = arg.value.type;
    const value =
      stored.traits & context.dialect.storageOnly ? convertValue(context, arg.value, widened(stored)) : arg.value;
    for (const whole of stored.kind === TypeKind.Matrix ? partsOf(value) : [value]) {
      if (missing === 0) break;
      for (const piece of leading(whole, missing)) {
        missing -= piece.type.length;
        pieces.push(convertExplicitly(context, piece, scalar, arg));
      }
    }
  }
  if (missing > 0)
    context.error(
      span,
      `${quoted(type)} needs ${counted(count, 'component')}, but the arguments have ${count - missing}`,
    );
  return missing > 0 || pieces.includes(POISON) ? null : pieces;
}

function buildVector(context: Context, type: Type, args: readonly Operand[], span: Span): Expression {
  const first = args[0].value;
  if (args.length === 1 && first.type.kind === type.kind && reshaped(first.type, type.scalar) === type)
    return convertExplicitly(context, first, type.scalar, span);
  if (type.traits & context.dialect.storageOnly && !type.template) {
    const wide = buildVector(context, widened(type), args, span);
    return wide === POISON ? POISON : convertValue(context, wide, type);
  }
  if (args.length === 1 && first.type.kind === TypeKind.Scalar) {
    const component = convertExplicitly(context, first, type.scalar, span);
    return component === POISON ? POISON : restrictSpec(context, splat(component, type));
  }
  if (type.length > Limit.CompositeParts)
    return context.error(span, `a constructor can list at most ${Limit.CompositeParts} components`);
  const pieces = gather(context, type, type.scalar, args, span);
  if (!pieces) return POISON;
  if (pieces.length === 1 && pieces[0].type === type) return pieces[0];
  if (isSpecSized(type)) {
    context.reporter.warning(span, `this is valid only while ${quoted(type)} keeps its default length`);
    return new Operation(type, Op.CompositeConstruct, pieces.flatMap(scalarsOf));
  }
  return assemble(
    context,
    type,
    type.kind !== TypeKind.Vector || pieces.every(isKnown) ? pieces.flatMap(scalarsOf) : pieces,
  );
}

function buildMatrix(context: Context, type: Type, args: readonly Operand[], span: Span): Expression {
  const { scalar, element: column } = type;
  const fromCells = (cell: (x: number, y: number) => Expression): Expression =>
    assemble(
      context,
      type,
      Array.from({ length: type.length }, (_, x) =>
        assemble(
          context,
          column,
          Array.from({ length: column.length }, (_, y) => cell(x, y)),
        ),
      ),
    );
  const from = args[0].value.type;
  if (args.length === 1 && from.kind !== TypeKind.Vector) {
    const value = convertExplicitly(context, args[0].value, scalar, span);
    if (value === POISON || value.type === type) return value;
    const source = once(value);
    if (from.kind === TypeKind.Scalar) return fromCells((x, y) => (x === y ? source : filled(scalar, 0)));
    return fromCells((x, y) =>
      x < from.length && y < from.element.length ? extract(extract(source, x), y) : filled(scalar, Number(x === y)),
    );
  }
  const matrix = args.find(({ value }) => value.type.kind === TypeKind.Matrix);
  if (matrix) return context.error(matrix, 'a matrix that is made from a matrix can have no other arguments');
  const pieces = gather(context, type, scalar, args, span);
  if (!pieces) return POISON;
  if (pieces.every((piece) => piece.type === column)) return assemble(context, type, pieces);
  const cells = pieces.flatMap(scalarsOf);
  return fromCells((x, y) => cells[x * column.length + y]);
}

/** The array type that `count` values of `first` give to one whose lengths may be left out. */
export function inferArray(context: Context, type: Type, count: number, first: Type): Type {
  const { element } = type;
  const inferred =
    element.traits & Trait.Unsized && first.kind === TypeKind.Array && element.kind === TypeKind.Array
      ? inferArray(context, element, first.length, first.element)
      : element;
  return context.types.array(inferred, isUnsized(type) ? uint(count) : type.parameters[0]);
}

/** An array or struct from its parts, or with braces also a vector or matrix. */
export function fromParts(context: Context, declared: Type, args: readonly Operand[], span: Span): Expression {
  if (declared.traits & Trait.Error || args.some(({ value }) => value.type === ERROR)) return POISON;
  const type =
    declared.kind === TypeKind.Array ? inferArray(context, declared, args.length, args[0].value.type) : declared;
  const noun =
    type.kind === TypeKind.Struct
      ? 'member'
      : type.kind === TypeKind.Array
        ? 'element'
        : type.kind === TypeKind.Matrix
          ? 'column'
          : 'component';
  if (isSpecSized(type))
    return context.error(span, `the length of ${quoted(type)} is not fixed, so its ${noun}s cannot be listed`);
  if (args.length !== type.length)
    return context.error(
      span,
      `${quoted(type)} has ${counted(type.length, noun)}, but ${args.length} ${args.length === 1 ? 'is' : 'are'} given`,
    );
  if (args.length > Limit.CompositeParts)
    return context.error(span, `a constructor can list at most ${Limit.CompositeParts} ${noun}s`);
  if (type.traits & Trait.Opaque) return context.error(span, `${quoted(type)} cannot be constructed`);
  requireArithmetic(context, type, span, 'a constructor of');
  const parts = args.map((arg, i) => coerce(context, arg.value, type.part(i), arg, `this ${noun}`));
  return parts.includes(POISON) ? POISON : assemble(context, type, parts);
}

function build(context: Context, type: Type, args: readonly Operand[], span: Span): Expression {
  const from = args[0].value.type;
  if (type.kind === TypeKind.Array || type.kind === TypeKind.Struct) return fromParts(context, type, args, span);
  const converted = args.length === 1 ? rulesOf(context, from)?.convert?.(context, type, args, span) : null;
  const built = converted ?? rulesOf(context, type)?.construct?.(context, type, args, span);
  if (built) return built;
  if (!isBasic(type) && !hasComponents(type)) return context.error(span, `${quoted(type)} has no constructor`);
  const misfit = args.find(({ value }) => !isBasic(value.type));
  if (misfit) return context.error(misfit, `${quoted(type)} cannot be made from ${quoted(misfit.value.type)}`);
  return type.kind === TypeKind.Matrix
    ? buildMatrix(context, type, args, span)
    : buildVector(context, type, args, span);
}

/** The arguments have been through `read`. */
export function constructorCall(context: Context, type: Type, args: readonly Operand[], span: Span): Expression {
  if (type.traits & Trait.Error) return POISON;
  for (let i = 0; i < args.length; i++) if (args[i].value.type === ERROR) return POISON;
  context.countColumns(type, span);
  if (args.length === 0) return context.error(span, `a constructor of ${quoted(type)} needs arguments`);
  return asValue(build(context, type, args, span));
}
