// Dispatches with a fault that only the right inputs show, for `--save`.
#include "../program/harness.h"

/* kernel lookup
layout(constant_id = 3) const int BIAS = 0;
layout(binding = 0) buffer Data { uint index; };
layout(push_constant) uniform Push { vec2 scale; int step; };
shared uint table[8];
void main() {
  uint at = uint(index * scale.y) + step + BIAS;
  index = 0;
  table[at] = 1;
  index = table[0] * 0;
}
*/
static void look_up(uint32_t first_group) {
  start(NULL, NULL);
  VkSpecializationInfo spec = {1, &(VkSpecializationMapEntry){3, 0, 4}, 4, &(int){-2}};
  Kernel kernel = make_kernel(
      "lookup", (KernelOptions){.bindings = {ONE(STORAGE)}, .spec = &spec, .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT});
  VkCommandBuffer commands = begin();
  bind_with(commands, kernel, WORDS(10));
  PUSH(commands, kernel, uint32_t, 0, 0x40200000, 100);
  vkCmdDispatchBase(commands, first_group, 0, 0, 1, 1, 1);
  finish(commands);
}

CASE(constants) { look_up(0); }

CASE(first_group) { look_up(1); }

/* kernel shifted
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };
void main() { target[gl_LocalInvocationIndex] = source[gl_LocalInvocationIndex] + 1; }
*/
CASE(aliases) {
  start(NULL, NULL);
  Kernel kernel = make_kernel("shifted", (KernelOptions){.bindings = {ONE(STORAGE), ONE(STORAGE)}});
  VkDescriptorSet set = make_set(kernel, NULL);
  Buffer data = ZEROS(16);
  UPDATE(WRITE(set, 0, STORAGE, 1, .pBufferInfo = &(VkDescriptorBufferInfo){data.buffer, 16, 32}),
         WRITE(set, 1, STORAGE, 1, .pBufferInfo = &(VkDescriptorBufferInfo){data.buffer, 32, 32}));
  VkCommandBuffer commands = begin();
  bind(commands, kernel, set);
  vkCmdDispatch(commands, 1, 1, 1);
  finish(commands);
}

/* kernel pushed
#extension GL_EXT_buffer_reference : require
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint words[]; };
layout(push_constant) uniform Push { Words target; };
void main() { target.words[target.words[0]] = 1; }
*/
/* kernel stored
#extension GL_EXT_buffer_reference : require
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint words[]; };
layout(binding = 0) buffer Data { Words target; uint result; };
shared uint table[8];
void main() {
  uint at = target.words[0];
  table[0] = 0;
  result = table[at];
}
*/
static void follow(const char *name) {
  start(NULL, NULL);
  Kernel kernel = make_kernel(name, (KernelOptions){.bindings = {ONE(STORAGE)}});
  VkDeviceAddress address = WORDS(0, 77, 0).address + 4;
  VkCommandBuffer commands = begin();
  bind_with(commands, kernel, VALUES(uint64_t, address, 0));
  PUSH(commands, kernel, uint64_t, address);
  vkCmdDispatch(commands, 1, 1, 1);
  finish(commands);
}

CASE(pushed_address) { follow("pushed"); }

CASE(stored_address) { follow("stored"); }

/* kernel sampled
layout(binding = 0) uniform usampler2D picture;
layout(binding = 1) buffer Data { uint result; };
shared uint table[8];
void main() {
  table[0] = 0;
  result = table[textureLod(picture, vec2(1.25), 0).r];
}
*/
CASE(image) {
  start(NULL, NULL);
  VkImage image;
  VkImageView view;
  VkSampler sampler;
  VkFormat format = VK_FORMAT_R8G8_UINT;
  OK(vkCreateImage(device,
                   INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = format,
                        .extent = {8, 4, 1}, .mipLevels = 3, .arrayLayers = 2, .samples = 1,
                        .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT),
                   NULL, &image));
  OK(vkBindImageMemory(device, image, allocate(4096, false), 0));
  VkImageSubresourceRange part = {VK_IMAGE_ASPECT_COLOR_BIT, 1, 2, 1, 1};
  OK(vkCreateImageView(device,
                       INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = image, .viewType = VK_IMAGE_VIEW_TYPE_2D,
                            .format = format, .components = {VK_COMPONENT_SWIZZLE_G}, .subresourceRange = part),
                       NULL, &view));
  OK(vkCreateSampler(device, INFO(VkSamplerCreateInfo, SAMPLER_CREATE_INFO), NULL, &sampler));
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  Kernel kernel = make_kernel("sampled", (KernelOptions){.bindings = {ONE(type), ONE(STORAGE)}});
  VkDescriptorSet set = make_set(kernel, NULL);
  Buffer result = ZEROS(1);
  UPDATE(WRITE(set, 0, type, 1, .pImageInfo = &(VkDescriptorImageInfo){sampler, view, VK_IMAGE_LAYOUT_GENERAL}),
         WRITE(set, 1, STORAGE, 1, .pBufferInfo = WHOLE(result)));
  VkCommandBuffer commands = begin();
  vkCmdClearColorImage(commands, image, VK_IMAGE_LAYOUT_GENERAL, &(VkClearColorValue){.uint32 = {1, 42}}, 1, &part);
  barrier(commands);
  bind(commands, kernel, set);
  vkCmdDispatch(commands, 1, 1, 1);
  finish(commands);
}
