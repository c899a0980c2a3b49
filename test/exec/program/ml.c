// Cooperative matrices and vectors, tensors and descriptor heaps. Each needs headers that are new enough to have it.
#include "harness.h"

#ifdef VK_EXT_shader_float8
/* kernel product
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_float_e4m3 : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { floate4m3_t a[512], b[512]; float c[256]; };
void main() {
  coopmat<floate4m3_t, gl_ScopeSubgroup, 16, 32, gl_MatrixUseA> left;
  coopmat<floate4m3_t, gl_ScopeSubgroup, 32, 16, gl_MatrixUseB> right;
  coopMatLoad(left, a, 0, 32, gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(right, b, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
  coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> sum = coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>(0.5);
  coopMatStore(coopMatMulAdd(left, right, sum), c, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
}
*/
CASE(a_listed_shape_of_float8_matrices_multiplies) {
  void *float8 = INFO(VkPhysicalDeviceShaderFloat8FeaturesEXT, PHYSICAL_DEVICE_SHADER_FLOAT8_FEATURES_EXT);
  start(NAMES("VK_KHR_cooperative_matrix", "VK_NV_cooperative_matrix2", "VK_EXT_shader_float8"),
        INFO(VkPhysicalDeviceCooperativeMatrixFeaturesKHR, PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR, .pNext = float8));
  VkCooperativeMatrixPropertiesKHR shapes[64];
  uint32_t count = COUNT(shapes), found = 0;
  for (uint32_t i = 0; i < count; i++) shapes[i] = *INFO(VkCooperativeMatrixPropertiesKHR, COOPERATIVE_MATRIX_PROPERTIES_KHR);
  OK(EXTENSION(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)(physical, &count, shapes));
  for (VkCooperativeMatrixPropertiesKHR *shape = shapes; shape < shapes + count; shape++)
    found += shape->MSize == 16 && shape->NSize == 16 && shape->KSize == 32 && shape->scope == VK_SCOPE_SUBGROUP_KHR &&
             shape->AType == VK_COMPONENT_TYPE_FLOAT8_E4M3_EXT && shape->ResultType == VK_COMPONENT_TYPE_FLOAT32_KHR;
  EXPECT(found == 1);
  VkCooperativeMatrixFlexibleDimensionsPropertiesNV flexible =
      *INFO(VkCooperativeMatrixFlexibleDimensionsPropertiesNV, COOPERATIVE_MATRIX_FLEXIBLE_DIMENSIONS_PROPERTIES_NV);
  EXPECT(EXTENSION(vkGetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV)(physical, &(uint32_t){1}, &flexible) == VK_INCOMPLETE);
  EXPECT(flexible.MGranularity == 16 && flexible.AType == VK_COMPONENT_TYPE_FLOAT16_KHR);

  enum { TWO = 0x40, ONE_AND_A_HALF = 0x3c };
  Buffer data = ZEROS(512);
  memset(data.bytes, TWO, 32);
  memset(data.bytes + 512, ONE_AND_A_HALF, 512);
  VkCommandBuffer commands = begin();
  bind_with(commands, make_kernel("product", (KernelOptions){.bindings = {ONE(STORAGE)}}), data);
  vkCmdDispatch(commands, 1, 1, 1);
  finish(commands);
  EXPECT_VALUES(float, data.floats + 256 + 15, 96.5, 0.5);
}
#endif

#if defined(VK_NV_cooperative_vector) && defined(VK_EXT_shader_float8)
#define CONVERSION(...) \
  *INFO(VkConvertCooperativeVectorMatrixInfoNV, CONVERT_COOPERATIVE_VECTOR_MATRIX_INFO_NV, .numRows = 2, .numColumns = 3, __VA_ARGS__)

