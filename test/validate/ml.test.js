import { rules, withBuffer } from '../support/modules.js';

const MATRICES = 'VulkanMemoryModel CooperativeMatrixKHR SPV_KHR_cooperative_matrix';
const MATRIX_TYPES = `%A = OpTypeCooperativeMatrixKHR %f32 %u3 %u16 %u8 %u0 %B = OpTypeCooperativeMatrixKHR %f32 %u3 %u8 %u16 %u1
  %C = OpTypeCooperativeMatrixKHR %f32 %u3 %u16 %u16 %u2 %b = OpConstantComposite %B %f1 %c = OpConstantNull %C`;

rules(
  'cooperative matrices',
  withBuffer({
    needs: MATRICES,
    globals: MATRIX_TYPES,
    body: `%a = OpCooperativeMatrixLoadKHR %A %first %u0 %u16 %d = OpCooperativeMatrixMulAddKHR %C %a %b %c
    %e = OpFAdd %C %d %c %n = OpCooperativeMatrixLengthKHR %u32 %C OpCooperativeMatrixStoreKHR %first %e %u1 %u16`,
  }),
  [
    ['%u3 %u8 %u16 %u1', '%u3 %u4 %u16 %u1', 'A has 8 columns, but B has 4 rows'],
    ['%u3 %u8 %u16 %u1', '%u3 %u8 %u16 %u0', 'must have the use MatrixB'],
    ['%u3 %u8 %u16 %u1', '%u2 %u8 %u16 %u1', 'the same scope'],
    ['%u3 %u8 %u16 %u1', '%u1 %u8 %u16 %u1', 'Workgroup or Subgroup'],
    ['%a %b %c', '%a %b %c MatrixASignedComponentsKHR', 'warning: only a matrix of integers'],
    ['%first %u0 %u16', '%first %u0', 'needs a stride'],
    ['%A %first', '%A %floats', 'must point to a number'],
    ['%B %f1', '%B %f1 %f1', 'one constituent'],
    ['%d %c', '%d %a', 'must have type'],
    ['OpFAdd', 'OpFRem', 'the result must be a float'],
    ['%u32 %C', '%u32 %vec2', 'the type of a cooperative matrix'],
    [
      '%b =',
      '%toShared = OpTypePointer Workgroup %C %shared = OpVariable %toShared Workgroup %b =',
      'cannot be kept in Workgroup memory',
    ],
  ],
);

rules(
  'callbacks and tensor addressing',
  withBuffer({
    needs: `${MATRICES} CooperativeMatrixReductionsNV CooperativeMatrixPerElementOperationsNV CooperativeMatrixConversionsNV TensorAddressingNV
    CooperativeMatrixTensorAddressingNV SPV_NV_cooperative_matrix2 SPV_NV_tensor_addressing`,
    globals: `${MATRIX_TYPES} %square = OpTypeCooperativeMatrixKHR %f32 %u3 %u16 %u16 %u1 %binary = OpTypeFunction %f32 %f32 %f32
    %indexed = OpTypeFunction %f32 %u32 %u32 %f32 %layout = OpTypeTensorLayoutNV %u2 %u0 %view = OpTypeTensorViewNV %u2 %false %u1 %u0`,
    body: `%sums = OpCooperativeMatrixReduceNV %C %c Row %add %mapped = OpCooperativeMatrixPerElementOpNV %C %c %map
    %turned = OpCooperativeMatrixTransposeNV %square %c %empty = OpCreateTensorLayoutNV %layout
    %sized = OpTensorLayoutSetDimensionNV %layout %empty %u16 %u16 %loaded = OpCooperativeMatrixLoadTensorNV %C %floats %c %sized None None`,
    after: `%add = OpFunction %f32 None %binary %x = OpFunctionParameter %f32 %y = OpFunctionParameter %f32 %l1 = OpLabel OpNop OpReturnValue %x OpFunctionEnd
    %map = OpFunction %f32 None %indexed %row = OpFunctionParameter %u32 %column = OpFunctionParameter %u32 %z = OpFunctionParameter %f32
    %l2 = OpLabel OpReturnValue %z OpFunctionEnd`,
  }),
  [
    ['Row %add', 'Row|2x2 %add', '2x2 cannot be combined'],
    ['Row %add', '2x2 %add', 'twice the result'],
    ['Row %add', 'Row %map', 'must take two values'],
    ['%c %map', '%c %map %u1', 'takes 0 more arguments, not 1'],
    ['%square %c', '%B %c', 'rows and columns, exchanged'],
    ['%false %u1 %u0', '%false %u1 %u1', 'permutation'],
    ['LayoutNV %u2 %u0', 'LayoutNV %u8 %u0', 'from 1 to 5'],
    ['%empty %u16 %u16', '%empty %u16', 'takes 2 values, not 1'],
    ['%c %sized', '%c %u1', 'must be a tensor layout'],
    ['OpNop', 'OpControlBarrier %u3 %u3 %u0', 'warning: cannot work together with other invocations'],
  ],
);

