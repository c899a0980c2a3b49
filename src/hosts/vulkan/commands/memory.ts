// Device memory, and what buffers, images and tensors have in common: each is bound to a part of it.
import { check } from '../../../base/checks.js';
import { SpvkitError } from '../../../base/error.js';
import { Limit } from '../../../base/limits.js';
import { allocationOf, EngineBuffer } from '../../../job/buffer.js';
import { type Fields, type Output, Vk } from '../generated/api.js';
import type { Block, SharedMemory } from '../shared-memory.js';
import { VulkanObject } from '../wire/handles.js';
import type { Client } from './client.js';
import { type Handlers, nothing } from './handlers.js';

/** The flags of each. Both are in the one heap. */
export const MEMORY_TYPES: readonly number[] = [
  Vk.MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
  Vk.MEMORY_PROPERTY_DEVICE_LOCAL_BIT |
    Vk.MEMORY_PROPERTY_HOST_VISIBLE_BIT |
    Vk.MEMORY_PROPERTY_HOST_COHERENT_BIT |
    Vk.MEMORY_PROPERTY_HOST_CACHED_BIT,
];

/** The least of any resource: a cache line. */
const ALIGNMENT = 64;

/** Stands for `VK_WHOLE_SIZE`, once it has been read as a number. */
export const isWholeSize = (size: number): boolean => size === 2 ** 64;

export const requirementsFor = ({ size, alignment }: Resource): Fields => ({
  size,
  alignment,
  memoryTypeBits: (1 << MEMORY_TYPES.length) - 1,
});

export class DeviceMemory extends VulkanObject {
  /** Those of the resources that are bound to it. */
  readonly parts = new Set<EngineBuffer>();
  private readonly block: Block;

  constructor(
    private readonly shared: SharedMemory,
    readonly size: number,
    private readonly isMappable: boolean,
  ) {
    super();
    this.block = shared.allocate(size, isMappable);
  }

  part(offset: number, size: number, hasAddress: boolean): EngineBuffer {
    const { block, parts } = this;
    if (offset + size > this.size)
      throw new SpvkitError(`${size} bytes from offset ${offset} do not fit in memory of ${this.size}`);
    block.hold();
    const part = this.shared.runtime.buffers.adopt(block.start + offset, size, hasAddress, () => {
      parts.delete(part);
      block.release();
    });
    parts.add(part);
    return part;
  }

  map(offset: number, pointer: Output<number>): Vk {
    if (!this.isMappable || offset >= this.size) return Vk.ERROR_MEMORY_MAP_FAILED;
    pointer.set(this.shared.mapping + this.block.start + offset);
    return Vk.SUCCESS;
  }

  protected override release(): void {
    for (const part of this.parts) part.destroy();
    this.block.release();
  }
}

/** A view of a part of the engine's memory, which is good until the engine next allocates. */
export const bytesOf = (buffer: EngineBuffer): Uint8Array =>
  allocationOf(buffer).bytes(buffer.byteOffset, buffer.byteLength);

/** Without a size, it goes to the end of the buffer. */
export function rangeAt({ memory }: Client, address: bigint, size?: number): EngineBuffer {
  const range = memory.bufferAt(address, size);
  if (range && range.byteLength === (size ?? range.byteLength)) return range;
  throw new SpvkitError(
    `no buffer has ${size === undefined ? '' : `${size} bytes at `}the address 0x${address.toString(16)}`,
  );
}

export abstract class Resource extends VulkanObject {
  readonly alignment: number;
  private bound: EngineBuffer | undefined;

  constructor(
    /** For messages. */
    private readonly noun: string,
    readonly size: number,
    /** Whether kernels can reach it by its address. */
    readonly hasAddress = false,
    alignment = 1,
  ) {
    super();
    this.alignment = Math.max(alignment, ALIGNMENT);
  }

  get title(): string {
    return this.name ? `the ${this.noun} '${this.name}'` : `the ${this.noun}`;
  }

  bind(memory: DeviceMemory | undefined, offset: number): void {
    check(memory !== undefined, "'memory' is not a VkDeviceMemory, or is one that has been freed");
    check(!this.bound, `${this.title} is already bound to memory`);
    const { alignment } = this;
    check(offset % alignment === 0, `the offset ${offset} is not a multiple of ${alignment}, the required alignment`);
    this.bound = memory.part(offset, this.size, this.hasAddress);
  }

  get storage(): EngineBuffer {
    const { bound } = this;
    if (bound && !bound.isDestroyed) return bound;
    const fault = bound ? 'has had its memory freed' : 'is not bound to memory';
    throw new SpvkitError(`${this.title} ${this.isDestroyed ? 'has been destroyed' : fault}`);
  }

  range(offset: number, size: number): EngineBuffer {
    const length = isWholeSize(size) ? Math.max(this.size - offset, 0) : size;
    if (offset + length > this.size)
      throw new SpvkitError(
        `${length} bytes from offset ${offset} do not fit in ${this.title}, which has ${this.size}`,
      );
    return new EngineBuffer(allocationOf(this.storage), offset, length);
  }

  /** The view is good until the engine next allocates. */
  bytes(offset = 0, size: number = this.size): Uint8Array {
    return bytesOf(this.range(offset, size));
  }

  /** Of an address in the engine's memory, if it has that byte. */
  offsetOf(address: number): number | undefined {
    const offset = this.bound && !this.bound.isDestroyed ? address - bytesOf(this.bound).byteOffset : -1;
    return offset >= 0 && offset < this.size ? offset : undefined;
  }

  protected override release(): void {
    this.bound?.destroy();
  }
}

export const memoryCommands: Handlers = {
  vkAllocateMemory({ pAllocateInfo: { allocationSize, memoryTypeIndex }, pMemory }, { memory }) {
    const flags = MEMORY_TYPES[memoryTypeIndex];
    check(flags !== undefined, `there is no memory type ${memoryTypeIndex}`);
    check(allocationSize > 0, "'allocationSize' is zero");
    if (allocationSize > Limit.BufferBytes) return Vk.ERROR_OUT_OF_DEVICE_MEMORY;
    // If the engine cannot start at all, that is worth a message.
    void memory.runtime;
    try {
      return pMemory.set(new DeviceMemory(memory, allocationSize, (flags & Vk.MEMORY_PROPERTY_HOST_VISIBLE_BIT) !== 0));
    } catch (failure) {
      if (failure instanceof SpvkitError) return Vk.ERROR_OUT_OF_DEVICE_MEMORY;
      throw failure;
    }
  },
  vkFreeMemory: ({ memory }) => memory?.destroy(),
  vkGetDeviceMemoryCommitment: ({ memory, pCommittedMemoryInBytes }) => pCommittedMemoryInBytes.set(memory.size),
  vkGetDeviceMemoryOpaqueCaptureAddress: () => 0n,

  vkMapMemory: ({ memory, offset, ppData }) => memory.map(offset, ppData),
  vkMapMemory2: ({ pMemoryMapInfo: { memory, offset }, ppData }) => memory.map(offset, ppData),
  // The program and the engine have the very same pages, for as long as the memory lasts.
  vkUnmapMemory: nothing,
  vkUnmapMemory2: nothing,
  vkFlushMappedMemoryRanges: nothing,
  vkInvalidateMappedMemoryRanges: nothing,
};