/* kernel layer
#extension GL_NV_cooperative_vector : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Data { uint weights[32]; float result[2]; };
void main() {
  coopvecNV<float16_t, 2> y;
  coopVecMatMulNV(y, coopvecNV<float16_t, 3>(1, 2, 4), gl_ComponentTypeFloatE4M3NV, weights, 64, gl_ComponentTypeFloatE4M3NV,
                  2, 3, gl_CooperativeVectorMatrixLayoutInferencingOptimalNV, false, 0);
  result = float[](y[0], y[1]);
}
*/
CASE(a_matrix_is_converted_on_the_host_and_the_device_for_a_vector) {
  start(NAMES("VK_NV_cooperative_vector", "VK_EXT_shader_float8"),
        INFO(VkPhysicalDeviceCooperativeVectorFeaturesNV, PHYSICAL_DEVICE_COOPERATIVE_VECTOR_FEATURES_NV));
  VkCooperativeVectorPropertiesNV shape = *INFO(VkCooperativeVectorPropertiesNV, COOPERATIVE_VECTOR_PROPERTIES_NV);
  EXPECT(EXTENSION(vkGetPhysicalDeviceCooperativeVectorPropertiesNV)(physical, &(uint32_t){1}, &shape) == VK_INCOMPLETE);
  EXPECT(shape.inputType == VK_COMPONENT_TYPE_FLOAT16_KHR && shape.transpose);

  const float rows[2][4] = {{1, 2, 3, -1}, {0.5, 4.25, 1000, -1}};
  size_t size = 0;
  VkConvertCooperativeVectorMatrixInfoNV info = CONVERSION(
      .srcSize = SIZE_MAX, .pDstSize = &size, .srcStride = sizeof *rows, .dstStride = 16,
      .srcComponentType = VK_COMPONENT_TYPE_FLOAT32_KHR, .srcLayout = VK_COOPERATIVE_VECTOR_MATRIX_LAYOUT_ROW_MAJOR_NV,
      .dstComponentType = VK_COMPONENT_TYPE_FLOAT16_KHR, .dstLayout = VK_COOPERATIVE_VECTOR_MATRIX_LAYOUT_COLUMN_MAJOR_NV);
  OK(EXTENSION(vkConvertCooperativeVectorMatrixNV)(device, &info));
  EXPECT(size == 36);
  Buffer columns = ZEROS(12), data = ZEROS(34);
  columns.words[1] = 77;
  info.srcData.hostAddress = rows;
  info.srcSize = sizeof rows;
  info.dstData.hostAddress = columns.bytes;
  OK(EXTENSION(vkConvertCooperativeVectorMatrixNV)(device, &info));
  EXPECT_WORDS(columns.words, 0x38003c00, 77, 0, 0, 0x44404000, 0, 0, 0, 0x63d04200);

  info = CONVERSION(.srcSize = size, .srcData.deviceAddress = columns.address, .pDstSize = &(size_t){64},
                    .dstData.deviceAddress = data.address + 64, .srcStride = 16,
                    .srcComponentType = VK_COMPONENT_TYPE_FLOAT16_KHR, .srcLayout = VK_COOPERATIVE_VECTOR_MATRIX_LAYOUT_COLUMN_MAJOR_NV,
                    .dstComponentType = VK_COMPONENT_TYPE_FLOAT_E4M3_NV,
                    .dstLayout = VK_COOPERATIVE_VECTOR_MATRIX_LAYOUT_INFERENCING_OPTIMAL_NV);
  VkCommandBuffer commands = begin();
  EXTENSION(vkCmdConvertCooperativeVectorMatrixNV)(commands, 1, &info);
  barrier(commands);
  bind_with(commands, make_kernel("layer", (KernelOptions){.bindings = {ONE(STORAGE)}}), data);
  vkCmdDispatch(commands, 1, 1, 1);
  finish(commands);
  // In e4m3, 4.25 goes to the even 4, and 1000 to the largest number, 448. The second sum is rounded to f16.
  EXPECT_VALUES(float, data.floats + 32, 17, 1800);
}
#endif

