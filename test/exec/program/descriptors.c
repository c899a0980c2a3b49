// The ways to fill and bind descriptor sets.
#include <stddef.h>

#include "harness.h"

#define DYNAMIC VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC
#define INLINE VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK
#define UNIFORM VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER

/* kernel gather
layout(binding = 0) buffer Result { uint result[]; };
layout(binding = 1) buffer Inputs { uint words[]; } inputs[2];
layout(binding = 2) uniform Constants { uint first, second; };
void main() {
  uint all[] = {inputs[0].words[0], inputs[1].words[0], inputs[1].words.length(), first, second};
  for (int i = 0; i < all.length(); i++) result[i] = all[i];
}
*/
static Kernel gatherer(VkDescriptorType inputs, VkDescriptorType constants, VkDescriptorSetLayoutCreateFlags flags) {
  return make_kernel("gather", (KernelOptions){.bindings = {ONE(STORAGE),
                                                            {.descriptorType = inputs, .descriptorCount = 2},
                                                            {.descriptorType = constants, .descriptorCount = constants == INLINE ? 8 : 1}},
                                               .set_flags = flags});
}

CASE(dynamic_offsets_and_inline_blocks_reach_the_kernel) {
  start(NULL, NULL);
  Kernel kernel = gatherer(DYNAMIC, INLINE, 0);
  Buffer result = ZEROS(5), inputs = WORDS(10, 0, 0, 0, 11, 0, 0, 0, 12, 0, 0, 0, 13, 0, 0);
  VkDescriptorSet set = make_set(kernel, NULL);
  void *block = INFO(VkWriteDescriptorSetInlineUniformBlock, WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK, .dataSize = 4,
                     .pData = &(uint32_t){8});
  VkDescriptorBufferInfo ranges[] = {{inputs.buffer, 0, 4}, {inputs.buffer, 16, 12}};
  UPDATE(WRITE(set, 0, STORAGE, 1, .pBufferInfo = WHOLE(result)), WRITE(set, 1, DYNAMIC, 2, .pBufferInfo = ranges),
         WRITE(set, 2, INLINE, 4, .pNext = block), WRITE(set, 2, INLINE, 4, .pNext = block, .dstArrayElement = 4));
  VkCommandBuffer commands = begin();
  bind(commands, kernel, VK_NULL_HANDLE);
  vkCmdBindDescriptorSets(commands, COMPUTE, kernel.layout, 0, 1, &set, 2, (uint32_t[]){16, 32});
  vkCmdDispatch(commands, 1, 1, 1);
  finish(commands);
  EXPECT_WORDS(result.words, 11, 13, 3, 8, 8);
}

CASE(writes_and_copies_go_on_into_the_next_binding) {
  start(NULL, NULL);
  Kernel kernel = gatherer(STORAGE, UNIFORM, 0);
  Buffer result = ZEROS(5), a = WORDS(1), b = WORDS(2, 0), constants = WORDS(3, 4);
  VkDescriptorSet from = make_set(kernel, NULL), to = make_set(kernel, NULL);
  VkDescriptorBufferInfo ranges[] = {*WHOLE(result), *WHOLE(a), *WHOLE(b)};
  // Vulkan ignores the lists that are for other types, so they may dangle.
  UPDATE(WRITE(from, 0, STORAGE, 3, .pBufferInfo = ranges, .pImageInfo = (void *)8, .pTexelBufferView = (void *)8),
         WRITE(to, 2, UNIFORM, 1, .pBufferInfo = WHOLE(constants)));
  vkUpdateDescriptorSets(device, 0, NULL, 1,
                         INFO(VkCopyDescriptorSet, COPY_DESCRIPTOR_SET, .srcSet = from, .dstSet = to, .descriptorCount = 3));
  VkCommandBuffer commands = begin();
  bind(commands, kernel, to);
  vkCmdDispatch(commands, 1, 1, 1);
  finish(commands);
  EXPECT_WORDS(result.words, 1, 2, 2, 3, 4);
}

typedef struct {
  struct {
    VkDescriptorBufferInfo range;
    char gap[40];
  } inputs[2];
  VkDescriptorBufferInfo result, constants;
} Table;

static VkDescriptorUpdateTemplate template_for(Kernel kernel, VkDescriptorUpdateTemplateType type) {
  VkDescriptorUpdateTemplateEntry entries[] = {
      {2, 0, 1, UNIFORM, offsetof(Table, constants), 0},
      {0, 0, 1, STORAGE, offsetof(Table, result), 0},
      {1, 0, 2, STORAGE, offsetof(Table, inputs), sizeof(Table){0}.inputs[0]},
  };
  VkDescriptorUpdateTemplate template;
  OK(vkCreateDescriptorUpdateTemplate(
      device,
      INFO(VkDescriptorUpdateTemplateCreateInfo, DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, .templateType = type,
           .descriptorUpdateEntryCount = COUNT(entries), .pDescriptorUpdateEntries = entries,
           .descriptorSetLayout = kernel.set_layout, .pipelineBindPoint = COMPUTE, .pipelineLayout = kernel.layout),
      NULL, &template));
  return template;
}

