#include "harness.h"

VkInstance instance;
VkPhysicalDevice physical;
VkDevice device;
VkQueue queue, second_queue, transfer_queue;
void (*choose_features)(VkPhysicalDeviceFeatures *features);

static struct {
  const char *name;
  void (*run)(void);
} cases[64];
static int case_count;

void add_case(const char *name, void (*run)(void)) {
  cases[case_count].name = name;
  cases[case_count++].run = run;
}

/// Without an argument it lists the cases, which are fewer if Vulkan's headers are old.
int main(int argc, char **argv) {
  setbuf(stdout, NULL);
  for (int i = 0; i < case_count; i++) {
    if (argc < 2) puts(cases[i].name);
    else if (strcmp(argv[1], cases[i].name) == 0) return cases[i].run(), puts("passed"), 0;
  }
  return argc < 2 ? 0 : 2;
}

void start(const char **extensions, void *features) {
  VkApplicationInfo application = *INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3);
  OK(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = &application,
                           .enabledExtensionCount = 1, .ppEnabledExtensionNames = NAMES("VK_EXT_debug_utils")),
                      NULL, &instance));
  OK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));
  features = INFO(VkPhysicalDeviceVulkan11Features, PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = features);
  features = INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = features);
  features = INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .pNext = features);
  features = INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .pNext = features);
  vkGetPhysicalDeviceFeatures2(physical, features);
  if (choose_features) choose_features(&((VkPhysicalDeviceFeatures2 *)features)->features);
  uint32_t count;
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, NULL);
  EXPECT(count == 2);
  count = 0;
  while (extensions && extensions[count]) count++;
  const float priorities[] = {1, 1};
  VkDeviceQueueCreateInfo queues[] = {
      *INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 2, .pQueuePriorities = priorities),
      *INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = 1, .queueCount = 1,
            .pQueuePriorities = priorities),
  };
  OK(vkCreateDevice(physical,
                    INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = features, .queueCreateInfoCount = 2,
                         .pQueueCreateInfos = queues, .enabledExtensionCount = count,
                         .ppEnabledExtensionNames = extensions),
                    NULL, &device));
  vkGetDeviceQueue(device, 0, 0, &queue);
  vkGetDeviceQueue(device, 0, 1, &second_queue);
  vkGetDeviceQueue(device, 1, 0, &transfer_queue);
}

VkDeviceMemory allocate(VkDeviceSize size, bool is_mapped) {
  VkPhysicalDeviceMemoryProperties properties;
  vkGetPhysicalDeviceMemoryProperties(physical, &properties);
  uint32_t type = 0;
  while (is_mapped && !(properties.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)) type++;
  void *flags = INFO(VkMemoryAllocateFlagsInfo, MEMORY_ALLOCATE_FLAGS_INFO, .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT);
  VkDeviceMemory memory = VK_NULL_HANDLE;
  VkResult result = vkAllocateMemory(
      device, INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .pNext = flags, .allocationSize = size, .memoryTypeIndex = type),
      NULL, &memory);
  EXPECT(result == VK_SUCCESS || result == VK_ERROR_OUT_OF_DEVICE_MEMORY);
  return result == VK_SUCCESS ? memory : VK_NULL_HANDLE;
}

VkBuffer unbound_buffer(VkDeviceSize size, VkBufferUsageFlags more_usage) {
  VkBufferUsageFlags usage = more_usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                             VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                             VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
                             VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  VkBuffer buffer;
  OK(vkCreateBuffer(device,
                    INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = size, .usage = usage,
                         .sharingMode = VK_SHARING_MODE_CONCURRENT, .queueFamilyIndexCount = 2,
                         .pQueueFamilyIndices = (uint32_t[]){0, 1}),
                    NULL, &buffer));
  return buffer;
}

Buffer make_buffer(VkDeviceSize size, const void *data, VkBufferUsageFlags more_usage) {
  Buffer own = {.buffer = unbound_buffer(size, more_usage)};
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, own.buffer, &needs);
  own.memory = allocate(needs.size, true);
  OK(vkBindBufferMemory(device, own.buffer, own.memory, 0));
  OK(vkMapMemory(device, own.memory, 0, VK_WHOLE_SIZE, 0, (void **)&own.bytes));
  if (data) memcpy(own.bytes, data, size);
  else memset(own.bytes, 0, size);
  own.address = vkGetBufferDeviceAddress(device, INFO(VkBufferDeviceAddressInfo, BUFFER_DEVICE_ADDRESS_INFO, .buffer = own.buffer));
  return own;
}

VkShaderModuleCreateInfo read_module(const char *name) {
  enum { MOST_BYTES = 1 << 16 };
  FILE *file = fopen(name, "rb");
  EXPECT(file);
  uint32_t *words = malloc(MOST_BYTES);
  size_t size = fread(words, 1, MOST_BYTES, file);
  fclose(file);
  return *INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = words);
}

