import { check } from '../../base/checks.js';
import { Limit } from '../../base/limits.js';
import { Dim, ImageFormat, Op, OperandKind } from '../generated/enums.js';
import { enumerantName, opcodeName } from '../grammar-names.js';
import { type MatrixLayout, NO_MATRIX } from '../layout.js';
import type { Type } from '../types.js';
import type { AnalysedModule } from './analysed-module.js';
import type { ImageInfo, Member, TypeInfo } from './reflection.js';

export const formatOf = ({ scalar }: Type): string => scalar.format?.name ?? 'unknown';

function imageName({ element, instruction }: Type): string {
  const [, dim, depth, arrayed, multisampled, , format] = instruction.operands;
  const traits = [
    formatOf(element),
    enumerantName(OperandKind.Dim, dim),
    depth === 1 && 'depth',
    arrayed === 1 && 'arrayed',
    multisampled === 1 && 'multisampled',
    format !== ImageFormat.Unknown && enumerantName(OperandKind.ImageFormat, format),
  ];
  return `image<${traits.filter(Boolean).join(', ')}>`;
}

/** Undefined for any type but an image, with or without its sampler. */
export function imageInfoOf(type: Type): ImageInfo | undefined {
  const { opcode, element, instruction } = type.opcode === Op.TypeSampledImage ? type.element : type;
  if (opcode !== Op.TypeImage) return undefined;
  const [, dim, depth, arrayed, multisampled, , format] = instruction.operands;
  const dimensions = { [Dim._1D]: '1d', [Dim._3D]: '3d', [Dim.Cube]: 'cube', [Dim.Buffer]: 'buffer' } as const;
  return {
    dimension: dimensions[dim as keyof typeof dimensions] ?? '2d',
    arrayed: arrayed === 1,
    multisampled: multisampled === 1,
    depth: depth === 1,
    component: formatOf(element),
    ...(format !== ImageFormat.Unknown && { format: enumerantName(OperandKind.ImageFormat, format) }),
  };
}

export class TypeDescriber {
  private memberCount = 0;
  private structSizes: ReadonlyMap<string, number> | undefined;

  constructor(private readonly analysed: AnalysedModule) {}

  describe(type: Type, matrix: MatrixLayout = NO_MATRIX): TypeInfo {
    const { layouts } = this.analysed;
    check(
      ++this.memberCount <= Limit.ReflectedMembers,
      `the types of this module have more than ${Limit.ReflectedMembers} parts in all`,
    );
    const size = this.paddedSize(type) ?? layouts.size(type, matrix);
    if (type.isScalar) return { name: formatOf(type), size, format: formatOf(type) };
    if (type.opcode === Op.TypeStruct)
      return { name: this.structName(type), size, members: type.members.map((_, i) => this.member(type, i)) };
    if (!type.isVector && !type.isArray && type.opcode !== Op.TypeMatrix) return { name: this.opaqueName(type), size };
    const count = layouts.count(type) ?? null;
    const format = formatOf(type);
    if (type.isVector) return { name: `vec${count ?? ''}<${format}>`, size, format, count };
    const element = this.describe(type.element, matrix);
    if (!type.isArray) return { name: `mat${count}x${type.element.count}<${format}>`, size, format, count, element };
    return {
      name: `array<${element.name}${count === null ? '' : `, ${count}`}>`,
      size,
      count,
      stride: layouts.stride(type) ?? null,
      element,
    };
  }

  /** In WGSL, a size includes the padding at the end. */
  private paddedSize(type: Type): number | undefined {
    const { wgslNotes, layouts, names } = this.analysed;
    if (!wgslNotes) return undefined;
    if (type.isArray) return (layouts.count(type) ?? 0) * (layouts.stride(type) ?? 0) || undefined;
    this.structSizes ??= new Map(wgslNotes.structSizes);
    return type.opcode === Op.TypeStruct ? this.structSizes.get(names.of(type.id)) : undefined;
  }

  private structName({ id }: Type): string {
    return this.analysed.names.of(id) || 'struct';
  }

  private member(struct: Type, i: number): Member {
    const { layouts, names } = this.analysed;
    const matrix = layouts.matrix(struct, i);
    return {
      name: names.of(struct.id, i),
      offset: layouts.offset(struct, i) ?? null,
      type: this.describe(struct.members[i], matrix),
      ...(matrix.stride !== undefined && { matrixStride: matrix.stride, rowMajor: matrix.isRowMajor }),
    };
  }

  private opaqueName(type: Type): string {
    const { element, opcode } = type;
    switch (opcode) {
      case Op.TypePointer:
        return `ptr<${element.opcode === Op.TypeStruct ? this.structName(element) : formatOf(element)}>`;
      case Op.TypeUntypedPointerKHR:
        return 'ptr';
      case Op.TypeImage:
        return imageName(type);
      case Op.TypeSampledImage:
        return `sampled ${imageName(element)}`;
      case Op.TypeTensorARM: {
        const rank = this.analysed.constants.integer(type.instruction.operands[1]);
        return `tensor<${[formatOf(element), rank].filter(Boolean).join(', ')}>`;
      }
      default:
        return opcodeName(opcode)
          .replace(/^OpType|[A-Z]{2,}$/g, '')
          .replace(/\B[A-Z]/g, ' $&')
          .toLowerCase();
    }
  }
}
