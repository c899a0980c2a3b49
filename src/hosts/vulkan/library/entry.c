// What Vulkan's loader looks for in a driver.
#include <stdlib.h>
#include <string.h>

#include "library.h"

#define EXPORT __attribute__((visibility("default")))
#define LOADER_INTERFACE 5

static int compare_names(const void *name, const void *command) {
  return strcmp(name, ((const Command *)command)->name);
}

static const Command *find(const char *name) {
  return bsearch(name, commands, command_count, sizeof *commands, compare_names);
}

EXPORT int32_t vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
  if (*version > LOADER_INTERFACE) *version = LOADER_INTERFACE;
  return 0;
}

/// It serves for devices too, since no function depends on its owner.
EXPORT Function vk_icdGetInstanceProcAddr(void *owner, const char *name) {
  (void)owner;
  if (strcmp(name, "vkGetInstanceProcAddr") == 0 || strcmp(name, "vkGetDeviceProcAddr") == 0)
    return (Function)vk_icdGetInstanceProcAddr;
  const Command *command = find(name);
  return command ? command->function : NULL;
}

/// For the commands of extensions that are newer than the loader.
EXPORT Function vk_icdGetPhysicalDeviceProcAddr(void *instance, const char *name) {
  (void)instance;
  const Command *command = find(name);
  return command && command->is_of_physical_device ? command->function : NULL;
}
