// Kernels with faults, for `--check`, and with branches, for `--coverage`.
#include <unistd.h>

#include "../program/harness.h"

static Kernel make_sized(const char *name, uint32_t size, const void *stage_next) {
  VkSpecializationInfo spec = {1, &(VkSpecializationMapEntry){0, 0, 4}, 4, &size};
  return make_kernel(name, (KernelOptions){.bindings = {ONE(STORAGE)}, .spec = &spec, .stage_next = stage_next});
}

static void run_once(Kernel kernel, Buffer buffer) {
  VkCommandBuffer commands = begin();
  bind_with(commands, kernel, buffer);
  vkCmdDispatch(commands, 1, 1, 1);
  finish(commands);
}

/* kernel shift
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint STEP = 1;
layout(binding = 0) buffer Data { uint values[]; };
shared uint tile[64];
void main() {
  tile[gl_LocalInvocationIndex] = values[gl_LocalInvocationIndex];
  values[gl_LocalInvocationIndex] = tile[(gl_LocalInvocationIndex + STEP) % 64];
}
*/
CASE(race) {
  start(NULL, NULL);
  for (uint32_t step = 3; step < 6; step++) run_once(make_sized("shift", step, NULL), ZEROS(64));
}

/* kernel peek
layout(constant_id = 0) const uint INDEX = 0;
layout(binding = 0) buffer Data { float values[]; };
void main() {
  if (INDEX > 0)
    values[0] = values[INDEX];
  else
    values[0] = 1.0 / values[1];
}
*/
static void without_robust_buffers(VkPhysicalDeviceFeatures *features) { features->robustBufferAccess = VK_FALSE; }

static void stray(const void *stage_next) {
  start(NULL, NULL);
  run_once(make_sized("peek", 9, stage_next), ZEROS(4));
}

CASE(robust_device) { stray(NULL); }

CASE(fragile_device) {
  choose_features = without_robust_buffers;
  stray(NULL);
}

static void stray_with(VkPipelineRobustnessBufferBehaviorEXT storage, VkPipelineRobustnessBufferBehaviorEXT uniform) {
  start(NAMES("VK_EXT_pipeline_robustness"),
        INFO(VkPhysicalDevicePipelineRobustnessFeaturesEXT, PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES_EXT));
  void *wish = INFO(VkPipelineRobustnessCreateInfoEXT, PIPELINE_ROBUSTNESS_CREATE_INFO_EXT, .storageBuffers = storage,
                    .uniformBuffers = uniform);
  run_once(make_sized("peek", 9, wish), ZEROS(4));
}

#define FRAGILE VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT
#define ROBUST VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT

CASE(fragile_pipeline) { stray_with(FRAGILE, ROBUST); }

CASE(robust_pipeline) {
  choose_features = without_robust_buffers;
  stray_with(ROBUST, FRAGILE);
}

CASE(division_by_zero) {
  start(NULL, NULL);
  run_once(make_sized("peek", 0, NULL), ZEROS(4));
}

CASE(two_variants_and_an_idle_pipeline) {
  start(NULL, NULL);
  make_sized("shift", 0, NULL);
  for (uint32_t index = 1; index < 3; index++) run_once(make_sized("peek", index, NULL), ZEROS(4));
}

/* kernel greet
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { uint values[]; };
void main() { debugPrintfEXT("value %u", values[gl_LocalInvocationIndex]); }
*/
CASE(printing) {
  start(NULL, NULL);
  run_once(make_sized("greet", 0, NULL), WORDS(7, 8));
}

/* kernel linger
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { volatile uint has_started, may_end; uint runs, last; };
void main() {
  if (gl_LocalInvocationIndex == 0) runs++, has_started = 1;
  while (may_end == 0) {}
  last = gl_LocalInvocationIndex;
}
*/
/// The race has the checker run the kernel again. By then the host has written to a part that the kernel leaves alone.
CASE(host_writes_beside_a_kernel) {
  start(NULL, NULL);
  Buffer data = ZEROS(5);
  volatile uint32_t *words = data.words;
  VkFence fence = make_fence();
  VkCommandBuffer commands = begin();
  bind_with(commands, make_sized("linger", 0, NULL), data);
  vkCmdDispatch(commands, 1, 1, 1);
  end(commands);
  OK(submit(commands, fence));
  while (!words[0]) {}
  words[4] = 7;
  do words[1] = 1;
  while (vkGetFenceStatus(device, fence) == VK_NOT_READY);
  EXPECT(words[2] == 1 && words[4] == 7);
}

/* kernel endless
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { volatile uint has_started, is_over; uint last; };
void main() {
  last = gl_LocalInvocationIndex;
  if (gl_LocalInvocationIndex == 0) has_started = 1;
  while (is_over == 0) {}
}
*/
/// The kernel's second start is that of the race detector.
CASE(exit_during_the_search_for_a_race) {
  start(NULL, NULL);
  Buffer data = ZEROS(3);
  volatile uint32_t *has_started = data.words;
  VkCommandBuffer commands = begin();
  bind_with(commands, make_sized("endless", 0, NULL), data);
  vkCmdDispatch(commands, 1, 1, 1);
  end(commands);
  OK(submit(commands, VK_NULL_HANDLE));
  while (!*has_started) {}
  // The checker may have started again already, so this wait has an end.
  *has_started = 0;
  for (int waits = 0; waits < 2000 && !*has_started; waits++) usleep(1000);
}

/* kernel tally
#extension GL_EXT_shader_atomic_float : require
layout(local_size_x = 7) in;
layout(binding = 0) buffer Data { uint last; float sums[]; };
void main() {
  last = gl_LocalInvocationIndex;
  for (int i = 0; i < sums.length(); i++) atomicAdd(sums[i], 1.0);
}
*/
/// The race cuts the first run short, most likely while invocations are taking turns at a sum.
CASE(sums_beside_a_race) {
  enum { SUMS = 60000 };
  start(NAMES("VK_EXT_shader_atomic_float"),
        INFO(VkPhysicalDeviceShaderAtomicFloatFeaturesEXT, PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT));
  Buffer data = ZEROS(1 + SUMS);
  run_once(make_sized("tally", 0, NULL), data);
  for (int i = 1; i <= SUMS; i++) EXPECT(data.floats[i] == 7);
}