rules(
  'matrices as arrays',
  {
    needs: `${MATRICES} CooperativeMatrixConversionQCOM SPV_QCOM_cooperative_matrix_conversion`,
    globals: `${MATRIX_TYPES} %eight = OpTypeArray %f32 %u8 %four = OpTypeArray %f32 %u4 %words = OpTypeArray %u32 %u8`,
    body: '%line = OpCompositeExtractCoopMatQCOM %eight %b %bits = OpBitCastArrayQCOM %words %line %half = OpExtractSubArrayQCOM %four %line %u4',
  },
  [
    ['QCOM %words', 'QCOM %four', 'as many bits as the result'],
    ['QCOM %eight', 'QCOM %four', 'the 256 bits of one column'],
    ['%four %line %u4', '%four %bits %u4', "the result's element type"],
  ],
);

rules(
  'cooperative vectors',
  withBuffer({
    needs: 'VulkanMemoryModel CooperativeVectorNV CooperativeVectorTrainingNV SPV_NV_cooperative_vector',
    globals: '%eight = OpTypeCooperativeVectorNV %f32 %u8 %four = OpTypeCooperativeVectorNV %f32 %u4',
    body: `%x = OpCooperativeVectorLoadNV %eight %floats %u0
    %y = OpCooperativeVectorMatrixMulNV %four %x %u1 %floats %u16 %u1 %u4 %u8 %u0 %false %u16
    OpCooperativeVectorOuterProductAccumulateNV %floats %u0 %x %y %u3 %u1`,
  }),
  [
    ['%eight %floats', '%eight %first', 'must point to an array'],
    ['%eight %floats', '%vec4 %floats', 'must be a cooperative vector'],
    ['%u4 %u8 %u0', '%u8 %u8 %u0', 'must have M components'],
    ['%u4 %u8 %u0', '%u4 %u4 %u0', 'must have K components'],
    ['%u0 %false', '%u0 %true', 'warning: cannot be transposed'],
    ['%x %y %u3', '%x %v4 %u3', 'must be a cooperative vector'],
  ],
);

rules(
  'tensors',
  {
    needs: 'TensorsARM SPV_ARM_tensors',
    decorations: 'OpDecorate %bound DescriptorSet 0 OpDecorate %bound Binding 0',
    globals: `%tensor = OpTypeTensorARM %f32 %u2 %toTensor = OpTypePointer UniformConstant %tensor %bound = OpVariable %toTensor UniformConstant
    %pair = OpTypeArray %u32 %u2 %at = OpConstantComposite %pair %u0 %u1`,
    body: '%t = OpLoad %tensor %bound %x = OpTensorReadARM %f32 %t %at OutOfBoundsValueARM %f1 OpTensorWriteARM %t %at %x %n = OpTensorQuerySizeARM %u32 %t %u1',
  },
  [
    ['ARM %f32 %u2', 'ARM %f32 %u3', 'an array of 3'],
    ['ARM %f32 %u2', 'ARM %f32', 'a tensor with a rank'],
    ['%at %x', '%at %u1', 'must be a %float or an array of them'],
    ['%at %x', '%at %x OutOfBoundsValueARM %f1', 'only for a read'],
    ['ValueARM %f1', 'ValueARM %u1', 'must have type %float'],
    ['%t %u1', '%t %u2', 'less than the rank'],
  ],
);

