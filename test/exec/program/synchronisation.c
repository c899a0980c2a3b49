// Fences, semaphores, events, timestamps, and programs with several threads or processes.
#include <pthread.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "harness.h"

#define MILLISECOND 1000000
#define ALL_COMMANDS VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT
#define AT(own, number) INFO(VkSemaphoreSubmitInfo, SEMAPHORE_SUBMIT_INFO, .semaphore = own, .value = number, .stageMask = ALL_COMMANDS)

static uint64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000ull + time.tv_nsec;
}

static VkSemaphore make_semaphore(VkSemaphoreType type, uint64_t value) {
  void *kind = INFO(VkSemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO, .semaphoreType = type, .initialValue = value);
  VkSemaphore semaphore;
  OK(vkCreateSemaphore(device, INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO, .pNext = kind), NULL, &semaphore));
  return semaphore;
}

static void signal_timeline(VkSemaphore semaphore, uint64_t value) {
  OK(vkSignalSemaphore(device, INFO(VkSemaphoreSignalInfo, SEMAPHORE_SIGNAL_INFO, .semaphore = semaphore, .value = value)));
}

static VkResult wait_for(VkSemaphore semaphore, uint64_t value, uint64_t timeout) {
  return vkWaitSemaphores(
      device, INFO(VkSemaphoreWaitInfo, SEMAPHORE_WAIT_INFO, .semaphoreCount = 1, .pSemaphores = &semaphore, .pValues = &value), timeout);
}

