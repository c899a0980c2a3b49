// Writes descriptors into sets: one by one, from other sets, or through a template.
import { check } from '../../../base/checks.js';
import { SpvkitError } from '../../../base/error.js';
import {
  Vk,
  type VkCopyDescriptorSet,
  type VkDescriptorBufferInfo,
  type VkDescriptorImageInfo,
  type VkDescriptorUpdateTemplateEntry,
  type VkWriteDescriptorSet,
} from '../generated/api.js';
import { readValue } from '../wire/call.js';
import { type Handles, VulkanObject } from '../wire/handles.js';
import { bytesOfType } from '../wire/layouts.js';
import { type Descriptor, type DescriptorSet, isInline, type Place, type View } from './descriptor-sets.js';
import type { Handlers } from './handlers.js';

/** How a type of descriptor is given: its C type, its list in a write, and what one element of that list means. */
interface Source<Info> {
  readonly type: string;
  listIn(write: VkWriteDescriptorSet): readonly Info[];
  describe(info: Info): Descriptor;
}

const BUFFERS: Source<VkDescriptorBufferInfo> = {
  type: 'VkDescriptorBufferInfo',
  listIn: (write) => write.pBufferInfo,
  describe: ({ buffer, offset, range }) => ({ storage: buffer?.range(offset, range) }),
};

const SAMPLERS: Source<VkDescriptorImageInfo> = {
  type: 'VkDescriptorImageInfo',
  listIn: (write) => write.pImageInfo,
  describe: ({ sampler }) => ({ sampler: sampler?.state }),
};

const IMAGES: Source<VkDescriptorImageInfo> = {
  ...SAMPLERS,
  describe: ({ imageView, sampler }) => ({ ...imageView?.descriptor, sampler: sampler?.state }),
};

const TEXEL_BUFFERS: Source<View | undefined> = {
  type: 'VkBufferView',
  listIn: (write) => write.pTexelBufferView,
  describe: (view) => view?.descriptor ?? {},
};

const TENSORS: Source<View | undefined> = {
  ...TEXEL_BUFFERS,
  type: 'VkTensorViewARM',
  listIn: (write) => write.pNext.VkWriteDescriptorSetTensorARM?.pTensorViews ?? [],
};

const SOURCES: Readonly<Record<number, Source<unknown> | undefined>> = {
  [Vk.DESCRIPTOR_TYPE_SAMPLER]: SAMPLERS,
  [Vk.DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER]: IMAGES,
  [Vk.DESCRIPTOR_TYPE_SAMPLED_IMAGE]: IMAGES,
  [Vk.DESCRIPTOR_TYPE_STORAGE_IMAGE]: IMAGES,
  [Vk.DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER]: TEXEL_BUFFERS,
  [Vk.DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER]: TEXEL_BUFFERS,
  [Vk.DESCRIPTOR_TYPE_UNIFORM_BUFFER]: BUFFERS,
  [Vk.DESCRIPTOR_TYPE_STORAGE_BUFFER]: BUFFERS,
  [Vk.DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC]: BUFFERS,
  [Vk.DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC]: BUFFERS,
  [Vk.DESCRIPTOR_TYPE_TENSOR_ARM]: TENSORS,
};

function sourceOf(type: number): Source<unknown> {
  const source = SOURCES[type];
  if (!source) throw new SpvkitError(`the device has no descriptors of the type ${type}`);
  return source;
}

/** What a place holds: a descriptor, or a byte of an inline block. */
type Content = Descriptor | number | undefined;

function load(set: DescriptorSet, { binding, index }: Place): Content {
  return (isInline(binding.type) ? set.inlineBlock(binding) : set.descriptorsOf(binding))[index];
}

function store(set: DescriptorSet, { binding, index }: Place, content: Content): void {
  check(isInline(binding.type) === (typeof content === 'number'), 'the descriptor has another type in the layout');
  if (typeof content === 'number') set.inlineBlock(binding)[index] = content;
  else set.descriptorsOf(binding)[index] = content;
}

function storeAll(set: DescriptorSet, binding: number, first: number, contents: ArrayLike<Content>): void {
  for (let i = 0; i < contents.length; i++) store(set, set.place(binding, first + i), contents[i]);
}

export function writeDescriptors(set: DescriptorSet, write: VkWriteDescriptorSet): void {
  const source = isInline(write.descriptorType) ? undefined : sourceOf(write.descriptorType);
  const contents =
    source?.listIn(write).map(source.describe) ?? write.pNext.VkWriteDescriptorSetInlineUniformBlock?.pData;
  check(contents?.length === write.descriptorCount, 'a write lacks the list that its type of descriptor needs');
  storeAll(set, write.dstBinding, write.dstArrayElement, contents);
}

function copyDescriptors(copy: VkCopyDescriptorSet): void {
  const { srcSet, srcBinding, srcArrayElement, dstSet, dstBinding, dstArrayElement } = copy;
  for (let i = 0; i < copy.descriptorCount; i++)
    store(
      dstSet,
      dstSet.place(dstBinding, dstArrayElement + i),
      load(srcSet, srcSet.place(srcBinding, srcArrayElement + i)),
    );
}

function endOf({ descriptorType, descriptorCount, offset, stride }: VkDescriptorUpdateTemplateEntry): number {
  if (isInline(descriptorType) || descriptorCount === 0) return offset + descriptorCount;
  return offset + (descriptorCount - 1) * stride + bytesOfType(sourceOf(descriptorType).type);
}

export class UpdateTemplate extends VulkanObject {
  /** The library reads here how much of a call's data to carry. */
  override readonly slotValue: number;

  constructor(
    private readonly entries: readonly VkDescriptorUpdateTemplateEntry[],
    private readonly handles: Handles,
  ) {
    super();
    this.slotValue = entries.reduce((end, entry) => Math.max(end, endOf(entry)), 0);
  }

  apply(set: DescriptorSet, data: Uint8Array): void {
    check(data.length >= this.slotValue, "'pData' is null");
    for (const { dstBinding, dstArrayElement, descriptorType, descriptorCount: length, offset, stride } of this
      .entries) {
      const source = isInline(descriptorType) ? undefined : sourceOf(descriptorType);
      const contents = Array.from({ length }, (_, i) =>
        source ? source.describe(readValue(source.type, data, offset + i * stride, this.handles)) : data[offset + i],
      );
      storeAll(set, dstBinding, dstArrayElement, contents);
    }
  }
}

export const descriptorUpdateCommands: Handlers = {
  vkUpdateDescriptorSets({ pDescriptorWrites, pDescriptorCopies }) {
    for (const write of pDescriptorWrites) {
      check(write.dstSet !== undefined, "'dstSet' is not a VkDescriptorSet, or is one that has been freed");
      writeDescriptors(write.dstSet, write);
    }
    pDescriptorCopies.forEach(copyDescriptors);
  },

  vkCreateDescriptorUpdateTemplate: ({ pCreateInfo, pDescriptorUpdateTemplate }, { handles }) =>
    pDescriptorUpdateTemplate.set(new UpdateTemplate(pCreateInfo.pDescriptorUpdateEntries, handles)),
  vkDestroyDescriptorUpdateTemplate: ({ descriptorUpdateTemplate }) => descriptorUpdateTemplate?.destroy(),
  vkUpdateDescriptorSetWithTemplate: ({ descriptorSet, descriptorUpdateTemplate, pData }) =>
    descriptorUpdateTemplate.apply(descriptorSet, pData),
};
