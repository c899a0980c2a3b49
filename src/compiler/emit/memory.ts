// Loads and stores. A buffer holds its own version of each aggregate type, and integers for booleans, so values are
// converted here on their way in and out.
import { Limit } from '../../base/limits.js';
import {
  Capability,
  Decoration,
  LoopControl,
  MemoryAccess,
  Op,
  Scope,
  StorageClass,
} from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import { Version } from '../../spirv/target.js';
import { filled, zeroOf } from '../semantics/constants.js';
import { largestScalar, Packing } from '../semantics/layout.js';
import {
  Access,
  BOOL,
  isAggregate,
  isSpecSized,
  reshaped,
  Trait,
  type Type,
  TypeKind,
  U32,
  vectorOf,
} from '../semantics/types.js';
import { TooLarge } from './builder.js';
import { coherenceScope } from './coherence.js';
import type { Emitter } from './emitter.js';
import { localPlace, type Place, pointerTo } from './places.js';

/** Longer arrays are converted by a loop. */
const LONGEST_UNROLLED_COPY = 16;

export function scopeId(emitter: Emitter, scope: Scope): Id {
  if (scope === Scope.Device && emitter.features.vulkanMemoryModel)
    emitter.require(Capability.VulkanMemoryModelDeviceScope);
  return emitter.constants.uint(scope);
}

function isShared(storage: StorageClass): boolean {
  return (
    storage === StorageClass.StorageBuffer ||
    storage === StorageClass.Workgroup ||
    storage === StorageClass.PhysicalStorageBuffer ||
    storage === StorageClass.Uniform
  );
}

function accessMask(emitter: Emitter, { storage, access }: Place, isWrite: boolean): MemoryAccess {
  if (!isShared(storage))
    return storage !== StorageClass.UniformConstant && access & Access.Volatile && emitter.features.vulkanMemoryModel
      ? MemoryAccess.Volatile
      : MemoryAccess.None;
  let mask = storage === StorageClass.PhysicalStorageBuffer ? MemoryAccess.Aligned : MemoryAccess.None;
  if (access & Access.Nontemporal) mask |= MemoryAccess.Nontemporal;
  if (!emitter.features.vulkanMemoryModel) return mask;
  if (access & Access.Volatile) mask |= MemoryAccess.Volatile;
  if (access & Access.NonPrivate) mask |= MemoryAccess.NonPrivatePointer;
  if (!(access & (Access.AnyCoherent | Access.Volatile))) return mask;
  return (
    mask |
    MemoryAccess.NonPrivatePointer |
    (isWrite ? MemoryAccess.MakePointerAvailable : MemoryAccess.MakePointerVisible)
  );
}

function pushMask(emitter: Emitter, words: number[], mask: MemoryAccess, place: Place): void {
  words.push(mask);
  if (mask & MemoryAccess.Aligned)
    words.push(Math.max(place.offsetBits & -place.offsetBits, largestScalar(place.type)));
  if (mask & (MemoryAccess.MakePointerAvailable | MemoryAccess.MakePointerVisible))
    words.push(scopeId(emitter, coherenceScope(place.access)));
}

export function pushMemoryOperands(emitter: Emitter, words: number[], place: Place, isWrite: boolean): void {
  pushMask(emitter, words, accessMask(emitter, place, isWrite), place);
}

function loadAsStored(emitter: Emitter, place: Place): Id {
  const operands = [pointerTo(emitter, place)];
  const mask = accessMask(emitter, place, false);
  if (mask !== MemoryAccess.None) pushMask(emitter, operands, mask, place);
  const id = emitter.value(Op.Load, emitter.types.idIn(place.type, place.packing), operands);
  if (place.isNonUniform || place.access & Access.NonUniform) emitter.decorate(id, Decoration.NonUniform);
  if (place.access & Access.NonUniform || (place.isNonUniform && place.type.traits & Trait.Opaque))
    emitter.nonUniform.add(id);
  return id;
}

function storeAsStored(emitter: Emitter, place: Place, value: Id): void {
  const operands = [pointerTo(emitter, place), value];
  const mask = accessMask(emitter, place, true);
  if (mask !== MemoryAccess.None) pushMask(emitter, operands, mask, place);
  emitter.effect(Op.Store, operands);
}

const partAt = (emitter: Emitter, place: Place, index: number): Place =>
  place.copy().enter(emitter.constants.uint(index), index);
const copiesLogically = (emitter: Emitter, type: Type): boolean =>
  emitter.version >= Version.V1_4 && !(type.traits & Trait.Bool);
const copiesByLoop = (type: Type): boolean =>
  type.kind === TypeKind.Array && (type.length > LONGEST_UNROLLED_COPY || isSpecSized(type));