#ifdef VK_EXT_descriptor_heap
#define MAPPING(binding, kind, ...) \
  *INFO(VkDescriptorSetAndBindingMappingEXT, DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT, .firstBinding = binding, .bindingCount = 1, \
        .resourceMask = VK_SPIRV_RESOURCE_TYPE_ALL_EXT, .source = VK_DESCRIPTOR_MAPPING_SOURCE_##kind##_EXT, .sourceData = {__VA_ARGS__})

static VkDeviceSize stride;
static Buffer heap;

static void start_with_heap(void) {
  void *features = INFO(VkPhysicalDeviceTensorFeaturesARM, PHYSICAL_DEVICE_TENSOR_FEATURES_ARM);
  features = INFO(VkPhysicalDeviceShaderUntypedPointersFeaturesKHR, PHYSICAL_DEVICE_SHADER_UNTYPED_POINTERS_FEATURES_KHR, .pNext = features);
  features = INFO(VkPhysicalDeviceMaintenance5Features, PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES, .pNext = features);
  start(NAMES("VK_ARM_tensors", "VK_EXT_descriptor_heap", "VK_KHR_shader_untyped_pointers", "VK_KHR_maintenance5"),
        INFO(VkPhysicalDeviceDescriptorHeapFeaturesEXT, PHYSICAL_DEVICE_DESCRIPTOR_HEAP_FEATURES_EXT, .pNext = features));
  stride = EXTENSION(vkGetPhysicalDeviceDescriptorSizeEXT)(physical, STORAGE);
  heap = make_buffer(16 * stride, NULL, VK_BUFFER_USAGE_DESCRIPTOR_HEAP_BIT_EXT);
}

/// The descriptor is written elsewhere and then copied, as a program may do.
static void put_in_heap(uint32_t slot, VkDescriptorType type, VkResourceDescriptorDataEXT data) {
  char descriptor[256];
  OK(EXTENSION(vkWriteResourceDescriptorsEXT)(
      device, 1, INFO(VkResourceDescriptorInfoEXT, RESOURCE_DESCRIPTOR_INFO_EXT, .type = type, .data = data),
      &(VkHostAddressRangeEXT){descriptor, sizeof descriptor}));
  memcpy(heap.bytes + slot * stride, descriptor, stride);
}

static void put_word_in_heap(uint32_t slot, VkDeviceAddress address) {
  put_in_heap(slot, STORAGE, (VkResourceDescriptorDataEXT){.pAddressRange = &(VkDeviceAddressRangeEXT){address, 4}});
}

static void bind_with_heap(VkCommandBuffer commands, const char *name, uint32_t count, VkDescriptorSetAndBindingMappingEXT *mappings) {
  void *next = INFO(VkShaderDescriptorSetAndBindingMappingInfoEXT, SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT,
                    .mappingCount = count, .pMappings = mappings);
  bind(commands, make_kernel(name, (KernelOptions){.uses_heaps = true, .stage_next = next}), VK_NULL_HANDLE);
  EXTENSION(vkCmdBindResourceHeapEXT)(commands, INFO(VkBindHeapInfoEXT, BIND_HEAP_INFO_EXT, .heapRange = {heap.address, 16 * stride}));
}

/// Of 2 x 3 x 4 x 5 integers, which are mapped at `elements`.
static VkTensorARM make_tensor(int32_t **elements) {
  VkTensorDescriptionARM description = *INFO(
      VkTensorDescriptionARM, TENSOR_DESCRIPTION_ARM, .tiling = VK_TENSOR_TILING_LINEAR_ARM, .format = VK_FORMAT_R32_SINT,
      .dimensionCount = 4, .pDimensions = (int64_t[]){2, 3, 4, 5},
      .usage = VK_TENSOR_USAGE_SHADER_BIT_ARM | VK_TENSOR_USAGE_TRANSFER_SRC_BIT_ARM | VK_TENSOR_USAGE_TRANSFER_DST_BIT_ARM);
  VkTensorARM tensor;
  OK(EXTENSION(vkCreateTensorARM)(device, INFO(VkTensorCreateInfoARM, TENSOR_CREATE_INFO_ARM, .pDescription = &description), NULL, &tensor));
  VkMemoryRequirements2 needs = *INFO(VkMemoryRequirements2, MEMORY_REQUIREMENTS_2);
  EXTENSION(vkGetTensorMemoryRequirementsARM)(
      device, INFO(VkTensorMemoryRequirementsInfoARM, TENSOR_MEMORY_REQUIREMENTS_INFO_ARM, .tensor = tensor), &needs);
  VkDeviceMemory memory = allocate(needs.memoryRequirements.size, true);
  OK(EXTENSION(vkBindTensorMemoryARM)(device, 1, INFO(VkBindTensorMemoryInfoARM, BIND_TENSOR_MEMORY_INFO_ARM, .tensor = tensor, .memory = memory)));
  OK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, (void **)elements));
  for (int i = 0; i < 120; i++) (*elements)[i] = 1000 + i;
  return tensor;
}

