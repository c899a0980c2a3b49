// Each region lives in the device's own memory, and is copied through one buffer that the host can reach.
import { check } from '../../base/checks.js';
import type { Region, Submission } from '../types.js';
import { Vk } from './generated/api.js';
import type { Session } from './session.js';
import { Struct, sizeOf } from './struct.js';

const TRANSFER = Vk.BUFFER_USAGE_TRANSFER_SRC_BIT | Vk.BUFFER_USAGE_TRANSFER_DST_BIT;
const TEXELS = Vk.BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | Vk.BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;
const BOUND = TRANSFER | TEXELS | Vk.BUFFER_USAGE_STORAGE_BUFFER_BIT | Vk.BUFFER_USAGE_UNIFORM_BUFFER_BIT;
const MAPPABLE = Vk.MEMORY_PROPERTY_HOST_VISIBLE_BIT | Vk.MEMORY_PROPERTY_HOST_COHERENT_BIT;

interface Placed {
  readonly buffer: bigint;
  /** In the staging buffer. */
  readonly offset: number;
  readonly size: number;
}

/** A buffer that the host can reach. */
export interface Staging {
  readonly buffer: bigint;
  bytes(offset: number, length: number): Uint8Array;
}

export class Memory {
  private readonly placed = new Map<Region, Placed>();
  /** The flags of each type of memory. */
  private readonly types: number[];
  private readonly staging: Staging;

  constructor(
    private readonly session: Session,
    { regions, usesAddresses }: Submission,
  ) {
    const { vk, physical } = session;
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
        buffer: this.createBuffer(size, usage, 0, Vk.MEMORY_PROPERTY_DEVICE_LOCAL_BIT).buffer,
        offset,
        size,
      });
      offset += 16 * Math.ceil(size / 16);
    }
    this.staging = this.createStaging(Math.max(offset, 1));
  }

  createStaging(size: number): Staging {
    const { vk, device } = this.session;
    const { buffer, memory } = this.createBuffer(size, TRANSFER, MAPPABLE, Vk.MEMORY_PROPERTY_HOST_CACHED_BIT);
    const mapped = vk.handle('vkMapMemory', device, memory, 0, size, 0);
    return { buffer, bytes: (offset, length) => vk.bytesAt(mapped + BigInt(offset), length) };
  }

  backImage(image: bigint): void {
    const { vk, device } = this.session;
    const requirements = vk.query('vkGetImageMemoryRequirements', 'VkMemoryRequirements', device, image);
    vk.call('vkBindImageMemory', device, image, this.allocate(requirements, 0, Vk.MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0);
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
      this.session.vk.call('vkCmdCopyBuffer', commands, this.staging.buffer, place.buffer, 1, copy);
    }
  }

  recordDownload(commands: bigint): void {
    for (const [{ isWritten }, { buffer, offset, size }] of this.placed) {
      const copy = new Struct('VkBufferCopy', { dstOffset: offset, size });
      if (isWritten) this.session.vk.call('vkCmdCopyBuffer', commands, buffer, this.staging.buffer, 1, copy);
    }
  }

  /** Once the download has ended. */
  copyOut(): void {
    for (const [{ bytes, isWritten }, place] of this.placed)
      if (isWritten) bytes.set(this.staged(place).subarray(0, bytes.length));
  }

  private staged({ offset, size }: Placed): Uint8Array {
    return this.staging.bytes(offset, size);
  }

  private createBuffer(
    size: number,
    usage: number,
    needed: number,
    wished: number,
  ): { buffer: bigint; memory: bigint } {
    const { session } = this;
    const { vk, device } = session;
    const info = new Struct('VkBufferCreateInfo', { size, usage });
    const buffer = session.create('vkCreateBuffer', 'vkDestroyBuffer', info);
    const requirements = vk.query('vkGetBufferMemoryRequirements', 'VkMemoryRequirements', device, buffer);
    // The older extension for addresses has no flag for memory.
    const isFlagged =
      usage & Vk.BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT && !session.extensions.has('VK_EXT_buffer_device_address');
    const memory = this.allocate(requirements, needed, wished, isFlagged ? Vk.MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT : 0);
    vk.call('vkBindBufferMemory', device, buffer, memory, 0);
    return { buffer, memory };
  }

  private allocate(requirements: Struct, needed: number, wished: number, flags = 0): bigint {
    const { session } = this;
    const allowed = requirements.number('memoryTypeBits');
    const memoryTypeIndex = [needed | wished, needed]
      .map((wanted) => this.types.findIndex((offered, i) => (allowed >>> i) & 1 && (offered & wanted) === wanted))
      .find((index) => index >= 0);
    check(memoryTypeIndex !== undefined, `'${session.physical.info.name}' has no type of memory that suits the job`);
    const allocation = new Struct('VkMemoryAllocateInfo', {
      pNext: new Struct('VkMemoryAllocateFlagsInfo', { flags }),
      allocationSize: requirements.number('size'),
      memoryTypeIndex,
    });
    return session.create('vkAllocateMemory', 'vkFreeMemory', allocation);
  }
}
