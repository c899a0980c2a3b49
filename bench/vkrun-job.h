/* The job that vkrun.c runs, as it is read from the command line, and the utilities that both files use. */
#define _POSIX_C_SOURCE 200809L
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <vulkan/vulkan.h>

enum { MAX_BUFFERS = 64, MAX_SETS = 8, MAX_SPECS = 256, FAILURE = 1, USAGE = 2 };

typedef struct { void *data; size_t size; } Blob;

typedef struct {
  uint32_t set, binding;
  VkDescriptorType type;
  Blob initial;
  VkBuffer handle;
  void *mapped;
  bool written; /* the first dispatch changed it, so repeats must restore it */
} Buffer;

typedef struct {
  const char *entry, *out;
  Blob module, push;
  uint32_t groups[3], repeat, buffer_count, set_count, spec_count;
  bool robust, info;
  Buffer buffers[MAX_BUFFERS];
  VkSpecializationMapEntry specs[MAX_SPECS];
  uint32_t spec_values[MAX_SPECS];
} Job;

/* ---- Utilities ---- */

static _Noreturn void die(int status, const char *format, ...) {
  va_list args;
  va_start(args, format);
  fputs("vkrun: ", stderr);
  vfprintf(stderr, format, args);
  fputc('\n', stderr);
  va_end(args);
  exit(status);
}

#define VK(function, ...) do { \
    VkResult result_ = function(__VA_ARGS__); \
    if (result_ != VK_SUCCESS) die(FAILURE, #function " failed with VkResult %d", result_); \
  } while (0)

static void *allocate(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory) die(FAILURE, "out of memory");
  return memory;
}

static double now_ms(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}

static int compare_doubles(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static Blob read_file(const char *path) {
  struct stat status;
  FILE *file = fopen(path, "rb");
  if (!file || fstat(fileno(file), &status)) die(FAILURE, "cannot read %s: %s", path, strerror(errno));
  if (!S_ISREG(status.st_mode) || !status.st_size) die(FAILURE, "%s is empty or not a regular file", path);
  Blob blob = {allocate(status.st_size, 1), status.st_size};
  if (fread(blob.data, 1, blob.size, file) != blob.size) die(FAILURE, "short read from %s", path);
  fclose(file);
  return blob;
}

/* ---- Command line ---- */

/* Reads a decimal or 0x number that must be followed by `end`, and steps past both. */
static uint32_t take_u32(const char **text, char end, const char *usage) {
  const char *start = *text;
  char *stop;
  unsigned long long value = strtoull(start, &stop, strncmp(start, "0x", 2) ? 10 : 16);
  if (!isdigit((unsigned char)*start) || *stop != end || value > UINT32_MAX) die(USAGE, "expected %s", usage);
  *text = stop + 1;
  return (uint32_t)value;
}

static void add_buffer(Job *job, const char *text, VkDescriptorType type) {
  uint32_t set = take_u32(&text, '.', "SET.BINDING=FILE");
  uint32_t binding = take_u32(&text, '=', "SET.BINDING=FILE");
  if (set >= MAX_SETS) die(USAGE, "set numbers must be below %d", MAX_SETS);
  if (job->buffer_count == MAX_BUFFERS) die(USAGE, "at most %d buffers", MAX_BUFFERS);
  for (uint32_t i = 0; i < job->buffer_count; i++)
    if (job->buffers[i].set == set && job->buffers[i].binding == binding)
      die(USAGE, "binding %u.%u is given twice", set, binding);
  job->buffers[job->buffer_count++] = (Buffer){.set = set, .binding = binding, .type = type, .initial = read_file(text)};
  if (set >= job->set_count) job->set_count = set + 1;
}

static void add_spec(Job *job, const char *text) {
  if (job->spec_count == MAX_SPECS) die(USAGE, "at most %d specialization constants", MAX_SPECS);
  uint32_t n = job->spec_count++;
  job->specs[n] = (VkSpecializationMapEntry){take_u32(&text, '=', "--spec ID=UINT32"), n * 4, 4};
  job->spec_values[n] = take_u32(&text, '\0', "--spec ID=UINT32");
}

static void parse_arguments(Job *job, int argc, char **argv) {
  const char *module = NULL;
  bool have_groups = false;
  job->entry = "main";
  for (int i = 1; i < argc; i++) {
    const char *option = argv[i];
    if (option[0] != '-') {
      if (module) die(USAGE, "unexpected argument %s", option);
      module = option;
      continue;
    }
    if (!strcmp(option, "--robust")) { job->robust = true; continue; }
    if (!strcmp(option, "--info")) { job->info = true; return; }
    if (++i == argc) die(USAGE, "%s is unknown or lacks its value", option);
    const char *value = argv[i];
    if (!strcmp(option, "--entry")) job->entry = value;
    else if (!strcmp(option, "--out")) job->out = value;
    else if (!strcmp(option, "--push")) job->push = read_file(value);
    else if (!strcmp(option, "--repeat")) job->repeat = take_u32(&value, '\0', "--repeat N");
    else if (!strcmp(option, "--spec")) add_spec(job, value);
    else if (!strcmp(option, "--buffer")) add_buffer(job, value, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    else if (!strcmp(option, "--uniform")) add_buffer(job, value, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
    else if (!strcmp(option, "--groups")) {
      for (int axis = 0; axis < 3; axis++) job->groups[axis] = take_u32(&value, axis < 2 ? ',' : '\0', "--groups X,Y,Z");
      have_groups = true;
    } else die(USAGE, "unknown option %s", option);
  }
  if (!module || !have_groups || !job->out)
    die(USAGE, "usage: vkrun MODULE.spv --groups X,Y,Z [--entry NAME] [--buffer SET.BINDING=FILE]...\n"
               "  [--uniform SET.BINDING=FILE]... [--push FILE] [--spec ID=UINT32]... [--repeat N] [--robust] --out DIR");
  job->module = read_file(module);
  if (job->module.size < 20 || job->module.size % 4 || *(uint32_t *)job->module.data != 0x07230203)
    die(FAILURE, "%s is not a SPIR-V module", module);
  if (job->push.size % 4) die(FAILURE, "push constants must be a multiple of 4 bytes");
}
