// The profiles that come with the package. They hold what matters to a compute kernel, from each maker's public figures.
import { check } from '../../base/checks.js';
import { didYouMean, listed } from '../../base/words.js';
import type { FlexibleMatrixShape, MatrixShape } from './matrices.js';
import { type Description, Profile } from './profile.js';

const wordsOf = (text: string): string[] => text.trim().split(/\s+/);
const apiVersion = (minor: number): number => (1 << 22) | (minor << 12);
const COMPUTE = ['VK_SHADER_STAGE_COMPUTE_BIT'];
const MOST_U32 = 2 ** 32 - 1;

/** Each side is `MxNxK`, and each pair of formats is `operands:accumulator`. */
function shapes(sides: string, formats: string, saturating = false): MatrixShape[] {
  return wordsOf(formats).flatMap((pair) =>
    wordsOf(sides).map((side) => {
      const [[m, n, k], [a, c]] = [side.split('x').map(Number), pair.split(':')];
      return { m, n, k, a, b: a, c, result: c, saturating, scope: 'subgroup' };
    }),
  );
}

interface Gpu extends Partial<Pick<Description, 'matrixShapes' | 'flexibleMatrixShapes'>> {
  readonly extensions: string;
  readonly features: string;
  readonly properties: Description['properties'];
}

/** What Vulkan 1.3 requires, and what all four have beyond that. */
const common = (): Gpu => ({
  extensions: `VK_KHR_16bit_storage VK_KHR_8bit_storage VK_KHR_bind_memory2 VK_KHR_buffer_device_address
    VK_KHR_copy_commands2 VK_KHR_dedicated_allocation VK_KHR_descriptor_update_template VK_KHR_device_group
    VK_KHR_driver_properties VK_KHR_format_feature_flags2 VK_KHR_get_memory_requirements2 VK_KHR_image_format_list
    VK_KHR_maintenance1 VK_KHR_maintenance2 VK_KHR_maintenance3 VK_KHR_maintenance4 VK_KHR_maintenance5
    VK_KHR_map_memory2 VK_KHR_push_descriptor VK_KHR_relaxed_block_layout VK_KHR_sampler_mirror_clamp_to_edge
    VK_KHR_shader_atomic_int64 VK_KHR_shader_expect_assume VK_KHR_shader_float16_int8 VK_KHR_shader_float_controls
    VK_KHR_shader_integer_dot_product VK_KHR_shader_maximal_reconvergence VK_KHR_shader_non_semantic_info
    VK_KHR_shader_subgroup_extended_types VK_KHR_shader_subgroup_rotate VK_KHR_shader_subgroup_uniform_control_flow
    VK_KHR_spirv_1_4 VK_KHR_storage_buffer_storage_class VK_KHR_synchronization2 VK_KHR_timeline_semaphore
    VK_KHR_uniform_buffer_standard_layout VK_KHR_variable_pointers VK_KHR_vulkan_memory_model
    VK_KHR_zero_initialize_workgroup_memory VK_EXT_custom_border_color VK_EXT_descriptor_indexing
    VK_EXT_host_query_reset VK_EXT_image_robustness VK_EXT_inline_uniform_block VK_EXT_pipeline_creation_cache_control
    VK_EXT_pipeline_creation_feedback VK_EXT_pipeline_robustness VK_EXT_private_data VK_EXT_sampler_filter_minmax
    VK_EXT_scalar_block_layout VK_EXT_subgroup_size_control VK_EXT_texel_buffer_alignment VK_EXT_tooling_info`,
  features: `robustBufferAccess imageCubeArray samplerAnisotropy shaderImageGatherExtended shaderInt16 shaderInt64
    shaderStorageImageExtendedFormats shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat
    shaderUniformBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing
    shaderStorageBufferArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing
    storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 multiview
    variablePointersStorageBuffer variablePointers samplerMirrorClampToEdge
    storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8
    shaderBufferInt64Atomics shaderSharedInt64Atomics shaderFloat16 shaderInt8 descriptorIndexing
    shaderUniformTexelBufferArrayDynamicIndexing shaderStorageTexelBufferArrayDynamicIndexing
    shaderUniformBufferArrayNonUniformIndexing shaderSampledImageArrayNonUniformIndexing
    shaderStorageBufferArrayNonUniformIndexing shaderStorageImageArrayNonUniformIndexing
    shaderUniformTexelBufferArrayNonUniformIndexing shaderStorageTexelBufferArrayNonUniformIndexing
    descriptorBindingUniformBufferUpdateAfterBind descriptorBindingSampledImageUpdateAfterBind
    descriptorBindingStorageImageUpdateAfterBind descriptorBindingStorageBufferUpdateAfterBind
    descriptorBindingUniformTexelBufferUpdateAfterBind descriptorBindingStorageTexelBufferUpdateAfterBind
    descriptorBindingUpdateUnusedWhilePending descriptorBindingPartiallyBound descriptorBindingVariableDescriptorCount
    runtimeDescriptorArray samplerFilterMinmax scalarBlockLayout imagelessFramebuffer uniformBufferStandardLayout
    shaderSubgroupExtendedTypes separateDepthStencilLayouts hostQueryReset timelineSemaphore bufferDeviceAddress
    vulkanMemoryModel vulkanMemoryModelDeviceScope subgroupBroadcastDynamicId robustImageAccess inlineUniformBlock
    descriptorBindingInlineUniformBlockUpdateAfterBind pipelineCreationCacheControl privateData
    shaderDemoteToHelperInvocation shaderTerminateInvocation subgroupSizeControl computeFullSubgroups synchronization2
    shaderZeroInitializeWorkgroupMemory dynamicRendering shaderIntegerDotProduct maintenance4 maintenance5
    shaderExpectAssume shaderMaximalReconvergence shaderSubgroupRotate shaderSubgroupRotateClustered
    shaderSubgroupUniformControlFlow customBorderColors customBorderColorWithoutFormat pipelineRobustness
    texelBufferAlignment`,
  properties: {
    maxComputeWorkGroupInvocations: 1024,
    maxComputeWorkGroupSize: [1024, 1024, 1024],
    maxPushConstantsSize: 256,
    maxStorageBufferRange: MOST_U32,
    maxUniformBufferRange: 65536,
    subgroupSupportedStages: COMPUTE,
    subgroupSupportedOperations: wordsOf(
      'BASIC VOTE ARITHMETIC BALLOT SHUFFLE SHUFFLE_RELATIVE CLUSTERED QUAD ROTATE ROTATE_CLUSTERED',
    ).map((name) => `VK_SUBGROUP_FEATURE_${name}_BIT`),
    requiredSubgroupSizeStages: COMPUTE,
    integerDotProduct4x8BitPackedSignedAccelerated: true,
    integerDotProduct4x8BitPackedUnsignedAccelerated: true,
    shaderSignedZeroInfNanPreserveFloat16: true,
    shaderSignedZeroInfNanPreserveFloat32: true,
    shaderDenormPreserveFloat16: true,
    shaderRoundingModeRTEFloat16: true,
    shaderRoundingModeRTEFloat32: true,
    shaderRoundingModeRTZFloat32: true,
    denormBehaviorIndependence: 'VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL',
    roundingModeIndependence: 'VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL',
  },
});

