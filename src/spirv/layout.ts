// Sizes and alignments of types, as their decorations lay them out.
import type { Decorations } from './decorations.js';
import { Decoration, Op } from './generated/enums.js';
import type { Id } from './module.js';
import { type Type, UNKNOWN_COUNT } from './types.js';

export const enum Packing {
  Scalar,
  /** std430 */
  Base,
  /** std140 */
  Extended,
}

/** What a member's decorations say of the matrices in it. */
export interface MatrixLayout {
  readonly stride: number | undefined;
  readonly isRowMajor: boolean;
}

export const NO_MATRIX: MatrixLayout = { stride: undefined, isRowMajor: false };

export const roundUp = (value: number, multiple: number): number => Math.ceil(value / multiple) * multiple;

/** A boolean has no size in SPIR-V. Vulkan counts it as 32 bits. */
const scalarBytes = ({ width, isPointer }: Type): number => (isPointer ? 8 : Math.ceil(width / 8) || 4);

export class Layouts {
  private readonly sizes = new Map<Type, number>();
  private readonly alignments = [new Map<Type, number>(), new Map<Type, number>(), new Map<Type, number>()];

  constructor(
    private readonly decorations: Decorations,
    /** The value of an integer constant, if it is known. */
    private readonly integer: (id: Id) => number | undefined,
  ) {}

  /** Of an array or a vector. Undefined for a runtime array, and where the constant is not known. */
  count({ count, opcode, instruction }: Type): number | undefined {
    return count !== UNKNOWN_COUNT
      ? count
      : opcode === Op.TypeRuntimeArray
        ? undefined
        : this.integer(instruction.operands[1]);
  }

  offset({ id }: Type, member: number): number | undefined {
    const { decorations } = this;
    return (
      decorations.value(id, Decoration.Offset, member) ??
      this.integer(decorations.value(id, Decoration.OffsetIdEXT, member) ?? 0)
    );
  }

  stride({ id }: Type): number | undefined {
    return (
      this.decorations.value(id, Decoration.ArrayStride) ??
      this.integer(this.decorations.value(id, Decoration.ArrayStrideIdEXT) ?? 0)
    );
  }

  matrix({ id, members }: Type, member: number): MatrixLayout {
    if (members[member].innermost.opcode !== Op.TypeMatrix) return NO_MATRIX;
    return {
      stride: this.decorations.value(id, Decoration.MatrixStride, member),
      isRowMajor: this.decorations.has(id, Decoration.RowMajor, member),
    };
  }

  /**
   * Up to the last byte in use. What has no decorations is packed as std430, and an array of unknown length is empty.
   */
  size(type: Type, matrix: MatrixLayout = NO_MATRIX): number {
    if (type.opcode === Op.TypeStruct) return this.structSize(type);
    if (type.isScalar || type.isPointer) return scalarBytes(type);
    if (type.isVector) return (this.count(type) ?? 0) * scalarBytes(type);
    if (type.opcode === Op.TypeMatrix) {
      const stride = matrix.stride ?? this.alignment(type, Packing.Base, matrix);
      return matrix.isRowMajor
        ? (type.element.count - 1) * stride + type.count * scalarBytes(type)
        : type.count * stride;
    }
    const count = type.isArray ? this.count(type) : 0;
    if (!count) return 0;
    const last = this.size(type.element, matrix);
    const stride = this.stride(type);
    return stride === undefined
      ? count * roundUp(last, this.alignment(type, Packing.Base, matrix))
      : (count - 1) * stride + last;
  }

  alignment(type: Type, packing: Packing, matrix: MatrixLayout = NO_MATRIX): number {
    const least = packing === Packing.Extended ? 16 : 1;
    const ofVector = (count: number): number =>
      scalarBytes(type) * (packing === Packing.Scalar ? 1 : count < 3 ? Math.max(count, 1) : 4);
    if (type.isArray) return Math.max(least, this.alignment(type.innermost, packing, matrix));
    if (type.isScalar || type.isPointer) return scalarBytes(type);
    if (type.isVector) return ofVector(this.count(type) ?? 1);
    if (type.opcode === Op.TypeMatrix)
      return Math.max(least, ofVector(matrix.isRowMajor ? type.count : type.element.count));
    if (type.opcode !== Op.TypeStruct) return 1;
    const known = this.alignments[packing];
    if (!known.has(type))
      known.set(
        type,
        type.members.reduce(
          (most, member, i) => Math.max(most, this.alignment(member, packing, this.matrix(type, i))),
          least,
        ),
      );
    return known.get(type) as number;
  }

  private structSize(struct: Type): number {
    let end = this.sizes.get(struct);
    if (end !== undefined) return end;
    end = 0;
    for (const [i, member] of struct.members.entries()) {
      const matrix = this.matrix(struct, i);
      const offset: number = this.offset(struct, i) ?? roundUp(end, this.alignment(member, Packing.Base, matrix));
      end = Math.max(end, offset + this.size(member, matrix));
    }
    this.sizes.set(struct, end);
    return end;
  }
}
