// Images, samplers and texel buffers.
#include "harness.h"

#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define COLOR VK_IMAGE_ASPECT_COLOR_BIT
#define SAMPLED VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
#define EVERYTHING ((VkImageSubresourceRange){COLOR, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS})

typedef struct {
  VkImage image;
  VkDeviceMemory memory;
} Image;

/// It is ready for any use once `commands` has come this far.
static Image make_image(VkCommandBuffer commands, VkFormat format, VkExtent3D extent, uint32_t levels, uint32_t layers,
                        VkImageTiling tiling) {
  VkImageCreateInfo info = *INFO(
      VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = extent.depth > 1 ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
      .format = format, .extent = extent, .mipLevels = levels, .arrayLayers = layers, .samples = 1, .tiling = tiling,
      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT);
  Image own;
  OK(vkCreateImage(device, &info, NULL, &own.image));
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device, own.image, &needs);
  own.memory = allocate(needs.size, tiling == VK_IMAGE_TILING_LINEAR);
  OK(vkBindImageMemory(device, own.image, own.memory, 0));
  VkImageMemoryBarrier2 change = *INFO(VkImageMemoryBarrier2, IMAGE_MEMORY_BARRIER_2, .newLayout = GENERAL, .image = own.image,
                                       .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, .subresourceRange = EVERYTHING,
                                       .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT);
  vkCmdPipelineBarrier2(commands, INFO(VkDependencyInfo, DEPENDENCY_INFO, .imageMemoryBarrierCount = 1, .pImageMemoryBarriers = &change));
  return own;
}

static VkImageViewCreateInfo view_of(Image image, VkFormat format) {
  return *INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = image.image, .viewType = VK_IMAGE_VIEW_TYPE_2D,
               .format = format, .subresourceRange = EVERYTHING);
}

static VkDescriptorImageInfo describe(VkImageViewCreateInfo view, VkSampler sampler) {
  VkDescriptorImageInfo info = {sampler, VK_NULL_HANDLE, GENERAL};
  OK(vkCreateImageView(device, &view, NULL, &info.imageView));
  return info;
}

CASE(boxes_of_texels_are_cleared_and_copied) {
  start(NULL, NULL);
  VkCommandBuffer commands = begin();
  Image layers = make_image(commands, VK_FORMAT_R8_UINT, (VkExtent3D){6, 4, 1}, 2, 3, VK_IMAGE_TILING_OPTIMAL);
  Image volume = make_image(commands, VK_FORMAT_R8_UINT, (VkExtent3D){3, 2, 2}, 1, 1, VK_IMAGE_TILING_OPTIMAL);
  // Two layers of 2 x 1, in rows of 3 and slices of 2 rows.
  Buffer input = VALUES(uint8_t, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 3, 4), result = ZEROS(3);
  vkCmdClearColorImage(commands, layers.image, GENERAL, &(VkClearColorValue){.uint32 = {9}}, 1, &EVERYTHING);
  barrier(commands);
  vkCmdCopyBufferToImage(commands, input.buffer, layers.image, GENERAL, 1,
                         &(VkBufferImageCopy){4, 3, 2, {COLOR, 1, 1, 2}, {1, 1, 0}, {2, 1, 1}});
  barrier(commands);
  vkCmdCopyImage(commands, layers.image, GENERAL, volume.image, GENERAL, 1,
                 &(VkImageCopy){{COLOR, 1, 1, 2}, {0, 0, 0}, {COLOR, 0, 0, 1}, {0, 0, 0}, {3, 2, 2}});
  barrier(commands);
  vkCmdCopyImageToBuffer(commands, volume.image, GENERAL, result.buffer, 1,
                         &(VkBufferImageCopy){0, 0, 0, {COLOR, 0, 0, 1}, {0, 0, 0}, {3, 2, 2}});
  finish(commands);
  EXPECT_VALUES(uint8_t, result.bytes, 9, 9, 9, 9, 1, 2, 9, 9, 9, 9, 3, 4);
}

