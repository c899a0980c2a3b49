// An ordinary Vulkan program, which knows nothing of spvkit. It runs sum.comp on the first device and tests the result.
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define OK(call) ((call) == VK_SUCCESS ? (void)0 : (fprintf(stderr, "line %d failed\n", __LINE__), exit(1)))
#define INFO(type, tag, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##tag, __VA_ARGS__})

enum { COUNT = 256, BYTES = 4 * (COUNT + 1) };

static VkPhysicalDevice physical;
static VkDevice device;

static void open_device(void) {
  VkInstance instance;
  void *application = INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3);
  OK(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = application), NULL, &instance));
  if (vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical) < 0 || !physical) exit(1);
  void *queues = INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1});
  void *features = INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .maintenance4 = VK_TRUE);
  void *info = INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = features, .queueCreateInfoCount = 1,
                    .pQueueCreateInfos = queues);
  OK(vkCreateDevice(physical, info, NULL, &device));
}

static uint32_t *make_mapped_buffer(VkBuffer *buffer) {
  void *info = INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = BYTES, .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
  OK(vkCreateBuffer(device, info, NULL, buffer));
  VkMemoryRequirements needs;
  VkPhysicalDeviceMemoryProperties offered;
  vkGetBufferMemoryRequirements(device, *buffer, &needs);
  vkGetPhysicalDeviceMemoryProperties(physical, &offered);
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1 && offered.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
    type++;
  VkDeviceMemory memory;
  info = INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type);
  OK(vkAllocateMemory(device, info, NULL, &memory));
  OK(vkBindBufferMemory(device, *buffer, memory, 0));
  void *words;
  OK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &words));
  return words;
}

static VkPipeline make_pipeline(const char *path, VkPipelineLayout layout) {
  static uint32_t words[1 << 14];
  FILE *file = fopen(path, "rb");
  if (!file) perror(path), exit(1);
  size_t size = fread(words, 1, sizeof words, file);
  fclose(file);
  VkShaderModule module;
  void *info = INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = words);
  OK(vkCreateShaderModule(device, info, NULL, &module));
  info = INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .layout = layout,
              .stage = *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
                             .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module, .pName = "main"));
  VkPipeline pipeline;
  OK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, info, NULL, &pipeline));
  return pipeline;
}

static void bind(VkCommandBuffer commands, const char *path, VkBuffer buffer) {
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  VkDescriptorSetLayout set_layout;
  void *info = INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
                    .pBindings = &(VkDescriptorSetLayoutBinding){0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  OK(vkCreateDescriptorSetLayout(device, info, NULL, &set_layout));
  VkPipelineLayout layout;
  info = INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set_layout);
  OK(vkCreatePipelineLayout(device, info, NULL, &layout));
  VkDescriptorPool pool;
  info = INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1,
              .pPoolSizes = &(VkDescriptorPoolSize){type, 1});
  OK(vkCreateDescriptorPool(device, info, NULL, &pool));
  VkDescriptorSet set;
  info = INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool, .descriptorSetCount = 1,
              .pSetLayouts = &set_layout);
  OK(vkAllocateDescriptorSets(device, info, &set));
  info = INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .descriptorCount = 1, .descriptorType = type,
              .pBufferInfo = &(VkDescriptorBufferInfo){buffer, 0, VK_WHOLE_SIZE});
  vkUpdateDescriptorSets(device, 1, info, 0, NULL);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, make_pipeline(path, layout));
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
}

static void run(const char *path, VkBuffer buffer) {
  VkCommandPool pool;
  OK(vkCreateCommandPool(device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO), NULL, &pool));
  VkCommandBuffer commands;
  void *info = INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1);
  OK(vkAllocateCommandBuffers(device, info, &commands));
  OK(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
  bind(commands, path, buffer);
  vkCmdDispatch(commands, 1, 1, 1);
  info = INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
              .dstAccessMask = VK_ACCESS_HOST_READ_BIT);
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, info, 0, NULL, 0, NULL);
  OK(vkEndCommandBuffer(commands));
  VkQueue queue;
  vkGetDeviceQueue(device, 0, 0, &queue);
  OK(vkQueueSubmit(queue, 1, INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands), VK_NULL_HANDLE));
  OK(vkQueueWaitIdle(queue));
}

int main(void) {
  open_device();
  VkBuffer buffer;
  uint32_t *words = make_mapped_buffer(&buffer);
  for (uint32_t i = 0; i < COUNT; i++) words[i] = i;
  run("sum.spv", buffer);
  printf("the total is %u\n", words[COUNT]);
  return words[COUNT] != COUNT * (COUNT - 1) / 2;
}
