// The device's properties and limits, by the names of their members. Any that is not here is zero, as are all of those
// for graphics. Where the engine has no limit, they are those of a generous GPU.
import { Limit } from '../../../base/limits.js';
import { DESCRIPTOR_BYTES } from '../../../engine/memory-map.js';
import { Vk } from '../generated/api.js';
import { namesIn } from './extensions.js';

export type Property = number | boolean | string | readonly number[];
export type Properties = Readonly<Record<string, Property>>;

const each = (names: string, value: Property): Properties =>
  Object.fromEntries(namesIn(names).map((name) => [name, value]));

export const apiVersion = (major: number, minor: number): number => (major << 22) | (minor << 12);

const UUID = [...'spvkit engine v1'].map((letter) => letter.charCodeAt(0));
const MOST_DESCRIPTORS = 1 << 20;
export const SAMPLE_COUNTS = Vk.SAMPLE_COUNT_1_BIT | Vk.SAMPLE_COUNT_4_BIT;

const IDENTITY: Properties = {
  apiVersion: apiVersion(1, 4),
  driverVersion: 1,
  vendorID: Vk.VENDOR_ID_KHRONOS,
  // Many programs pass over a device that says it is a CPU.
  deviceType: Vk.PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
  deviceName: 'spvkit engine',
  driverName: 'spvkit',
  driverInfo: 'compute kernels on the CPU',
  ...each('pipelineCacheUUID deviceUUID driverUUID optimalTilingLayoutUUID', UUID),
};

const MEMORY: Properties = {
  maxMemoryAllocationCount: 16_384,
  ...each('maxMemoryAllocationSize maxBufferSize maxStorageBufferRange', Limit.BufferBytes),
  maxUniformBufferRange: 1 << 16,
  maxTexelBufferElements: 1 << 27,
  ...each('minMemoryMapAlignment nonCoherentAtomSize', 64),
  ...each(
    `minTexelBufferOffsetAlignment minUniformBufferOffsetAlignment minStorageBufferOffsetAlignment
    storageTexelBufferOffsetAlignmentBytes uniformTexelBufferOffsetAlignmentBytes`,
    16,
  ),
  ...each(
    `bufferImageGranularity optimalBufferCopyOffsetAlignment optimalBufferCopyRowPitchAlignment
    robustStorageBufferAccessSizeAlignment robustUniformBufferAccessSizeAlignment`,
    1,
  ),
};

const IMAGES: Properties = {
  ...each('maxImageDimension1D maxImageDimension2D maxImageDimensionCube', 16_384),
  ...each('maxImageDimension3D maxImageArrayLayers', 2048),
  ...each('maxSamplerAllocationCount maxCustomBorderColorSamplers', 1 << 16),
  ...each('subTexelPrecisionBits mipmapPrecisionBits', 8),
  maxSamplerLodBias: 16,
  maxSamplerAnisotropy: 1,
  ...{ minTexelOffset: -8, maxTexelOffset: 7, minTexelGatherOffset: -32, maxTexelGatherOffset: 31 },
  ...each(
    `sampledImageColorSampleCounts sampledImageIntegerSampleCounts sampledImageDepthSampleCounts
    sampledImageStencilSampleCounts storageImageSampleCounts`,
    SAMPLE_COUNTS,
  ),
  ...each('filterMinmaxSingleComponentFormats filterMinmaxImageComponentMapping', true),
  maxCombinedImageSamplerDescriptorCount: 1,
};

/** Each kind of descriptor has four limits, which are all the same here. */
const limitsOn = (kind: string): string =>
  ['PerStageDescriptor', 'DescriptorSet'].map((scope) => `max${scope}${kind} max${scope}UpdateAfterBind${kind}`).join();

const DESCRIPTORS: Properties = {
  ...each(
    namesIn('Samplers UniformBuffers StorageBuffers SampledImages StorageImages StorageTensors').map(limitsOn).join(),
    MOST_DESCRIPTORS,
  ),
  ...each(
    `maxPerStageResources maxPerStageUpdateAfterBindResources maxPerSetDescriptors
    maxUpdateAfterBindDescriptorsInAllPools maxPerStageDescriptorSetStorageTensors`,
    MOST_DESCRIPTORS,
  ),
  ...each(
    `${['UniformBuffersDynamic', 'StorageBuffersDynamic', 'InlineUniformBlocks'].map(limitsOn)}
    maxBoundDescriptorSets maxPushDescriptors`,
    32,
  ),
  ...each('maxInlineUniformBlockSize maxInlineUniformTotalSize', 1 << 16),
  ...each('maxPushConstantsSize maxPushDataSize', 256),
  robustBufferAccessUpdateAfterBind: true,
};

