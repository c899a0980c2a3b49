// Compute pipelines, their layouts and their caches.
import { check } from '../../../base/checks.js';
import { SpvkitError } from '../../../base/error.js';
import { variantOf } from '../../../engine/kernel.js';
import type { Variant } from '../../../engine/pipeline.js';
import type { Program } from '../../../engine/runtime/program.js';
import { SUBGROUP_SIZES } from '../../../job/options.js';
import { limitOf } from '../description/index.js';
import {
  Vk,
  type VkComputePipelineCreateInfo,
  type VkDescriptorSetAndBindingMappingEXT,
  type VkPipelineShaderStageCreateInfo,
} from '../generated/api.js';
import { VulkanObject } from '../wire/handles.js';
import { type Client, type Handlers, nothing } from './client.js';
import type { DescriptorSetLayout } from './descriptor-sets.js';
import type { Device } from './device.js';
import { ShaderModule } from './shaders.js';

export class PipelineLayout extends VulkanObject {
  constructor(readonly sets: readonly (DescriptorSetLayout | undefined)[]) {
    super();
  }
}

function moduleOf({ module, pNext }: VkPipelineShaderStageCreateInfo): ShaderModule {
  if (module) return module;
  check(pNext.VkShaderModuleCreateInfo !== undefined, 'the stage has no shader module');
  return new ShaderModule(pNext.VkShaderModuleCreateInfo.pCode);
}

function subgroupSizeOf({ description }: Client, { pNext }: VkPipelineShaderStageCreateInfo): number {
  const size = pNext.VkPipelineShaderStageRequiredSubgroupSizeCreateInfo?.requiredSubgroupSize;
  if (size === undefined) return limitOf(description, 'subgroupSize');
  const [least, most] = [limitOf(description, 'minSubgroupSize'), limitOf(description, 'maxSubgroupSize')];
  const sizes = SUBGROUP_SIZES.filter((own) => own >= least && own <= most);
  check(sizes.includes(size), `the required subgroup size is ${size}, but the device has ${sizes.join(', ')}`);
  return size;
}

function isRobust({ features }: Device, { pNext, stage }: VkComputePipelineCreateInfo): boolean {
  const asked = (stage.pNext.VkPipelineRobustnessCreateInfo ?? pNext.VkPipelineRobustnessCreateInfo)?.storageBuffers;
  if (asked === undefined || asked === Vk.PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT)
    return features.has('robustBufferAccess');
  return asked !== Vk.PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED;
}

const flagsOf = ({ flags, pNext }: VkComputePipelineCreateInfo): bigint =>
  pNext.VkPipelineCreateFlags2CreateInfo?.flags ?? BigInt(flags);

export class Pipeline extends VulkanObject {
  readonly module: ShaderModule;
  readonly variant: Variant;
  /** Where its bindings are in the heaps. A pipeline that takes descriptor sets has none. */
  readonly mappings: readonly VkDescriptorSetAndBindingMappingEXT[] | undefined;
  private compiled: Program | undefined;

  constructor(
    private readonly device: Device,
    info: VkComputePipelineCreateInfo,
  ) {
    super();
    const { client } = device;
    const { stage } = info;
    const flags = flagsOf(info);
    this.module = moduleOf(stage);
    this.module.checkFor(client.description, stage.pName);
    const options = {
      ...client.settings.kernelOptions,
      entryPoint: stage.pName,
      spec: this.module.specValues(stage.pSpecializationInfo),
      subgroupSize: subgroupSizeOf(client, stage),
      robust: isRobust(device, info),
    };
    const hasBaseGroup = (flags & BigInt(Vk.PIPELINE_CREATE_DISPATCH_BASE_BIT)) !== 0n;
    this.variant = { ...variantOf(options, true), hasBaseGroup };
    if (flags & BigInt(Vk.PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT))
      this.mappings = stage.pNext.VkShaderDescriptorSetAndBindingMappingInfoEXT?.pMappings ?? [];
  }

  /** For messages. */
  get title(): string {
    const name = this.name || this.module.name;
    return name ? `the pipeline '${name}'` : 'the pipeline';
  }

  get program(): Program {
    check(!this.isDestroyed, 'it has been destroyed');
    this.compiled ??= this.device.client.memory.runtime.cache.get(this.module.spirv, this.variant).hold();
    return this.compiled;
  }

  protected override release(): void {
    this.compiled?.release();
  }
}

/** Nothing is compiled when a pipeline is made, so a cache has only its header. */
function cacheDataOf({ description }: Client): Uint8Array {
  const words = [
    32,
    Vk.PIPELINE_CACHE_HEADER_VERSION_ONE,
    ...['vendorID', 'deviceID'].map((name) => limitOf(description, name)),
  ];
  const uuid = description.properties.pipelineCacheUUID as readonly number[];
  return Uint8Array.of(...new Uint8Array(Uint32Array.from(words).buffer), ...uuid);
}

export const pipelineCommands: Handlers = {
  vkCreatePipelineLayout: ({ pCreateInfo, pPipelineLayout }) =>
    pPipelineLayout.set(new PipelineLayout(pCreateInfo.pSetLayouts)),
  vkDestroyPipelineLayout: ({ pipelineLayout }) => pipelineLayout?.destroy(),

  // A pipeline that is refused is null, and the device goes on.
  vkCreateComputePipelines({ device, pCreateInfos, pPipelines }, { settings }) {
    let result = Vk.SUCCESS;
    for (const [i, info] of pCreateInfos.entries()) {
      try {
        pPipelines.set(new Pipeline(device, info), i);
        info.pNext.VkPipelineCreationFeedbackCreateInfo?.pPipelineCreationFeedback.set({});
        info.pNext.VkPipelineCreationFeedbackCreateInfo?.pPipelineStageCreationFeedbacks?.set({});
      } catch (failure) {
        if (!(failure instanceof SpvkitError)) throw failure;
        settings.onError(`vkCreateComputePipelines: ${failure.message}`);
        pPipelines.set(undefined, i);
        result = Vk.ERROR_UNKNOWN;
      }
    }
    return result;
  },
  vkDestroyPipeline: ({ pipeline }) => pipeline?.destroy(),

  vkCreatePipelineCache: ({ pPipelineCache }) => pPipelineCache.set(new VulkanObject()),
  vkDestroyPipelineCache: ({ pipelineCache }) => pipelineCache?.destroy(),
  vkMergePipelineCaches: nothing,
  vkGetPipelineCacheData({ pDataSize, pData }, client) {
    const data = cacheDataOf(client);
    const fits = !pData || pDataSize.given >= data.length;
    pDataSize.set(fits ? data.length : 0);
    if (fits) pData?.setBytes(data);
    return fits ? Vk.SUCCESS : Vk.INCOMPLETE;
  },
};
