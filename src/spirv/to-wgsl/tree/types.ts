// WGSL's types, with the sizes and alignments that the language gives them.
import { roundUp } from '../../layout.js';
import { refuse } from '../../reflect/webgpu/resources.js';
import type { Variable } from './nodes.js';

export const enum Shape {
  Scalar,
  Vector,
  Matrix,
  Array,
  Struct,
  Pointer,
  /** Has no parts that the code can reach: an atomic, a texture, a sampler or a subgroup matrix. */
  Opaque,
}

export interface Member {
  readonly name: string;
  readonly type: WgslType;
  /** More than the type's, where `@size` pads it. */
  readonly size: number;
}

export class WgslType {
  /** A component, a column, an element or a pointee. */
  element: WgslType = this;
  scalar: WgslType = this;
  /** Of components, columns, elements or members. 0 for an array whose length is not a constant. */
  count = 1;
  /** The override that gives an array its length. */
  length: Variable | null = null;
  members: readonly Member[] = [];
  holdsSubgroupMatrix = false;

  /** `name` is the spelling. A struct only wishes for its name, and an array or a pointer has none. */
  constructor(
    readonly shape: Shape,
    readonly name: string,
    readonly size = 0,
    readonly alignment = 1,
  ) {}

  get isInteger(): boolean {
    return this.scalar === I32 || this.scalar === U32;
  }

  get isFloat(): boolean {
    return this.scalar === F32 || this.scalar === F16;
  }

  /** From one element of an array of this type to the next. */
  get stride(): number {
    return roundUp(this.size, this.alignment);
  }

  part(index: number): WgslType {
    return this.members[index]?.type ?? this.element;
  }

  /** The scalar or the vector of this length that has another component. */
  of(scalar: WgslType): WgslType {
    return vectorOf(scalar, this.count);
  }
}

export const VOID = new WgslType(Shape.Opaque, 'void');
export const BOOL = new WgslType(Shape.Scalar, 'bool', 4, 4);
export const I32 = new WgslType(Shape.Scalar, 'i32', 4, 4);
export const U32 = new WgslType(Shape.Scalar, 'u32', 4, 4);
export const F32 = new WgslType(Shape.Scalar, 'f32', 4, 4);
export const F16 = new WgslType(Shape.Scalar, 'f16', 2, 2);

const SUFFIXES: Readonly<Record<string, string>> = { bool: '<bool>', i32: 'i', u32: 'u', f32: 'f', f16: 'h' };
/** Vectors and matrices, which can thus be compared by identity. */
const numeric = new Map<string, WgslType>();

function holding(type: WgslType, element: WgslType, count: number): WgslType {
  type.element = element;
  type.count = count;
  type.holdsSubgroupMatrix = element.holdsSubgroupMatrix;
  return type;
}

function numbers(
  shape: Shape,
  stem: string,
  element: WgslType,
  count: number,
  size: number,
  alignment: number,
): WgslType {
  const name = stem + SUFFIXES[element.scalar.name];
  let type = numeric.get(name);
  if (type) return type;
  type = holding(new WgslType(shape, name, size, alignment), element, count);
  type.scalar = element.scalar;
  numeric.set(name, type);
  return type;
}

/** A vector of one component is the scalar. */
export function vectorOf(scalar: WgslType, count: number): WgslType {
  if (count === 1) return scalar;
  return numbers(Shape.Vector, `vec${count}`, scalar, count, count * scalar.size, (count === 2 ? 2 : 4) * scalar.size);
}

export const matrixOf = (column: WgslType, count: number): WgslType =>
  numbers(Shape.Matrix, `mat${count}x${column.count}`, column, count, count * column.stride, column.alignment);

export const arrayOf = (element: WgslType, count: number): WgslType =>
  holding(new WgslType(Shape.Array, '', count * element.stride, element.alignment), element, count);

export const pointerTo = (pointee: WgslType): WgslType => holding(new WgslType(Shape.Pointer, ''), pointee, 1);

export function atomicOf(scalar: WgslType): WgslType {
  return holding(new WgslType(Shape.Opaque, `atomic<${scalar.name}>`, 4, 4), scalar, 1);
}

/** The offset of each member, and then the end of the last. */
export function offsetsOf(members: readonly Member[]): number[] {
  let end = 0;
  const offsets = members.map(({ type, size }) => {
    end = roundUp(end, type.alignment) + size;
    return end - size;
  });
  return [...offsets, end];
}

export function structOf(name: string, members: readonly Member[]): WgslType {
  const alignment = members.reduce((most, { type }) => Math.max(most, type.alignment), 1);
  const struct = new WgslType(Shape.Struct, name, roundUp(offsetsOf(members)[members.length], alignment), alignment);
  struct.members = members;
  struct.count = members.length;
  struct.holdsSubgroupMatrix = members.some(({ type }) => type.holdsSubgroupMatrix);
  return struct;
}

/** Makes one struct of all that have the same name and members. */
export class Structs {
  private readonly known = new Map<string, WgslType>();
  private readonly numbers = new Map<WgslType, number>();

  get(name: string, members: readonly Member[]): WgslType {
    const key = `${name}{${members.map((member) => `${member.name}:${this.keyOf(member.type)}:${member.size}`)}`;
    const struct = this.known.get(key) ?? structOf(name, members);
    if (this.known.has(key)) return struct;
    if (members.some(({ size }) => size >= 2 ** 31))
      refuse('a member of a struct, with its padding, must be under 2 GB in WGSL');
    this.known.set(key, struct);
    this.numbers.set(struct, this.numbers.size);
    return struct;
  }

  /** Equal for equal types. */
  keyOf(type: WgslType): string {
    if (type.shape === Shape.Array) return `${this.keyOf(type.element)}[${type.count}]`;
    return type.shape === Shape.Struct ? `#${this.numbers.get(type)}` : type.name;
  }
}
