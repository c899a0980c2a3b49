// Commands that touch the same buffers. A case whose name starts with `wrong` lacks a barrier, and the others do not.
#include "../program/harness.h"

/* kernel store
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint values[]; };
layout(push_constant) uniform Push { uint first, step; };
void main() { values[first + step * gl_LocalInvocationIndex] = 1; }
*/
/* kernel load
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint values[]; };
layout(push_constant) uniform Push { uint first, step; };
void main() { if (values[first + step * gl_LocalInvocationIndex] == 7) values[1000 + gl_LocalInvocationIndex] = 0; }
*/
/* kernel count
layout(binding = 0) buffer Data { uint values[]; };
void main() { atomicAdd(values[0], 1); }
*/
/* kernel coherent
layout(binding = 0) coherent buffer Data { uint values[]; };
void main() { values[0]++; }
*/
/* kernel pointed
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Words { uint words[]; };
layout(push_constant) uniform Push { Words target; };
void main() { target.words[2] = 1; }
*/
#define SHADER VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT
#define TRANSFER VK_PIPELINE_STAGE_TRANSFER_BIT
#define INDIRECT VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT
#define READS VK_ACCESS_SHADER_READ_BIT
#define WRITES VK_ACCESS_SHADER_WRITE_BIT
#define MEMORY(from, to) INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = from, .dstAccessMask = to)

static Buffer data;
static VkCommandBuffer commands;

static void dispatch(const char *name, uint32_t first, uint32_t step) {
  Kernel kernel = make_kernel(name, (KernelOptions){.bindings = {ONE(STORAGE)}});
  bind_with(commands, kernel, data);
  PUSH(commands, kernel, uint32_t, first, step);
  vkCmdDispatch(commands, 1, 1, 1);
}

static void store(void) { dispatch("store", 0, 1); }
static void load(void) { dispatch("load", 0, 1); }
static void fill(uint32_t word) { vkCmdFillBuffer(commands, data.buffer, 4 * word, 4, 0); }

static void between(VkPipelineStageFlags from, VkAccessFlags written, VkPipelineStageFlags to, VkAccessFlags used) {
  vkCmdPipelineBarrier(commands, from, to, 0, 1, MEMORY(written, used), 0, NULL, 0, NULL);
}

static void on_words(uint32_t first, uint32_t count) {
  void *part = INFO(VkBufferMemoryBarrier2, BUFFER_MEMORY_BARRIER_2, .srcStageMask = SHADER, .dstStageMask = SHADER,
                    .srcAccessMask = VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT, .dstAccessMask = VK_ACCESS_2_SHADER_STORAGE_READ_BIT,
                    .buffer = data.buffer, .offset = 4 * first, .size = 4 * count);
  vkCmdPipelineBarrier2(commands, INFO(VkDependencyInfo, DEPENDENCY_INFO, .bufferMemoryBarrierCount = 1, .pBufferMemoryBarriers = part));
}

/// Submits what has been recorded, with no barrier at its end, and begins again.
static void flush(VkSemaphore waited, VkSemaphore signalled, VkFence fence) {
  OK(vkEndCommandBuffer(commands));
  OK(vkQueueSubmit(queue, 1,
                   INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands,
                        .waitSemaphoreCount = !!waited, .pWaitSemaphores = &waited, .pWaitDstStageMask = &(VkFlags){SHADER},
                        .signalSemaphoreCount = !!signalled, .pSignalSemaphores = &signalled),
                   fence));
  commands = begin();
}

static VkEvent set_event(void) {
  VkEvent event;
  OK(vkCreateEvent(device, INFO(VkEventCreateInfo, EVENT_CREATE_INFO), NULL, &event));
  vkCmdSetEvent(commands, event, SHADER);
  return event;
}

static void wait_for(VkEvent event) {
  vkCmdWaitEvents(commands, 1, &event, SHADER, SHADER, 1, MEMORY(WRITES, READS), 0, NULL, 0, NULL);
}

