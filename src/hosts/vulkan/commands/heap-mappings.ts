// A pipeline that uses heaps says where each of its kernel's bindings is: at some place in a heap, or in plain memory.
import { check } from '../../../base/checks.js';
import { SpvkitError } from '../../../base/error.js';
import { DESCRIPTOR_BYTES } from '../../../engine/memory-map.js';
import type { EngineBuffer } from '../../../job/buffer.js';
import type { Slot } from '../../../job/signature.js';
import {
  Vk,
  type VkDescriptorMappingSourceIndirectIndexEXT,
  type VkDescriptorSetAndBindingMappingEXT,
} from '../generated/api.js';
import { numbersOf } from './binding.js';
import type { CommandState } from './command-buffers.js';
import type { Descriptor } from './descriptor-sets.js';
import { rangeAt } from './memory.js';
import { samplerStateOf } from './samplers.js';

type Mapping = VkDescriptorSetAndBindingMappingEXT;

/** The kind of source that has the most members. The others that lead into a heap have some of them. */
type HeapSource = Partial<VkDescriptorMappingSourceIndirectIndexEXT>;

/** How a descriptor's offset in one heap is worked out. */
interface Formula {
  readonly heapOffset?: number;
  readonly pushOffset?: number;
  readonly addressOffset?: number;
  readonly heapIndexStride?: number;
  readonly heapArrayStride?: number;
}

const BUFFER_KINDS =
  Vk.SPIRV_RESOURCE_TYPE_UNIFORM_BUFFER_BIT_EXT |
  Vk.SPIRV_RESOURCE_TYPE_READ_ONLY_STORAGE_BUFFER_BIT_EXT |
  Vk.SPIRV_RESOURCE_TYPE_READ_WRITE_STORAGE_BUFFER_BIT_EXT;

/** The bits of a mapping's mask that could stand for the slot. */
function kindsOf({ isSampler, image, tensor }: Slot): number {
  if (isSampler) return Vk.SPIRV_RESOURCE_TYPE_SAMPLER_BIT_EXT;
  if (!image) return tensor ? Vk.SPIRV_RESOURCE_TYPE_TENSOR_BIT_ARM : BUFFER_KINDS;
  if (image.isCombined) return Vk.SPIRV_RESOURCE_TYPE_COMBINED_SAMPLED_IMAGE_BIT_EXT;
  return image.isStorage
    ? Vk.SPIRV_RESOURCE_TYPE_READ_ONLY_IMAGE_BIT_EXT | Vk.SPIRV_RESOURCE_TYPE_READ_WRITE_IMAGE_BIT_EXT
    : Vk.SPIRV_RESOURCE_TYPE_SAMPLED_IMAGE_BIT_EXT;
}

/** Reads push data, and the memory that addresses in it lead to. */
class Indirections {
  private readonly push: DataView;

  constructor(readonly state: CommandState) {
    this.push = new DataView(state.push.buffer);
  }

  pushedWord(offset: number): number {
    return this.push.getUint32(offset, true);
  }

  /** The rest of the buffer, from some way past an address in the push data. */
  behind(pushOffset: number, further = 0): EngineBuffer {
    return rangeAt(this.state.device.client, this.push.getBigUint64(pushOffset, true) + BigInt(further));
  }

  heap(isOfSamplers: boolean): EngineBuffer {
    const heap = isOfSamplers ? this.state.samplerHeap : this.state.resourceHeap;
    check(heap !== undefined, `it uses the ${isOfSamplers ? 'sampler' : 'resource'} heap, which is not bound`);
    return heap;
  }
}

/** For a uniform or storage buffer that needs no descriptor. */
function plainMemoryOf(from: Indirections, { source, sourceData }: Mapping): Descriptor['storage'] {
  const { state } = from;
  switch (source) {
    case Vk.DESCRIPTOR_MAPPING_SOURCE_PUSH_DATA_EXT:
      return state.push.subarray(sourceData.pushDataOffset);
    case Vk.DESCRIPTOR_MAPPING_SOURCE_PUSH_ADDRESS_EXT:
      return from.behind(sourceData.pushAddressOffset);
    case Vk.DESCRIPTOR_MAPPING_SOURCE_INDIRECT_ADDRESS_EXT: {
      const { pushOffset, addressOffset } = sourceData.indirectAddress;
      return rangeAt(state.device.client, from.behind(pushOffset, addressOffset).read(new BigUint64Array(1))[0]);
    }
    case Vk.DESCRIPTOR_MAPPING_SOURCE_RESOURCE_HEAP_DATA_EXT:
      return from.heap(false).view(sourceData.heapData.heapOffset + from.pushedWord(sourceData.heapData.pushOffset));
    default:
      throw new SpvkitError(`the device lacks the source ${source} for a mapping`);
  }
}

