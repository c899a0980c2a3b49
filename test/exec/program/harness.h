// A Vulkan program that tests the driver through the real loader. It runs the case that its argument names, and ends
// with an error at the first wrong value. A comment that starts with `kernel` and a name is GLSL, which the test
// compiles to a file of that name.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define CASE(name) \
  static void name(void); \
  __attribute__((constructor)) static void add_##name(void) { add_case(#name, name); } \
  static void name(void)
void add_case(const char *name, void (*run)(void));

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EXPECT(holds) ((holds) ? (void)0 : (printf("%s:%d: expected %s\n", __FILE__, __LINE__, #holds), exit(1)))
#define OK(call) EXPECT((call) == VK_SUCCESS)
#define EXPECT_VALUES(type, found, ...) EXPECT(!memcmp(found, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))
#define EXPECT_WORDS(found, ...) EXPECT_VALUES(uint32_t, found, __VA_ARGS__)

/// The address of a struct with this `sType` and these members.
#define INFO(type, tag, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##tag, __VA_ARGS__})
/// A command that the loader does not export.
#define EXTENSION(name) ((PFN_##name)vkGetInstanceProcAddr(instance, #name))
#define NAMES(...) ((const char *[]){__VA_ARGS__, NULL})
#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
#define STORAGE VK_DESCRIPTOR_TYPE_STORAGE_BUFFER

extern VkInstance instance;
extern VkPhysicalDevice physical;
extern VkDevice device;
/// Two for compute, and one for transfers.
extern VkQueue queue, second_queue, transfer_queue;

/// Makes the device, with every feature that it has of Vulkan 1.3 and of the structs in `features`.
void start(const char **extensions, void *features);
/// If this is set, it may turn some off.
extern void (*choose_features)(VkPhysicalDeviceFeatures *features);

typedef struct {
  VkBuffer buffer;
  VkDeviceMemory memory;
  VkDeviceAddress address;
  union {
    uint32_t *words;
    float *floats;
    uint8_t *bytes;
  };
} Buffer;

VkDeviceMemory allocate(VkDeviceSize size, bool is_mapped);
VkBuffer unbound_buffer(VkDeviceSize size, VkBufferUsageFlags more_usage);
/// It is mapped, and starts as `data`, or else as zeros.
Buffer make_buffer(VkDeviceSize size, const void *data, VkBufferUsageFlags more_usage);
#define ZEROS(count) make_buffer(4 * (count), NULL, 0)
#define VALUES(type, ...) make_buffer(sizeof((type[]){__VA_ARGS__}), (type[]){__VA_ARGS__}, 0)
#define WORDS(...) VALUES(uint32_t, __VA_ARGS__)
#define WHOLE(own) (&(VkDescriptorBufferInfo){(own).buffer, 0, VK_WHOLE_SIZE})

typedef struct {
  /// Of the bindings 0 and on in the set 0. A count of zero ends the list.
  VkDescriptorSetLayoutBinding bindings[6];
  const VkDescriptorBindingFlags *binding_flags;
  VkDescriptorSetLayoutCreateFlags set_flags;
  VkPipelineCreateFlags flags;
  const VkSpecializationInfo *spec;
  const void *stage_next;
  bool uses_heaps;
} KernelOptions;

typedef struct {
  VkPipeline pipeline;
  VkPipelineLayout layout;
  VkDescriptorSetLayout set_layout;
} Kernel;

VkShaderModuleCreateInfo read_module(const char *name);
Kernel make_kernel(const char *name, KernelOptions options);
#define ONE(type) {.descriptorType = (type), .descriptorCount = 1}

VkDescriptorSet make_set(Kernel kernel, const void *next);
#define WRITE(set, binding, type, count, ...) \
  *INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = binding, .descriptorType = type, \
        .descriptorCount = count, __VA_ARGS__)
#define UPDATE(...) \
  vkUpdateDescriptorSets(device, COUNT(((VkWriteDescriptorSet[]){__VA_ARGS__})), (VkWriteDescriptorSet[]){__VA_ARGS__}, 0, NULL)

VkCommandBuffer begin_in(uint32_t family, VkCommandBufferLevel level);
VkCommandBuffer begin(void);
void bind(VkCommandBuffer commands, Kernel kernel, VkDescriptorSet set);
/// Binds a kernel whose only binding is this storage buffer.
void bind_with(VkCommandBuffer commands, Kernel kernel, Buffer buffer);
#define PUSH(commands, kernel, type, ...) \
  vkCmdPushConstants(commands, (kernel).layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof((type[]){__VA_ARGS__}), (type[]){__VA_ARGS__})
void barrier(VkCommandBuffer commands);
void end(VkCommandBuffer commands);
VkResult submit(VkCommandBuffer commands, VkFence fence);
/// Ends it, submits it, and waits.
void finish(VkCommandBuffer commands);
VkFence make_fence(void);