/** What the three graphics cards have, and the phone lacks. */
const desktop = (): Gpu => ({
  extensions: `VK_KHR_compute_shader_derivatives VK_KHR_cooperative_matrix VK_KHR_maintenance6 VK_KHR_robustness2
    VK_KHR_shader_clock VK_KHR_shader_float_controls2 VK_KHR_shader_quad_control
    VK_KHR_shader_relaxed_extended_instruction VK_KHR_shader_untyped_pointers VK_KHR_workgroup_memory_explicit_layout
    VK_EXT_memory_budget VK_EXT_robustness2 VK_EXT_shader_atomic_float VK_EXT_shader_image_atomic_int64
    VK_EXT_shader_replicated_composites VK_EXT_shader_subgroup_ballot VK_EXT_shader_subgroup_vote`,
  features: `shaderFloat64 vulkanMemoryModelAvailabilityVisibilityChains computeDerivativeGroupQuads
    computeDerivativeGroupLinear cooperativeMatrix maintenance6 pushDescriptor robustBufferAccess2 robustImageAccess2
    nullDescriptor shaderSubgroupClock shaderFloatControls2 shaderQuadControl shaderRelaxedExtendedInstruction
    shaderUntypedPointers workgroupMemoryExplicitLayout workgroupMemoryExplicitLayoutScalarBlockLayout
    workgroupMemoryExplicitLayout8BitAccess workgroupMemoryExplicitLayout16BitAccess shaderBufferFloat32Atomics
    shaderBufferFloat32AtomicAdd shaderSharedFloat32Atomics shaderImageFloat32Atomics shaderImageInt64Atomics
    shaderReplicatedComposites`,
  properties: {
    apiVersion: apiVersion(4),
    deviceType: 'VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU',
    cooperativeMatrixSupportedStages: COMPUTE,
    shaderSignedZeroInfNanPreserveFloat64: true,
    shaderRoundingModeRTEFloat64: true,
    shaderRoundingModeRTZFloat64: true,
  },
});

