// Descriptor heaps. Only the device knows how large a descriptor is, so layouts are worked out by constant
// instructions.

import { BuiltIn, Decoration, Op, StorageClass } from '../../spirv/generated/enums.js';
import { type Id, Instruction } from '../../spirv/module.js';
import { layoutOf, memberPacking, Packing, roundUp } from '../semantics/layout.js';
import { BOOL, innermost, Trait, type Type, TypeKind, U8, U32 } from '../semantics/types.js';
import type { Emitter } from './emitter.js';

/** A number of bytes, or the id of a constant that will have one. */
type Amount = number | { readonly id: Id };

interface HeapType {
  readonly id: Id;
  readonly size: Amount;
  readonly alignment: Amount;
}

export const storageOfBuffer = ({ block }: Type): StorageClass =>
  block?.isStorage ? StorageClass.StorageBuffer : StorageClass.Uniform;

export class Heaps {
  private readonly variables: Id[] = [];
  private readonly known = new Map<string, HeapType>();

  constructor(private readonly emitter: Emitter) {}

  get pointerType(): Id {
    return this.emitter.types.other(Op.TypeUntypedPointerKHR, [StorageClass.UniformConstant]);
  }

  /** A pointer to a heap, `offset` bytes in unless that is 0. */
  start(isSamplerHeap: boolean, offset: Id): Id {
    const { emitter, variables } = this;
    const which = Number(isSamplerHeap);
    if (!variables[which]) {
      variables[which] = emitter.global(Op.UntypedVariableKHR, this.pointerType, [StorageClass.UniformConstant]);
      emitter.decorate(
        variables[which],
        Decoration.BuiltIn,
        isSamplerHeap ? BuiltIn.SamplerHeapEXT : BuiltIn.ResourceHeapEXT,
      );
      emitter.name(variables[which], isSamplerHeap ? 'sampler_heap' : 'resource_heap');
      emitter.variables.list(variables[which], StorageClass.UniformConstant);
    }
    if (!offset) return variables[which];
    return emitter.value(Op.UntypedAccessChainKHR, this.pointerType, [this.array(U8, 1).id, variables[which], offset]);
  }

  /** An endless array of `element`. A `stride` of 0 stands for its size. */
  array(element: Type, stride: number): HeapType {
    return this.once(`of ${element.id} ${stride}`, () =>
      this.repeat(this.member(element, Packing.Scalar, stride), null, stride),
    );
  }

  /** The block that a variable lays over a heap. */
  block(type: Type): Id {
    return this.once(`block ${type.id}`, () => {
      const struct = this.struct(type);
      this.emitter.decorate(struct.id, Decoration.Block);
      return struct;
    }).id;
  }

  /** `size` is that of each descriptor, or 0 for their own. */
  member(type: Type, packing: Packing, size: number): HeapType {
    const { types } = this.emitter;
    if (!(type.traits & Trait.Opaque) && !innermost(type).block)
      return { ...layoutOf(type, packing), id: types.idIn(type, packing) };
    return this.once(`${type.id} ${size}`, () => {
      if (type.kind === TypeKind.Array) return this.repeat(this.member(type.element, packing, size), type, size);
      if (type.kind === TypeKind.Struct && !type.block) return this.struct(type);
      const id = type.block ? types.other(Op.TypeBufferEXT, [storageOfBuffer(type)]) : types.id(type);
      const bytes = size || { id: this.emitter.global(Op.ConstantSizeOfEXT, types.id(U32), [id]) };
      return { id, size: bytes, alignment: bytes };
    });
  }

  private once(key: string, make: () => HeapType): HeapType {
    const type = this.known.get(key) ?? make();
    this.known.set(key, type);
    return type;
  }

