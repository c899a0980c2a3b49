// Each region lives in the device's own memory, and is copied through one buffer that the host can reach.
import { check } from '../../base/checks.js';
import type { Region, Submission } from '../types.js';
import { Vk } from './generated/api.js';
import type { Session } from './session.js';
import { Struct, sizeOf } from './struct.js';

const TRANSFER = Vk.BUFFER_USAGE_TRANSFER_SRC_BIT | Vk.BUFFER_USAGE_TRANSFER_DST_BIT;
const BOUND = TRANSFER | Vk.BUFFER_USAGE_STORAGE_BUFFER_BIT | Vk.BUFFER_USAGE_UNIFORM_BUFFER_BIT;
const MAPPABLE = Vk.MEMORY_PROPERTY_HOST_VISIBLE_BIT | Vk.MEMORY_PROPERTY_HOST_COHERENT_BIT;

interface Placed {
  readonly buffer: bigint;
  /** In the staging buffer. */
  readonly offset: number;
  readonly size: number;
}

export class Memory {
  private readonly placed = new Map<Region, Placed>();
  /** The flags of each type of memory. */
  private readonly types: number[];
  private readonly staging: bigint;
  private readonly mapped: bigint;

  constructor(
    private readonly session: Session,
    { regions, usesAddresses }: Submission,
  ) {
    const { vk, device, physical } = session;
    const offered = vk.query(
      'vkGetPhysicalDeviceMemoryProperties',
      'VkPhysicalDeviceMemoryProperties',
      physical.handle,
    );
    this.types = Array.from({ length: offered.number('memoryTypeCount') }, (_, i) =>
      offered.number('memoryTypes.propertyFlags', (i * sizeOf('VkMemoryType')) / 4),
    );
    const usage = BOUND | (usesAddresses ? Vk.BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0);
    let offset = 0;
    for (const region of regions) {
      // Vulkan has no empty buffer.
      const size = Math.max(region.bytes.length, 1);
      this.placed.set(region, {
        buffer: this.allocate(size, usage, 0, Vk.MEMORY_PROPERTY_DEVICE_LOCAL_BIT).buffer,
        offset,
        size,
      });
      offset += 16 * Math.ceil(size / 16);
    }
    const size = Math.max(offset, 1);
    const { buffer, memory } = this.allocate(size, TRANSFER, MAPPABLE, Vk.MEMORY_PROPERTY_HOST_CACHED_BIT);
    this.staging = buffer;
    this.mapped = vk.handle('vkMapMemory', device, memory, 0, size, 0);
  }

  bufferOf(region: Region): bigint {
    return (this.placed.get(region) as Placed).buffer;
  }

  addressOf(region: Region): bigint {
    const { vk, device } = this.session;
    const info = new Struct('VkBufferDeviceAddressInfo', { buffer: this.bufferOf(region) });
    return BigInt(vk.call('vkGetBufferDeviceAddress', device, info));
  }

  recordUpload(commands: bigint): void {
    for (const [{ bytes }, place] of this.placed) {
      this.staged(place).set(bytes);
      const copy = new Struct('VkBufferCopy', { srcOffset: place.offset, size: place.size });
      this.session.vk.call('vkCmdCopyBuffer', commands, this.staging, place.buffer, 1, copy);
    }
  }

  recordDownload(commands: bigint): void {
    for (const [{ isWritten }, { buffer, offset, size }] of this.placed) {
      const copy = new Struct('VkBufferCopy', { dstOffset: offset, size });
      if (isWritten) this.session.vk.call('vkCmdCopyBuffer', commands, buffer, this.staging, 1, copy);
    }
  }

  /** Once the download has ended. */
  copyOut(): void {
    for (const [{ bytes, isWritten }, place] of this.placed)
      if (isWritten) bytes.set(this.staged(place).subarray(0, bytes.length));
  }

  private staged({ offset, size }: Placed): Uint8Array {
    return this.session.vk.bytesAt(this.mapped + BigInt(offset), size);
  }

  private allocate(size: number, usage: number, needed: number, wished: number): { buffer: bigint; memory: bigint } {
    const { session } = this;
    const { vk, device, physical } = session;
    const buffer = session.create(
      'vkCreateBuffer',
      'vkDestroyBuffer',
      new Struct('VkBufferCreateInfo', { size, usage }),
    );
    const requirements = vk.query('vkGetBufferMemoryRequirements', 'VkMemoryRequirements', device, buffer);
    const allowed = requirements.number('memoryTypeBits');
    const memoryTypeIndex = [needed | wished, needed]
      .map((flags) => this.types.findIndex((offered, i) => (allowed >>> i) & 1 && (offered & flags) === flags))
      .find((index) => index >= 0);
    check(memoryTypeIndex !== undefined, `'${physical.info.name}' has no type of memory for a buffer`);
    // The older extension for addresses has no flag for memory.
    const isFlagged =
      usage & Vk.BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT && !session.extensions.has('VK_EXT_buffer_device_address');
    const flags = isFlagged ? Vk.MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT : 0;
    const allocation = new Struct('VkMemoryAllocateInfo', {
      pNext: new Struct('VkMemoryAllocateFlagsInfo', { flags }),
      allocationSize: requirements.number('size'),
      memoryTypeIndex,
    });
    const memory = session.create('vkAllocateMemory', 'vkFreeMemory', allocation);
    vk.call('vkBindBufferMemory', device, buffer, memory, 0);
    return { buffer, memory };
  }
}
