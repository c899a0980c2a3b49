// Programs that break Vulkan's rules, or that never end. The test looks at what `spvkit exec` then says and does.
#include <unistd.h>

#include "harness.h"

static void expect_loss(VkCommandBuffer commands) {
  end(commands);
  VkFence fence = make_fence();
  submit(commands, fence);
  EXPECT(vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX) == VK_ERROR_DEVICE_LOST);
}

CASE(stale_handle) {
  start(NULL, NULL);
  Buffer gone = ZEROS(1);
  vkDestroyBuffer(device, gone.buffer, NULL);
  VkCommandBuffer commands = begin();
  vkCmdFillBuffer(commands, gone.buffer, 0, 4, 0);
  expect_loss(commands);
}

CASE(memory_freed_after_recording) {
  start(NULL, NULL);
  Buffer gone = ZEROS(1);
  VkCommandBuffer commands = begin();
  bind_with(commands, make_kernel("twice", (KernelOptions){.bindings = {ONE(STORAGE)}}), gone);
  vkCmdDispatch(commands, 1, 1, 1);
  vkFreeMemory(device, gone.memory, NULL);
  expect_loss(commands);
}

CASE(copy_past_the_end) {
  start(NULL, NULL);
  VkCommandBuffer commands = begin();
  vkCmdCopyBuffer(commands, ZEROS(4).buffer, ZEROS(2).buffer, 1, &(VkBufferCopy){0, 4, 8});
  expect_loss(commands);
}

CASE(draw) {
  start(NULL, NULL);
  VkCommandBuffer commands = begin();
  vkCmdDraw(commands, 3, 1, 0, 0);
  expect_loss(commands);
}

CASE(missing_feature) {
  start(NULL, NULL);
  VkDevice other;
  void *queues = INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1});
  EXPECT(vkCreateDevice(physical,
                        INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = queues,
                             .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.geometryShader = VK_TRUE}),
                        NULL, &other) == VK_ERROR_FEATURE_NOT_PRESENT);
}

/* kernel rays
#extension GL_EXT_ray_query : require
layout(binding = 0) buffer Data { uint hit; };
void main() { rayQueryEXT query; hit = uint(rayQueryProceedEXT(query)); }
*/
CASE(refused_pipelines) {
  start(NULL, NULL);
  VkShaderModuleCreateInfo codes[] = {read_module("rays"), read_module("twice"), read_module("twice"), read_module("twice")};
  codes[1].codeSize -= 4;
  VkPipelineLayout layout = make_kernel("twice", (KernelOptions){.bindings = {ONE(STORAGE)}}).layout;
  VkComputePipelineCreateInfo infos[COUNT(codes)];
  for (size_t i = 0; i < COUNT(codes); i++)
    infos[i] = *INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .layout = layout,
                     .stage = *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .pNext = &codes[i],
                                    .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = i == 2 ? "mian" : "main"));
  VkPipeline pipelines[COUNT(codes)];
  EXPECT(vkCreateComputePipelines(device, VK_NULL_HANDLE, COUNT(infos), infos, NULL, pipelines) == VK_ERROR_UNKNOWN);
  EXPECT(!pipelines[0] && !pipelines[1] && !pipelines[2] && pipelines[3]);
  OK(vkDeviceWaitIdle(device));
}

/* kernel endless
layout(binding = 0) volatile buffer Data { uint has_started, is_over; };
void main() { has_started = 1; while (is_over == 0) {} }
*/
static void start_endless_kernel(void) {
  start(NULL, NULL);
  Buffer flags = ZEROS(2);
  VkCommandBuffer commands = begin();
  bind_with(commands, make_kernel("endless", (KernelOptions){.bindings = {ONE(STORAGE)}}), flags);
  vkCmdDispatch(commands, 1, 1, 1);
  end(commands);
  OK(submit(commands, VK_NULL_HANDLE));
  while (!*(volatile uint32_t *)flags.words) usleep(1000);
}

CASE(exit_during_a_dispatch) { start_endless_kernel(); }

CASE(wait_for_ever) {
  start_endless_kernel();
  puts("waiting");
  EXPECT(vkQueueWaitIdle(queue) == VK_ERROR_DEVICE_LOST);
}