/* kernel corner
#extension GL_ARM_tensors : require
#extension GL_EXT_descriptor_heap : require
layout(binding = 0) uniform tensorARM<int, 4> block;
layout(descriptor_heap) buffer Cell { int value; } cells[];
void main() {
  uint last[4];
  for (int i = 0; i < 4; i++) last[i] = uint[](tensorSizeARM(block, 0), tensorSizeARM(block, 1), tensorSizeARM(block, 2), tensorSizeARM(block, 3))[i] - 1;
  tensorReadARM(block, last, cells[1].value);
}
*/
CASE(a_tensor_is_read_into_a_buffer_in_the_heap) {
  start_with_heap();
  int32_t *elements;
  VkTensorViewCreateInfoARM view = *INFO(VkTensorViewCreateInfoARM, TENSOR_VIEW_CREATE_INFO_ARM, .tensor = make_tensor(&elements),
                                         .format = VK_FORMAT_R32_SINT);
  Buffer result = ZEROS(8);
  put_word_in_heap(0, result.address);
  put_word_in_heap(1, result.address + 16);
  put_in_heap(3, VK_DESCRIPTOR_TYPE_TENSOR_ARM, (VkResourceDescriptorDataEXT){.pTensorARM = &view});
  VkCommandBuffer commands = begin();
  bind_with_heap(commands, "corner", 1, &MAPPING(0, HEAP_WITH_CONSTANT_OFFSET, .constantOffset.heapOffset = 3 * stride));
  vkCmdDispatch(commands, 1, 1, 1);
  finish(commands);
  EXPECT_WORDS(result.words, 0, 0, 0, 0, 1119, 0);
}

/* kernel negate
#extension GL_ARM_tensors : require
layout(binding = 0) uniform tensorARM<int, 4> block;
void main() {
  int value;
  tensorReadARM(block, uint[](0, 1, 0, 2), value);
  tensorWriteARM(block, uint[](0, 0, 0, 1), -value);
}
*/
CASE(a_tensor_is_pushed_as_a_descriptor_and_copied) {
  start(NAMES("VK_ARM_tensors", "VK_KHR_push_descriptor"), INFO(VkPhysicalDeviceTensorFeaturesARM, PHYSICAL_DEVICE_TENSOR_FEATURES_ARM));
  int32_t *written, *copied;
  VkTensorARM from = make_tensor(&written), to = make_tensor(&copied);
  VkTensorViewARM view;
  OK(EXTENSION(vkCreateTensorViewARM)(
      device, INFO(VkTensorViewCreateInfoARM, TENSOR_VIEW_CREATE_INFO_ARM, .tensor = from, .format = VK_FORMAT_R32_SINT), NULL, &view));
  Kernel kernel = make_kernel("negate", (KernelOptions){.bindings = {ONE(VK_DESCRIPTOR_TYPE_TENSOR_ARM)},
                                                        .set_flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT});
  VkCommandBuffer commands = begin();
  bind(commands, kernel, VK_NULL_HANDLE);
  void *views = INFO(VkWriteDescriptorSetTensorARM, WRITE_DESCRIPTOR_SET_TENSOR_ARM, .tensorViewCount = 1, .pTensorViews = &view);
  EXTENSION(vkCmdPushDescriptorSetKHR)(commands, COMPUTE, kernel.layout, 0, 1,
                                       &WRITE(VK_NULL_HANDLE, 0, VK_DESCRIPTOR_TYPE_TENSOR_ARM, 1, .pNext = views));
  vkCmdDispatch(commands, 1, 1, 1);
  barrier(commands);
  EXTENSION(vkCmdCopyTensorARM)(commands, INFO(VkCopyTensorInfoARM, COPY_TENSOR_INFO_ARM, .srcTensor = from, .dstTensor = to,
                                               .regionCount = 1, .pRegions = INFO(VkTensorCopyARM, TENSOR_COPY_ARM)));
  finish(commands);
  EXPECT_VALUES(int32_t, copied, 1000, -1022, 1002);
  EXTENSION(vkDestroyTensorViewARM)(device, view, NULL);
  EXTENSION(vkDestroyTensorARM)(device, from, NULL);
  EXTENSION(vkDestroyTensorARM)(device, to, NULL);
}

