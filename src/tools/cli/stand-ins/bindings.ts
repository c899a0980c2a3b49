// Bindings as glslang chooses them: a base for each kind of resource, and numbers only for those in use.
// One that is unused and has no binding gets 0.
import { isStorageImage } from '../../../compiler/semantics/handles.js';
import type { Variable } from '../../../compiler/semantics/program.js';
import { innermost, TypeKind } from '../../../compiler/semantics/types.js';
import { Decoration, Op, StorageClass } from '../../../spirv/generated/enums.js';
import type { Id, Module } from '../../../spirv/module.js';

export type ResourceKind = 'ubo' | 'ssbo' | 'image' | 'texture' | 'sampler' | 'combined-sampler' | 'as';

export interface BindingBase {
  readonly kind: ResourceKind;
  readonly base: number;
  /** It holds only for these, where they are given. */
  readonly stage?: string;
  readonly set?: number;
}

function kindOf({ storage, type }: Variable): ResourceKind | undefined {
  if (storage === StorageClass.Uniform) return 'ubo';
  if (storage === StorageClass.StorageBuffer) return 'ssbo';
  const handle = innermost(type);
  switch (handle.kind) {
    case TypeKind.Image:
      return isStorageImage(handle) ? 'image' : 'texture';
    case TypeKind.Sampler:
      return 'sampler';
    case TypeKind.SampledImage:
      return 'combined-sampler';
    case TypeKind.AccelerationStructure:
      return 'as';
    default:
      return undefined;
  }
}

/** Takes an emitted module, since only then is it known which resources are in use. */
export function placeResources(module: Module, resources: readonly Variable[], bases: readonly BindingBase[]): void {
  const slots = resources.flatMap((variable) => {
    if (!variable.binding || variable.binding.inHeap) return [];
    const { set, binding } = variable.binding;
    const ofKind = bases.filter(({ kind }) => kind === kindOf(variable));
    const rule = ofKind.findLast((each) => each.set === set) ?? ofKind.findLast((each) => each.set === undefined);
    const [id, isGiven] = [variable.id, binding >= 0];
    const isNumbered = isGiven || !variable.isUnused;
    return { id, set, isGiven, isNumbered, binding: (rule?.base ?? 0) + Math.max(binding, 0) };
  });
  const taken = new Set(slots.filter(({ isGiven }) => isGiven).map(({ set, binding }) => `${set}.${binding}`));
  const chosen = new Map<Id, number>();
  for (const slot of slots.filter(({ id }) => id !== 0)) {
    chosen.set(slot.id, 0);
    if (!slot.isNumbered) continue;
    while (!slot.isGiven && taken.has(`${slot.set}.${slot.binding}`)) slot.binding++;
    taken.add(`${slot.set}.${slot.binding}`);
    chosen.set(slot.id, slot.binding);
  }
  for (const { opcode, operands } of module.instructions)
    if (opcode === Op.Decorate && operands[1] === Decoration.Binding)
      operands[2] = chosen.get(operands[0]) ?? operands[2];
}
