// Finds a WGSL type that puts every number of a buffer where the module has it.
//
// SPIR-V states each offset and stride. WGSL works them out from the types, and lets `@size` only add padding to a member.
// Mostly that is enough, and memory holds the same type as a value does. Where it is not, memory gets a type of its own:
//
//   an array or a matrix with a wide stride    an array of structs, each with one padded member
//   a row-major matrix                         its transpose
//   a vector that is not aligned               an array of scalars
//   a number that is used atomically           an atomic
//
// A `Layout` ties the two types together, and `references.ts` converts between them at each load and store.

import { Decoration, Op } from '../../generated/enums.js';
import { type MatrixLayout, NO_MATRIX, roundUp } from '../../layout.js';
import { refuse } from '../../reflect/webgpu/resources.js';
import type { AtomicParts } from '../../reflect/webgpu/uses.js';
import type { Type } from '../../types.js';
import { Namer } from '../tree/identifiers.js';
import {
  arrayOf,
  atomicOf,
  F16,
  type Member,
  matrixOf,
  offsetsOf,
  Shape,
  U32,
  vectorOf,
  type WgslType,
} from '../tree/types.js';
import type { Reader } from './reader.js';
import type { TypeReader } from './types.js';

export const enum Storing {
  /** As the value. */
  Plain,
  Atomic,
  /** As a struct, whose members `fields` finds. */
  Members,
  /** As an array. */
  Elements,
  /** As an array, with each element in a struct. */
  PaddedElements,
  /** As the one part, which is the transpose. */
  Transposed,
}

export interface Layout {
  readonly storing: Storing;
  readonly stored: WgslType;
  readonly value: WgslType;
  /** Of each member, or of the one element. */
  readonly parts: readonly Layout[];
  /** For each member of the value, its index in the stored struct. */
  readonly fields: readonly number[];
}

/** What a layout depends on beside its type. */
interface Setting {
  readonly matrix: MatrixLayout;
  readonly atomics: AtomicParts | undefined;
  /** Whether it may lean on no alignment but that of its scalars. */
  readonly isPacked: boolean;
}

function layout(
  storing: Storing,
  stored: WgslType,
  value: WgslType,
  parts: Layout[] = [],
  fields: number[] = [],
): Layout {
  return { storing, stored, value, parts, fields };
}

const plain = (type: WgslType): Layout => layout(Storing.Plain, type, type);
const isPlain = ({ storing }: Layout): boolean => storing === Storing.Plain;

/** The first that can lie at a multiple of `offset` and within `room`: the natural layout, or else the packed one. */
function fitting(
  make: (isPacked: boolean) => Layout | null,
  mustPack: boolean,
  offset: number,
  room: number,
): Layout | null {
  for (const isPacked of mustPack ? [true] : [false, true]) {
    const found = make(isPacked);
    if (found && offset % found.stored.alignment === 0 && found.stored.size <= room) return found;
  }
  return null;
}

export class LayoutReader {
  /** Of the structs that have no atomics: the natural ones, and the packed ones. */
  private readonly structs = [new Map<Type, Layout | null>(), new Map<Type, Layout | null>()];
  /** The stride of some array of each struct. If the struct is padded to it, that array needs no type of its own. */
  private readonly strides = new Map<Type, number | undefined>();

  constructor(
    private readonly reader: Reader,
    private readonly types: TypeReader,
  ) {
    const { analysed } = reader;
    for (const type of analysed.types.all)
      if (type.isArray && !this.strides.get(type.element))
        this.strides.set(type.element, analysed.layouts.stride(type));
  }

  ofVariable(type: Type, atomics: AtomicParts | undefined): Layout {
    return (
      this.of(type, { matrix: NO_MATRIX, atomics, isPacked: false }) ??
      refuse('WGSL cannot state the offsets and strides of this block')
    );
  }

  /** Of a struct that has offsets. Its values have its stored type if they can, so that a copy converts nothing. */
  ofValue(struct: Type): Layout | null {
    const hasOffsets = this.reader.analysed.decorations.has(struct.id, Decoration.Offset, 0);
    return hasOffsets ? this.of(struct, { matrix: NO_MATRIX, atomics: undefined, isPacked: false }) : null;
  }

  private of(type: Type, setting: Setting): Layout | null {
    const { atomics, isPacked } = setting;
    if (type.opcode === Op.TypeStruct) {
      if (atomics) return this.struct(type, setting);
      const known = this.structs[Number(isPacked)];
      if (!known.has(type)) known.set(type, this.struct(type, setting));
      return known.get(type) as Layout | null;
    }
    const value = this.types.of(type);
    if (type.opcode === Op.TypeMatrix) return this.matrix(value, setting);
    if (!type.isArray) return this.numbers(value, setting);
    const element = (isPacked: boolean): Layout | null =>
      this.of(type.element, { ...setting, atomics: atomics?.get(0), isPacked });
    return this.elements(value, element, this.reader.analysed.layouts.stride(type), isPacked);
  }

