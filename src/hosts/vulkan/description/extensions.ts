// What the engine can do, in Vulkan's words. A feature has one name, whichever structs hold it.

/** The features of the core, by the version that brought them. */
export const CORE_FEATURES: Readonly<Record<string, string>> = {
  '1.0': `robustBufferAccess imageCubeArray shaderImageGatherExtended shaderStorageImageExtendedFormats
    shaderStorageImageMultisample shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat
    shaderUniformBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing
    shaderStorageBufferArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing
    shaderFloat64 shaderInt64 shaderInt16 shaderResourceMinLod`,
  '1.1': `storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16
    variablePointersStorageBuffer variablePointers`,
  '1.2': `samplerMirrorClampToEdge samplerFilterMinmax storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess
    storagePushConstant8 shaderBufferInt64Atomics shaderSharedInt64Atomics shaderFloat16 shaderInt8 descriptorIndexing
    shaderUniformTexelBufferArrayDynamicIndexing shaderStorageTexelBufferArrayDynamicIndexing
    shaderUniformBufferArrayNonUniformIndexing shaderSampledImageArrayNonUniformIndexing
    shaderStorageBufferArrayNonUniformIndexing shaderStorageImageArrayNonUniformIndexing
    shaderUniformTexelBufferArrayNonUniformIndexing shaderStorageTexelBufferArrayNonUniformIndexing
    descriptorBindingUniformBufferUpdateAfterBind descriptorBindingSampledImageUpdateAfterBind
    descriptorBindingStorageImageUpdateAfterBind descriptorBindingStorageBufferUpdateAfterBind
    descriptorBindingUniformTexelBufferUpdateAfterBind descriptorBindingStorageTexelBufferUpdateAfterBind
    descriptorBindingUpdateUnusedWhilePending descriptorBindingPartiallyBound descriptorBindingVariableDescriptorCount
    runtimeDescriptorArray scalarBlockLayout uniformBufferStandardLayout shaderSubgroupExtendedTypes hostQueryReset
    timelineSemaphore bufferDeviceAddress vulkanMemoryModel vulkanMemoryModelDeviceScope
    vulkanMemoryModelAvailabilityVisibilityChains subgroupBroadcastDynamicId`,
  '1.3': `robustImageAccess inlineUniformBlock descriptorBindingInlineUniformBlockUpdateAfterBind
    pipelineCreationCacheControl privateData subgroupSizeControl computeFullSubgroups synchronization2
    shaderZeroInitializeWorkgroupMemory shaderIntegerDotProduct maintenance4`,
  '1.4': `shaderSubgroupRotate shaderSubgroupRotateClustered shaderFloatControls2 shaderExpectAssume maintenance5
    maintenance6 pipelineRobustness pushDescriptor`,
};

/** The core has these too, but programs that are written for older versions ask for them by name. */
export const PROMOTED_EXTENSIONS = `
  VK_KHR_16bit_storage VK_KHR_bind_memory2 VK_KHR_dedicated_allocation VK_KHR_descriptor_update_template
  VK_KHR_device_group VK_KHR_external_fence VK_KHR_external_memory VK_KHR_external_semaphore
  VK_KHR_get_memory_requirements2 VK_KHR_maintenance1 VK_KHR_maintenance2 VK_KHR_maintenance3
  VK_KHR_relaxed_block_layout VK_KHR_storage_buffer_storage_class VK_KHR_variable_pointers

  VK_EXT_descriptor_indexing VK_EXT_host_query_reset VK_EXT_sampler_filter_minmax VK_EXT_scalar_block_layout
  VK_KHR_8bit_storage VK_KHR_buffer_device_address VK_KHR_driver_properties VK_KHR_image_format_list
  VK_KHR_sampler_mirror_clamp_to_edge VK_KHR_shader_atomic_int64 VK_KHR_shader_float16_int8
  VK_KHR_shader_float_controls VK_KHR_shader_subgroup_extended_types VK_KHR_spirv_1_4 VK_KHR_timeline_semaphore
  VK_KHR_uniform_buffer_standard_layout VK_KHR_vulkan_memory_model

  VK_EXT_image_robustness VK_EXT_inline_uniform_block VK_EXT_pipeline_creation_cache_control
  VK_EXT_pipeline_creation_feedback VK_EXT_private_data VK_EXT_subgroup_size_control VK_EXT_texel_buffer_alignment
  VK_KHR_copy_commands2 VK_KHR_format_feature_flags2 VK_KHR_maintenance4 VK_KHR_shader_integer_dot_product
  VK_KHR_shader_non_semantic_info VK_KHR_synchronization2 VK_KHR_zero_initialize_workgroup_memory

  VK_EXT_pipeline_robustness VK_KHR_maintenance5 VK_KHR_maintenance6 VK_KHR_map_memory2 VK_KHR_push_descriptor
  VK_KHR_shader_expect_assume VK_KHR_shader_float_controls2 VK_KHR_shader_subgroup_rotate`;

