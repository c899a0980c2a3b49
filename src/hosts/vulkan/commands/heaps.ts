// Descriptor heaps. A heap is the program's own memory, which it may copy about as it likes. So the four bytes of a
// descriptor there are only a number, and the device keeps what each number stands for.
import { check } from '../../../base/checks.js';
import { SpvkitError } from '../../../base/error.js';
import { DESCRIPTOR_BYTES } from '../../../engine/memory-map.js';
import { allocationOf, EngineBuffer } from '../../../job/buffer.js';
import {
  Vk,
  type VkDeviceAddressRangeKHR,
  type VkHostAddressRangeEXT,
  type VkResourceDescriptorInfoEXT,
} from '../generated/api.js';
import { pushBytes } from './binding.js';
import type { Client } from './client.js';
import type { Descriptor } from './descriptor-sets.js';
import type { Device } from './device.js';
import type { Handlers } from './handlers.js';
import { describeImageView, describeTexelBuffer } from './images.js';
import { bytesOf, rangeAt } from './memory.js';
import { samplerStateOf } from './samplers.js';
import { describeTensorView } from './tensors.js';

/** Memory that was never written, or that holds small numbers, is then no descriptor. */
const FIRST_NUMBER = 0x5d00_0000;

const LEAST_BETWEEN_SWEEPS = 1024;

const isGone = ({ storage }: Descriptor): boolean => storage instanceof EngineBuffer && storage.isDestroyed;

export class DescriptorTable {
  private readonly descriptors = new Map<number, Descriptor>();
  private nextNumber = FIRST_NUMBER;
  private sweepsAt = LEAST_BETWEEN_SWEEPS;
  /** A descriptor that is written again and again keeps its number. The keys are within one resource. */
  private readonly numbers = new WeakMap<object, Map<string, number>>();

  private add(descriptor: Descriptor): number {
    const { descriptors } = this;
    if (descriptors.size >= this.sweepsAt) {
      for (const [number, other] of descriptors) if (isGone(other)) descriptors.delete(number);
      this.sweepsAt = 2 * descriptors.size + LEAST_BETWEEN_SWEEPS;
    }
    descriptors.set(this.nextNumber, descriptor);
    return this.nextNumber++;
  }

  numberOf(descriptor: Descriptor): number {
    const { storage, ...rest } = descriptor;
    const owner = storage instanceof EngineBuffer ? allocationOf(storage) : this;
    const known = this.numbers.get(owner) ?? new Map<string, number>();
    const key = JSON.stringify([storage?.byteOffset, storage?.byteLength, rest]);
    const number = known.get(key) ?? this.add(descriptor);
    this.numbers.set(owner, known.set(key, number));
    return number;
  }

  /** A heap may keep the descriptors of resources that are gone, as long as no kernel uses them. */
  private find(number: number): Descriptor | undefined {
    const descriptor = this.descriptors.get(number);
    return descriptor && !isGone(descriptor) ? descriptor : undefined;
  }

  at(heap: EngineBuffer, offset: number): Descriptor | undefined {
    return this.find(wordsOf(heap)[offset / DESCRIPTOR_BYTES] ?? 0);
  }

  /** Up to the last one that is there. */
  allIn(heap: EngineBuffer): (Descriptor | undefined)[] {
    const words = wordsOf(heap);
    let length = words.length;
    while (length > 0 && words[length - 1] < FIRST_NUMBER) length--;
    return Array.from(words.subarray(0, length), (word) => this.find(word));
  }
}

function wordsOf(heap: EngineBuffer): Uint32Array {
  check(!heap.isDestroyed, "a heap's buffer has been destroyed");
  const { buffer, byteOffset, length } = bytesOf(heap);
  return new Uint32Array(buffer, byteOffset, Math.floor(length / DESCRIPTOR_BYTES));
}

function describeResource(client: Client, { type, data }: VkResourceDescriptorInfoEXT): Descriptor {
  const storageOf = ({ address, size }: VkDeviceAddressRangeKHR): EngineBuffer => rangeAt(client, address, size);
  switch (type) {
    case Vk.DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case Vk.DESCRIPTOR_TYPE_STORAGE_BUFFER:
      return data.pAddressRange ? { storage: storageOf(data.pAddressRange) } : {};
    case Vk.DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case Vk.DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
      return data.pTexelBuffer
        ? describeTexelBuffer(storageOf(data.pTexelBuffer.addressRange), data.pTexelBuffer.format)
        : {};
    case Vk.DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case Vk.DESCRIPTOR_TYPE_STORAGE_IMAGE:
      return data.pImage ? describeImageView(data.pImage.pView) : {};
    case Vk.DESCRIPTOR_TYPE_TENSOR_ARM:
      return data.pTensorARM ? describeTensorView(data.pTensorARM) : {};
    default:
      throw new SpvkitError(`a heap cannot hold descriptors of the type ${type}`);
  }
}

function writeAll(device: Device, descriptors: readonly Descriptor[], places: readonly VkHostAddressRangeEXT[]): void {
  check(descriptors.length === places.length, 'the message is malformed');
  for (const [i, { address, size }] of places.entries()) {
    check(size >= DESCRIPTOR_BYTES, `a descriptor takes ${DESCRIPTOR_BYTES} bytes, but has room for ${size}`);
    address.setBytes(new Uint8Array(Uint32Array.of(device.descriptors.numberOf(descriptors[i])).buffer));
  }
}

export const heapCommands: Handlers = {
  vkGetPhysicalDeviceDescriptorSizeEXT: () => DESCRIPTOR_BYTES,
  vkWriteResourceDescriptorsEXT: ({ device, pResources, pDescriptors }, client) =>
    writeAll(
      device,
      pResources.map((info) => describeResource(client, info)),
      pDescriptors,
    ),
  vkWriteSamplerDescriptorsEXT: ({ device, pSamplers, pDescriptors }) =>
    writeAll(
      device,
      pSamplers.map((info) => ({ sampler: samplerStateOf(info) })),
      pDescriptors,
    ),

  vkCmdBindResourceHeapEXT({ pBindInfo: { heapRange } }, state) {
    state.resourceHeap = rangeAt(state.device.client, heapRange.address, heapRange.size);
  },
  vkCmdBindSamplerHeapEXT({ pBindInfo: { heapRange } }, state) {
    state.samplerHeap = rangeAt(state.device.client, heapRange.address, heapRange.size);
  },
  vkCmdPushDataEXT: ({ pPushDataInfo: { offset, data } }, state) => pushBytes(state, offset, data.address),
};
