// WGSL's view of the shared types. It has no 64-bit numbers, so those stand for its abstract ones.

import { StorageClass } from '../../../spirv/generated/enums.js';
import { defaultOf, uint } from '../../semantics/constants.js';
import { type Layout, layoutOf, Packing } from '../../semantics/layout.js';
import type { TypeTable } from '../../semantics/type-table.js';
import {
  F16,
  F32,
  F64,
  I32,
  I64,
  innermost,
  isFloat,
  isInteger,
  reshaped,
  Trait,
  type Type,
  TypeKind,
  U32,
  VOID,
} from '../../semantics/types.js';
import { textureName } from './texture-types.js';

export const ABSTRACT_INT = I64;
export const ABSTRACT_FLOAT = F64;

export const enum Mode {
  Read = 1,
  Write = 2,
  ReadWrite = Read | Write,
}

export const MODE_NAMES = ['', 'read', 'write', 'read_write'];

export const SPACES: ReadonlyMap<string, StorageClass> = new Map([
  ['function', StorageClass.Function],
  ['private', StorageClass.Private],
  ['workgroup', StorageClass.Workgroup],
  ['uniform', StorageClass.Uniform],
  ['storage', StorageClass.StorageBuffer],
  ['immediate', StorageClass.PushConstant],
]);

export const MATRIX_USES = ['left', 'right', 'result'];

export const spaceName = (space: StorageClass): string =>
  [...SPACES].find(([, each]) => each === space)?.[0] ?? 'handle';

export const parameterOf = (type: Type, i: number): number => Number(defaultOf(type.parameters[i]).bits);

export const pointerTo = (types: TypeTable, pointee: Type, space: StorageClass, mode: Mode): Type =>
  types.parameterised(TypeKind.Pointer, pointee, [uint(space), uint(mode)]);

export const wgslLayout = (type: Type): Layout => layoutOf(type, Packing.Std430);

/** The scalar of a scalar, vector or matrix, of an array of those, or of what `frexp` and `modf` return. */
export function leafOf(type: Type): Type {
  const inner = innermost(type);
  return inner.kind === TypeKind.Struct && inner.name.startsWith('__') ? inner.members[0].type.scalar : inner.scalar;
}

export function isAbstract(type: Type): boolean {
  const leaf = type.kind <= TypeKind.Matrix ? type.scalar : leafOf(type);
  return leaf === ABSTRACT_INT || leaf === ABSTRACT_FLOAT;
}

/** Whether a scalar type converts to another by itself. */
export function scalarConverts(from: Type, to: Type): boolean {
  if (from === to) return true;
  return from === ABSTRACT_INT ? isFloat(to) || isInteger(to) : from === ABSTRACT_FLOAT && isFloat(to);
}

/** The scalar type that two convert to, if there is one. */
export const commonScalar = (a: Type, b: Type): Type | null =>
  scalarConverts(a, b) ? b : scalarConverts(b, a) ? a : null;

export const concreteScalar = (scalar: Type): Type =>
  scalar === ABSTRACT_INT ? I32 : scalar === ABSTRACT_FLOAT ? F32 : scalar;

export function converts(from: Type, to: Type): boolean {
  if (from === to) return true;
  if (from.kind !== to.kind || !isAbstract(from)) return false;
  if (from.kind === TypeKind.Array)
    return from.length === to.length && !(to.traits & Trait.SpecSized) && converts(from.element, to.element);
  if (from.kind === TypeKind.Struct) return to.name.startsWith(from.name.replace(/abstract$/, 'f'));
  return scalarConverts(from.scalar, to.scalar) && reshaped(from, to.scalar) === to;
}

export const isIndex = (type: Type): boolean => type === I32 || type === U32 || type === ABSTRACT_INT;

const UNBUILDABLE = Trait.Atomic | Trait.Opaque | Trait.Pointer | Trait.Unsized | Trait.SpecSized;

export const isConstructible = (type: Type): boolean => type !== VOID && !(type.traits & UNBUILDABLE);

/** What a variable, a member or an element can hold, handles aside. */
export const isPlain = (type: Type): boolean => !(type.traits & (Trait.Opaque | Trait.Pointer));

function lengthText({ parameters: [length] }: Type): string {
  if (!length) return '';
  return `, ${length.isSpec ? length.name || 'an override' : length.bits}`;
}

export function nameOf(type: Type): string {
  const { element, length } = type;
  switch (type.kind) {
    case TypeKind.Scalar:
      return type === ABSTRACT_INT ? 'abstract-int' : type === ABSTRACT_FLOAT ? 'abstract-float' : type.name;
    case TypeKind.Vector:
      return `vec${length}<${nameOf(element)}>`;
    case TypeKind.Matrix:
      return `mat${length}x${element.length}<${nameOf(type.scalar)}>`;
    case TypeKind.Array:
      return `array<${nameOf(element)}${lengthText(type)}>`;
    case TypeKind.Atomic:
      return `atomic<${nameOf(element)}>`;
    case TypeKind.Pointer:
      return `ptr<${spaceName(parameterOf(type, 0))}, ${nameOf(element)}, ${MODE_NAMES[parameterOf(type, 1)]}>`;
    case TypeKind.Sampler:
      return parameterOf(type, 0) ? 'sampler_comparison' : 'sampler';
    case TypeKind.Image:
      return textureName(type);
    case TypeKind.CooperativeMatrix: {
      const [rows, columns, use] = [1, 2, 3].map((i) => parameterOf(type, i));
      return `subgroup_matrix_${MATRIX_USES[use]}<${nameOf(element)}, ${columns}, ${rows}>`;
    }
    default:
      return type.name;
  }
}

const LARGEST_F32 = 2 ** 128 - 2 ** 104;

/** Of `f16` or `f32`. */
export const largestOf = (type: Type): number => (type === F16 ? 65504 : LARGEST_F32);