rules(
  'graphs',
  `OpCapability Shader OpCapability VulkanMemoryModel OpCapability TensorsARM OpCapability GraphARM
  OpExtension "SPV_ARM_tensors" OpExtension "SPV_ARM_graph" OpMemoryModel Logical Vulkan
  OpDecorate %in DescriptorSet 0 OpDecorate %in Binding 0 OpDecorate %out DescriptorSet 0 OpDecorate %out Binding 1
  %u32 = OpTypeInt 32 0 %u0 = OpConstant %u32 0 %u1 = OpConstant %u32 1 %sizes = OpTypeArray %u32 %u1 %shape = OpConstantComposite %sizes %u1
  %tensor = OpTypeTensorARM %u32 %u1 %shape %filled = OpConstantComposite %tensor %u0 %weights = OpGraphConstantARM %tensor 7
  %toTensor = OpTypePointer UniformConstant %tensor %in = OpVariable %toTensor UniformConstant %out = OpVariable %toTensor UniformConstant
  %type = OpTypeGraphARM 1 %tensor %tensor OpGraphEntryPointARM %graph "copy" %in %out
  %graph = OpGraphARM %type %x = OpGraphInputARM %tensor %u0 OpGraphSetOutputARM %x %u0 OpGraphEndARM`,
  [
    ['%tensor %u0 %weights', '%tensor %u0 %u0 %weights', 'needs 1 constituent, not 2'],
    ['%tensor 7', '%tensor 7 %more = OpGraphConstantARM %tensor 7', 'another graph constant'],
    ['"copy" %in %out', '"copy" %in', 'needs 2 variables'],
    ['InputARM %tensor %u0', 'InputARM %tensor %u1', 'is past the 1 that the graph has'],
    ['ARM %x %u0', 'ARM %x %u0 OpGraphSetOutputARM %x %u0', 'already in use'],
    ['ARM %x %u0', 'ARM %u1 %u0', 'must have type'],
    ['OpGraphEntryPointARM %graph "copy" %in %out', '', 'no graph entry point'],
  ],
);

rules(
  'descriptor heaps',
  {
    needs: 'DescriptorHeapEXT UntypedPointersKHR SPV_EXT_descriptor_heap SPV_KHR_untyped_pointers',
    decorations:
      'OpDecorate %heap BuiltIn ResourceHeapEXT OpDecorateId %slots ArrayStrideIdEXT %size OpDecorate %block Block OpMemberDecorate %block 0 Offset 0',
    globals: `%descriptor = OpTypeBufferEXT StorageBuffer %size = OpConstantSizeOfEXT %u32 %descriptor %slots = OpTypeRuntimeArray %descriptor
    %inHeap = OpTypeUntypedPointerKHR UniformConstant %inBuffer = OpTypeUntypedPointerKHR StorageBuffer %block = OpTypeStruct %f32
    %heap = OpUntypedVariableKHR %inHeap UniformConstant`,
    body: `%slot = OpUntypedAccessChainKHR %inHeap %slots %heap %u1 %data = OpBufferPointerEXT %inBuffer %slot
    %member = OpUntypedAccessChainKHR %inBuffer %block %data %u0 OpStore %member %f1`,
  },
  [
    ['ResourceHeapEXT', 'SamplerHeapEXT', 'must point into the resource heap'],
    ['BufferEXT StorageBuffer', 'BufferEXT Private', 'Uniform or StorageBuffer'],
    ['%u32 %descriptor', '%u32 %f32', 'not the type of a descriptor'],
    ['RuntimeArray %descriptor', 'RuntimeArray %f32', 'an array that holds a descriptor'],
    ['OpMemberDecorate %block 0 Offset 0', '', 'needs an Offset'],
  ],
);

rules(
  'narrow floats',
  {
    needs:
      'Float8EXT Float4EXT BitcastExtractEXT ReplicatedCompositesEXT SPV_EXT_float8 SPV_EXT_ocp_microscaling_types SPV_EXT_replicated_composites',
    decorations: 'OpDecorate %small SaturatedToLargestFloat8NormalConversionEXT',
    globals:
      '%e4m3 = OpTypeFloat 8 Float8E4M3EXT %e2m1 = OpTypeFloat 4 Float4E2M1EXT %ones = OpConstantCompositeReplicateEXT %vec4 %f1',
    body: '%small = OpFConvert %e4m3 %f1 %tiny = OpBitcastExtractEXT %e2m1 %u1 %u4 %wide = OpFConvert %f32 %tiny',
  },
  [
    ['OpFConvert %f32 %tiny', 'OpFAdd %e4m3 %small %small', 'no arithmetic on e4m3'],
    ['OpFConvert %f32 %tiny', 'OpFConvert %e2m1 %f1', 'nothing converts to e2m1'],
    ['OpDecorate %small', 'OpDecorate %wide', 'warning: a conversion to float8'],
    ['%e2m1 %u1 %u4', '%e2m1 %f1 %u4', 'must be an integer'],
    [
      '%ones =',
      '%toShared = OpTypePointer Workgroup %e2m1 %shared = OpVariable %toShared Workgroup %ones =',
      'a float of 4 or 6 bits',
    ],
    ['EXT %vec4 %f1', 'EXT %vec4 %u1', 'must have type %float'],
  ],
);