static void make_layouts(Kernel *kernel, KernelOptions options) {
  uint32_t count = 0;
  for (; options.bindings[count].descriptorCount > 0; count++) {
    options.bindings[count].binding = count;
    options.bindings[count].stageFlags = VK_SHADER_STAGE_COMPUTE_BIT;
  }
  void *flags = INFO(VkDescriptorSetLayoutBindingFlagsCreateInfo, DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
                     .bindingCount = options.binding_flags ? count : 0, .pBindingFlags = options.binding_flags);
  OK(vkCreateDescriptorSetLayout(device,
                                 INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .pNext = flags,
                                      .flags = options.set_flags, .bindingCount = count, .pBindings = options.bindings),
                                 NULL, &kernel->set_layout));
  OK(vkCreatePipelineLayout(device,
                            INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                 .pSetLayouts = &kernel->set_layout, .pushConstantRangeCount = 1,
                                 .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, 128}),
                            NULL, &kernel->layout));
}

Kernel make_kernel(const char *name, KernelOptions options) {
  Kernel kernel = {0};
  if (!options.uses_heaps) make_layouts(&kernel, options);
  VkShaderModuleCreateInfo code = read_module(name);
  VkShaderModule module;
  OK(vkCreateShaderModule(device, &code, NULL, &module));
  VkComputePipelineCreateInfo info = *INFO(
      VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .flags = options.flags, .layout = kernel.layout,
      .stage = *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .pNext = options.stage_next,
                     .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module, .pName = "main",
                     .pSpecializationInfo = options.spec));
#ifdef VK_EXT_descriptor_heap
  void *heaps = INFO(VkPipelineCreateFlags2CreateInfo, PIPELINE_CREATE_FLAGS_2_CREATE_INFO,
                     .flags = VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT);
  if (options.uses_heaps) info.pNext = heaps;
#endif
  OK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &kernel.pipeline));
  // The pipeline is compiled only later, and must keep what it needs for that.
  vkDestroyShaderModule(device, module, NULL);
  OK(EXTENSION(vkSetDebugUtilsObjectNameEXT)(
      device, INFO(VkDebugUtilsObjectNameInfoEXT, DEBUG_UTILS_OBJECT_NAME_INFO_EXT, .objectType = VK_OBJECT_TYPE_PIPELINE,
                   .objectHandle = (uint64_t)kernel.pipeline, .pObjectName = name)));
  return kernel;
}

VkDescriptorSet make_set(Kernel kernel, const void *next) {
  VkDescriptorPoolSize sizes[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC + 2];
  for (uint32_t i = 0; i < COUNT(sizes); i++) sizes[i] = (VkDescriptorPoolSize){i, 64};
  sizes[COUNT(sizes) - 1].type = VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
  void *blocks = INFO(VkDescriptorPoolInlineUniformBlockCreateInfo, DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO,
                      .maxInlineUniformBlockBindings = 1);
  VkDescriptorPool pool;
  OK(vkCreateDescriptorPool(device,
                            INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .pNext = blocks, .maxSets = 1,
                                 .flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT, .poolSizeCount = COUNT(sizes),
                                 .pPoolSizes = sizes),
                            NULL, &pool));
  VkDescriptorSet set;
  OK(vkAllocateDescriptorSets(device,
                              INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .pNext = next,
                                   .descriptorPool = pool, .descriptorSetCount = 1, .pSetLayouts = &kernel.set_layout),
                              &set));
  return set;
}

VkCommandBuffer begin_in(uint32_t family, VkCommandBufferLevel level) {
  VkCommandPool pool;
  OK(vkCreateCommandPool(device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family), NULL, &pool));
  VkCommandBuffer commands;
  OK(vkAllocateCommandBuffers(device,
                              INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
                                   .level = level, .commandBufferCount = 1),
                              &commands));
  void *inherited = INFO(VkCommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO);
  OK(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .pInheritanceInfo = inherited)));
  return commands;
}

VkCommandBuffer begin(void) { return begin_in(0, VK_COMMAND_BUFFER_LEVEL_PRIMARY); }

void bind(VkCommandBuffer commands, Kernel kernel, VkDescriptorSet set) {
  vkCmdBindPipeline(commands, COMPUTE, kernel.pipeline);
  if (set) vkCmdBindDescriptorSets(commands, COMPUTE, kernel.layout, 0, 1, &set, 0, NULL);
}

void bind_with(VkCommandBuffer commands, Kernel kernel, Buffer buffer) {
  VkDescriptorSet set = make_set(kernel, NULL);
  UPDATE(WRITE(set, 0, STORAGE, 1, .pBufferInfo = WHOLE(buffer)));
  bind(commands, kernel, set);
}

void barrier(VkCommandBuffer commands) {
  VkMemoryBarrier all = *INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, NULL, 0, NULL);
}

void end(VkCommandBuffer commands) {
  barrier(commands);
  OK(vkEndCommandBuffer(commands));
}

VkResult submit(VkCommandBuffer commands, VkFence fence) {
  return vkQueueSubmit(queue, 1, INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands), fence);
}

void finish(VkCommandBuffer commands) {
  end(commands);
  OK(submit(commands, VK_NULL_HANDLE));
  OK(vkQueueWaitIdle(queue));
}

VkFence make_fence(void) {
  VkFence fence;
  OK(vkCreateFence(device, INFO(VkFenceCreateInfo, FENCE_CREATE_INFO), NULL, &fence));
  return fence;
}