const HEAPS: Properties = {
  ...each(
    `samplerDescriptorSize imageDescriptorSize bufferDescriptorSize tensorDescriptorSize samplerDescriptorAlignment
    imageDescriptorAlignment bufferDescriptorAlignment tensorDescriptorAlignment`,
    DESCRIPTOR_BYTES,
  ),
  ...each('samplerHeapAlignment resourceHeapAlignment', 32),
  maxSamplerHeapSize: 1 << 17,
  maxResourceHeapSize: 1 << 25,
  maxDescriptorHeapEmbeddedSamplers: 2032,
  samplerYcbcrConversionCount: 1,
};

const SUBGROUP_OPERATIONS =
  Vk.SUBGROUP_FEATURE_BASIC_BIT |
  Vk.SUBGROUP_FEATURE_VOTE_BIT |
  Vk.SUBGROUP_FEATURE_ARITHMETIC_BIT |
  Vk.SUBGROUP_FEATURE_BALLOT_BIT |
  Vk.SUBGROUP_FEATURE_SHUFFLE_BIT |
  Vk.SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT |
  Vk.SUBGROUP_FEATURE_CLUSTERED_BIT |
  Vk.SUBGROUP_FEATURE_QUAD_BIT |
  Vk.SUBGROUP_FEATURE_ROTATE_BIT |
  Vk.SUBGROUP_FEATURE_ROTATE_CLUSTERED_BIT |
  Vk.SUBGROUP_FEATURE_PARTITIONED_BIT_NV;

const KERNELS: Properties = {
  maxComputeSharedMemorySize: 1 << 16,
  maxComputeWorkGroupCount: [Limit.Workgroups, 65_535, 65_535],
  maxComputeWorkGroupSize: [1024, 1024, 1024],
  ...each('maxComputeWorkGroupInvocations maxComputeWorkgroupSubgroups', 1024),
  ...{ subgroupSize: 32, minSubgroupSize: 8, maxSubgroupSize: 64 },
  ...each('supportedOperations subgroupSupportedOperations', SUBGROUP_OPERATIONS),
  ...each(
    `supportedStages subgroupSupportedStages requiredSubgroupSizeStages cooperativeMatrixSupportedStages
    cooperativeVectorSupportedStages shaderTensorSupportedStages`,
    Vk.SHADER_STAGE_COMPUTE_BIT,
  ),
};

const NUMBERS: Properties = {
  ...each('denormBehaviorIndependence roundingModeIndependence', Vk.SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL),
  ...each(
    namesIn('SignedZeroInfNanPreserve DenormPreserve DenormFlushToZero RoundingModeRTE RoundingModeRTZ')
      .flatMap((mode) => [16, 32, 64].map((width) => `shader${mode}Float${width}`))
      .join(),
    true,
  ),
  shaderRoundingModeRTZFloat64: false,
  // Programs leave their integer kernels unused unless these are said to be fast.
  ...each(
    namesIn('8Bit 4x8BitPacked')
      .flatMap((size) => namesIn('Unsigned Signed MixedSignedness').map((signs) => `${size}${signs}Accelerated`))
      .map((kind) => `integerDotProduct${kind} integerDotProductAccumulatingSaturating${kind}`)
      .join(),
    true,
  ),
};

const MACHINE_LEARNING: Properties = {
  cooperativeMatrixWorkgroupScopeMaxWorkgroupSize: 256,
  cooperativeMatrixFlexibleDimensionsMaxDimension: 1024,
  ...each('cooperativeVectorTrainingFloat16Accumulation cooperativeVectorTrainingFloat32Accumulation', true),
  ...each('maxCooperativeVectorComponents maxVectorComponents', 1024),
  maxTensorDimensionCount: 8,
  ...each('maxTensorElements maxPerDimensionTensorElements maxTensorStride maxTensorSize', Limit.BufferBytes),
  maxTensorShaderAccessArrayLength: 1024,
  maxTensorShaderAccessSize: 8192,
};

const QUEUES: Properties = {
  timestampComputeAndGraphics: true,
  timestampPeriod: 1,
  discreteQueuePriorities: 2,
  maxTimelineSemaphoreValueDifference: 2 ** 63,
  ...each(
    'defaultRobustnessStorageBuffers defaultRobustnessUniformBuffers defaultRobustnessVertexInputs',
    Vk.PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED,
  ),
  defaultRobustnessImages: Vk.PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DISABLED,
};

export const PROPERTIES: Properties = {
  ...IDENTITY,
  ...MEMORY,
  ...IMAGES,
  ...DESCRIPTORS,
  ...HEAPS,
  ...KERNELS,
  ...NUMBERS,
  ...MACHINE_LEARNING,
  ...QUEUES,
};
