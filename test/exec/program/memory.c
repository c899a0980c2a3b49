// Memory, buffers and their addresses.
#include "harness.h"

CASE(transfers_pass_through_memory_that_the_host_cannot_see) {
  start(NULL, NULL);
  Buffer staging = WORDS(1, 2, 3, 4), result = ZEROS(8);
  VkBuffer local = unbound_buffer(34, 0);
  OK(vkBindBufferMemory(device, local, allocate(4096, false), 1024));
  VkCommandBuffer commands = begin();
  vkCmdFillBuffer(commands, local, 0, VK_WHOLE_SIZE, 0x01020304);
  barrier(commands);
  vkCmdCopyBuffer(commands, staging.buffer, local, 2, (VkBufferCopy[]){{0, 4, 4}, {8, 12, 8}});
  vkCmdUpdateBuffer(commands, local, 24, 4, &(uint32_t){9});
  barrier(commands);
  vkCmdCopyBuffer2(commands, INFO(VkCopyBufferInfo2, COPY_BUFFER_INFO_2, .srcBuffer = local, .dstBuffer = result.buffer,
                                  .regionCount = 1, .pRegions = INFO(VkBufferCopy2, BUFFER_COPY_2, .size = 32)));
  finish(commands);
  EXPECT_WORDS(result.words, 0x01020304, 1, 0x01020304, 3, 4, 0x01020304, 9, 0x01020304);
}

/* kernel twice
layout(binding = 0) buffer Data { uint values[]; };
void main() { values[gl_GlobalInvocationID.x] *= 2; }
*/
CASE(a_large_mapping_stays_coherent_between_submits) {
  start(NULL, NULL);
  const VkDeviceSize size = 1 << 30, offset = size - 4096;
  VkDeviceMemory memory = allocate(size, true);
  Buffer part = {.buffer = unbound_buffer(8, 0)};
  OK(vkBindBufferMemory(device, part.buffer, memory, offset));
  OK(vkMapMemory(device, memory, offset - 4, VK_WHOLE_SIZE, 0, (void **)&part.words));
  memcpy(part.words, (uint32_t[]){1, 2, 3, 4}, 16);
  VkCommandBuffer commands = begin();
  bind_with(commands, make_kernel("twice", (KernelOptions){.bindings = {ONE(STORAGE)}}), part);
  vkCmdDispatch(commands, 2, 1, 1);
  finish(commands);
  EXPECT_WORDS(part.words, 1, 4, 6, 4);
  part.words[1] = 50;
  OK(submit(commands, VK_NULL_HANDLE));
  OK(vkDeviceWaitIdle(device));
  EXPECT_WORDS(part.words, 1, 100, 12, 4);
}

/* kernel follow
#extension GL_EXT_buffer_reference : require
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
layout(buffer_reference, buffer_reference_align = 8) buffer List { Word words[]; };
layout(push_constant) uniform Push { List list; Word sum; };
void main() { sum.value = list.words[0].value + list.words[1].value; }
*/
CASE(addresses_take_offsets_and_can_be_stored) {
  start(NULL, NULL);
  Buffer a = WORDS(1, 20, 300), b = WORDS(4000, 50000), sums = ZEROS(3);
  Buffer list = VALUES(VkDeviceAddress, 0, a.address + 8, b.address + 4);
  Kernel kernel = make_kernel("follow", (KernelOptions){0});
  VkCommandBuffer commands = begin();
  bind(commands, kernel, VK_NULL_HANDLE);
  PUSH(commands, kernel, VkDeviceAddress, list.address + 8, sums.address + 4);
  vkCmdDispatch(commands, 1, 1, 1);
  finish(commands);
  EXPECT_WORDS(sums.words, 0, 50300, 0);
}

CASE(the_whole_heap_can_be_allocated_again_and_again) {
  start(NULL, NULL);
  VkPhysicalDeviceMemoryProperties properties;
  vkGetPhysicalDeviceMemoryProperties(physical, &properties);
  VkDeviceMemory parts[16];
  const VkDeviceSize part = properties.memoryHeaps[0].size / COUNT(parts) >> 16 << 16;
  for (int round = 0; round < 3; round++) {
    for (size_t i = 0; i < COUNT(parts); i++) EXPECT(parts[i] = allocate(part, (i + round) % 2));
    EXPECT(!allocate(part, false));
    for (size_t i = 0; i < COUNT(parts); i++) vkFreeMemory(device, parts[i], NULL);
  }
}

CASE(buffers_that_share_memory_see_each_others_writes) {
  start(NULL, NULL);
  Buffer whole = ZEROS(32), tail = {.buffer = unbound_buffer(8, 0)};
  OK(vkBindBufferMemory(device, tail.buffer, whole.memory, 64));
  VkMappedMemoryRange *range = INFO(VkMappedMemoryRange, MAPPED_MEMORY_RANGE, .memory = whole.memory, .size = VK_WHOLE_SIZE);
  whole.words[16] = 3, whole.words[17] = 5, whole.words[18] = 7;
  OK(vkFlushMappedMemoryRanges(device, 1, range));
  Kernel kernel = make_kernel("twice", (KernelOptions){.bindings = {ONE(STORAGE)}});
  VkCommandBuffer commands = begin();
  bind_with(commands, kernel, tail);
  vkCmdDispatch(commands, 2, 1, 1);
  barrier(commands);
  bind_with(commands, kernel, whole);
  vkCmdDispatch(commands, 32, 1, 1);
  finish(commands);
  OK(vkInvalidateMappedMemoryRanges(device, 1, range));
  EXPECT_WORDS(whole.words + 16, 12, 20, 14);
}