const ROBUSTNESS = 'robustBufferAccess2 robustImageAccess2 nullDescriptor';
const DERIVATIVES = 'computeDerivativeGroupQuads computeDerivativeGroupLinear';

/** The other extensions, each with its features. */
export const EXTENSION_FEATURES: Readonly<Record<string, string>> = {
  VK_ARM_tensors: `tensors shaderTensorAccess shaderStorageTensorArrayDynamicIndexing
    shaderStorageTensorArrayNonUniformIndexing descriptorBindingStorageTensorUpdateAfterBind`,
  VK_EXT_calibrated_timestamps: '',
  VK_EXT_custom_border_color: 'customBorderColors customBorderColorWithoutFormat',
  VK_EXT_descriptor_heap: 'descriptorHeap',
  VK_EXT_memory_budget: '',
  VK_EXT_robustness2: ROBUSTNESS,
  VK_EXT_shader_atomic_float: `shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat64Atomics
    shaderBufferFloat64AtomicAdd shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd shaderSharedFloat64Atomics
    shaderSharedFloat64AtomicAdd shaderImageFloat32Atomics shaderImageFloat32AtomicAdd`,
  VK_EXT_shader_atomic_float2: `shaderBufferFloat16Atomics shaderBufferFloat16AtomicAdd shaderBufferFloat16AtomicMinMax
    shaderBufferFloat32AtomicMinMax shaderBufferFloat64AtomicMinMax shaderSharedFloat16Atomics
    shaderSharedFloat16AtomicAdd shaderSharedFloat16AtomicMinMax shaderSharedFloat32AtomicMinMax
    shaderSharedFloat64AtomicMinMax shaderImageFloat32AtomicMinMax`,
  VK_EXT_shader_float8: 'shaderFloat8 shaderFloat8CooperativeMatrix',
  VK_EXT_shader_image_atomic_int64: 'shaderImageInt64Atomics',
  VK_EXT_shader_long_vector: 'longVector',
  VK_EXT_shader_replicated_composites: 'shaderReplicatedComposites',
  VK_EXT_shader_subgroup_ballot: '',
  VK_EXT_shader_subgroup_vote: '',
  VK_KHR_calibrated_timestamps: '',
  VK_KHR_compute_shader_derivatives: DERIVATIVES,
  VK_KHR_cooperative_matrix: 'cooperativeMatrix cooperativeMatrixRobustBufferAccess',
  VK_KHR_robustness2: ROBUSTNESS,
  VK_KHR_shader_bfloat16: 'shaderBFloat16Type shaderBFloat16DotProduct shaderBFloat16CooperativeMatrix',
  VK_KHR_shader_clock: 'shaderSubgroupClock shaderDeviceClock',
  VK_KHR_shader_fma: 'shaderFmaFloat16 shaderFmaFloat32 shaderFmaFloat64',
  VK_KHR_shader_maximal_reconvergence: 'shaderMaximalReconvergence',
  VK_KHR_shader_quad_control: 'shaderQuadControl',
  VK_KHR_shader_relaxed_extended_instruction: 'shaderRelaxedExtendedInstruction',
  VK_KHR_shader_subgroup_uniform_control_flow: 'shaderSubgroupUniformControlFlow',
  VK_KHR_shader_untyped_pointers: 'shaderUntypedPointers',
  VK_KHR_workgroup_memory_explicit_layout: `workgroupMemoryExplicitLayout workgroupMemoryExplicitLayoutScalarBlockLayout
    workgroupMemoryExplicitLayout8BitAccess workgroupMemoryExplicitLayout16BitAccess`,
  VK_NV_compute_shader_derivatives: DERIVATIVES,
  VK_NV_cooperative_matrix: 'cooperativeMatrix cooperativeMatrixRobustBufferAccess',
  VK_NV_cooperative_matrix2: `cooperativeMatrixWorkgroupScope cooperativeMatrixFlexibleDimensions
    cooperativeMatrixReductions cooperativeMatrixConversions cooperativeMatrixPerElementOperations
    cooperativeMatrixTensorAddressing cooperativeMatrixBlockLoads`,
  VK_NV_cooperative_vector: 'cooperativeVector cooperativeVectorTraining',
  VK_NV_raw_access_chains: 'shaderRawAccessChains',
  VK_NV_shader_subgroup_partitioned: '',
};

/** These are the same on every device. */
export const INSTANCE_EXTENSIONS = `VK_KHR_device_group_creation VK_KHR_external_fence_capabilities
  VK_KHR_external_memory_capabilities VK_KHR_external_semaphore_capabilities VK_KHR_get_physical_device_properties2`;

export const namesIn = (...lists: string[]): string[] => lists.flatMap((list) => list.match(/\w+/g) ?? []);