const MORE_FLOAT_CONTROLS = {
  shaderDenormPreserveFloat32: true,
  shaderDenormFlushToZeroFloat16: true,
  shaderDenormFlushToZeroFloat32: true,
  shaderRoundingModeRTZFloat16: true,
};

/** A larger workgroup shares a larger tile. */
function nvidiaFlexibleShapes(): FlexibleMatrixShape[] {
  const tiles = { 0: '16x16', 32: '16x16', 64: '16x16', 128: '32x16', 256: '32x32' };
  return Object.entries(tiles).flatMap(([size, tile]) =>
    [
      ...shapes(`${tile}x16`, 'f16:f16 f16:f32 bf16:f32'),
      ...shapes(`${tile}x32`, 'u8:u32 i8:i32 e4m3:f16 e4m3:f32 e5m2:f16 e5m2:f32'),
    ].map((shape) => ({ ...shape, scope: size === '0' ? 'subgroup' : 'workgroup', invocations: Number(size) })),
  );
}

const nvidia = (): Gpu => ({
  extensions: `VK_KHR_shader_bfloat16 VK_EXT_descriptor_heap VK_EXT_shader_float8 VK_NV_cooperative_matrix2
    VK_NV_cooperative_vector VK_NV_shader_atomic_float16_vector VK_NV_shader_subgroup_partitioned`,
  features: `shaderBFloat16Type shaderBFloat16DotProduct shaderBFloat16CooperativeMatrix shaderFloat8
    shaderFloat8CooperativeMatrix descriptorHeap cooperativeMatrixWorkgroupScope cooperativeMatrixFlexibleDimensions
    cooperativeMatrixReductions cooperativeMatrixConversions cooperativeMatrixPerElementOperations
    cooperativeMatrixTensorAddressing cooperativeMatrixBlockLoads cooperativeVector cooperativeVectorTraining
    shaderFloat16VectorAtomics shaderDeviceClock shaderSharedFloat32AtomicAdd shaderImageFloat32AtomicAdd
    shaderBufferFloat64Atomics shaderBufferFloat64AtomicAdd shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd`,
  properties: {
    deviceName: 'NVIDIA GeForce RTX 4090',
    vendorID: 0x10de,
    deviceID: 0x2684,
    driverID: 'VK_DRIVER_ID_NVIDIA_PROPRIETARY',
    driverName: 'NVIDIA',
    subgroupSize: 32,
    minSubgroupSize: 32,
    maxSubgroupSize: 32,
    subgroupSupportedOperations: [
      ...(common().properties.subgroupSupportedOperations as string[]),
      'VK_SUBGROUP_FEATURE_PARTITIONED_BIT_NV',
    ],
    maxComputeSharedMemorySize: 49152,
    maxComputeWorkGroupSize: [1024, 1024, 64],
    maxComputeWorkGroupCount: [2 ** 31 - 1, 65535, 65535],
    maxBoundDescriptorSets: 32,
    minStorageBufferOffsetAlignment: 16,
    minUniformBufferOffsetAlignment: 64,
    cooperativeMatrixWorkgroupScopeMaxWorkgroupSize: 256,
    cooperativeMatrixFlexibleDimensionsMaxDimension: 1024,
    cooperativeMatrixWorkgroupScopeReservedSharedMemory: 8192,
    cooperativeVectorSupportedStages: COMPUTE,
    cooperativeVectorTrainingFloat16Accumulation: true,
    maxCooperativeVectorComponents: 1024,
  },
  matrixShapes: [
    ...shapes('16x16x16 16x8x16 16x8x8', 'f16:f16 f16:f32'),
    ...shapes('16x16x32 16x8x32', 'u8:u32 i8:i32'),
    ...shapes('16x16x16', 'bf16:f32'),
    ...shapes('16x16x32', 'e4m3:f16 e4m3:f32 e5m2:f16 e5m2:f32'),
  ],
  flexibleMatrixShapes: nvidiaFlexibleShapes(),
});

