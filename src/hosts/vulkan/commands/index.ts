// Every command that the driver serves, and the class behind each type of handle.
//
// To serve another, add its handler to a group and run `npm run generate:vulkan`, which finds it there.
import type { VulkanObject } from '../wire/handles.js';
import { absentCommands } from './absent.js';
import { barrierCommands } from './barriers.js';
import { bindingCommands } from './binding.js';
import { bufferCommands, type VulkanBuffer } from './buffers.js';
import { type CommandBuffer, type CommandPool, commandBufferCommands } from './command-buffers.js';
import {
  type DescriptorPool,
  type DescriptorSet,
  type DescriptorSetLayout,
  descriptorSetCommands,
  type View,
} from './descriptor-sets.js';
import { descriptorUpdateCommands, type UpdateTemplate } from './descriptor-updates.js';
import { type Device, deviceCommands, type PrivateDataSlot } from './device.js';
import { dispatchCommands } from './dispatch.js';
import { formatCommands } from './formats.js';
import type { Handlers } from './handlers.js';
import { heapCommands } from './heaps.js';
import { imageCopyCommands } from './image-copies.js';
import { type Image, imageCommands } from './images.js';
import { type DeviceMemory, memoryCommands } from './memory.js';
import { type Instance, type PhysicalDevice, physicalDeviceCommands } from './physical-device.js';
import { type Pipeline, type PipelineLayout, pipelineCommands } from './pipelines.js';
import { type QueryPool, queryCommands } from './queries.js';
import { type Queue, queueCommands } from './queues.js';
import { samplerCommands, type VulkanSampler } from './samplers.js';
import { type ShaderModule, shaderCommands } from './shaders.js';
import { type Fence, type Semaphore, synchronisationCommands, type VulkanEvent } from './synchronisation.js';
import { type Tensor, tensorCommands } from './tensors.js';
import { vectorCommands } from './vectors.js';

declare module '../generated/api.js' {
  interface Objects {
    VkBuffer: VulkanBuffer;
    VkBufferView: View;
    VkCommandBuffer: CommandBuffer;
    VkCommandPool: CommandPool;
    VkDescriptorPool: DescriptorPool;
    VkDescriptorSet: DescriptorSet;
    VkDescriptorSetLayout: DescriptorSetLayout;
    VkDescriptorUpdateTemplate: UpdateTemplate;
    VkDevice: Device;
    VkDeviceMemory: DeviceMemory;
    VkEvent: VulkanEvent;
    VkFence: Fence;
    VkImage: Image;
    VkImageView: View;
    VkInstance: Instance;
    VkPhysicalDevice: PhysicalDevice;
    VkPipeline: Pipeline;
    VkPipelineCache: VulkanObject;
    VkPipelineLayout: PipelineLayout;
    VkPrivateDataSlot: PrivateDataSlot;
    VkQueryPool: QueryPool;
    VkQueue: Queue;
    VkSampler: VulkanSampler;
    VkSemaphore: Semaphore;
    VkShaderModule: ShaderModule;
    VkTensorARM: Tensor;
    VkTensorViewARM: View;
    // Some structs and commands can name these, but the device has none.
    VkAccelerationStructureKHR: never;
    VkFramebuffer: never;
    VkRenderPass: never;
    VkSamplerYcbcrConversion: never;
    VkSwapchainKHR: never;
  }
}

export const HANDLERS: Handlers = {
  ...physicalDeviceCommands,
  ...formatCommands,
  ...deviceCommands,
  ...memoryCommands,
  ...bufferCommands,
  ...imageCommands,
  ...imageCopyCommands,
  ...samplerCommands,
  ...tensorCommands,
  ...descriptorSetCommands,
  ...descriptorUpdateCommands,
  ...heapCommands,
  ...shaderCommands,
  ...pipelineCommands,
  ...commandBufferCommands,
  ...bindingCommands,
  ...dispatchCommands,
  ...barrierCommands,
  ...queueCommands,
  ...synchronisationCommands,
  ...queryCommands,
  ...vectorCommands,
  ...absentCommands,
};