CASE(a_template_fills_a_set) {
  start(NULL, NULL);
  Kernel kernel = gatherer(STORAGE, UNIFORM, 0);
  Buffer result = ZEROS(5);
  Table table = {{{.range = *WHOLE(WORDS(1))}, {.range = *WHOLE(WORDS(2))}}, *WHOLE(result), *WHOLE(WORDS(3, 4))};
  VkDescriptorSet set = make_set(kernel, NULL);
  vkUpdateDescriptorSetWithTemplate(device, set, template_for(kernel, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET), &table);
  VkCommandBuffer commands = begin();
  bind(commands, kernel, set);
  vkCmdDispatch(commands, 1, 1, 1);
  finish(commands);
  EXPECT_WORDS(result.words, 1, 2, 1, 3, 4);
}

CASE(pushed_descriptors_build_on_earlier_ones) {
  start(NAMES("VK_KHR_push_descriptor"), NULL);
  Kernel kernel = gatherer(STORAGE, UNIFORM, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR);
  Buffer first = ZEROS(5), second = ZEROS(5);
  Table table = {{{.range = *WHOLE(WORDS(1))}, {.range = *WHOLE(WORDS(2))}}, *WHOLE(first), *WHOLE(WORDS(3, 4))};
  VkCommandBuffer commands = begin();
  bind(commands, kernel, VK_NULL_HANDLE);
  EXTENSION(vkCmdPushDescriptorSetWithTemplateKHR)(
      commands, template_for(kernel, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR), kernel.layout, 0, &table);
  memset(&table, 0xff, sizeof table);
  vkCmdDispatch(commands, 1, 1, 1);
  barrier(commands);
  VkWriteDescriptorSet writes[] = {WRITE(VK_NULL_HANDLE, 0, STORAGE, 1, .pBufferInfo = WHOLE(second)),
                                   WRITE(VK_NULL_HANDLE, 1, STORAGE, 1, .pBufferInfo = WHOLE(WORDS(5, 0, 0)), .dstArrayElement = 1)};
  EXTENSION(vkCmdPushDescriptorSetKHR)(commands, COMPUTE, kernel.layout, 0, 2, writes);
  vkCmdDispatch(commands, 1, 1, 1);
  finish(commands);
  EXPECT_WORDS(first.words, 1, 2, 1, 3, 4);
  EXPECT_WORDS(second.words, 1, 5, 3, 3, 4);
}

/* kernel bindless
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 3) in;
layout(binding = 0) buffer Indices { uint indices[]; };
layout(binding = 1) buffer Inputs { uint word; } inputs[];
void main() { indices[gl_LocalInvocationIndex] = inputs[nonuniformEXT(indices[gl_LocalInvocationIndex])].word; }
*/
CASE(an_array_may_have_gaps_nulls_and_late_writes) {
  start(NAMES("VK_EXT_robustness2"), INFO(VkPhysicalDeviceRobustness2FeaturesEXT, PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT));
  VkDescriptorBindingFlags flags[] = {0, VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT | VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                                             VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT};
  Kernel kernel = make_kernel("bindless", (KernelOptions){.bindings = {ONE(STORAGE), {.descriptorType = STORAGE, .descriptorCount = 5000}},
                                                          .binding_flags = flags,
                                                          .set_flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT});
  VkDescriptorSet set = make_set(kernel, INFO(VkDescriptorSetVariableDescriptorCountAllocateInfo,
                                              DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO, .descriptorSetCount = 1,
                                              .pDescriptorCounts = &(uint32_t){40}));
  Buffer indices = WORDS(39, 5, 2), gone = WORDS(0), null = {0};
  UPDATE(WRITE(set, 0, STORAGE, 1, .pBufferInfo = WHOLE(indices)), WRITE(set, 1, STORAGE, 1, .pBufferInfo = WHOLE(gone)),
         WRITE(set, 1, STORAGE, 1, .pBufferInfo = WHOLE(null), .dstArrayElement = 5),
         WRITE(set, 1, STORAGE, 1, .pBufferInfo = WHOLE(WORDS(22)), .dstArrayElement = 2));
  vkDestroyBuffer(device, gone.buffer, NULL);
  VkCommandBuffer commands = begin();
  bind(commands, kernel, set);
  vkCmdDispatch(commands, 1, 1, 1);
  UPDATE(WRITE(set, 1, STORAGE, 1, .pBufferInfo = WHOLE(WORDS(77)), .dstArrayElement = 39));
  finish(commands);
  EXPECT_WORDS(indices.words, 77, 0, 22);
}

CASE(a_pool_runs_out_and_is_reset) {
  start(NULL, NULL);
  Kernel kernel = gatherer(STORAGE, UNIFORM, 0);
  VkDescriptorPool pool;
  OK(vkCreateDescriptorPool(device,
                            INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 2,
                                 .pPoolSizes = (VkDescriptorPoolSize[]){{STORAGE, 9}, {UNIFORM, 9}}),
                            NULL, &pool));
  VkDescriptorSetAllocateInfo info = *INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool,
                                           .descriptorSetCount = 1, .pSetLayouts = &kernel.set_layout);
  VkDescriptorSet set;
  OK(vkAllocateDescriptorSets(device, &info, &set));
  EXPECT(vkAllocateDescriptorSets(device, &info, &set) == VK_ERROR_OUT_OF_POOL_MEMORY && set == VK_NULL_HANDLE);
  OK(vkResetDescriptorPool(device, pool, 0));
  OK(vkAllocateDescriptorSets(device, &info, &set));
}
