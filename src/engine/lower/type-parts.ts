// The parts of each type, and where they lie in memory.
import type { NumberFormat } from '../../base/numeric/formats.js';
import { Op, Scope } from '../../spirv/generated/enums.js';
import { type Layouts, type MatrixLayout, NO_MATRIX, Packing, roundUp } from '../../spirv/layout.js';
import type { Id } from '../../spirv/module.js';
import { Holds, type Type } from '../../spirv/types.js';
import type { Value } from '../ir/nodes.js';
import { DESCRIPTOR_BYTES } from '../memory-map.js';
import type { Pointer } from './pointer.js';
import type { Workgroup } from './workgroup.js';

/** Up to this many parts are handled one by one, and more by a loop. */
export const MOST_UNROLLED = 4;
/** A composite with more words is stored, and so is any cooperative matrix. */
const MOST_WORDS_IN_REGISTERS = 64;

/** Their parts are words. Those of a tensor, an image and a sampler are the numbers of entries. */
// biome-ignore format: a table
const IN_WORDS: readonly Op[] = [
  Op.TypeTensorLayoutNV, Op.TypeTensorViewNV, Op.TypeTensorARM, Op.TypeImage, Op.TypeSampler, Op.TypeSampledImage,
];

export const formatOf = ({ scalar }: Type): NumberFormat => scalar.format as NumberFormat;

/** A cooperative matrix. Its element `e`, counted along the rows, is part `e / owners` of invocation `e % owners`. */
export interface MatrixSpread {
  readonly rows: number;
  readonly columns: number;
  readonly isWorkgroup: boolean;
  /** The number of parts that each invocation has. Some may be padding. */
  readonly length: number;
}

export class TypeParts {
  private readonly wordCounts = new Map<Type, number>();
  private readonly offsets = [new Map<Type, number[]>(), new Map<Type, number[]>()];

  constructor(
    readonly layouts: Layouts,
    private readonly workgroup: Workgroup,
    private readonly integer: (id: Id) => number,
    /** Tensor layouts and views are rows of this. */
    private readonly word: Type,
  ) {}

  matrix({ instruction }: Type): MatrixSpread {
    const [scope, rows, columns] = instruction.operands.slice(1, 4).map(this.integer);
    const { invocations, subgroupSize } = this.workgroup;
    const isWorkgroup = scope === Scope.Workgroup;
    const fewestOwners = isWorkgroup ? invocations : invocations % subgroupSize || subgroupSize;
    return { rows, columns, isWorkgroup, length: Math.ceil((rows * columns) / fewestOwners) };
  }

  count(type: Type): number {
    const { opcode, instruction } = type;
    if (type.isCooperativeMatrix) return this.matrix(type).length;
    if (opcode === Op.TypeTensorLayoutNV) return 5 * this.integer(instruction.operands[0]) + 1;
    if (opcode === Op.TypeTensorViewNV) return 2 * this.integer(instruction.operands[0]) + 4;
    if (opcode === Op.TypeSampledImage) return 2;
    return opcode === Op.TypeVoid ? 0 : (this.layouts.count(type) ?? 0);
  }

  part(type: Type, index: number): Type {
    return IN_WORDS.includes(type.opcode) ? this.word : type.part(index);
  }

  words(type: Type): number {
    if (type.isScalar || type.isPointer) return type.isPointer || type.width === 64 ? 2 : 1;
    if (type.opcode === Op.TypeStruct) return (this.memberOffsets(type, true).at(-1) as number) / 4;
    if (type.opcode === Op.TypeSampledImage) return 1;
    let words = this.wordCounts.get(type);
    if (words === undefined) {
      const part = this.part(type, 0);
      words = this.count(type) * (part === type ? 1 : this.words(part));
      this.wordCounts.set(type, words);
    }
    return words;
  }

  isStored(type: Type): boolean {
    if (type.isScalar) return false;
    if (type.isCooperativeMatrix) return true;
    if (this.words(type) > MOST_WORDS_IN_REGISTERS) return true;
    const parts = type.isArray ? [type.element] : type.members;
    return (type.holds & Holds.CooperativeMatrix) !== 0 && parts.some((part) => this.isStored(part));
  }

  /** In memory, with the padding that the next of its kind would need. */
  roundedSize(type: Type): number {
    return roundUp(this.layouts.size(type), this.layouts.alignment(type, Packing.Scalar));
  }

  /** And then the end. Members without decorations are laid out as in std430. */
  memberOffsets(struct: Type, isInWords: boolean): number[] {
    const { layouts } = this;
    const known = this.offsets[Number(isInWords)];
    if (!known.has(struct)) {
      let end = 0;
      const offsets = struct.members.map((member, i) => {
        const matrix = layouts.matrix(struct, i);
        const start = isInWords
          ? end
          : (layouts.offset(struct, i) ?? roundUp(end, layouts.alignment(member, Packing.Base, matrix)));
        end = start + (isInWords ? 4 * this.words(member) : layouts.size(member, matrix));
        return start;
      });
      known.set(struct, [...offsets, end]);
    }
    return known.get(struct) as number[];
  }

  /** From one element, column or component to the next. */
  stride(type: Type, isInWords: boolean, matrix: MatrixLayout = NO_MATRIX): number {
    const { layouts } = this;
    const { element, scalar } = type;
    // One descriptor is both the image and the sampler.
    if (type.opcode === Op.TypeSampledImage) return 0;
    if (isInWords) return element.opcode === Op.TypeBufferEXT ? DESCRIPTOR_BYTES : 4 * this.words(this.part(type, 0));
    if (type.isArray)
      return (
        layouts.stride(type) ?? roundUp(layouts.size(element, matrix), layouts.alignment(element, Packing.Base, matrix))
      );
    if (type.isVector === matrix.isRowMajor) return matrix.stride ?? layouts.alignment(type, Packing.Base);
    return layouts.size(scalar);
  }

  /** A pointer to a part. A struct's index is a constant. */
  step(pointer: Pointer, type: Type, index: Value): Pointer {
    const { isInWords, matrix } = pointer;
    if (type.opcode !== Op.TypeStruct) return pointer.indexed(index, this.stride(type, isInWords, matrix));
    const member = index.literal;
    return pointer.plus(this.memberOffsets(type, isInWords)[member], this.layouts.matrix(type, member));
  }
}
