import { Capability, Decoration, Op, StorageClass } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import { layoutOf, memberPacking, Packing, scalarBytes } from '../semantics/layout.js';
import type { HeapBinding, Variable } from '../semantics/program.js';
import {
  type Dereference,
  type Expression,
  type Index,
  isKnown,
  Kind,
  type MemberOf,
  rootOf,
} from '../semantics/tree.js';
import { Access, innermost, Trait, type Type, TypeKind, U32, U64 } from '../semantics/types.js';
import type { Emitter } from './emitter.js';
import { emitValue } from './expressions.js';
import { nonUniformHandleIndexing } from './handles.js';
import { storageOfBuffer } from './heaps.js';

/** A location in memory. It gathers indices, and emits nothing until a pointer is asked for. */
export class Lvalue {
  indices: Id[] = [];
  /** For a device address: its known offsets, or-ed together. The lowest set bit is its alignment. */
  offsetBits = 0;
  /** Some components of the vector that the rest describes. */
  swizzle: readonly number[] | null = null;
  isNonUniform = false;
  /** In a heap, where a pointer has no type: the type that `base` is taken to point to. */
  untyped: Id = 0;

  constructor(
    public base: Id,
    readonly storage: StorageClass,
    public type: Type,
    public packing: Packing,
    public access: Access,
  ) {}

  /** Moves to a part. `position` is the index where it is known, and otherwise -1. */
  enter(index: Id, position: number): this {
    const { type } = this;
    this.indices.push(index);
    if (this.storage === StorageClass.PhysicalStorageBuffer) this.offsetBits |= this.offsetOf(position);
    if (type.kind === TypeKind.Struct) {
      this.access |= type.members[position].access;
      this.packing = memberPacking(type, position, this.packing);
    }
    this.type = type.part(position);
    return this;
  }

  copy(): Lvalue {
    const lvalue = new Lvalue(this.base, this.storage, this.type, this.packing, this.access);
    lvalue.indices = this.indices.slice();
    lvalue.offsetBits = this.offsetBits;
    lvalue.isNonUniform = this.isNonUniform;
    lvalue.untyped = this.untyped;
    return lvalue;
  }

  private offsetOf(position: number): number {
    const { type, packing } = this;
    if (type.kind === TypeKind.Struct) return layoutOf(type, packing).offsets[position];
    if (type.kind === TypeKind.Matrix && packing & Packing.RowMajor) return scalarBytes(type);
    return layoutOf(type, packing).stride * Math.abs(position);
  }
}

export function pointerTo(emitter: Emitter, lvalue: Lvalue): Id {
  if (lvalue.indices.length === 0) return lvalue.base;
  const { types } = emitter;
  lvalue.indices.unshift(lvalue.base);
  if (lvalue.untyped) {
    const { heaps } = emitter.variables;
    lvalue.base = emitter.value(Op.UntypedAccessChainKHR, heaps.pointerType, [lvalue.untyped, ...lvalue.indices]);
    if (!(lvalue.type.traits & Trait.Opaque || lvalue.type.block))
      lvalue.untyped = types.idIn(lvalue.type, lvalue.packing);
  } else {
    const type = types.pointer(emitter.storageClass(lvalue.storage), types.idIn(lvalue.type, lvalue.packing));
    lvalue.base = emitter.value(Op.AccessChain, type, lvalue.indices);
  }
  lvalue.indices = [];
  if (lvalue.isNonUniform) emitter.decorate(lvalue.base, Decoration.NonUniform);
  return lvalue.base;
}

export function localLvalue(pointer: Id, type: Type): Lvalue {
  return new Lvalue(pointer, StorageClass.Function, type, Packing.None, Access.None);
}

export function isInMemory(expression: Expression): boolean {
  const root = rootOf(expression);
  return root.kind === Kind.Reference ? root.variable.needsMemory : root.kind === Kind.Dereference;
}

const packingOf = (type: Type): Packing => innermost(type).block?.packing ?? Packing.None;

function variableLvalue(emitter: Emitter, variable: Variable): Lvalue {
  const { storage, type } = variable;
  if (variable.binding?.inHeap) return heapLvalue(emitter, variable, variable.binding);
  const implied = storage === StorageClass.Workgroup ? Access.WorkgroupCoherent : Access.None;
  return new Lvalue(emitter.variables.pointer(variable), storage, type, packingOf(type), variable.access | implied);
}

