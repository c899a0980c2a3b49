// Types as the source writes them.

import { Limit } from '../../../base/limits.js';
import type { Span } from '../../../base/source.js';
import { counted, listed } from '../../../base/words.js';
import { Scope, type StorageClass } from '../../../spirv/generated/enums.js';
import { Operator } from '../../semantics/arithmetic.js';
import { defaultOf, filled, uint } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { select } from '../../semantics/operations.js';
import { type Expression, isKnown, type Known } from '../../semantics/tree.js';
import {
  BOOL,
  ERROR,
  F16,
  F32,
  I8,
  I32,
  matrixOf,
  Trait,
  Type,
  TypeKind,
  U8,
  U32,
  VOID,
  vectorOf,
} from '../../semantics/types.js';
import { type Expr, ExprKind, type Name } from '../syntax/ast.js';
import { type Context, Stage } from './context.js';
import { concrete } from './conversions.js';
import { SUBGROUP_MATRICES } from './directives.js';
import { checkValue } from './expressions.js';
import { misuse } from './names.js';
import { compared, deferError } from './pipeline-errors.js';
import { checkStorable, defaultMode } from './spaces.js';
import { channelType, Flavour, TEXEL_FORMATS, TEXTURE_NAMES, textureNamed, textureType } from './texture-types.js';
import {
  isIndex,
  isPlain,
  MATRIX_USES,
  MODE_NAMES,
  type Mode,
  nameOf,
  pointerTo,
  SPACES,
  wgslLayout,
} from './types.js';
import { BAD, isFolded, Phase } from './values.js';

/** A predeclared type, or a generator of types. */
interface TypeRecord {
  readonly least: number;
  readonly most: number;
  readonly make: (context: Context, templates: readonly Expr[], name: Name) => Type;
}

const fail = (context: Context, span: Span, message: string): Type => context.error(span, message).type;

/** The index of an enumerant among some names, or -1 after an error. */
export function enumerant(context: Context, expr: Expr, choices: readonly string[], what: string): number {
  const isWord = expr.kind === ExprKind.Name && !expr.declaration && !expr.templates;
  const index = isWord && expr.text !== '' ? choices.indexOf(expr.text) : -1;
  if (index < 0)
    context.error(expr, `expected ${what}${choices.length < 8 ? `: ${listed(choices.filter(Boolean))}` : ''}`);
  return index;
}

export function addressSpace(context: Context, expr: Expr): StorageClass | undefined {
  return [...SPACES.values()][enumerant(context, expr, [...SPACES.keys()], 'an address space')];
}

export const accessMode = (context: Context, expr: Expr): Mode | -1 =>
  enumerant(context, expr, MODE_NAMES, 'an access mode');

function oneOf(context: Context, expr: Expr, choices: readonly Type[], what: string): Type {
  const type = checkType(context, expr);
  return type === ERROR || choices.includes(type)
    ? type
    : fail(context, expr, `${what} must be ${listed(choices.map(nameOf))}, not '${nameOf(type)}'`);
}

/** No override has an id as high. */
const FIRST_COMPUTED_ID = 2 ** 24;

/** WebGPU works out any expression of overrides when it makes a pipeline, and gives the value to a constant. */
function computedSize({ computedSizes, types }: Context, code: Expression): Known {
  const { size: count } = computedSizes;
  const spec =
    computedSizes.get(code) ?? types.specConstant(`size.${count}`, FIRST_COMPUTED_ID + count, filled(code.type, 1));
  computedSizes.set(code, spec);
  return spec;
}

function overrideSize(context: Context, code: Expression, span: Span, what: string): Known | null {
  const isEmpty = compared(code, Operator.Less, 1);
  deferError(context, span, `${what} must be at least 1`, isEmpty);
  // The host may yet give other values, and until then SPIR-V needs a valid size.
  if (isKnown(code))
    return Number(defaultOf(code).bits) < 1 ? (select(isEmpty, filled(code.type, 1), code) as Known) : code;
  if (context.options.isForWebGpu) return computedSize(context, code);
  context.error(
    span,
    `${what} is not supported here: ` +
      'SPIR-V can specialise a size only by operators, min, max, clamp and select on integers and booleans',
  );
  return null;
}

