// Pipelines and the ways to dispatch them.
#include "harness.h"

/* kernel constants
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const bool IS_ON = false;
layout(constant_id = 2) const float SCALE = 1;
layout(constant_id = 3) const int64_t WIDE = 0;
layout(constant_id = 4) const int LEFT_ALONE = 7;
layout(binding = 0) buffer Data { int values[]; };
void main() {
  int all[] = {int(IS_ON), int(4 * SCALE), int(WIDE >> 40), LEFT_ALONE, 99};
  values[gl_LocalInvocationIndex] = all[gl_LocalInvocationIndex];
}
*/
CASE(specialisation_sets_each_type_of_constant) {
  start(NULL, NULL);
  struct {
    uint32_t width, is_on;
    float scale, unknown;
    int64_t wide;
  } data = {4, VK_TRUE, 2.5f, 0, -(3ll << 40)};
  VkSpecializationMapEntry entries[] = {{0, 0, 4}, {1, 4, 4}, {2, 8, 4}, {100, 12, 4}, {3, 16, 8}};
  VkSpecializationInfo spec = {COUNT(entries), entries, sizeof data, &data};
  Buffer result = ZEROS(5);
  VkCommandBuffer commands = begin();
  bind_with(commands, make_kernel("constants", (KernelOptions){.bindings = {ONE(STORAGE)}, .spec = &spec}), result);
  vkCmdDispatch(commands, 1, 1, 1);
  finish(commands);
  EXPECT_VALUES(int32_t, result.words, 1, 10, -3, 7, 0);
}

/* kernel subgroups
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Data { uint size, count; };
void main() {
  uint sum = subgroupAdd(1u);
  if (gl_LocalInvocationIndex == 0) size = gl_SubgroupSize, count = sum;
}
*/
CASE(each_subgroup_size_can_be_required) {
  start(NULL, NULL);
  VkPhysicalDeviceVulkan13Properties limits = *INFO(VkPhysicalDeviceVulkan13Properties, PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES);
  vkGetPhysicalDeviceProperties2(physical, INFO(VkPhysicalDeviceProperties2, PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &limits));
  for (uint32_t size = limits.minSubgroupSize; size <= limits.maxSubgroupSize; size *= 2) {
    void *required = INFO(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo,
                          PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, .requiredSubgroupSize = size);
    Buffer result = ZEROS(2);
    VkCommandBuffer commands = begin();
    bind_with(commands, make_kernel("subgroups", (KernelOptions){.bindings = {ONE(STORAGE)}, .stage_next = required}), result);
    vkCmdDispatch(commands, 1, 1, 1);
    finish(commands);
    EXPECT_WORDS(result.words, size, size);
    printf("%u ", size);
  }
}

/* kernel ids
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { uint values[]; };
void main() { values[gl_GlobalInvocationID.x] += 100 * gl_NumWorkGroups.x + 10 * gl_WorkGroupID.z + gl_WorkGroupID.x; }
*/
CASE(a_dispatch_can_have_a_base_or_be_indirect) {
  start(NULL, NULL);
  Kernel kernel = make_kernel("ids", (KernelOptions){.bindings = {ONE(STORAGE)}, .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT});
  Buffer result = ZEROS(10), counts = ZEROS(4);
  VkCommandBuffer commands = begin();
  bind_with(commands, kernel, result);
  vkCmdDispatchBase(commands, 3, 0, 5, 2, 1, 1);
  vkCmdUpdateBuffer(commands, counts.buffer, 4, 12, (uint32_t[]){1, 1, 1});
  barrier(commands);
  vkCmdDispatch(commands, 0, 1, 1);
  barrier(commands);
  vkCmdDispatchIndirect(commands, counts.buffer, 4);
  finish(commands);
  EXPECT_WORDS(result.words, 100, 100, 0, 0, 0, 0, 253, 253, 254, 254);
}

/* kernel digit
layout(binding = 0) buffer Data { uint total; };
layout(push_constant) uniform Push { uint base, digit; };
void main() { total = base * total + digit; }
*/
CASE(commands_run_in_order_through_secondary_buffers) {
  start(NULL, NULL);
  Kernel kernel = make_kernel("digit", (KernelOptions){.bindings = {ONE(STORAGE)}});
  Buffer total = ZEROS(1);
  VkCommandBuffer secondary = begin_in(0, VK_COMMAND_BUFFER_LEVEL_SECONDARY), commands = begin();
  bind_with(secondary, kernel, total);
  PUSH(secondary, kernel, uint32_t, 10, 3);
  vkCmdDispatch(secondary, 1, 1, 1);
  end(secondary);
  bind_with(commands, kernel, total);
  PUSH(commands, kernel, uint32_t, 10, 1);
  vkCmdDispatch(commands, 1, 1, 1);
  barrier(commands);
  vkCmdPushConstants(commands, kernel.layout, VK_SHADER_STAGE_COMPUTE_BIT, 4, 4, &(uint32_t){2});
  vkCmdDispatch(commands, 1, 1, 1);
  barrier(commands);
  vkCmdExecuteCommands(commands, 1, &secondary);
  finish(commands);
  EXPECT_WORDS(total.words, 123);
}

