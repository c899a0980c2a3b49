import { layoutOf, memberPacking, Packing, scalarBytes } from '../semantics/layout.js';
import type { Variable } from '../semantics/program.js';
import { type Dereference, type Expression, type Index, isKnown, Kind, rootOf } from '../semantics/tree.js';
import { Access, innermost, Trait, type Type, TypeKind } from '../semantics/types.js';
import { Capability, Decoration, Op, StorageClass } from '../spirv/generated/enums.js';
import type { Id } from '../spirv/module.js';
import type { Emitter } from './emitter.js';
import { emitValue } from './expressions.js';

/** A location in memory. It gathers indices, and emits nothing until a pointer is asked for. */
export class Place {
  indices: Id[] = [];
  /** For a device address: its known offsets, or-ed together. The lowest set bit is its alignment. */
  offsetBits = 0;
  /** Some components of the vector that the rest describes. */
  swizzle: readonly number[] | null = null;
  isNonUniform = false;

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

  copy(): Place {
    const place = new Place(this.base, this.storage, this.type, this.packing, this.access);
    place.indices = this.indices.slice();
    place.offsetBits = this.offsetBits;
    place.isNonUniform = this.isNonUniform;
    return place;
  }

  private offsetOf(position: number): number {
    const { type, packing } = this;
    if (type.kind === TypeKind.Struct) return layoutOf(type, packing).offsets[position];
    if (type.kind === TypeKind.Matrix && packing & Packing.RowMajor) return scalarBytes(type);
    return layoutOf(type, packing).stride * Math.abs(position);
  }
}

export function pointerTo(emitter: Emitter, place: Place): Id {
  if (place.indices.length === 0) return place.base;
  const { types } = emitter;
  const type = types.pointer(emitter.storageClass(place.storage), types.idIn(place.type, place.packing));
  place.indices.unshift(place.base);
  place.base = emitter.value(Op.AccessChain, type, place.indices);
  place.indices = [];
  if (place.isNonUniform) emitter.decorate(place.base, Decoration.NonUniform);
  return place.base;
}

export function localPlace(pointer: Id, type: Type): Place {
  return new Place(pointer, StorageClass.Function, type, Packing.None, Access.None);
}

export function isInMemory(expression: Expression): boolean {
  const root = rootOf(expression);
  return root.kind === Kind.Reference ? root.variable.needsMemory : root.kind === Kind.Dereference;
}

const packingOf = (type: Type): Packing => innermost(type).block?.packing ?? Packing.None;

function variablePlace(emitter: Emitter, variable: Variable): Place {
  const { storage, type } = variable;
  if (variable.binding?.inHeap) return heapPlace(emitter, variable, variable.binding.stride, emitter.constants.uint(0));
  const implied = storage === StorageClass.Workgroup ? Access.WorkgroupCoherent : Access.None;
  return new Place(emitter.variables.pointer(variable), storage, type, packingOf(type), variable.access | implied);
}

function heapPlace(emitter: Emitter, variable: Variable, stride: number, index: Id): Place {
  const { types, variables } = emitter;
  const { storage, access } = variable;
  const type = innermost(variable.type);
  const descriptor = type.block ? types.other(Op.TypeBufferEXT, [storage]) : types.id(type);
  let pointer = variables.heapSlot(descriptor, stride, index);
  if (type.block) {
    pointer = emitter.value(Op.BufferPointerEXT, types.pointer(storage, types.buffer(type, storage)), [pointer]);
    if (type.block.isStorage && access & Access.ReadOnly) emitter.decorate(pointer, Decoration.NonWritable);
    if (type.block.isStorage && access & Access.WriteOnly) emitter.decorate(pointer, Decoration.NonReadable);
  }
  return new Place(pointer, storage, type, packingOf(type), access);
}

function dereferencedPlace(emitter: Emitter, { type, address, access }: Dereference): Place {
  const place = new Place(
    emitValue(emitter, address),
    StorageClass.PhysicalStorageBuffer,
    type,
    packingOf(type),
    access,
  );
  place.offsetBits = type.block?.addressAlignment ?? 0;
  return place;
}

function nonUniformIndexing(storage: StorageClass): Capability {
  if (storage === StorageClass.UniformConstant) return Capability.StorageTensorArrayNonUniformIndexingARM;
  if (storage === StorageClass.Uniform) return Capability.UniformBufferArrayNonUniformIndexing;
  return Capability.StorageBufferArrayNonUniformIndexing;
}

function indexedPlace(emitter: Emitter, { base, index, type }: Index): Place {
  if (base.kind === Kind.Reference && base.variable.binding?.inHeap) {
    return heapPlace(emitter, base.variable, base.variable.binding.stride, emitValue(emitter, index));
  }
  const place = emitPlace(emitter, base);
  const id = emitValue(emitter, index);
  if (emitter.nonUniform.size > 0 && emitter.nonUniform.has(id)) {
    place.isNonUniform = true;
    if (innermost(type).block || type.traits & Trait.Opaque) emitter.require(nonUniformIndexing(place.storage));
  }
  return place.enter(id, index.kind === Kind.Constant ? Number(index.bits) : -1);
}

/** A value that is in no memory is put in some. */
function spilled(emitter: Emitter, value: Expression): Place {
  const { type } = value;
  if (isKnown(value))
    return new Place(emitter.variables.table(value), StorageClass.Private, type, Packing.None, Access.None);
  const id = emitValue(emitter, value);
  const pointer = emitter.variables.temporary(type);
  emitter.effect(Op.Store, [pointer, id]);
  return localPlace(pointer, type);
}

export function emitPlace(emitter: Emitter, expression: Expression): Place {
  switch (expression.kind) {
    case Kind.Reference:
      return expression.variable.needsMemory
        ? variablePlace(emitter, expression.variable)
        : spilled(emitter, expression);
    case Kind.Index:
      return indexedPlace(emitter, expression);
    case Kind.Member:
      return emitPlace(emitter, expression.base).enter(emitter.constants.uint(expression.index), expression.index);
    case Kind.Swizzle: {
      const place = emitPlace(emitter, expression.base);
      place.swizzle = expression.components;
      return place;
    }
    case Kind.Dereference:
      return dereferencedPlace(emitter, expression);
    default:
      return spilled(emitter, expression);
  }
}