/** A positive size: a const-expression or, if `mayOverride`, an override-expression. */
export function checkSize(context: Context, expr: Expr, what: string, mayOverride: boolean): Known | null {
  const value = concrete(context, checkValue(context, expr), expr);
  const { code, phase, type } = value;
  if (value === BAD) return null;
  if (!isIndex(type)) context.error(expr, `${what} must be an integer, not '${nameOf(type)}'`);
  else if (phase > (mayOverride ? Phase.Override : Phase.Const))
    context.error(expr, `${what} must be a const-expression${mayOverride ? ' or an override-expression' : ''}`);
  else if (!isFolded(code)) return overrideSize(context, code, expr, what);
  else if (Number(code.bits) < 1) context.error(expr, `${what} must be at least 1`);
  else return convert(code, U32) as Known;
  return null;
}

export function checkLimits(context: Context, type: Type, span: Span): Type {
  if (type.depth > Limit.TypeNesting)
    context.reporter.fatal(span, `types are nested more than ${Limit.TypeNesting} deep`);
  const isSmall = type.traits & Trait.Cooperative || wgslLayout(type).size <= Limit.BlockBytes;
  return isSmall ? type : fail(context, span, `this type has more than ${Limit.BlockBytes} bytes`);
}

function makeArray(context: Context, [first, count]: readonly Expr[], name: Name): Type {
  const element = checkType(context, first);
  if (element === ERROR) return ERROR;
  if (!isPlain(element) || element.traits & (Trait.Unsized | Trait.SpecSized))
    return fail(context, first, `an array cannot hold '${nameOf(element)}'`);
  if (!count) return checkLimits(context, context.types.runtimeArray(element), name);
  const length = checkSize(context, count, 'the length of an array', true);
  return length ? checkLimits(context, context.types.array(element, length), name) : ERROR;
}

function makePointer(context: Context, [first, second, third]: readonly Expr[]): Type {
  const space = addressSpace(context, first);
  const pointee = checkType(context, second);
  if (space === undefined || pointee === ERROR) return ERROR;
  const mode = defaultMode(context, space, third);
  return mode !== -1 && checkStorable(context, pointee, space, mode, second)
    ? pointerTo(context.types, pointee, space, mode)
    : ERROR;
}

function textureRecord(name: string): TypeRecord {
  const texture = textureNamed(name);
  const count = texture.flavour === Flavour.Storage ? 2 : texture.flavour === Flavour.Sampled ? 1 : 0;
  const make: TypeRecord['make'] = (context, [first, second]) => {
    if (count < 2) {
      const channel = first ? oneOf(context, first, [F32, I32, U32], 'the type of a texel') : F32;
      return channel === ERROR ? ERROR : textureType(context.types, channel, texture);
    }
    const format = enumerant(context, first, TEXEL_FORMATS, 'a texel format, such as rgba8unorm');
    const mode = accessMode(context, second);
    return format < 0 || mode === -1
      ? ERROR
      : textureType(context.types, channelType(TEXEL_FORMATS[format]), { ...texture, format, mode });
  };
  return { least: count, most: count, make };
}

/** `i8` and `u8` are types only here. */
export function matrixComponent(context: Context, expr: Expr): Type {
  if (expr.kind === ExprKind.Name && !expr.declaration && !expr.templates && (expr.text === 'i8' || expr.text === 'u8'))
    return expr.text === 'i8' ? I8 : U8;
  return oneOf(context, expr, [F32, F16, I32, U32, I8, U8], 'the component of a subgroup matrix');
}

export const subgroupMatrix = ({ types }: Context, component: Type, use: number, rows: Known, columns: Known): Type =>
  types.parameterised(TypeKind.CooperativeMatrix, component, [uint(Scope.Subgroup), rows, columns, uint(use)]);