/* kernel mapped
layout(binding = 0) buffer Result { uint result[]; };
layout(binding = 1) buffer A { uint word; } pushedIndex[2];
layout(binding = 2) buffer B { uint word; } indirectIndex;
layout(binding = 3) buffer C { uint word; } indirectIndices[2];
layout(binding = 4) uniform D { uint word; } pushedData;
layout(binding = 5) uniform E { uint word; } heapData;
layout(binding = 6) buffer F { uint word; } indirectAddress;
void main() {
  uint all[] = {pushedIndex[1].word, indirectIndex.word, indirectIndices[1].word, pushedData.word, heapData.word, indirectAddress.word};
  for (int i = 0; i < all.length(); i++) result[i] = all[i];
}
*/
CASE(each_source_of_a_mapping_leads_to_its_binding) {
  start_with_heap();
  for (uint32_t slot = 0; slot < 8; slot++) put_word_in_heap(slot, WORDS(100 + slot).address);
  heap.words[12] = 55;
  Buffer result = ZEROS(6);
  struct {
    VkDeviceAddress result, indices, addresses;
    uint32_t index, heap_offset, data[4];
  } pushed = {result.address, WORDS(0, 3, 6).address, VALUES(VkDeviceAddress, 0, WORDS(66).address).address, 2, 16, {44}};
  VkDescriptorSetAndBindingMappingEXT mappings[] = {
      MAPPING(0, PUSH_ADDRESS, .pushAddressOffset = 0),
      MAPPING(1, HEAP_WITH_PUSH_INDEX, .pushIndex = {stride, 24, .heapIndexStride = stride, .heapArrayStride = 2 * stride}),
      MAPPING(2, HEAP_WITH_INDIRECT_INDEX, .indirectIndex = {stride, 8, 4, .heapIndexStride = stride}),
      MAPPING(3, HEAP_WITH_INDIRECT_INDEX_ARRAY, .indirectIndexArray = {stride, 8, 4, .heapIndexStride = stride}),
      MAPPING(4, PUSH_DATA, .pushDataOffset = 32),
      MAPPING(5, RESOURCE_HEAP_DATA, .heapData = {32, 28}),
      MAPPING(6, INDIRECT_ADDRESS, .indirectAddress = {16, 8}),
  };
  VkCommandBuffer commands = begin();
  bind_with_heap(commands, "mapped", COUNT(mappings), mappings);
  EXTENSION(vkCmdPushDataEXT)(commands, INFO(VkPushDataInfoEXT, PUSH_DATA_INFO_EXT, .data = {&pushed, sizeof pushed}));
  vkCmdDispatch(commands, 1, 1, 1);
  finish(commands);
  EXPECT_WORDS(result.words, 105, 104, 107, 44, 55, 66);
}
#endif