  private numbers(value: WgslType, { atomics, isPacked }: Setting): Layout {
    const { scalar, shape, count } = value;
    if (atomics && scalar === F16) refuse('WGSL has no 16-bit atomics');
    const component = atomics ? layout(Storing.Atomic, atomicOf(scalar.isFloat ? U32 : scalar), scalar) : plain(scalar);
    if (shape !== Shape.Vector) return component;
    return atomics || isPacked
      ? layout(Storing.Elements, arrayOf(component.stored, count), value, [component])
      : plain(value);
  }

  private matrix(value: WgslType, setting: Setting): Layout | null {
    const { isRowMajor, stride } = setting.matrix;
    const lines = isRowMajor ? matrixOf(vectorOf(value.scalar, value.count), value.element.count) : value;
    const line = (isPacked: boolean): Layout => this.numbers(lines.element, { ...setting, isPacked });
    const found = this.elements(lines, line, stride, setting.isPacked);
    return found && isRowMajor ? layout(Storing.Transposed, found.stored, value, [found]) : found;
  }

  private elements(
    value: WgslType,
    make: (isPacked: boolean) => Layout | null,
    stride: number | undefined,
    isPacked: boolean,
  ): Layout | null {
    const element = fitting(make, isPacked, stride ?? 0, stride ?? Number.POSITIVE_INFINITY);
    if (!element) return null;
    const { stored } = element;
    const isPadded = stride !== undefined && stride !== stored.stride;
    if (isPlain(element) && !isPadded) return plain(value);
    const name = `Padded_${stored.name || 'array'}`;
    const array = arrayOf(
      isPadded ? this.types.structs.get(name, [{ name: 'value', type: stored, size: stride }]) : stored,
      value.count,
    );
    array.length = value.length;
    return layout(isPadded ? Storing.PaddedElements : Storing.Elements, array, value, [element]);
  }

  private struct(struct: Type, { atomics, isPacked }: Setting): Layout | null {
    const { layouts, names } = this.reader.analysed;
    if (struct.count === 0) return null;
    const memberNames = this.types.memberNames(struct);
    const offsets = struct.members.map((_, i) => layouts.offset(struct, i));
    const order = offsets.map((_, i) => i).sort((a, b) => (offsets[a] ?? 0) - (offsets[b] ?? 0));
    const [members, parts, fields]: [Member[], Layout[], number[]] = [[], [], []];
    const start = offsets[order[0]] ?? 0;
    if (start > 0) {
      const name = new Namer((word) => memberNames.includes(word)).claim('padding', '');
      members.push({ name, type: start % 4 === 0 ? U32 : F16, size: start });
    }
    for (const [position, i] of order.entries()) {
      const [offset = 0, next = Number.POSITIVE_INFINITY] = [offsets[i], offsets[order[position + 1]]];
      const setting = { matrix: layouts.matrix(struct, i), atomics: atomics?.get(i) };
      const part = fitting(
        (isPacked) => this.of(struct.members[i], { ...setting, isPacked }),
        isPacked,
        offset,
        next - offset,
      );
      if (!part) return null;
      // Padding is stated only where the alignment of this member would not make it.
      const last = members.at(-1);
      const gap = offset - (offsets[order[position - 1]] ?? 0);
      if (last && position > 0 && roundUp(offset - gap + last.size, part.stored.alignment) < offset)
        members[members.length - 1] = { ...last, size: gap };
      [parts[i], fields[i]] = [part, members.length];
      members.push({ name: memberNames[i], type: part.stored, size: part.stored.size });
    }
    const stored = this.types.structs.get(
      names.of(struct.id),
      isPacked ? members : this.paddedToStride(struct, members),
    );
    if (isPacked || atomics) return layout(Storing.Members, stored, this.types.of(struct), parts, fields);
    if (parts.every(isPlain) && fields.every((field, i) => field === i)) return plain(stored);
    return layout(Storing.Members, stored, this.types.plainStruct(struct), parts, fields);
  }

  private paddedToStride(struct: Type, members: Member[]): Member[] {
    const stride = this.strides.get(struct) ?? 0;
    const alignment = members.reduce((most, { type }) => Math.max(most, type.alignment), 1);
    const [offset, end] = offsetsOf(members).slice(-2);
    if (stride % alignment !== 0 || stride <= roundUp(end, alignment)) return members;
    return members.with(-1, { ...members[members.length - 1], size: stride - offset });
  }
}

/** Whether a type keeps the rules of std140 that WGSL has for uniform buffers, unless a browser lifts them. */
export function suitsUniformBuffer(type: WgslType, seen = new Set<WgslType>()): boolean {
  const { shape, element, members } = type;
  if (shape === Shape.Array) return element.stride % 16 === 0 && suitsUniformBuffer(element, seen);
  if (seen.has(type)) return true;
  seen.add(type);
  const offsets = offsetsOf(members);
  return members.every(({ type: member }, i) => {
    if (member.shape !== Shape.Struct && member.shape !== Shape.Array) return true;
    const isCrowded = i + 1 < members.length && offsets[i + 1] - offsets[i] < roundUp(member.size, 16);
    return offsets[i] % 16 === 0 && !isCrowded && suitsUniformBuffer(member, seen);
  });
}