function subgroupMatrixRecord(use: number): TypeRecord {
  const make: TypeRecord['make'] = (context, [first, ...sizes], name) => {
    context.requireExtension(SUBGROUP_MATRICES, name, `'${name.text}'`);
    context.onlyIn(Stage.Compute, name, 'a subgroup matrix');
    const component = matrixComponent(context, first);
    const [columns, rows] = sizes.map((size) => checkSize(context, size, 'a size of a subgroup matrix', false));
    return component !== ERROR && rows && columns ? subgroupMatrix(context, component, use, rows, columns) : ERROR;
  };
  return { least: 3, most: 3, make };
}

function makeRecords(): Map<string, TypeRecord> {
  const fixed = (type: Type): TypeRecord => ({
    least: 0,
    most: 0,
    make: (context, _, name) => {
      if (type.scalar === F16) context.requireExtension('f16', name, `'${name.text}'`);
      return type;
    },
  });
  const generator = (
    choices: readonly Type[],
    what: string,
    wrap: (scalar: Type, context: Context) => Type,
  ): TypeRecord => ({
    least: 1,
    most: 1,
    make: (context, [first]) => {
      const scalar = oneOf(context, first, choices, what);
      return scalar === ERROR ? ERROR : wrap(scalar, context);
    },
  });
  const sampler = (compares: number): TypeRecord => ({
    least: 0,
    most: 0,
    make: ({ types }) => types.parameterised(TypeKind.Sampler, VOID, [uint(compares)]),
  });
  const records = new Map<string, TypeRecord>([
    ['array', { least: 1, most: 2, make: makeArray }],
    ['ptr', { least: 2, most: 3, make: makePointer }],
    [
      'atomic',
      generator([I32, U32], 'the type of an atomic', (scalar, { types }) =>
        types.parameterised(TypeKind.Atomic, scalar, []),
      ),
    ],
    ['sampler', sampler(0)],
    ['sampler_comparison', sampler(1)],
    ...TEXTURE_NAMES.map((name) => [name, textureRecord(name)] as const),
    ...MATRIX_USES.map((use, i) => [`subgroup_matrix_${use}`, subgroupMatrixRecord(i)] as const),
    ...[BOOL, I32, U32, F32, F16].map((type) => [type.name, fixed(type)] as const),
  ]);
  const suffixes = Object.entries({ f: F32, h: F16, i: I32, u: U32 });
  for (const n of [2, 3, 4]) {
    records.set(
      `vec${n}`,
      generator([F32, F16, I32, U32, BOOL], 'the component of a vector', (scalar) => vectorOf(scalar, n)),
    );
    for (const [suffix, scalar] of suffixes) records.set(`vec${n}${suffix}`, fixed(vectorOf(scalar, n)));
    for (const rows of [2, 3, 4]) {
      records.set(
        `mat${n}x${rows}`,
        generator([F32, F16], 'the component of a matrix', (scalar) => matrixOf(scalar, n, rows)),
      );
      for (const [suffix, scalar] of suffixes.slice(0, 2))
        records.set(`mat${n}x${rows}${suffix}`, fixed(matrixOf(scalar, n, rows)));
    }
  }
  return records;
}

let records: Map<string, TypeRecord> | undefined;

export function predeclaredTypes(): ReadonlyMap<string, TypeRecord> {
  records ??= makeRecords();
  return records;
}

export function checkType(context: Context, expr: Expr): Type {
  if (expr.kind !== ExprKind.Name) return fail(context, expr, 'expected a type');
  const { text, declaration, templates } = expr;
  const record = declaration ? undefined : predeclaredTypes().get(text);
  const named = declaration?.meaning;
  if (!record && !(named instanceof Type)) return misuse(context, expr, 'a type').type;
  const count = templates?.length ?? 0;
  const { least = 0, most = 0 } = record ?? {};
  if (count < least || count > most) {
    const count = `${least < most ? `${least} or ` : ''}${counted(most, 'template argument')}`;
    return fail(context, expr, `'${text}' takes ${most === 0 ? 'no template arguments' : count}`);
  }
  return record ? record.make(context, templates ?? [], expr) : (named as Type);
}
