import type { Descriptors } from '../types.js';
import { Vk } from './generated/api.js';
import type { Memory } from './memory.js';
import type { Session } from './session.js';
import { Struct } from './struct.js';

const typeOf = ({ isUniform }: Descriptors): number =>
  isUniform ? Vk.DESCRIPTOR_TYPE_UNIFORM_BUFFER : Vk.DESCRIPTOR_TYPE_STORAGE_BUFFER;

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
            descriptorCount: entry.spans.length,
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
): BigUint64Array {
  const { vk, device, physical } = session;
  const sets = new BigUint64Array(layouts.length);
  if (sets.length === 0) return sets;
  const pPoolSizes = all.map(
    (entry) => new Struct('VkDescriptorPoolSize', { type: typeOf(entry), descriptorCount: entry.spans.length }),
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
  const writes = all.map((entry) => {
    const most = physical.limit(entry.isUniform ? 'maxUniformBufferRange' : 'maxStorageBufferRange');
    const pBufferInfo = entry.spans.map(
      ({ region, offset, size }) =>
        new Struct('VkDescriptorBufferInfo', {
          buffer: memory.bufferOf(region),
          offset,
          range: Math.min(size, most) || 1,
        }),
    );
    return new Struct('VkWriteDescriptorSet', {
      dstSet: sets[entry.set],
      dstBinding: entry.binding,
      descriptorCount: pBufferInfo.length,
      descriptorType: typeOf(entry),
      pBufferInfo,
    });
  });
  vk.call('vkUpdateDescriptorSets', device, writes.length, writes, 0, null);
  return sets;
}
