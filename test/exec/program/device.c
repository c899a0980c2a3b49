// What the device says of itself.
#include "harness.h"

CASE(the_only_device_is_a_gpu_without_graphics) {
  start(NULL, NULL);
  uint32_t count;
  OK(vkEnumeratePhysicalDevices(instance, &count, NULL));
  EXPECT(count == 1);
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(physical, &properties);
  EXPECT(strncmp(properties.deviceName, "spvkit", 6) == 0);
  EXPECT(properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU && properties.apiVersion >= VK_API_VERSION_1_3);
  EXPECT(properties.limits.maxComputeWorkGroupSize[1] == 1024 && properties.limits.minTexelOffset == -8);
  VkQueueFamilyProperties families[4];
  vkGetPhysicalDeviceQueueFamilyProperties(physical, (count = 4, &count), families);
  EXPECT(count == 2 && families[0].queueFlags == (VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT));
  EXPECT(families[1].queueFlags == VK_QUEUE_TRANSFER_BIT);
  VkImageFormatProperties image;
  EXPECT(vkGetPhysicalDeviceImageFormatProperties(physical, VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL,
                                                  VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, 0, &image) == VK_ERROR_FORMAT_NOT_SUPPORTED);
}

CASE(a_list_is_cut_to_its_array) {
  start(NULL, NULL);
  VkExtensionProperties extensions[3] = {[2].specVersion = 77};
  uint32_t count = 2;
  EXPECT(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, extensions) == VK_INCOMPLETE);
  EXPECT(count == 2 && strncmp(extensions[1].extensionName, "VK_", 3) == 0 && extensions[1].specVersion > 0);
  EXPECT(extensions[2].specVersion == 77);
}

CASE(a_chain_is_filled_around_a_struct_that_the_driver_lacks) {
  start(NULL, NULL);
  VkPhysicalDeviceSubgroupProperties subgroups = *INFO(VkPhysicalDeviceSubgroupProperties, PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
  VkPhysicalDevicePCIBusInfoPropertiesEXT bus =
      *INFO(VkPhysicalDevicePCIBusInfoPropertiesEXT, PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT, .pNext = &subgroups, .pciBus = 77);
  VkPhysicalDeviceProperties2 properties = *INFO(VkPhysicalDeviceProperties2, PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &bus);
  vkGetPhysicalDeviceProperties2(physical, &properties);
  EXPECT(properties.pNext == &bus && bus.pNext == &subgroups && bus.pciBus == 77);
  EXPECT(subgroups.supportedStages == VK_SHADER_STAGE_COMPUTE_BIT);
  printf("subgroups of %u\n", subgroups.subgroupSize);
}

/// The validation layers hold the list to each extension's dependencies.
CASE(every_extension_can_be_enabled) {
  start(NULL, NULL);
  static VkExtensionProperties extensions[256];
  static const char *names[257];
  uint32_t count = COUNT(extensions);
  OK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, extensions));
  for (uint32_t i = 0; i < count; i++) names[i] = extensions[i].extensionName;
  vkDestroyDevice(device, NULL);
  vkDestroyInstance(instance, NULL);
  start(names, NULL);
}

CASE(a_device_gives_only_the_commands_that_were_enabled) {
  start(NAMES("VK_KHR_push_descriptor"), NULL);
  EXPECT(vkGetDeviceProcAddr(device, "vkCmdPipelineBarrier2") && vkGetDeviceProcAddr(device, "vkCmdPushDescriptorSetKHR"));
  EXPECT(!vkGetDeviceProcAddr(device, "vkCmdPipelineBarrier2KHR"));
  // This is from Vulkan 1.4, and the program has asked for 1.3.
  EXPECT(!vkGetDeviceProcAddr(device, "vkCmdPushDescriptorSet"));
  EXPECT(!vkGetDeviceProcAddr(device, "vkGetPhysicalDeviceProperties"));
}

#ifdef VK_VERSION_1_4
CASE(properties_keep_the_arrays_that_the_program_gave) {
  start(NULL, NULL);
  VkImageLayout layouts[2];
  VkPhysicalDeviceVulkan14Properties more = *INFO(VkPhysicalDeviceVulkan14Properties, PHYSICAL_DEVICE_VULKAN_1_4_PROPERTIES,
                                                  .copySrcLayoutCount = 2, .pCopySrcLayouts = layouts);
  vkGetPhysicalDeviceProperties2(physical, INFO(VkPhysicalDeviceProperties2, PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &more));
  EXPECT(more.pCopySrcLayouts == layouts && more.copySrcLayoutCount == 0 && more.pCopyDstLayouts == NULL);
  EXPECT(more.maxPushDescriptors >= 32);
}
#endif

CASE(objects_keep_private_data) {
  start(NULL, NULL);
  VkPrivateDataSlot slot;
  OK(vkCreatePrivateDataSlot(device, INFO(VkPrivateDataSlotCreateInfo, PRIVATE_DATA_SLOT_CREATE_INFO), NULL, &slot));
  uint64_t fences[] = {(uint64_t)make_fence(), (uint64_t)make_fence()}, data[2];
  OK(vkSetPrivateData(device, VK_OBJECT_TYPE_FENCE, fences[0], slot, UINT64_MAX - 1));
  for (int i = 0; i < 2; i++) vkGetPrivateData(device, VK_OBJECT_TYPE_FENCE, fences[i], slot, &data[i]);
  EXPECT_VALUES(uint64_t, data, UINT64_MAX - 1, 0);
}

CASE(a_null_object_of_graphics_can_be_destroyed) {
  start(NULL, NULL);
  vkDestroyFramebuffer(device, VK_NULL_HANDLE, NULL);
  vkDestroyRenderPass(device, VK_NULL_HANDLE, NULL);
  vkDestroySamplerYcbcrConversion(device, VK_NULL_HANDLE, NULL);
  OK(vkDeviceWaitIdle(device));
}
