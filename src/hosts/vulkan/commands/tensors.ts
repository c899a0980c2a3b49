// ARM's tensors. They are packed, with the last dimension innermost, whatever their tiling.
import { check } from '../../../base/checks.js';
import { Limit } from '../../../base/limits.js';
import { Vk, type VkTensorCreateInfoARM, type VkTensorViewCreateInfoARM } from '../generated/api.js';
import { type Descriptor, View } from './descriptor-sets.js';
import { elementBytesOf } from './formats.js';
import type { Handlers } from './handlers.js';
import { Resource, requirementsFor } from './memory.js';

export class Tensor extends Resource {
  readonly shape: readonly number[];

  constructor({ pDescription: { format, pDimensions, pStrides } }: VkTensorCreateInfoARM) {
    const shape = pDimensions.map(Number);
    check(shape.length > 0 && shape.every((size) => size > 0), 'a tensor needs dimensions, all of them positive');
    const bytesFrom = (axis: number): number => shape.slice(axis).reduce((a, b) => a * b, elementBytesOf(format));
    check(
      pStrides.every((stride, axis) => Number(stride) === bytesFrom(axis + 1)),
      'the strides leave gaps, but the device lacks tensorNonPacked',
    );
    super('tensor', bytesFrom(0));
    this.shape = shape;
  }
}

export const describeTensorView = ({ tensor }: VkTensorViewCreateInfoARM): Descriptor => ({
  storage: tensor.storage,
  shape: tensor.shape,
});

export const tensorCommands: Handlers = {
  vkCreateTensorARM({ pCreateInfo, pTensor }) {
    const tensor = new Tensor(pCreateInfo);
    return tensor.size > Limit.BufferBytes ? Vk.ERROR_OUT_OF_DEVICE_MEMORY : pTensor.set(tensor);
  },
  vkDestroyTensorARM: ({ tensor }) => tensor?.destroy(),
  vkCreateTensorViewARM: ({ pCreateInfo, pView }) => pView.set(new View(describeTensorView(pCreateInfo))),
  vkDestroyTensorViewARM: ({ tensorView }) => tensorView?.destroy(),

  vkGetTensorMemoryRequirementsARM: ({ pInfo, pMemoryRequirements }) =>
    pMemoryRequirements.set(requirementsFor(pInfo.tensor)),
  vkGetDeviceTensorMemoryRequirementsARM: ({ pInfo, pMemoryRequirements }) =>
    pMemoryRequirements.set(requirementsFor(new Tensor(pInfo.pCreateInfo))),
  vkBindTensorMemoryARM({ pBindInfos }) {
    for (const { tensor, memory, memoryOffset } of pBindInfos) tensor.bind(memory, memoryOffset);
  },
  vkGetPhysicalDeviceExternalTensorPropertiesARM: (args) => args.pExternalTensorProperties.set({}),

  // Vulkan allows only one region, which must be the whole of both.
  vkCmdCopyTensorARM({ pCopyTensorInfo: { srcTensor, dstTensor } }, state) {
    check(srcTensor.size === dstTensor.size, 'the two tensors differ in size');
    state.writes(dstTensor.bytes()).set(state.reads(srcTensor.bytes()));
  },
};
