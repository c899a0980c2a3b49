import type { Span } from '../../../base/source.js';
import { Op } from '../../../spirv/generated/enums.js';
import { POISON } from '../../semantics/constants.js';
import { withoutFormat } from '../../semantics/handles.js';
import { type Expression, Kind, Operation } from '../../semantics/tree.js';
import {
  BOOL,
  E2M1,
  E4M3,
  E5M2,
  ERROR,
  F32,
  I32,
  isBasic,
  isFloat,
  isInteger,
  isSigned,
  isSpecSized,
  reshaped,
  Trait,
  type Type,
  TypeKind,
  U32,
  UE8M0,
} from '../../semantics/types.js';
import type { Context } from './context.js';
import { Conversions, type Dialect, EXPLICIT_TYPES } from './dialect.js';
import { convertFolding } from './folding.js';
import { quoted } from './type-names.js';

export const IMPOSSIBLE = -1;

// A conversion within a family beats one from integer to float, and a nearer width beats a farther one.
const PROMOTION = 1;
const ACROSS_FAMILIES = 1000;

function scalarCost(from: Type, to: Type): number {
  if (from === BOOL || to === BOOL || from === UE8M0) return IMPOSSIBLE;
  const [fromWidth, toWidth] = [from.format.width, to.format.width];
  if (to.traits & Trait.MlFloat) {
    const fits = toWidth === 16 ? fromWidth < 16 : from === E2M1 && (to === E4M3 || to === E5M2);
    return fits && from.traits & Trait.MlFloat ? toWidth + 1 : IMPOSSIBLE;
  }
  if (isFloat(from)) return isFloat(to) && toWidth > fromWidth ? toWidth : IMPOSSIBLE;
  if (isFloat(to)) return toWidth >= fromWidth ? ACROSS_FAMILIES + toWidth : IMPOSSIBLE;
  if (toWidth > fromWidth) return to === I32 ? PROMOTION : toWidth + Number(!isSigned(to));
  return toWidth === fromWidth && isSigned(from) ? toWidth : IMPOSSIBLE;
}

export const convertsToUnsigned = (dialect: Dialect): boolean =>
  dialect.version >= 400 || dialect.isEs || dialect.allows(['GL_ARB_gpu_shader5']);

/** A format is a qualifier in the language, though part of the type here. */
function addsFormat(from: Type, to: Type): boolean {
  if (from.kind !== TypeKind.Array || to.kind !== TypeKind.Array)
    return from.kind === TypeKind.Image && withoutFormat(from) === to;
  return from.length === to.length && isSpecSized(from) === isSpecSized(to) && addsFormat(from.element, to.element);
}

/** How bad the implicit conversion is: 0 for none, or `IMPOSSIBLE`. */
export function conversionCost(dialect: Dialect, from: Type, to: Type): number {
  if (from === to) return 0;
  if (from.traits & Trait.Opaque) return addsFormat(from, to) ? 0 : IMPOSSIBLE;
  if (from.kind !== to.kind || !isBasic(from) || from.length !== to.length || from.element.length !== to.element.length)
    return IMPOSSIBLE;
  if ((from.table || to.table) && reshaped(from, to.scalar) !== to) return IMPOSSIBLE;
  const { conversions } = dialect;
  if (conversions === Conversions.All || from.traits & Trait.MlFloat) return scalarCost(from.scalar, to.scalar);
  if (to.scalar === U32 && !convertsToUnsigned(dialect)) return IMPOSSIBLE;
  return conversions === Conversions.None || (from.traits | to.traits) & Trait.Narrow
    ? IMPOSSIBLE
    : scalarCost(from.scalar, to.scalar);
}

/** The 32-bit type through which a narrow one is converted when the device can only store it. */
export function widened(type: Type): Type {
  return reshaped(type, isFloat(type) ? F32 : isSigned(type) ? I32 : U32);
}

/** As `convert`, but asks the device for no arithmetic on a type that the shader has only for storage. */
export function convertValue(context: Context, value: Expression, to: Type): Expression {
  const from = value.type;
  const { storageOnly } = context.dialect;
  if (from === to || !((from.traits | to.traits) & storageOnly) || !isBasic(to))
    return convertFolding(context, value, to);
  const wide = from.traits & storageOnly ? convertFolding(context, value, widened(from)) : value;
  if (!(to.traits & storageOnly)) return convertFolding(context, wide, to);
  const source = convertFolding(context, wide, widened(to));
  // Even a constant of such a type would need the arithmetic capability.
  return source.kind <= Kind.Spec
    ? new Operation(to, isInteger(to) ? Op.SConvert : Op.FConvert, [source])
    : convertFolding(context, source, to);
}

/** Null if there is no implicit conversion. */
export function convertImplicitly(context: Context, value: Expression, to: Type): Expression | null {
  if (value.type === to) return value;
  return to.traits & Trait.Opaque || conversionCost(context.dialect, value.type, to) === IMPOSSIBLE
    ? null
    : convertValue(context, value, to);
}

/** Converts implicitly, or reports that `role` has the wrong type. */
export function coerce(context: Context, value: Expression, to: Type, span: Span, role: string): Expression {
  const converted = convertImplicitly(context, value, to);
  if (converted) return converted;
  if (value.type === ERROR || to.traits & Trait.Error) return POISON;
  const isCastable = to.kind <= TypeKind.Matrix && value.type.kind === to.kind && value.type.length === to.length;
  const notes = isCastable ? [{ message: `a constructor converts explicitly: ${quoted(to).slice(0, -1)}(...)'` }] : [];
  return context.error(span, `${role} must be ${quoted(to)}, not ${quoted(value.type)}`, notes);
}

/** The component type that both convert to implicitly. */
export function commonScalar({ dialect }: Context, a: Type, b: Type): Type | null {
  if (conversionCost(dialect, b, a) !== IMPOSSIBLE) return a;
  return conversionCost(dialect, a, b) === IMPOSSIBLE ? null : b;
}

/** Reports a use of a narrow type that goes beyond what the storage extensions allow. */
export function requireArithmetic(context: Context, type: Type, span: Span, what: string): void {
  const missing = type.traits & context.dialect.storageOnly;
  if (missing === 0) return;
  const suffix = missing & Trait.Float16 ? 'float16' : missing & Trait.Int16 ? 'int16' : 'int8';
  context.dialect.require([`${EXPLICIT_TYPES}_${suffix}`], span, `${what} ${quoted(type)}`);
}