const amd = (): Gpu => ({
  extensions: 'VK_EXT_shader_atomic_float2',
  features: `cooperativeMatrixRobustBufferAccess shaderDeviceClock shaderSharedFloat32AtomicAdd
    shaderBufferFloat32AtomicMinMax shaderSharedFloat32AtomicMinMax shaderBufferFloat64Atomics
    shaderSharedFloat64Atomics`,
  properties: {
    ...MORE_FLOAT_CONTROLS,
    deviceName: 'AMD Radeon RX 7900 XTX (RADV NAVI31)',
    vendorID: 0x1002,
    deviceID: 0x744c,
    driverID: 'VK_DRIVER_ID_MESA_RADV',
    driverName: 'radv',
    subgroupSize: 64,
    minSubgroupSize: 32,
    maxSubgroupSize: 64,
    maxComputeSharedMemorySize: 65536,
    maxComputeWorkGroupCount: [MOST_U32, 65535, 65535],
    maxBoundDescriptorSets: 32,
    maxUniformBufferRange: MOST_U32,
    minStorageBufferOffsetAlignment: 4,
    minUniformBufferOffsetAlignment: 4,
    denormBehaviorIndependence: 'VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY',
    roundingModeIndependence: 'VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY',
  },
  matrixShapes: [...shapes('16x16x16', 'f16:f16 f16:f32 u8:u32 i8:i32'), ...shapes('16x16x16', 'i8:i32', true)],
});

const intel = (): Gpu => ({
  extensions: 'VK_KHR_shader_bfloat16 VK_EXT_shader_atomic_float2',
  features: `shaderBFloat16Type shaderBFloat16DotProduct shaderBFloat16CooperativeMatrix
    shaderBufferFloat32AtomicMinMax shaderSharedFloat32AtomicMinMax`,
  properties: {
    ...MORE_FLOAT_CONTROLS,
    deviceName: 'Intel(R) Arc(tm) B580 Graphics (BMG G21)',
    vendorID: 0x8086,
    deviceID: 0xe20b,
    driverID: 'VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA',
    driverName: 'Intel open-source Mesa driver',
    subgroupSize: 32,
    minSubgroupSize: 16,
    maxSubgroupSize: 32,
    maxComputeWorkgroupSubgroups: 64,
    maxComputeSharedMemorySize: 49152,
    maxComputeWorkGroupCount: [65535, 65535, 65535],
    maxBoundDescriptorSets: 8,
    maxUniformBufferRange: 2 ** 30,
    minStorageBufferOffsetAlignment: 4,
    minUniformBufferOffsetAlignment: 64,
    roundingModeIndependence: 'VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE',
  },
  matrixShapes: [...shapes('8x16x16', 'f16:f16 f16:f32 bf16:f32'), ...shapes('8x16x32', 'u8:u32 i8:i32')],
});

const phone = (): Gpu => ({
  extensions: '',
  features: 'vulkanMemoryModelAvailabilityVisibilityChains',
  properties: {
    ...MORE_FLOAT_CONTROLS,
    deviceName: 'Mali-G710',
    apiVersion: apiVersion(3),
    deviceType: 'VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU',
    vendorID: 0x13b5,
    deviceID: 0xa862_0004,
    driverID: 'VK_DRIVER_ID_ARM_PROPRIETARY',
    driverName: 'Mali-G710',
    subgroupSize: 16,
    minSubgroupSize: 16,
    maxSubgroupSize: 16,
    maxComputeWorkgroupSubgroups: 64,
    maxComputeSharedMemorySize: 32768,
    maxComputeWorkGroupCount: [65535, 65535, 65535],
    maxBoundDescriptorSets: 7,
    maxStorageBufferRange: 2 ** 28,
    minStorageBufferOffsetAlignment: 64,
    minUniformBufferOffsetAlignment: 16,
  },
});

/** Each is made of layers, of which the later override the earlier. */
const NAMED: Readonly<Record<string, readonly (() => Gpu)[]>> = {
  nvidia: [common, desktop, nvidia],
  amd: [common, desktop, amd],
  intel: [common, desktop, intel],
  phone: [common, phone],
};

export const profileNames = (): string[] => Object.keys(NAMED);

/** Whether it looks like a name, and not like a path. */
export const isProfileName = (text: string): boolean => /^\w*$/.test(text);

export function namedProfile(name: string): Profile {
  const names = profileNames();
  check(
    names.includes(name),
    `there is no profile '${name}'${didYouMean(name, names) || `; it can be ${listed(names)}`}`,
  );
  const layers = NAMED[name].map((make) => make());
  const { matrixShapes = [], flexibleMatrixShapes = [] } = layers.at(-1) as Gpu;
  return new Profile({
    extensions: new Set(wordsOf(layers.map(({ extensions }) => extensions).join(' '))),
    features: new Set(wordsOf(layers.map(({ features }) => features).join(' '))),
    properties: Object.assign({}, ...layers.map(({ properties }) => properties)),
    matrixShapes,
    flexibleMatrixShapes,
  });
}
