// Buffers, their addresses, and the commands that fill and copy them.
import { check } from '../../../base/checks.js';
import { Limit } from '../../../base/limits.js';
import { type Commands, Vk, type VkBufferCreateInfo } from '../generated/api.js';
import type { Client } from './client.js';
import type { CommandState } from './command-buffers.js';
import type { Handlers } from './handlers.js';
import { isWholeSize, Resource, requirementsFor } from './memory.js';

/** Descriptor heaps are bound by their addresses too. */
const ADDRESSED = Vk.BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | Vk.BUFFER_USAGE_DESCRIPTOR_HEAP_BIT_EXT;

/** A buffer's memory is aligned as a descriptor's offset into it must be. */
const ALIGNED_USES = [
  [Vk.BUFFER_USAGE_STORAGE_BUFFER_BIT, 'minStorageBufferOffsetAlignment'],
  [Vk.BUFFER_USAGE_UNIFORM_BUFFER_BIT, 'minUniformBufferOffsetAlignment'],
  [
    Vk.BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | Vk.BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT,
    'minTexelBufferOffsetAlignment',
  ],
] as const;

/** Each has an address of its own, so a reference that strays from it reaches none of its neighbours in memory. */
export class VulkanBuffer extends Resource {
  constructor({ size, usage: narrow, pNext }: VkBufferCreateInfo, { description }: Client) {
    const usage = Number(BigInt.asUintN(32, pNext.VkBufferUsageFlags2CreateInfo?.usage ?? BigInt(narrow)));
    const alignments = ALIGNED_USES.map(([uses, limit]) => (usage & uses ? Number(description.properties[limit]) : 1));
    super('buffer', size, (usage & ADDRESSED) !== 0, Math.max(...alignments));
  }
}

/** Repeats a pattern through `bytes`. It doubles what is there, since V8 fills shared memory one element at a time. */
export function fillWith(bytes: Uint8Array, pattern: Uint8Array): void {
  bytes.set(pattern.subarray(0, bytes.length));
  for (let done = pattern.length; done < bytes.length; done *= 2) bytes.copyWithin(done, 0, done);
}

function copy(
  { srcBuffer, dstBuffer, pRegions }: Omit<Commands['vkCmdCopyBuffer'], 'commandBuffer'>,
  state: CommandState,
): void {
  for (const { srcOffset, dstOffset, size } of pRegions) {
    check(!isWholeSize(size), 'the size of a copy cannot be VK_WHOLE_SIZE');
    state.writes(dstBuffer.bytes(dstOffset, size)).set(state.reads(srcBuffer.bytes(srcOffset, size)));
  }
}

export const bufferCommands: Handlers = {
  vkCreateBuffer: ({ pCreateInfo, pBuffer }, client) =>
    pCreateInfo.size > Limit.BufferBytes
      ? Vk.ERROR_OUT_OF_DEVICE_MEMORY
      : pBuffer.set(new VulkanBuffer(pCreateInfo, client)),
  vkDestroyBuffer: ({ buffer }) => buffer?.destroy(),

  vkGetBufferMemoryRequirements: ({ buffer, pMemoryRequirements }) => pMemoryRequirements.set(requirementsFor(buffer)),
  vkGetBufferMemoryRequirements2: ({ pInfo, pMemoryRequirements }) =>
    pMemoryRequirements.set(requirementsFor(pInfo.buffer)),
  vkGetDeviceBufferMemoryRequirements: ({ pInfo, pMemoryRequirements }, client) =>
    pMemoryRequirements.set(requirementsFor(new VulkanBuffer(pInfo.pCreateInfo, client))),
  vkBindBufferMemory: ({ buffer, memory, memoryOffset }) => buffer.bind(memory, memoryOffset),
  vkBindBufferMemory2({ pBindInfos }) {
    for (const { buffer, memory, memoryOffset, pNext } of pBindInfos) {
      buffer.bind(memory, memoryOffset);
      pNext.VkBindMemoryStatus?.pResult.set(Vk.SUCCESS);
    }
  },

  vkGetBufferDeviceAddress({ pInfo: { buffer } }) {
    check(buffer.hasAddress, `${buffer.title} was not made with VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT`);
    return buffer.storage.address;
  },
  vkGetBufferOpaqueCaptureAddress: () => 0n,

  vkCmdCopyBuffer: copy,
  vkCmdCopyBuffer2: ({ pCopyBufferInfo }, state) => copy(pCopyBufferInfo, state),
  vkCmdUpdateBuffer: ({ dstBuffer, dstOffset, pData }, state) =>
    state.writes(dstBuffer.bytes(dstOffset, pData.length)).set(pData),
  vkCmdFillBuffer({ dstBuffer, dstOffset, size, data }, state) {
    const bytes = dstBuffer.bytes(dstOffset, size);
    const words = isWholeSize(size) ? bytes.subarray(0, bytes.length & ~3) : bytes;
    fillWith(state.writes(words), new Uint8Array(Uint32Array.of(data).buffer));
  },
};
