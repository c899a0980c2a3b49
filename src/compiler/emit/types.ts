import { Capability, Decoration, Op, StorageClass } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import { layoutOf, memberPacking, Packing } from '../semantics/layout.js';
import { Kind, type Operation } from '../semantics/tree.js';
import type { TypeTemplate } from '../semantics/types.js';
import {
  Access,
  BOOL,
  innermost,
  isAggregate,
  isFloat,
  isNvMatrix,
  isSigned,
  reshaped,
  Trait,
  type Type,
  TypeKind,
  U32,
} from '../semantics/types.js';
import { annotateMember } from './annotations.js';
import { requireStorage, scalarRule } from './capabilities.js';
import type { Emitter } from './emitter.js';
import { emitValue } from './expressions.js';
import { handleType } from './handles.js';

/** The Vulkan memory model says on each access what the older one says in decorations. */
export function accessDecorations(access: Access, vulkanMemoryModel: boolean): Decoration[] {
  const decorations: Decoration[] = [];
  if (!vulkanMemoryModel && access & Access.Volatile) decorations.push(Decoration.Volatile);
  if (!vulkanMemoryModel && access & (Access.Coherent | Access.Volatile)) decorations.push(Decoration.Coherent);
  if (access & Access.Restrict) decorations.push(Decoration.Restrict);
  if (access & Access.ReadOnly) decorations.push(Decoration.NonWritable);
  if (access & Access.WriteOnly) decorations.push(Decoration.NonReadable);
  return decorations;
}

/** Declares each type when it is first needed. An aggregate is a different SPIR-V type in each packing. */
export class Types {
  /** The narrow types that are declared, and those of them that a storage capability covers. */
  declared = Trait.None;
  stored = Trait.None;
  private readonly plain: Id[] = [];
  private readonly packed = new Map<number, Id>();
  private readonly pointers = new Map<number, Id>();
  private readonly others = new Map<string, Id>();
  /** References that are declared forward, and whose blocks are still to come. */
  private readonly pending: Type[] = [];
  private nesting = 0;

  constructor(private readonly emitter: Emitter) {}

  id(type: Type): Id {
    if (type.id < 0) return handleType(this.emitter, type);
    const { plain } = this;
    while (plain.length <= type.id) plain.push(0);
    return plain[type.id] || this.declare(type, Packing.None);
  }

  idIn(type: Type, packing: Packing): Id {
    if (packing === Packing.None) return this.id(type);
    if (!isAggregate(type)) return this.id(type.scalar === BOOL ? reshaped(type, U32) : type);
    const relevant = type.traits & Trait.Matrix ? packing : packing & Packing.Rules;
    return this.packed.get(type.id * Packing.Count + relevant) ?? this.declare(type, relevant);
  }

  pointer(storage: StorageClass, pointee: Id): Id {
    // The storage classes in use differ in their low byte.
    const key = pointee * 256 + (storage & 0xff);
    let id = this.pointers.get(key);
    if (!id) {
      id = this.emitter.global(Op.TypePointer, 0, [storage, pointee]);
      this.pointers.set(key, id);
    }
    return id;
  }

  /** A type that has no counterpart in the source, such as that of a function. */
  other(opcode: Op, operands: number[]): Id {
    const key = `${opcode} ${operands}`;
    let id = this.others.get(key);
    if (!id) {
      id = this.emitter.global(opcode, 0, operands);
      this.others.set(key, id);
    }
    return id;
  }

  /** The type of a buffer's contents, which may be an array of blocks. */
  buffer(type: Type, storage: StorageClass): Id {
    if (type.kind === TypeKind.Array) return this.array(type, this.buffer(type.element, storage));
    this.stored |= requireStorage(this.emitter, type, storage);
    return this.idIn(type, type.block?.packing ?? Packing.None);
  }

  private declare(type: Type, packing: Packing): Id {
    this.nesting++;
    const id = this.define(type, packing);
    if (packing === Packing.None) this.plain[type.id] = id;
    else this.packed.set(type.id * Packing.Count + packing, id);
    // A block may hold the struct that is being declared, so it waits until that is done.
    if (this.nesting === 1)
      for (let next = this.pending.pop(); next; next = this.pending.pop()) this.completeReference(next);
    this.nesting--;
    return id;
  }