const HEAP_SOURCES: Readonly<Record<number, keyof Mapping['sourceData'] | undefined>> = {
  [Vk.DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT]: 'constantOffset',
  [Vk.DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_PUSH_INDEX_EXT]: 'pushIndex',
  [Vk.DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_EXT]: 'indirectIndex',
  [Vk.DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_ARRAY_EXT]: 'indirectIndexArray',
};

/** The index that a dispatch chooses. Undefined once an array of them has ended. */
function indexOf(from: Indirections, formula: Formula, element: number): number | undefined {
  const { pushOffset, addressOffset, heapArrayStride } = formula;
  if (pushOffset === undefined) return 0;
  if (addressOffset === undefined) return from.pushedWord(pushOffset);
  // The source that has an index for each element is the one without a stride.
  const indices = from.behind(pushOffset, addressOffset);
  const at = heapArrayStride === undefined ? 4 * element : 0;
  return at + 4 <= indices.byteLength ? indices.read(new Uint32Array(1), at)[0] : undefined;
}

/** A word that holds both indices of a combined image and sampler has the image's in its low bits. */
const IMAGE_INDEX_BITS = 20;

/** Undefined past the end of a heap. `element` counts from the mapping's first binding. */
function descriptorInHeap(from: Indirections, source: HeapSource, slot: Slot, element: number): Descriptor | undefined {
  const { descriptors } = from.state.device;
  const read = (isOfSamplers: boolean, formula: Formula, index: number | undefined): Descriptor | undefined => {
    const { heapOffset = 0, heapIndexStride = 0, heapArrayStride = 0 } = formula;
    const offset = heapOffset + (index ?? Infinity) * heapIndexStride + element * heapArrayStride;
    const heap = from.heap(isOfSamplers);
    return offset + DESCRIPTOR_BYTES <= heap.byteLength ? (descriptors.at(heap, offset) ?? {}) : undefined;
  };
  const embedded = source.pEmbeddedSampler && { sampler: samplerStateOf(source.pEmbeddedSampler) };
  if (slot.isSampler && embedded) return embedded;
  const index = indexOf(from, source, element);
  if (!slot.image?.isCombined) return read(slot.isSampler === true, source, index);
  const forSampler: Formula = {
    heapOffset: source.samplerHeapOffset,
    pushOffset: source.samplerPushOffset,
    addressOffset: source.samplerAddressOffset,
    heapIndexStride: source.samplerHeapIndexStride,
    heapArrayStride: source.samplerHeapArrayStride,
  };
  const isPacked = source.useCombinedImageSamplerIndex && index !== undefined;
  const image = read(false, source, isPacked ? index % 2 ** IMAGE_INDEX_BITS : index);
  const sampler =
    embedded ?? read(true, forSampler, isPacked ? index >>> IMAGE_INDEX_BITS : indexOf(from, forSampler, element));
  return image && { ...image, sampler: sampler?.sampler };
}

export function descriptorsInHeaps(state: CommandState, mappings: readonly Mapping[], slot: Slot): Descriptor[] {
  const [set, binding] = numbersOf(slot);
  const mapping = mappings.find(
    ({ descriptorSet, firstBinding, bindingCount, resourceMask }) =>
      descriptorSet === set &&
      binding >= firstBinding &&
      binding < firstBinding + bindingCount &&
      resourceMask & kindsOf(slot),
  );
  if (!mapping) throw new SpvkitError(`it uses the binding ${slot.key}, for which it has no mapping`);
  const from = new Indirections(state);
  const member = HEAP_SOURCES[mapping.source];
  if (!member) return [{ storage: plainMemoryOf(from, mapping) }];
  const source = mapping.sourceData[member] as HeapSource;
  // An array of any length goes on to the end of its heap.
  const most = slot.count === 0 ? from.heap(slot.isSampler === true).byteLength / DESCRIPTOR_BYTES : (slot.count ?? 1);
  const descriptors: Descriptor[] = [];
  for (let i = 0; i < most; i++) {
    const descriptor = descriptorInHeap(from, source, slot, binding - mapping.firstBinding + i);
    if (!descriptor) break;
    descriptors.push(descriptor);
  }
  return descriptors;
}
