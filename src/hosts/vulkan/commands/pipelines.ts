// Compute pipelines, their layouts and their caches.
import { check } from '../../../base/checks.js';
import { SpvkitError } from '../../../base/error.js';
import { variantOf } from '../../../engine/kernel.js';
import type { Variant } from '../../../engine/pipeline.js';
import type { Program } from '../../../engine/runtime/program.js';
import { RipeningProgram } from '../../../engine/runtime/ripening.js';
import { admitKernel } from '../../../job/admission.js';
import { SUBGROUP_SIZES } from '../../../job/options.js';
import { limitOf } from '../description/index.js';
import {
  Vk,
  type VkComputePipelineCreateInfo,
  type VkDescriptorSetAndBindingMappingEXT,
  type VkPipelineShaderStageCreateInfo,
} from '../generated/api.js';
import { VulkanObject } from '../wire/handles.js';
import type { Client } from './client.js';
import type { DescriptorSetLayout } from './descriptor-sets.js';
import type { Device } from './device.js';
import { type Handlers, nothing } from './handlers.js';
import { robustnessOf } from './robustness.js';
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

function requiredSubgroupSize({ description }: Client, { pNext }: VkPipelineShaderStageCreateInfo): number | undefined {
  const size = pNext.VkPipelineShaderStageRequiredSubgroupSizeCreateInfo?.requiredSubgroupSize;
  if (size === undefined) return undefined;
  const [least, most] = [limitOf(description, 'minSubgroupSize'), limitOf(description, 'maxSubgroupSize')];
  const sizes = SUBGROUP_SIZES.filter((own) => own >= least && own <= most);
  check(sizes.includes(size), `the required subgroup size is ${size}, but the device has ${sizes.join(', ')}`);
  return size;
}

/** A pipeline without a layout takes its descriptors from heaps, which can always be written. */
const isUpdatedAfterBind = (layout: PipelineLayout | undefined): boolean =>
  layout?.sets.some((set) =>
    [...(set?.bindings.values() ?? [])].some(({ flags }) => flags & Vk.DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT),
  ) ?? true;

const flagsOf = ({ flags, pNext }: VkComputePipelineCreateInfo): bigint =>
  pNext.VkPipelineCreateFlags2CreateInfo?.flags ?? BigInt(flags);

export class Pipeline extends VulkanObject {
  readonly module: ShaderModule;
  readonly variant: Variant;
  /** Where its bindings are in the heaps. A pipeline that takes descriptor sets has none. */
  readonly mappings: readonly VkDescriptorSetAndBindingMappingEXT[] | undefined;
  private readonly code: RipeningProgram;

  constructor(
    private readonly device: Device,
    info: VkComputePipelineCreateInfo,
  ) {
    super();
    const { client } = device;
    const { stage } = info;
    const flags = flagsOf(info);
    const { description, settings } = client;
    const module = moduleOf(stage);
    module.checkEntryPoint(stage.pName);
    const asked = {
      ...settings.options,
      entryPoint: stage.pName,
      spec: module.specValues(stage.pSpecializationInfo),
      subgroupSize: requiredSubgroupSize(client, stage),
    };
    const subgroupSize = settings.profile
      ? admitKernel(settings.profile, module.spirv, asked, isUpdatedAfterBind(info.layout))
      : (asked.subgroupSize ?? limitOf(description, 'subgroupSize'));
    module.checkCapabilities(description);
    this.module = module;
    const hasBaseGroup = (flags & BigInt(Vk.PIPELINE_CREATE_DISPATCH_BASE_BIT)) !== 0n;
    const robustness = robustnessOf(device.features, info);
    const variant = variantOf({ ...asked, subgroupSize }, true);
    const checked = variant.check && { ...variant.check, marksFootprint: true };
    this.variant = { ...variant, check: checked, hasBaseGroup, robustness, isKnownValid: true };
    this.code = new RipeningProgram(module.spirv, this.variant);
    if (flags & BigInt(Vk.PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT))
      this.mappings = stage.pNext.VkShaderDescriptorSetAndBindingMappingInfoEXT?.pMappings ?? [];
  }

  /** Its own name, or else its module's. It may be empty. */
  get label(): string {
    return this.name || this.module.name;
  }

  /** For messages. */
  get title(): string {
    return this.label ? `the pipeline '${this.label}'` : 'an unnamed pipeline';
  }

  get program(): Program {
    check(!this.isDestroyed, 'it has been destroyed');
    return this.code.current(this.device.client.memory.runtime.cache);
  }

  protected override release(): void {
    this.code.release();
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

function giveNoFeedback({ pNext: { VkPipelineCreationFeedbackCreateInfo: asked } }: VkComputePipelineCreateInfo): void {
  asked?.pPipelineCreationFeedback.set({});
  if (asked?.pipelineStageCreationFeedbackCount) asked.pPipelineStageCreationFeedbacks?.set({});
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
        const pipeline = new Pipeline(device, info);
        pPipelines.set(pipeline, i);
        settings.onPipeline(pipeline);
        giveNoFeedback(info);
      } catch (failure) {
        if (!(failure instanceof SpvkitError)) throw failure;
        const name = info.stage.module?.name;
        settings.onError(`vkCreateComputePipelines: ${name ? `in the module '${name}', ` : ''}${failure.message}`);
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