/// Submits a copy of one word of the buffer to the next.
static void pass_on(VkQueue to, Buffer buffer, uint32_t index, VkSemaphoreSubmitInfo *wait, VkSemaphoreSubmitInfo *signal) {
  VkCommandBuffer commands = begin_in(to == transfer_queue, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  vkCmdCopyBuffer(commands, buffer.buffer, buffer.buffer, 1, &(VkBufferCopy){4 * index, 4 * index + 4, 4});
  end(commands);
  OK(vkQueueSubmit2(to, 1,
                    INFO(VkSubmitInfo2, SUBMIT_INFO_2, .waitSemaphoreInfoCount = 1, .pWaitSemaphoreInfos = wait,
                         .signalSemaphoreInfoCount = 1, .pSignalSemaphoreInfos = signal, .commandBufferInfoCount = 1,
                         .pCommandBufferInfos = INFO(VkCommandBufferSubmitInfo, COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = commands)),
                    VK_NULL_HANDLE));
}

CASE(fences_time_out_signal_and_reset) {
  start(NULL, NULL);
  VkFence fences[] = {make_fence(), make_fence()};
  uint64_t before = now();
  EXPECT(vkWaitForFences(device, 1, fences, VK_TRUE, 5 * MILLISECOND) == VK_TIMEOUT && now() - before >= 5 * MILLISECOND);
  EXPECT(vkGetFenceStatus(device, fences[1]) == VK_NOT_READY);
  OK(vkQueueSubmit(queue, 0, NULL, fences[1]));
  OK(vkWaitForFences(device, 2, fences, VK_FALSE, UINT64_MAX));
  EXPECT(vkWaitForFences(device, 2, fences, VK_TRUE, 0) == VK_TIMEOUT);
  OK(vkGetFenceStatus(device, fences[1]));
  OK(vkResetFences(device, 2, fences));
  EXPECT(vkGetFenceStatus(device, fences[1]) == VK_NOT_READY);
}

CASE(semaphores_order_queues_whatever_the_order_of_submits) {
  start(NULL, NULL);
  const uint64_t first = 1ull << 60;
  VkSemaphore timeline = make_semaphore(VK_SEMAPHORE_TYPE_TIMELINE, first), binary = make_semaphore(VK_SEMAPHORE_TYPE_BINARY, 0);
  Buffer words = ZEROS(5);
  pass_on(second_queue, words, 1, AT(timeline, first + 2), AT(timeline, first + 3));
  pass_on(transfer_queue, words, 0, AT(timeline, first + 1), AT(timeline, first + 2));
  EXPECT(wait_for(timeline, first + 2, MILLISECOND) == VK_TIMEOUT);
  words.words[0] = 7;
  signal_timeline(timeline, first + 1);
  pass_on(queue, words, 2, AT(timeline, first + 3), AT(binary, 0));
  pass_on(transfer_queue, words, 3, AT(binary, 0), AT(timeline, first + 9));
  OK(wait_for(timeline, first + 4, UINT64_MAX));
  uint64_t value;
  OK(vkGetSemaphoreCounterValue(device, timeline, &value));
  EXPECT(value == first + 9);
  EXPECT_WORDS(words.words, 7, 7, 7, 7, 7);
}

CASE(events_pass_between_the_host_and_a_queue) {
  start(NULL, NULL);
  VkEvent gate, reached;
  OK(vkCreateEvent(device, INFO(VkEventCreateInfo, EVENT_CREATE_INFO), NULL, &gate));
  OK(vkCreateEvent(device, INFO(VkEventCreateInfo, EVENT_CREATE_INFO), NULL, &reached));
  Buffer words = ZEROS(2);
  VkCommandBuffer commands = begin();
  vkCmdWaitEvents(commands, 1, &gate, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, NULL, 0, NULL, 0, NULL);
  vkCmdCopyBuffer(commands, words.buffer, words.buffer, 1, &(VkBufferCopy){0, 4, 4});
  barrier(commands);
  vkCmdResetEvent(commands, gate, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  vkCmdSetEvent(commands, reached, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  end(commands);
  words.words[0] = 7;
  OK(vkSetEvent(device, gate));
  EXPECT(vkGetEventStatus(device, gate) == VK_EVENT_SET && vkGetEventStatus(device, reached) == VK_EVENT_RESET);
  OK(submit(commands, VK_NULL_HANDLE));
  while (vkGetEventStatus(device, reached) == VK_EVENT_RESET) {}
  EXPECT_WORDS(words.words, 7, 7);
  OK(vkQueueWaitIdle(queue));
  OK(vkResetEvent(device, reached));
  EXPECT(vkGetEventStatus(device, gate) == VK_EVENT_RESET && vkGetEventStatus(device, reached) == VK_EVENT_RESET);
}

CASE(timestamps_follow_the_monotonic_clock) {
  start(NULL, NULL);
  VkQueryPool pool;
  OK(vkCreateQueryPool(device, INFO(VkQueryPoolCreateInfo, QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 3),
                       NULL, &pool));
  vkResetQueryPool(device, pool, 0, 3);
  Buffer copied = ZEROS(2);
  VkCommandBuffer commands = begin();
  vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
  vkCmdWriteTimestamp2(commands, ALL_COMMANDS, pool, 1);
  vkCmdCopyQueryPoolResults(commands, pool, 0, 2, copied.buffer, 0, 4, VK_QUERY_RESULT_WAIT_BIT);
  uint64_t before = now(), results[3][2] = {[2] = {77, 77}};
  finish(commands);
  EXPECT(vkGetQueryPoolResults(device, pool, 0, 3, sizeof results, results, sizeof *results,
                               VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) == VK_NOT_READY);
  EXPECT(before < results[0][0] && results[0][0] < results[1][0] && results[1][0] < now());
  EXPECT(results[0][1] == 1 && results[2][0] == 77 && results[2][1] == 0);
  EXPECT_WORDS(copied.words, results[0][0], results[1][0]);
}

enum { THREADS = 8, ROUNDS = 25 };
static VkSemaphore baton;
static Buffer relay;

/// Each thread waits in the driver while the others make calls, and then lets the next one go.
static void *run_leg(void *argument) {
  for (uint64_t turn = (uintptr_t)argument; turn < THREADS * ROUNDS; turn += THREADS) {
    Buffer own = WORDS(turn);
    OK(wait_for(baton, turn, UINT64_MAX));
    VkCommandBuffer commands = begin();
    vkCmdCopyBuffer(commands, own.buffer, relay.buffer, 1, &(VkBufferCopy){0, 4 * turn, 4});
    finish(commands);
    signal_timeline(baton, turn + 1);
  }
  return NULL;
}

CASE(threads_wait_and_work_side_by_side) {
  start(NULL, NULL);
  baton = make_semaphore(VK_SEMAPHORE_TYPE_TIMELINE, 0);
  relay = ZEROS(THREADS * ROUNDS);
  pthread_t threads[THREADS];
  for (uintptr_t i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, run_leg, (void *)i);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  for (uint32_t i = 0; i < THREADS * ROUNDS; i++) EXPECT(relay.words[i] == i);
}

static void fill_and_check(uint32_t value) {
  Buffer words = ZEROS(2);
  VkCommandBuffer commands = begin();
  vkCmdFillBuffer(commands, words.buffer, 4, 4, value);
  finish(commands);
  EXPECT_WORDS(words.words, 0, value);
}

CASE(a_forked_child_gets_a_device_of_its_own) {
  start(NULL, NULL);
  Buffer kept = WORDS(5, 6);
  if (fork() == 0) {
    start(NULL, NULL);
    fill_and_check(1);
    _exit(0);
  }
  fill_and_check(2);
  int status;
  wait(&status);
  EXPECT(status == 0);
  EXPECT_WORDS(kept.words, 5, 6);
}