function copyElements(emitter: Emitter, target: Place, source: Place): void {
  const { types, constants } = emitter;
  const counter = emitter.variables.temporary(U32);
  const [header, body, next, merge] = [emitter.newId(), emitter.newId(), emitter.newId(), emitter.newId()];
  emitter.effect(Op.Store, [counter, constants.uint(0)]);
  emitter.branch(header);
  emitter.startBlock(header);
  const index = emitter.value(Op.Load, types.id(U32), [counter]);
  const isInside = emitter.value(Op.ULessThan, types.id(BOOL), [index, constants.id(source.type.parameters[0])]);
  emitter.effect(Op.LoopMerge, [merge, next, LoopControl.None]);
  emitter.terminate(Op.BranchConditional, [isInside, body, merge]);
  emitter.startBlock(body);
  store(emitter, target.copy().enter(index, -1), load(emitter, source.copy().enter(index, -1)));
  emitter.branch(next);
  emitter.startBlock(next);
  emitter.effect(Op.Store, [counter, emitter.value(Op.IAdd, types.id(U32), [index, constants.uint(1)])]);
  emitter.branch(header);
  emitter.startBlock(merge);
}

const partCounts = new WeakMap<Type, number>();

/** At every depth. Types share their parts, so a small one can have very many. */
function partsToCopy(type: Type): number {
  if (!isAggregate(type)) return 0;
  let count = partCounts.get(type);
  if (count === undefined) {
    count =
      type.kind === TypeKind.Array
        ? (copiesByLoop(type) ? 1 : type.length) * (1 + partsToCopy(type.element))
        : type.members.reduce((sum, member) => sum + 1 + partsToCopy(member.type), 0);
    partCounts.set(type, count);
  }
  return count;
}

function countCopiedParts(emitter: Emitter, type: Type): void {
  if (emitter.copiedParts + partsToCopy(type) > Limit.CopiedParts)
    throw new TooLarge(`more than ${Limit.CopiedParts} parts of structs and arrays would be copied one by one`);
  emitter.copiedParts += type.length;
}

function loadAggregate(emitter: Emitter, place: Place): Id {
  const { type } = place;
  emitter.computesWith |= type.traits;
  if (copiesLogically(emitter, type))
    return emitter.value(Op.CopyLogical, emitter.types.id(type), [loadAsStored(emitter, place)]);
  if (copiesByLoop(type)) {
    const copy = localPlace(emitter.variables.temporary(type), type);
    copyElements(emitter, copy, place);
    return loadAsStored(emitter, copy);
  }
  countCopiedParts(emitter, type);
  const parts = Array.from({ length: type.length }, (_, i) => load(emitter, partAt(emitter, place, i)));
  return emitter.value(Op.CompositeConstruct, emitter.types.id(type), parts);
}

function storeAggregate(emitter: Emitter, place: Place, value: Id): void {
  const { types } = emitter;
  const { type } = place;
  if (copiesLogically(emitter, type)) {
    storeAsStored(emitter, place, emitter.value(Op.CopyLogical, types.idIn(type, place.packing), [value]));
  } else if (copiesByLoop(type)) {
    const copy = localPlace(emitter.variables.temporary(type), type);
    storeAsStored(emitter, copy, value);
    copyElements(emitter, place, copy);
  } else {
    countCopiedParts(emitter, type);
    for (let i = 0; i < type.length; i++) {
      store(emitter, partAt(emitter, place, i), emitter.value(Op.CompositeExtract, types.id(type.part(i)), [value, i]));
    }
  }
}

export function shuffle(emitter: Emitter, type: Type, vector: Id, components: readonly number[]): Id {
  emitter.computesWith |= type.traits;
  return emitter.value(Op.VectorShuffle, emitter.types.id(type), [vector, vector, ...components]);
}

function loadWhole(emitter: Emitter, place: Place): Id {
  const { type } = place;
  if (place.packing === Packing.None) return loadAsStored(emitter, place);
  if (isAggregate(type)) return loadAggregate(emitter, place);
  const value = loadAsStored(emitter, place);
  if (type.scalar !== BOOL) return value;
  return emitter.value(Op.INotEqual, emitter.types.id(type), [
    value,
    emitter.constants.id(zeroOf(reshaped(type, U32))),
  ]);
}

export function load(emitter: Emitter, place: Place): Id {
  const { swizzle, type } = place;
  const value = loadWhole(emitter, place);
  return swizzle ? shuffle(emitter, vectorOf(type.scalar, swizzle.length), value, swizzle) : value;
}

export function store(emitter: Emitter, place: Place, value: Id): void {
  const { types, constants } = emitter;
  const { type, swizzle } = place;
  if (swizzle) {
    // One store each, since another invocation may be writing the other components.
    emitter.computesWith |= type.traits;
    swizzle.forEach((component, i) => {
      store(
        emitter,
        partAt(emitter, place, component),
        emitter.value(Op.CompositeExtract, types.id(type.scalar), [value, i]),
      );
    });
  } else if (place.packing !== Packing.None && isAggregate(type)) {
    storeAggregate(emitter, place, value);
  } else if (place.packing !== Packing.None && type.scalar === BOOL) {
    const stored = reshaped(type, U32);
    storeAsStored(
      emitter,
      place,
      emitter.value(Op.Select, types.id(stored), [
        value,
        constants.id(filled(stored, 1)),
        constants.id(filled(stored, 0)),
      ]),
    );
  } else {
    storeAsStored(emitter, place, value);
  }
}