  private repeat(element: HeapType, array: Type | null, given: number): HeapType {
    const { emitter } = this;
    const stride = element.size;
    const count = array && !array.isRuntimeSized ? (array.parameters[0] ?? Math.max(array.length, 1)) : null;
    const length =
      count === null ? 0 : typeof count === 'number' ? emitter.constants.uint(count) : emitter.constants.id(count);
    const strideId = this.idOf(stride);
    const id = emitter.global(
      length ? Op.TypeArray : Op.TypeRuntimeArray,
      0,
      length ? [element.id, length] : [element.id],
    );
    if (array === null && given === 1) emitter.decorate(id, Decoration.ArrayStride, 1);
    else emitter.decorate(id, Decoration.ArrayStrideIdEXT, strideId, Op.DecorateId);
    return { id, size: length ? this.apply(Op.IMul, stride, { id: length }) : 0, alignment: element.alignment };
  }

  private struct(type: Type): HeapType {
    const { emitter } = this;
    const parts = type.members.map((member, i) =>
      this.member(member.type, memberPacking(type, i, Packing.Scalar), member.size),
    );
    let end: Amount = 0;
    let alignment: Amount = 1;
    const offsets = parts.map((part, i) => {
      const offset = type.members[i].offset >= 0 ? type.members[i].offset : this.aligned(end, part.alignment);
      end = this.apply(Op.IAdd, offset, part.size);
      alignment = this.larger(alignment, part.alignment);
      return offset;
    });
    // Only a struct with a descriptor in it may have its offsets as ids, and then all must be.
    const ids = type.traits & Trait.Opaque ? offsets.map((offset) => this.idOf(offset)) : null;
    const id = emitter.global(
      Op.TypeStruct,
      0,
      parts.map((part) => part.id),
    );
    emitter.name(id, type.name);
    type.members.forEach(({ name, type: own }, i) => {
      const [matrix, packing] = [innermost(own), memberPacking(type, i, Packing.Scalar)];
      emitter.memberName(id, i, name);
      if (ids)
        emitter.annotations.push(
          new Instruction(Op.MemberDecorateIdEXT, 0, 0, [id, i, Decoration.OffsetIdEXT, ids[i]]),
        );
      else emitter.decorateMember(id, i, Decoration.Offset, offsets[i] as number);
      if (matrix.kind !== TypeKind.Matrix) return;
      emitter.decorateMember(id, i, packing & Packing.RowMajor ? Decoration.RowMajor : Decoration.ColMajor);
      emitter.decorateMember(id, i, Decoration.MatrixStride, layoutOf(matrix, packing).stride);
    });
    return { id, size: this.aligned(end, alignment), alignment };
  }

  private idOf(amount: Amount): Id {
    return typeof amount === 'number' ? this.emitter.constants.uint(amount) : amount.id;
  }

  private apply(opcode: Op, ...operands: Amount[]): Amount {
    const [a, b] = operands;
    if (opcode === Op.IAdd && (a === 0 || b === 0)) return a || b;
    if (opcode === Op.IAdd && typeof a === 'number' && typeof b === 'number') return a + b;
    const type = this.emitter.types.id(opcode === Op.UGreaterThan ? BOOL : U32);
    return { id: this.emitter.global(Op.SpecConstantOp, type, [opcode, ...operands.map((each) => this.idOf(each))]) };
  }

  private aligned(amount: Amount, alignment: Amount): Amount {
    if (amount === 0 || alignment === 1 || amount === alignment) return amount;
    if (typeof amount === 'number' && typeof alignment === 'number') return roundUp(amount, alignment);
    const last = this.apply(Op.IAdd, amount, this.apply(Op.ISub, alignment, 1));
    return this.apply(Op.ISub, last, this.apply(Op.UMod, last, alignment));
  }

  private larger(a: Amount, b: Amount): Amount {
    if (a === 1 || a === b) return b;
    if (typeof a === 'number' && typeof b === 'number') return Math.max(a, b);
    return this.apply(Op.Select, this.apply(Op.UGreaterThan, a, b), a, b);
  }
}
