// Descriptor sets, their layouts and their pools.
import { SpvkitError } from '../../../base/error.js';
import type { Sampler } from '../../../job/images/samplers.js';
import type { Bound } from '../../../job/resources.js';
import { limitOf } from '../description/index.js';
import { Vk, type VkDescriptorPoolCreateInfo, type VkDescriptorSetLayoutCreateInfo } from '../generated/api.js';
import { VulkanObject } from '../wire/handles.js';
import type { Handlers } from './handlers.js';

/** A sampler alone has no storage, and a null descriptor has nothing. */
export type Descriptor = Partial<Omit<Bound, 'isWritten'>>;

/** An image view, a buffer view or a tensor view. It is ready to be put in a set. */
export class View extends VulkanObject {
  constructor(readonly descriptor: Descriptor) {
    super();
  }
}

export interface SetBinding {
  readonly number: number;
  readonly type: number;
  /** Of descriptors, or of an inline block's bytes. */
  readonly count: number;
  readonly flags: number;
  readonly immutableSamplers: readonly (Sampler | undefined)[];
  /** The index of its first dynamic offset among the set's, if it takes any. */
  readonly firstDynamic: number | undefined;
}

const DYNAMIC_TYPES = [Vk.DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, Vk.DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC];

export const isInline = (type: number): boolean => type === Vk.DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;

export class DescriptorSetLayout extends VulkanObject {
  /** By number, and in that order. */
  readonly bindings = new Map<number, SetBinding>();
  readonly dynamicCount: number = 0;

  constructor({ pBindings, pNext }: VkDescriptorSetLayoutCreateInfo) {
    super();
    const flags = pNext.VkDescriptorSetLayoutBindingFlagsCreateInfo?.pBindingFlags ?? [];
    for (const [i, given] of [...pBindings.entries()].sort(([, a], [, b]) => a.binding - b.binding)) {
      const { binding: number, descriptorType: type, descriptorCount: count } = given;
      const immutableSamplers = given.pImmutableSamplers.map((sampler) => sampler?.state);
      const firstDynamic = DYNAMIC_TYPES.includes(type) ? this.dynamicCount : undefined;
      if (firstDynamic !== undefined) this.dynamicCount += count;
      this.bindings.set(number, { number, type, count, flags: flags[i] ?? 0, immutableSamplers, firstDynamic });
    }
  }

  isCompatibleWith(other: DescriptorSetLayout): boolean {
    return this === other || JSON.stringify([...this.bindings]) === JSON.stringify([...other.bindings]);
  }
}

/** A place in a set: a descriptor, or a byte of an inline block. */
export interface Place {
  readonly binding: SetBinding;
  readonly index: number;
}

export class DescriptorSet extends VulkanObject {
  /** By binding. A list has holes where nothing has been written. An inline block is one descriptor, with its bytes. */
  private readonly written = new Map<number, (Descriptor | undefined)[]>();

  /** Push descriptors are a set that has no pool. */
  constructor(
    readonly layout: DescriptorSetLayout,
    private readonly pool?: DescriptorPool,
    private readonly variableCount = 0,
  ) {
    super();
  }

  countOf({ flags, count }: SetBinding): number {
    return flags & Vk.DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT ? this.variableCount : count;
  }

  descriptorsOf(binding: SetBinding): (Descriptor | undefined)[] {
    let descriptors = this.written.get(binding.number);
    if (!descriptors) {
      descriptors = isInline(binding.type) ? [{ storage: new Uint8Array(this.countOf(binding)) }] : [];
      this.written.set(binding.number, descriptors);
    }
    return descriptors;
  }

  inlineBlock(binding: SetBinding): Uint8Array {
    return this.descriptorsOf(binding)[0]?.storage as Uint8Array;
  }

  /** An element that is past the end of its binding is in the bindings that follow. */
  place(number: number, element: number): Place {
    const { bindings } = this.layout;
    const first = bindings.get(number);
    if (first && element < this.countOf(first)) return { binding: first, index: element };
    let index = element;
    for (const binding of first ? bindings.values() : []) {
      if (binding.number < number) continue;
      if (index < this.countOf(binding)) return { binding, index };
      index -= this.countOf(binding);
    }
    throw new SpvkitError(`the set has no ${first ? `element ${element} in the ` : ''}binding ${number}`);
  }

  protected override release(): void {
    this.pool?.sets.delete(this);
  }
}

/** Vulkan lets a pool give out more descriptors than it was made for, so this counts only sets. */
export class DescriptorPool extends VulkanObject {
  readonly sets = new Set<DescriptorSet>();
  readonly maxSets: number;

  constructor({ maxSets }: VkDescriptorPoolCreateInfo) {
    super();
    this.maxSets = maxSets;
  }

  reset(): void {
    for (const set of this.sets) set.destroy();
  }

  protected override release(): void {
    this.reset();
  }
}

export const descriptorSetCommands: Handlers = {
  vkCreateDescriptorSetLayout: ({ pCreateInfo, pSetLayout }) => pSetLayout.set(new DescriptorSetLayout(pCreateInfo)),
  vkDestroyDescriptorSetLayout: ({ descriptorSetLayout }) => descriptorSetLayout?.destroy(),
  vkGetDescriptorSetLayoutSupport({ pCreateInfo, pSupport }, { description }) {
    const bindings = [...new DescriptorSetLayout(pCreateInfo).bindings.values()];
    const variable = bindings.find(({ flags }) => flags & Vk.DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT);
    const most = limitOf(
      description,
      variable && isInline(variable.type) ? 'maxInlineUniformBlockSize' : 'maxPerSetDescriptors',
    );
    pSupport.set({ supported: true, maxVariableDescriptorCount: variable ? most : 0 });
  },

  vkCreateDescriptorPool: ({ pCreateInfo, pDescriptorPool }) => pDescriptorPool.set(new DescriptorPool(pCreateInfo)),
  vkDestroyDescriptorPool: ({ descriptorPool }) => descriptorPool?.destroy(),
  vkResetDescriptorPool: ({ descriptorPool }) => descriptorPool.reset(),

  vkAllocateDescriptorSets({ pAllocateInfo: { descriptorPool: pool, pSetLayouts, pNext }, pDescriptorSets }) {
    const fits = pool.sets.size + pSetLayouts.length <= pool.maxSets;
    const counts = pNext.VkDescriptorSetVariableDescriptorCountAllocateInfo?.pDescriptorCounts;
    for (const [i, layout] of pSetLayouts.entries()) {
      const set = fits ? new DescriptorSet(layout, pool, counts?.[i]) : undefined;
      if (set) pool.sets.add(set);
      pDescriptorSets.set(set, i);
    }
    return fits ? Vk.SUCCESS : Vk.ERROR_OUT_OF_POOL_MEMORY;
  },
  vkFreeDescriptorSets({ pDescriptorSets }) {
    for (const set of pDescriptorSets) set?.destroy();
  },
};