/* kernel resample
layout(binding = 0) uniform sampler2D smoothed;
layout(binding = 1) uniform texture2D plain;
layout(binding = 2) uniform sampler bordered;
layout(binding = 3, rg32f) uniform image2D result;
void main() {
  imageStore(result, ivec2(0, 0), textureLod(smoothed, vec2(0.5), 0));
  imageStore(result, ivec2(1, 0), textureLod(smoothed, vec2(0.5), 1));
  imageStore(result, ivec2(0, 1), textureLod(sampler2D(plain, bordered), vec2(0.75, 0.25), 0));
  imageStore(result, ivec2(1, 1), textureLod(sampler2D(plain, bordered), vec2(2), 0));
}
*/
CASE(a_kernel_samples_views_into_a_linear_image) {
  start(NULL, NULL);
  VkSampler smooth, bordered;
  OK(vkCreateSampler(device,
                     INFO(VkSamplerCreateInfo, SAMPLER_CREATE_INFO, .magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR,
                          .maxLod = VK_LOD_CLAMP_NONE),
                     NULL, &smooth));
  OK(vkCreateSampler(device,
                     INFO(VkSamplerCreateInfo, SAMPLER_CREATE_INFO, .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                          .borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE),
                     NULL, &bordered));
  Kernel kernel = make_kernel("resample", (KernelOptions){.bindings = {
      {.descriptorType = SAMPLED, .descriptorCount = 1, .pImmutableSamplers = &smooth},
      ONE(VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE), ONE(VK_DESCRIPTOR_TYPE_SAMPLER), ONE(VK_DESCRIPTOR_TYPE_STORAGE_IMAGE)}});
  VkCommandBuffer commands = begin();
  Image source = make_image(commands, VK_FORMAT_R32_SFLOAT, (VkExtent3D){2, 2, 1}, 2, 1, VK_IMAGE_TILING_OPTIMAL);
  Image result = make_image(commands, VK_FORMAT_R32G32_SFLOAT, (VkExtent3D){2, 2, 1}, 1, 1, VK_IMAGE_TILING_LINEAR);
  vkCmdCopyBufferToImage(commands, VALUES(float, 1, 2, 3, 6, 50).buffer, source.image, GENERAL, 2,
                         (VkBufferImageCopy[]){{0, 0, 0, {COLOR, 0, 0, 1}, {0, 0, 0}, {2, 2, 1}},
                                               {16, 0, 0, {COLOR, 1, 0, 1}, {0, 0, 0}, {1, 1, 1}}});
  barrier(commands);
  VkImageViewCreateInfo swizzled = view_of(source, VK_FORMAT_R32_SFLOAT);
  swizzled.components = (VkComponentMapping){.r = VK_COMPONENT_SWIZZLE_ONE, .g = VK_COMPONENT_SWIZZLE_R};
  VkDescriptorImageInfo infos[] = {describe(swizzled, VK_NULL_HANDLE), describe(view_of(source, VK_FORMAT_R32_SFLOAT), bordered),
                                   describe(view_of(result, VK_FORMAT_R32G32_SFLOAT), VK_NULL_HANDLE)};
  VkDescriptorSet set = make_set(kernel, NULL);
  UPDATE(WRITE(set, 0, SAMPLED, 1, .pImageInfo = &infos[0]),
         WRITE(set, 1, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 1, .pImageInfo = &infos[1]),
         WRITE(set, 2, VK_DESCRIPTOR_TYPE_SAMPLER, 1, .pImageInfo = &infos[1]),
         WRITE(set, 3, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, .pImageInfo = &infos[2]));
  bind(commands, kernel, set);
  vkCmdDispatch(commands, 1, 1, 1);
  finish(commands);
  VkSubresourceLayout layout;
  vkGetImageSubresourceLayout(device, result.image, &(VkImageSubresource){COLOR, 0, 0}, &layout);
  char *texels;
  OK(vkMapMemory(device, result.memory, layout.offset, layout.size, 0, (void **)&texels));
  EXPECT_VALUES(float, texels, 1, 3, 1, 50);
  EXPECT_VALUES(float, texels + layout.rowPitch, 2, 0, 1, 0);
}

/* kernel texels
layout(binding = 0) uniform samplerBuffer levels;
layout(binding = 1, r32ui) uniform uimageBuffer counts;
void main() { imageAtomicAdd(counts, int(texelFetch(levels, int(gl_WorkGroupID.x)).r), 1u); }
*/
CASE(texel_buffers_convert_and_count) {
  start(NULL, NULL);
  Kernel kernel = make_kernel("texels", (KernelOptions){.bindings = {ONE(VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER),
                                                                     ONE(VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER)}});
  Buffer levels = VALUES(uint8_t, 255, 0, 255, 255), counts = ZEROS(6);
  VkBufferView views[2];
  OK(vkCreateBufferView(device, INFO(VkBufferViewCreateInfo, BUFFER_VIEW_CREATE_INFO, .buffer = levels.buffer,
                                     .format = VK_FORMAT_R8_UNORM, .range = VK_WHOLE_SIZE), NULL, &views[0]));
  OK(vkCreateBufferView(device, INFO(VkBufferViewCreateInfo, BUFFER_VIEW_CREATE_INFO, .buffer = counts.buffer,
                                     .format = VK_FORMAT_R32_UINT, .offset = 16, .range = 8), NULL, &views[1]));
  VkDescriptorSet set = make_set(kernel, NULL);
  UPDATE(WRITE(set, 0, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 1, .pTexelBufferView = &views[0]),
         WRITE(set, 1, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, 1, .pTexelBufferView = &views[1]));
  VkCommandBuffer commands = begin();
  bind(commands, kernel, set);
  vkCmdDispatch(commands, 4, 1, 1);
  finish(commands);
  EXPECT_WORDS(counts.words, 0, 0, 0, 0, 1, 3);
}