/// So many calls fill several batches of the channel.
CASE(a_long_command_buffer_loses_no_command) {
  start(NULL, NULL);
  Kernel kernel = make_kernel("digit", (KernelOptions){.bindings = {ONE(STORAGE)}});
  Buffer total = ZEROS(1);
  VkCommandBuffer commands = begin();
  bind_with(commands, kernel, total);
  uint32_t wanted = 0;
  for (uint32_t i = 0; i < 2000; i++) {
    PUSH(commands, kernel, uint32_t, 3, i);
    vkCmdDispatch(commands, 1, 1, 1);
    barrier(commands);
    wanted = 3 * wanted + i;
  }
  finish(commands);
  EXPECT_WORDS(total.words, wanted);
}

CASE(a_pipeline_cache_has_the_standard_header) {
  start(NULL, NULL);
  VkPipelineCache first, second;
  OK(vkCreatePipelineCache(device, INFO(VkPipelineCacheCreateInfo, PIPELINE_CACHE_CREATE_INFO), NULL, &first));
  VkPipelineCacheHeaderVersionOne header;
  size_t size;
  OK(vkGetPipelineCacheData(device, first, &size, NULL));
  EXPECT(size == sizeof header);
  OK(vkGetPipelineCacheData(device, first, &size, &header));
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(physical, &properties);
  EXPECT(header.headerSize == 32 && header.headerVersion == 1 && header.vendorID == properties.vendorID);
  EXPECT(memcmp(header.pipelineCacheUUID, properties.pipelineCacheUUID, VK_UUID_SIZE) == 0);
  OK(vkCreatePipelineCache(
      device, INFO(VkPipelineCacheCreateInfo, PIPELINE_CACHE_CREATE_INFO, .initialDataSize = size, .pInitialData = &header), NULL, &second));
  OK(vkMergePipelineCaches(device, first, 1, &second));
  size = 8;
  EXPECT(vkGetPipelineCacheData(device, first, &size, &header) == VK_INCOMPLETE && size == 0);
}

/* kernel rounds
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint values[]; };
void main() {
  uint sums[4] = {0, 0, 0, 0};
  for (uint round = 0; round < 20000; round++)
    for (uint i = 0; i < 4; i++) sums[i] += (round ^ gl_LocalInvocationIndex) & 1 << i;
  values[gl_GlobalInvocationID.x] += sums[0] + sums[1] + sums[2] + sums[3];
}
*/
/// It is compiled again on the way, with its inner loop unrolled.
CASE(a_busy_pipeline_keeps_its_results) {
  start(NULL, NULL);
  Buffer result = ZEROS(64 * 64);
  VkCommandBuffer commands = begin();
  bind_with(commands, make_kernel("rounds", (KernelOptions){.bindings = {ONE(STORAGE)}}), result);
  for (int i = 0; i < 40; i++) vkCmdDispatch(commands, 64, 1, 1), barrier(commands);
  finish(commands);
  for (int i = 0; i < 64 * 64; i++) EXPECT(result.words[i] == 40 * 10000 * 15);
}

CASE(feedback_may_leave_out_the_stages) {
  start(NULL, NULL);
  VkShaderModuleCreateInfo code = read_module("rounds");
  VkShaderModule module;
  OK(vkCreateShaderModule(device, &code, NULL, &module));
  VkPipelineLayout layout = make_kernel("rounds", (KernelOptions){.bindings = {ONE(STORAGE)}}).layout;
  for (int round = 0; round < 3; round++) {
    VkPipelineCreationFeedback whole = {.flags = 4}, stage = {.flags = 4};
    void *feedback = INFO(VkPipelineCreationFeedbackCreateInfo, PIPELINE_CREATION_FEEDBACK_CREATE_INFO,
                          .pPipelineCreationFeedback = &whole, .pipelineStageCreationFeedbackCount = round == 2,
                          .pPipelineStageCreationFeedbacks = round == 0 ? NULL : &stage);
    VkComputePipelineCreateInfo *info =
        INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .pNext = feedback, .layout = layout,
             .stage = *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
                            .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module, .pName = "main"));
    VkPipeline pipeline;
    OK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, info, NULL, &pipeline));
    EXPECT(whole.flags == 0 && stage.flags == (round == 2 ? 0 : 4));
  }
}
