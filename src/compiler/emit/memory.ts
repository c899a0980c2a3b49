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
import { type Lvalue, localLvalue, pointerTo } from './lvalues.js';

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

function accessMask(emitter: Emitter, { storage, access }: Lvalue, isWrite: boolean): MemoryAccess {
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

function pushMask(emitter: Emitter, words: number[], mask: MemoryAccess, lvalue: Lvalue): void {
  words.push(mask);
  if (mask & MemoryAccess.Aligned)
    words.push(Math.max(lvalue.offsetBits & -lvalue.offsetBits, largestScalar(lvalue.type)));
  if (mask & (MemoryAccess.MakePointerAvailable | MemoryAccess.MakePointerVisible))
    words.push(scopeId(emitter, coherenceScope(lvalue.access)));
}

export function pushMemoryOperands(emitter: Emitter, words: number[], lvalue: Lvalue, isWrite: boolean): void {
  pushMask(emitter, words, accessMask(emitter, lvalue, isWrite), lvalue);
}

function loadAsStored(emitter: Emitter, lvalue: Lvalue): Id {
  const operands = [pointerTo(emitter, lvalue)];
  const mask = accessMask(emitter, lvalue, false);
  if (mask !== MemoryAccess.None) pushMask(emitter, operands, mask, lvalue);
  const id = emitter.value(Op.Load, emitter.types.idIn(lvalue.type, lvalue.packing), operands);
  if (lvalue.isNonUniform || lvalue.access & Access.NonUniform) emitter.decorate(id, Decoration.NonUniform);
  if (lvalue.access & Access.NonUniform || (lvalue.isNonUniform && lvalue.type.traits & Trait.Opaque))
    emitter.nonUniform.add(id);
  return id;
}

function storeAsStored(emitter: Emitter, lvalue: Lvalue, value: Id): void {
  const operands = [pointerTo(emitter, lvalue), value];
  const mask = accessMask(emitter, lvalue, true);
  if (mask !== MemoryAccess.None) pushMask(emitter, operands, mask, lvalue);
  emitter.effect(Op.Store, operands);
}

const partAt = (emitter: Emitter, lvalue: Lvalue, index: number): Lvalue =>
  lvalue.copy().enter(emitter.constants.uint(index), index);
const copiesLogically = (emitter: Emitter, type: Type): boolean =>
  emitter.version >= Version.V1_4 && !(type.traits & Trait.Bool);
const copiesByLoop = (type: Type): boolean =>
  type.kind === TypeKind.Array && (type.length > LONGEST_UNROLLED_COPY || isSpecSized(type));

function copyElements(emitter: Emitter, target: Lvalue, source: Lvalue): void {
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

function loadAggregate(emitter: Emitter, lvalue: Lvalue): Id {
  const { type } = lvalue;
  emitter.computesWith |= type.traits;
  if (copiesLogically(emitter, type))
    return emitter.value(Op.CopyLogical, emitter.types.id(type), [loadAsStored(emitter, lvalue)]);
  if (copiesByLoop(type)) {
    const copy = localLvalue(emitter.variables.temporary(type), type);
    copyElements(emitter, copy, lvalue);
    return loadAsStored(emitter, copy);
  }
  countCopiedParts(emitter, type);
  const parts = Array.from({ length: type.length }, (_, i) => load(emitter, partAt(emitter, lvalue, i)));
  return emitter.value(Op.CompositeConstruct, emitter.types.id(type), parts);
}

function storeAggregate(emitter: Emitter, lvalue: Lvalue, value: Id): void {
  const { types } = emitter;
  const { type } = lvalue;
  if (copiesLogically(emitter, type)) {
    storeAsStored(emitter, lvalue, emitter.value(Op.CopyLogical, types.idIn(type, lvalue.packing), [value]));
  } else if (copiesByLoop(type)) {
    const copy = localLvalue(emitter.variables.temporary(type), type);
    storeAsStored(emitter, copy, value);
    copyElements(emitter, lvalue, copy);
  } else {
    countCopiedParts(emitter, type);
    for (let i = 0; i < type.length; i++) {
      store(
        emitter,
        partAt(emitter, lvalue, i),
        emitter.value(Op.CompositeExtract, types.id(type.part(i)), [value, i]),
      );
    }
  }
}

export function shuffle(emitter: Emitter, type: Type, vector: Id, components: readonly number[]): Id {
  emitter.computesWith |= type.traits;
  return emitter.value(Op.VectorShuffle, emitter.types.id(type), [vector, vector, ...components]);
}

function loadWhole(emitter: Emitter, lvalue: Lvalue): Id {
  const { type } = lvalue;
  if (lvalue.packing === Packing.None) return loadAsStored(emitter, lvalue);
  if (isAggregate(type)) return loadAggregate(emitter, lvalue);
  const value = loadAsStored(emitter, lvalue);
  if (type.scalar !== BOOL) return value;
  return emitter.value(Op.INotEqual, emitter.types.id(type), [
    value,
    emitter.constants.id(zeroOf(reshaped(type, U32))),
  ]);
}

export function load(emitter: Emitter, lvalue: Lvalue): Id {
  const { swizzle, type } = lvalue;
  const value = loadWhole(emitter, lvalue);
  return swizzle ? shuffle(emitter, vectorOf(type.scalar, swizzle.length), value, swizzle) : value;
}

export function store(emitter: Emitter, lvalue: Lvalue, value: Id): void {
  const { types, constants } = emitter;
  const { type, swizzle } = lvalue;
  if (swizzle) {
    // One store each, since another invocation may be writing the other components.
    emitter.computesWith |= type.traits;
    swizzle.forEach((component, i) => {
      store(
        emitter,
        partAt(emitter, lvalue, component),
        emitter.value(Op.CompositeExtract, types.id(type.scalar), [value, i]),
      );
    });
  } else if (lvalue.packing !== Packing.None && isAggregate(type)) {
    storeAggregate(emitter, lvalue, value);
  } else if (lvalue.packing !== Packing.None && type.scalar === BOOL) {
    const stored = reshaped(type, U32);
    storeAsStored(
      emitter,
      lvalue,
      emitter.value(Op.Select, types.id(stored), [
        value,
        constants.id(filled(stored, 1)),
        constants.id(filled(stored, 0)),
      ]),
    );
  } else {
    storeAsStored(emitter, lvalue, value);
  }
}
