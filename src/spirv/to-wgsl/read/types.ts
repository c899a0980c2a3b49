// The WGSL type of each value. What a buffer holds may have another, which `layouts.ts` finds.
import { CooperativeMatrixUse, Op, Scope, StorageClass } from '../../generated/enums.js';
import { refuse } from '../../reflect/webgpu/resources.js';
import { type Type, UNKNOWN_COUNT } from '../../types.js';
import { Namer } from '../tree/identifiers.js';
import {
  arrayOf,
  BOOL,
  F16,
  F32,
  I32,
  type Member,
  matrixOf,
  Shape,
  Structs,
  U32,
  VOID,
  vectorOf,
  WgslType,
} from '../tree/types.js';
import { refuseOpcode } from './lacking.js';
import { LayoutReader } from './layouts.js';
import type { Reader } from './reader.js';

/** What every browser must take. */
const MOST_NESTING = 255;

const MATRIX_USES: Readonly<Record<number, string>> = {
  [CooperativeMatrixUse.MatrixAKHR]: 'left',
  [CooperativeMatrixUse.MatrixBKHR]: 'right',
  [CooperativeMatrixUse.MatrixAccumulatorKHR]: 'result',
};

export class TypeReader {
  readonly structs = new Structs();
  readonly layouts: LayoutReader;
  private readonly known = new Map<Type, WgslType>();

  constructor(private readonly reader: Reader) {
    this.layouts = new LayoutReader(reader, this);
  }

  of(type: Type): WgslType {
    return this.known.get(type) ?? (this.known.set(type, this.read(type)).get(type) as WgslType);
  }

  /** With each member where WGSL would put it. */
  plainStruct(struct: Type): WgslType {
    const members = this.memberNames(struct).map((name, i): Member => {
      const type = this.of(struct.members[i]);
      return { name, type, size: type.size };
    });
    if (members.length === 0) refuse('WGSL has no empty structs');
    return this.structs.get(this.reader.analysed.names.of(struct.id), members);
  }

  memberNames({ id, members }: Type): string[] {
    const namer = new Namer();
    return members.map((_, i) => namer.claim(this.reader.analysed.names.of(id, i), `member${i}`));
  }

  /** An array of the same length. */
  arrayLike({ opcode, count, instruction }: Type, element: WgslType): WgslType {
    if (opcode === Op.TypeRuntimeArray) return arrayOf(element, 0);
    if (count !== UNKNOWN_COUNT) return arrayOf(element, count);
    const length = this.reader.constants.of(instruction.operands[1]);
    if (length.number !== undefined && length.number < 1) refuse(`an array has the length ${length.number}`);
    const array = arrayOf(element, length.number ?? 0);
    array.length = length.variable;
    return array;
  }

  private read(type: Type): WgslType {
    const { opcode, element, count } = type;
    if (type.depth > MOST_NESTING) refuse(`WGSL's types cannot be nested more than ${MOST_NESTING} deep`);
    switch (opcode) {
      case Op.TypeVoid:
        return VOID;
      case Op.TypeBool:
      case Op.TypeInt:
      case Op.TypeFloat:
        return this.scalar(type);
      case Op.TypeVector:
      case Op.TypeVectorIdEXT:
        return count >= 2 && count <= 4
          ? vectorOf(this.of(element), count)
          : refuse('WGSL has only vectors of 2, 3 or 4 components');
      case Op.TypeMatrix:
        return matrixOf(this.of(element), count);
      case Op.TypeArray:
      case Op.TypeRuntimeArray:
        return this.arrayLike(type, this.of(element));
      case Op.TypeStruct:
        return this.layouts.ofValue(type)?.value ?? this.plainStruct(type);
      case Op.TypeCooperativeMatrixKHR:
        return this.subgroupMatrix(type);
      case Op.TypePointer:
        return type.storage === StorageClass.PhysicalStorageBuffer
          ? refuse('WGSL has no buffer references; bind the buffer, and index it')
          : refuse('WGSL cannot store a pointer, or choose between two', true);
      case Op.TypeImage:
      case Op.TypeSampler:
      case Op.TypeSampledImage:
        return refuse('WGSL cannot store a texture or a sampler, or choose between two', true);
      default:
        return refuseOpcode(opcode);
    }
  }

  private scalar({ format, width, opcode }: Type): WgslType {
    if (format?.name === 'f16') this.reader.enable('f16');
    const found = [BOOL, I32, U32, F32, F16].find(({ name }) => name === format?.name);
    if (found) return found;
    if (opcode === Op.TypeInt) return refuse(`WGSL has no ${width}-bit integers; use 32-bit ones`);
    return refuse(
      width === 64 ? 'WGSL has no 64-bit floats; use 32-bit ones' : `WGSL has no floats of the format ${format?.name}`,
    );
  }

  private subgroupMatrix({ instruction, element }: Type): WgslType {
    const [scope, rows, columns, use] = instruction.operands
      .slice(1)
      .map((id) => this.reader.analysed.constants.integer(id));
    if (scope !== Scope.Subgroup) refuse('WGSL has cooperative matrices only in the scope of a subgroup');
    if (!rows || !columns) refuse('a cooperative matrix has no rows or no columns');
    const side = MATRIX_USES[use ?? 0] ?? refuse(`a cooperative matrix has the unknown use ${use}`);
    // WGSL has bytes only in these matrices, and gives and takes them as words.
    const isByte = element.opcode === Op.TypeInt && element.width === 8;
    const scalar = isByte ? (element.isSigned ? I32 : U32) : this.of(element);
    this.reader.enable('chromium_experimental_subgroup_matrix');
    const type = new WgslType(Shape.Opaque, `subgroup_matrix_${side}<${element.format?.name}, ${columns}, ${rows}>`);
    type.element = scalar;
    type.holdsSubgroupMatrix = true;
    return type;
  }
}