static void dispatch_indirect(void) {
  bind_with(commands, make_kernel("count", (KernelOptions){.bindings = {ONE(STORAGE)}}), data);
  vkCmdDispatchIndirect(commands, data.buffer, 0);
}

/// Copies every other word of the first 64.
static void gather(void) {
  VkBufferCopy regions[32];
  for (uint32_t i = 0; i < COUNT(regions); i++) regions[i] = (VkBufferCopy){8 * i, 4 * i, 4};
  vkCmdCopyBuffer(commands, data.buffer, ZEROS(32).buffer, COUNT(regions), regions);
}

#define RECORD(name, ...) \
  CASE(name) { \
    start(NULL, NULL); \
    data = ZEROS(1024); \
    commands = begin(); \
    __VA_ARGS__; \
    finish(commands); \
  }

RECORD(wrong_read_after_write, store(), dispatch("load", 3, 1))
RECORD(wrong_write_after_read, load(), store())
RECORD(wrong_write_after_write, store(), store(), store())
RECORD(wrong_order_without_visibility, store(), between(SHADER, 0, SHADER, 0), load())
RECORD(wrong_stage, fill(1), between(SHADER, WRITES, SHADER, READS), load())
RECORD(wrong_range, store(), on_words(0, 2), load())
RECORD(wrong_broken_chain, store(), between(SHADER, WRITES, TRANSFER, 0), between(INDIRECT, 0, SHADER, READS), load())
RECORD(wrong_copy, dispatch("store", 5, 1), gather())
RECORD(wrong_transfers, fill(2), gather())
RECORD(wrong_indirect, store(), between(SHADER, WRITES, SHADER, READS | WRITES), dispatch_indirect())
RECORD(wrong_next_submission, store(), flush(0, 0, 0), load())
RECORD(wrong_write_after_event, VkEvent event = set_event(); store(), wait_for(event), load())
RECORD(wrong_coherent, dispatch("coherent", 0, 0), dispatch("coherent", 0, 0))
RECORD(wrong_address, dispatch("pointed", data.address, data.address >> 32), load())

RECORD(usual_barrier, store(), between(SHADER, WRITES, SHADER, READS), load())
RECORD(reads_only, load(), load(), gather())
RECORD(interleaved_words, dispatch("store", 0, 2), dispatch("store", 1, 2), dispatch("load", 8, 1))
RECORD(words_that_a_copy_skips, dispatch("store", 1, 2), gather())
RECORD(order_after_a_read, load(), between(SHADER, 0, SHADER, 0), store())
RECORD(two_ranges, store(), on_words(0, 2), on_words(2, 2), load())
RECORD(chain, store(), between(SHADER, WRITES, TRANSFER, 0), between(TRANSFER, 0, SHADER, READS), load())
RECORD(atomics, dispatch("count", 0, 0), dispatch("count", 0, 0))
RECORD(coherent_in_order, dispatch("coherent", 0, 0), between(SHADER, 0, SHADER, 0), dispatch("coherent", 0, 0))
RECORD(indirect, store(), between(SHADER, WRITES, INDIRECT | SHADER, VK_ACCESS_INDIRECT_COMMAND_READ_BIT | READS | WRITES),
       dispatch_indirect())
RECORD(event, store(), wait_for(set_event()), load())
RECORD(barrier_in_next_submission, store(), flush(0, 0, 0), between(SHADER, WRITES, SHADER, READS), load())
RECORD(idle_queue, store(), flush(0, 0, 0), vkQueueWaitIdle(queue), load())
RECORD(fence, VkFence fence = make_fence(); store(), flush(0, 0, fence); while (vkGetFenceStatus(device, fence)); load())
RECORD(semaphore, VkSemaphore own; vkCreateSemaphore(device, INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO), NULL, &own);
       store(), flush(0, own, 0), load(), flush(own, 0, 0))
