// What a device says of itself under a profile, and kernels that some GPUs cannot run.
#include "../program/harness.h"

CASE(describe) {
  start(NULL, NULL);
  VkPhysicalDeviceVulkan13Properties more = *INFO(VkPhysicalDeviceVulkan13Properties, PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES);
  VkPhysicalDeviceProperties2 all = *INFO(VkPhysicalDeviceProperties2, PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &more);
  vkGetPhysicalDeviceProperties2(physical, &all);
  VkPhysicalDeviceProperties own = all.properties;
  VkPhysicalDeviceFeatures features;
  vkGetPhysicalDeviceFeatures(physical, &features);
  VkExtensionProperties extensions[256];
  uint32_t count = COUNT(extensions), shapes = 0;
  OK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, extensions));
#ifdef VK_KHR_cooperative_matrix
  while (count-- > 0)
    if (strcmp(extensions[count].extensionName, "VK_KHR_cooperative_matrix") == 0)
      OK(EXTENSION(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)(physical, &shapes, NULL));
#endif
  printf("%s, vendor %x, type %d, Vulkan 1.%d, subgroups %d to %d, shared %d, doubles %d, shapes %d\n", own.deviceName,
         own.vendorID, own.deviceType, VK_API_VERSION_MINOR(own.apiVersion), more.minSubgroupSize, more.maxSubgroupSize,
         own.limits.maxComputeSharedMemorySize, features.shaderFloat64, shapes);
}

CASE(buffer_alignment) {
  start(NULL, NULL);
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, unbound_buffer(4, 0), &needs);
  printf("%d ", (int)needs.alignment);
}

static void try_to_make(const char *name) {
  VkShaderModuleCreateInfo code = read_module(name);
  VkPipeline pipeline;
  VkPipelineLayout layout = make_kernel("lanes", (KernelOptions){.bindings = {ONE(STORAGE)}}).layout;
  VkComputePipelineCreateInfo info =
      *INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .layout = layout,
            .stage = *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .pNext = &code,
                           .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"));
  printf("%s ", vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline) ? "refused" : "made");
}

/* kernel doubles
layout(binding = 0) buffer Data { double value; };
void main() { value *= 2; }
*/
/* kernel roomy
layout(binding = 0) buffer Data { uint value; };
shared uint tile[10000];
void main() { tile[value] = 1; value = tile[0]; }
*/
CASE(demanding_kernels) {
  start(NULL, NULL);
  try_to_make("doubles");
  try_to_make("roomy");
}

/* kernel lanes
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint size; };
void main() { if (gl_GlobalInvocationID == uvec3(0)) size = gl_SubgroupSize; }
*/
static void count_lanes(uint32_t rows) {
  start(NULL, NULL);
  Buffer size = ZEROS(1);
  VkCommandBuffer commands = begin();
  bind_with(commands, make_kernel("lanes", (KernelOptions){.bindings = {ONE(STORAGE)}}), size);
  vkCmdDispatch(commands, 1, rows, 1);
  end(commands);
  OK(submit(commands, VK_NULL_HANDLE));
  if (vkQueueWaitIdle(queue) == VK_SUCCESS) printf("%d ", size.words[0]);
}

CASE(subgroup_size) { count_lanes(1); }

CASE(many_workgroups) { count_lanes(70000); }
