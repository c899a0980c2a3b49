// Where things lie in a buffer. A size that is a specialisation constant counts with its default value.
import { Trait, type Type, TypeKind } from './types.js';

/** A set of layout rules, and in one more bit whether matrices are stored by rows. */
export const enum Packing {
  /** Outside a buffer, where types have no layout. */
  None = 0,
  Std140 = 1,
  Std430 = 2,
  Scalar = 3,
  Rules = 3,
  RowMajor = 4,
  Count = 8,
}

export interface Layout {
  readonly size: number;
  readonly alignment: number;
  /** Between the elements of an array, or the columns or rows of a matrix. */
  readonly stride: number;
  /** Of a struct's members. */
  readonly offsets: readonly number[];
}

const VEC4_BYTES = 16;
const NO_OFFSETS: readonly number[] = [];

export const roundUp = (value: number, multiple: number): number => Math.ceil(value / multiple) * multiple;

/** A boolean is stored as a 32-bit integer. */
export function scalarBytes(type: Type): number {
  if (type.kind === TypeKind.Reference) return 8;
  return type.traits & Trait.Bool ? 4 : Math.ceil(type.format.width / 8);
}

/** The packing of a struct's member. */
export function memberPacking(struct: Type, index: number, packing: Packing): Packing {
  return struct.members[index].rowMajor && packing !== Packing.None ? packing | Packing.RowMajor : packing;
}

function vectorLayout(component: Type, length: number, rules: Packing): Layout {
  const bytes = scalarBytes(component);
  const alignment = rules === Packing.Scalar ? bytes : bytes * (length >= 3 ? 4 : length);
  return { size: bytes * length, alignment, stride: bytes, offsets: NO_OFFSETS };
}

function repeated(element: Layout, count: number, rules: Packing): Layout {
  const alignment = rules === Packing.Std140 ? Math.max(element.alignment, VEC4_BYTES) : element.alignment;
  const stride = roundUp(element.size, alignment);
  // Scalar layout lets the next member start in the padding after the last element.
  const size = rules === Packing.Scalar && count > 0 ? stride * (count - 1) + element.size : stride * count;
  return { size, alignment, stride, offsets: NO_OFFSETS };
}

function structLayout(type: Type, packing: Packing): Layout {
  const rules = packing & Packing.Rules;
  const offsets: number[] = [];
  let alignment = Math.max(rules === Packing.Std140 ? VEC4_BYTES : 1, type.leastAlignment);
  let next = 0;
  let end = 0;
  type.members.forEach((member, index) => {
    const layout = layoutOf(member.type, memberPacking(type, index, packing));
    const offset = roundUp(member.offset >= 0 ? member.offset : next, Math.max(layout.alignment, member.align));
    offsets.push(offset);
    next = offset + Math.max(layout.size, member.size);
    end = Math.max(end, next);
    alignment = Math.max(alignment, layout.alignment);
  });
  return { size: rules === Packing.Scalar ? end : roundUp(end, alignment), alignment, stride: 0, offsets };
}

function computeLayout(type: Type, packing: Packing): Layout {
  const rules = packing & Packing.Rules;
  switch (type.kind) {
    case TypeKind.Struct:
      return structLayout(type, packing);
    case TypeKind.Array:
      return repeated(layoutOf(type.element, packing), type.isRuntimeSized ? 0 : Math.max(type.length, 1), rules);
    case TypeKind.Matrix: {
      const [vectors, length] =
        packing & Packing.RowMajor ? [type.element.length, type.length] : [type.length, type.element.length];
      return repeated(vectorLayout(type.scalar, length, rules), vectors, rules);
    }
    default:
      return vectorLayout(type.scalar, type.length, rules);
  }
}

export function layoutOf(type: Type, packing: Packing): Layout {
  type.layouts ??= [];
  type.layouts[packing] ??= computeLayout(type, packing);
  return type.layouts[packing];
}

/** The size of the largest scalar in a type, which is the least alignment that an access to it can claim. */
export function largestScalar(type: Type): number {
  return layoutOf(type, Packing.Scalar).alignment;
}
