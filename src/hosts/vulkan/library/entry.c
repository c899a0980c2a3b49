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

static Function get_device_proc_addr(void *device, const char *name);

static Function function_named(const char *name) {
  if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (Function)get_device_proc_addr;
  const Command *command = find(name);
  return command ? command->function : NULL;
}

/// The call that is carried only says whether the program has enabled the command.
static Function get_device_proc_addr(void *device, const char *name) {
  uint64_t (*is_enabled)(void *, const char *) = (uint64_t(*)(void *, const char *))find("vkGetDeviceProcAddr")->function;
  Function function = function_named(name);
  return function && is_enabled(device, name) ? function : NULL;
}

EXPORT Function vk_icdGetInstanceProcAddr(void *instance, const char *name) {
  (void)instance;
  return strcmp(name, "vkGetInstanceProcAddr") == 0 ? (Function)vk_icdGetInstanceProcAddr : function_named(name);
}

/// For the commands of extensions that are newer than the loader.
EXPORT Function vk_icdGetPhysicalDeviceProcAddr(void *instance, const char *name) {
  (void)instance;
  const Command *command = find(name);
  return command && command->is_of_physical_device ? command->function : NULL;
}
