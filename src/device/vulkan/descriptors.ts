import type { BindingKind } from '../../spirv/reflect/reflection.js';
import type { Descriptors } from '../types.js';
import { Vk } from './generated/api.js';
import type { Images } from './images.js';
import type { Memory } from './memory.js';
import { createSampler } from './samplers.js';
import type { Session } from './session.js';
import { Struct, type Value } from './struct.js';

const TYPES: Partial<Record<BindingKind, number>> = {
  'uniform-buffer': Vk.DESCRIPTOR_TYPE_UNIFORM_BUFFER,
  'storage-buffer': Vk.DESCRIPTOR_TYPE_STORAGE_BUFFER,
  sampler: Vk.DESCRIPTOR_TYPE_SAMPLER,
  'combined-image-sampler': Vk.DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
  'sampled-image': Vk.DESCRIPTOR_TYPE_SAMPLED_IMAGE,
  'storage-image': Vk.DESCRIPTOR_TYPE_STORAGE_IMAGE,
  'uniform-texel-buffer': Vk.DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
  'storage-texel-buffer': Vk.DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
};

const typeOf = ({ kind }: Descriptors): number => TYPES[kind] as number;

/** The member of `VkWriteDescriptorSet` that this kind of descriptor is read from. */
function contentsOf(session: Session, entry: Descriptors, memory: Memory, images: Images): Record<string, Value> {
  const { kind, count, spans, views, samplers, imageType } = entry;
  if (imageType?.dimension === 'buffer') {
    const handles = views.map((view, i) => images.createBufferView(spans[i], view, imageType.isStorage));
    return { pTexelBufferView: BigUint64Array.from(handles) };
  }
  if (imageType || kind === 'sampler') {
    const infoAt = (i: number): Struct =>
      new Struct('VkDescriptorImageInfo', {
        sampler: samplers[i] ? createSampler(session, samplers[i]) : 0,
        imageView: images.viewOf(views[i]),
        imageLayout: Vk.IMAGE_LAYOUT_GENERAL,
      });
    return { pImageInfo: Array.from({ length: count }, (_, i) => infoAt(i)) };
  }
  const most = session.physical.limit(kind === 'uniform-buffer' ? 'maxUniformBufferRange' : 'maxStorageBufferRange');
  const pBufferInfo = spans.map(
    ({ region, offset, size }) =>
      new Struct('VkDescriptorBufferInfo', {
        buffer: memory.bufferOf(region),
        offset,
        range: Math.min(size, most) || 1,
      }),
  );
  return { pBufferInfo };
}

/** One for each set up to the last that is used. */
export function createSetLayouts(session: Session, all: readonly Descriptors[]): BigUint64Array {
  return BigUint64Array.from({ length: Math.max(0, ...all.map(({ set }) => set + 1)) }, (_, index) => {
    const pBindings = all
      .filter(({ set }) => set === index)
      .map(
        (entry) =>
          new Struct('VkDescriptorSetLayoutBinding', {
            binding: entry.binding,
            descriptorType: typeOf(entry),
            descriptorCount: entry.count,
            stageFlags: Vk.SHADER_STAGE_COMPUTE_BIT,
          }),
      );
    const info = new Struct('VkDescriptorSetLayoutCreateInfo', { bindingCount: pBindings.length, pBindings });
    return session.create('vkCreateDescriptorSetLayout', 'vkDestroyDescriptorSetLayout', info);
  });
}

export function createSets(
  session: Session,
  all: readonly Descriptors[],
  layouts: BigUint64Array,
  memory: Memory,
  images: Images,
): BigUint64Array {
  const { vk, device } = session;
  const sets = new BigUint64Array(layouts.length);
  if (sets.length === 0) return sets;
  const pPoolSizes = all.map(
    (entry) => new Struct('VkDescriptorPoolSize', { type: typeOf(entry), descriptorCount: entry.count }),
  );
  const pool = new Struct('VkDescriptorPoolCreateInfo', {
    maxSets: sets.length,
    poolSizeCount: all.length,
    pPoolSizes,
  });
  const allocation = new Struct('VkDescriptorSetAllocateInfo', {
    descriptorPool: session.create('vkCreateDescriptorPool', 'vkDestroyDescriptorPool', pool),
    descriptorSetCount: sets.length,
    pSetLayouts: layouts,
  });
  vk.call('vkAllocateDescriptorSets', device, allocation, sets);
  const writes = all.map(
    (entry) =>
      new Struct('VkWriteDescriptorSet', {
        dstSet: sets[entry.set],
        dstBinding: entry.binding,
        descriptorCount: entry.count,
        descriptorType: typeOf(entry),
        ...contentsOf(session, entry, memory, images),
      }),
  );
  vk.call('vkUpdateDescriptorSets', device, writes.length, writes, 0, null);
  return sets;
}