  private define(type: Type, packing: Packing): Id {
    const { emitter } = this;
    switch (type.kind) {
      case TypeKind.Scalar:
        return this.scalar(type);
      case TypeKind.Vector:
        if (type.table) emitter.require(Capability.LongVectorEXT);
        if (type.traits & Trait.SpecSized) return this.parameterised(Op.TypeVectorIdEXT, type);
        return emitter.global(Op.TypeVector, 0, [this.id(type.element), type.length]);
      case TypeKind.Matrix:
        return emitter.global(Op.TypeMatrix, 0, [this.id(type.element), type.length]);
      case TypeKind.Array: {
        const id = this.array(type, this.idIn(type.element, packing));
        if (packing !== Packing.None) emitter.decorate(id, Decoration.ArrayStride, layoutOf(type, packing).stride);
        return id;
      }
      case TypeKind.Struct:
        return this.struct(type, packing);
      case TypeKind.Reference: {
        const id = emitter.newId();
        emitter.global(Op.TypeForwardPointer, 0, [id, StorageClass.PhysicalStorageBuffer], 0);
        this.pending.push(type);
        return id;
      }
      case TypeKind.CooperativeMatrix: {
        const capability = scalarRule(type.scalar)?.inMatrix;
        if (capability) emitter.require(capability);
        return this.parameterised(isNvMatrix(type) ? Op.TypeCooperativeMatrixNV : Op.TypeCooperativeMatrixKHR, type);
      }
      case TypeKind.Extension:
      case TypeKind.Tensor: {
        const { opcode, capability } = type.template as TypeTemplate;
        if (capability) emitter.require(capability);
        return this.parameterised(opcode, type);
      }
      case TypeKind.Image:
      case TypeKind.Sampler:
      case TypeKind.SampledImage:
        return handleType(emitter, type);
      case TypeKind.Intrinsic:
        return this.intrinsic(type.definition as Operation);
      case TypeKind.Atomic:
        return this.id(type.element);
      default:
        return emitter.global(Op.TypeVoid, 0, []);
    }
  }

  private scalar(type: Type): Id {
    const { emitter } = this;
    if (type === BOOL) return emitter.global(Op.TypeBool, 0, []);
    const { width } = type.format;
    const rule = scalarRule(type);
    if (rule) emitter.require(rule.capability);
    this.declared |= type.traits & Trait.Narrow;
    if (!isFloat(type)) return emitter.global(Op.TypeInt, 0, [width, Number(isSigned(type))]);
    return emitter.global(Op.TypeFloat, 0, rule?.encoding === undefined ? [width] : [width, rule.encoding]);
  }

  private array(type: Type, element: Id): Id {
    const { emitter } = this;
    if (type.isRuntimeSized) return emitter.global(Op.TypeRuntimeArray, 0, [element]);
    const [length] = type.parameters;
    return emitter.global(Op.TypeArray, 0, [
      element,
      length ? emitter.constants.id(length) : emitter.constants.uint(Math.max(type.length, 1)),
    ]);
  }

  private intrinsic({ opcode, operands, needs }: Operation): Id {
    if (needs) this.emitter.need(needs);
    return this.other(
      opcode,
      operands.map((operand) => (operand.kind === Kind.Word ? operand.value : emitValue(this.emitter, operand))),
    );
  }

  private parameterised(opcode: Op, type: Type): Id {
    const { emitter } = this;
    emitter.computesWith |= type.traits;
    const component = type.element.kind === TypeKind.Void ? [] : [this.id(type.element)];
    return this.other(opcode, [...component, ...type.parameters.map((parameter) => emitter.constants.id(parameter))]);
  }

  private struct(type: Type, packing: Packing): Id {
    const { emitter } = this;
    const { members, block } = type;
    const id = emitter.global(
      Op.TypeStruct,
      0,
      members.map((member, i) => this.idIn(member.type, memberPacking(type, i, packing))),
    );
    emitter.name(id, type.name);
    for (let i = 0; i < members.length; i++) if (members[i].name) emitter.memberName(id, i, members[i].name);
    if (block)
      emitter.decorate(id, block.isStorage && emitter.usesBufferBlocks ? Decoration.BufferBlock : Decoration.Block);
    members.forEach(({ decorations }, i) => {
      if (decorations) annotateMember(emitter, id, i, decorations);
    });
    if (packing === Packing.None) return id;
    const { offsets } = layoutOf(type, packing);
    members.forEach((member, i) => {
      emitter.decorateMember(id, i, Decoration.Offset, offsets[i]);
      const matrix = innermost(member.type);
      if (matrix.kind === TypeKind.Matrix) {
        const matrixPacking = memberPacking(type, i, packing);
        emitter.decorateMember(id, i, matrixPacking & Packing.RowMajor ? Decoration.RowMajor : Decoration.ColMajor);
        emitter.decorateMember(id, i, Decoration.MatrixStride, layoutOf(matrix, matrixPacking).stride);
      }
      if (!block) return;
      for (const decoration of accessDecorations(member.access, emitter.features.vulkanMemoryModel))
        emitter.decorateMember(id, i, decoration);
    });
    return id;
  }

  private completeReference(type: Type): void {
    const storage = StorageClass.PhysicalStorageBuffer;
    this.emitter.global(Op.TypePointer, 0, [storage, this.buffer(type.element, storage)], this.plain[type.id]);
  }
}