function heapLvalue(
  emitter: Emitter,
  { type, access }: Variable,
  { isSamplerHeap, stride, offset }: HeapBinding,
): Lvalue {
  const { heaps } = emitter.variables;
  const start = heaps.start(isSamplerHeap, offset ? emitValue(emitter, offset) : 0);
  const lvalue = new Lvalue(start, StorageClass.UniformConstant, type, Packing.Scalar, access);
  lvalue.untyped = type.kind === TypeKind.Array ? heaps.array(type.element, stride).id : heaps.block(type);
  return lvalue;
}

/** Goes from the descriptor of a buffer in a heap to the buffer. Any other lvalue stays as it is. */
function followDescriptor(emitter: Emitter, lvalue: Lvalue): Lvalue {
  const { type, access, isNonUniform } = lvalue;
  if (!lvalue.untyped || !type.block) return lvalue;
  const storage = storageOfBuffer(type);
  const pointerType = emitter.types.pointer(storage, emitter.types.buffer(type, storage));
  const pointer = emitter.value(Op.BufferPointerEXT, pointerType, [pointerTo(emitter, lvalue)]);
  if (type.block.isStorage && access & Access.ReadOnly) emitter.decorate(pointer, Decoration.NonWritable);
  if (type.block.isStorage && access & Access.WriteOnly) emitter.decorate(pointer, Decoration.NonReadable);
  const buffer = new Lvalue(pointer, storage, type, type.block.packing, access);
  buffer.isNonUniform = isNonUniform;
  return buffer;
}

function dereferencedLvalue(emitter: Emitter, { type, address, access }: Dereference): Lvalue {
  const lvalue = new Lvalue(
    emitValue(emitter, address),
    StorageClass.PhysicalStorageBuffer,
    type,
    packingOf(type),
    access,
  );
  lvalue.offsetBits = type.block?.addressAlignment ?? 0;
  return lvalue;
}

/** What it takes to pick one of these resources differently in each invocation. */
function nonUniformIndexing(type: Type): Capability | null {
  const { block } = innermost(type);
  if (!block) return type.traits & Trait.Opaque ? nonUniformHandleIndexing(type) : null;
  if (block.packing === Packing.None) return null;
  return block.isStorage
    ? Capability.StorageBufferArrayNonUniformIndexing
    : Capability.UniformBufferArrayNonUniformIndexing;
}

function indexedLvalue(emitter: Emitter, { base, index, type }: Index): Lvalue {
  const lvalue = emitLvalue(emitter, base);
  let id = emitValue(emitter, index);
  if (emitter.nonUniform.size > 0 && emitter.nonUniform.has(id)) {
    const capability = nonUniformIndexing(type);
    lvalue.isNonUniform = true;
    if (capability !== null) emitter.require(capability);
  }
  // A variable that never changes is its value. SPIR-V refuses a negative constant here, even in code that never runs.
  if (emitter.constants.negatives.has(id)) id = emitter.value(Op.CopyObject, emitter.types.id(index.type), [id]);
  if (emitter.features.widensUnsignedIndices && index.type === U32 && index.kind !== Kind.Constant)
    id = emitter.value(Op.UConvert, emitter.types.id(U64), [id]);
  return followDescriptor(emitter, lvalue.enter(id, index.kind === Kind.Constant ? Number(index.bits) : -1));
}

function memberLvalue(emitter: Emitter, { base, index }: MemberOf): Lvalue {
  const lvalue = emitLvalue(emitter, base);
  const { needs } = lvalue.type.members[index];
  if (needs) emitter.need(needs);
  return followDescriptor(emitter, lvalue.enter(emitter.constants.uint(index), index));
}

/** A value that is in no memory is put in some. */
function spilled(emitter: Emitter, value: Expression): Lvalue {
  const { type } = value;
  if (isKnown(value))
    return new Lvalue(emitter.variables.table(value), StorageClass.Private, type, Packing.None, Access.None);
  const id = emitValue(emitter, value);
  const pointer = emitter.variables.temporary(type);
  emitter.effect(Op.Store, [pointer, id]);
  return localLvalue(pointer, type);
}

export function emitLvalue(emitter: Emitter, expression: Expression): Lvalue {
  switch (expression.kind) {
    case Kind.Reference:
      return expression.variable.needsMemory
        ? variableLvalue(emitter, expression.variable)
        : spilled(emitter, expression);
    case Kind.Index:
      return indexedLvalue(emitter, expression);
    case Kind.Member:
      return memberLvalue(emitter, expression);
    case Kind.Swizzle: {
      const lvalue = emitLvalue(emitter, expression.base);
      lvalue.swizzle = expression.components;
      return lvalue;
    }
    case Kind.Dereference:
      return dereferencedLvalue(emitter, expression);
    default:
      return spilled(emitter, expression);
  }
}
