// An addon for the engine's side, with the few system calls that Node lacks. `Pages` in index.ts describes them.
#define _GNU_SOURCE
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

// The part of Node-API that is used. It is declared here so that the build needs none of Node's headers.
typedef void *Env, *Value, *Info;
typedef Value Callback(Env, Info);
int napi_get_cb_info(Env, Info, size_t *count, Value *arguments, Value *self, void **data);
int napi_get_typedarray_info(Env, Value, int *type, size_t *length, void **data, Value *buffer, size_t *offset);
int napi_get_value_int32(Env, Value, int32_t *);
int napi_create_int32(Env, int32_t, Value *);
int napi_get_boolean(Env, bool, Value *);
int napi_create_function(Env, const char *name, size_t length, Callback *, void *data, Value *);
int napi_set_named_property(Env, Value object, const char *name, Value);

typedef struct {
  void *start;
  size_t length, offset;
  int32_t file;
} Arguments;

static Arguments arguments_of(Env env, Info info) {
  Arguments own = {.file = -1};
  Value given[2];
  size_t count = 2;
  napi_get_cb_info(env, info, &count, given, NULL, NULL);
  napi_get_typedarray_info(env, given[0], NULL, &own.length, &own.start, NULL, &own.offset);
  if (count > 1) napi_get_value_int32(env, given[1], &own.file);
  return own;
}

static Value integer(Env env, int32_t number) {
  Value value;
  napi_create_int32(env, number, &value);
  return value;
}

static Value replace(Env env, Arguments own, int flags) {
  Value is_done;
  void *start = mmap(own.start, own.length, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_NORESERVE | flags, own.file,
                     own.file < 0 ? 0 : own.offset);
  napi_get_boolean(env, start != MAP_FAILED, &is_done);
  return is_done;
}

static Value create_file(Env env, Info info) {
  (void)info;
  return integer(env, memfd_create("spvkit", MFD_CLOEXEC));
}

static Value share(Env env, Info info) { return replace(env, arguments_of(env, info), MAP_SHARED); }

static Value discard(Env env, Info info) {
  Arguments own = arguments_of(env, info);
  // This empties that part of the file, if the pages are shared.
  madvise(own.start, own.length, MADV_REMOVE);
  return replace(env, own, MAP_PRIVATE | MAP_ANONYMOUS);
}

static void export(Env env, Value exports, const char *name, Callback *callback) {
  Value function;
  napi_create_function(env, name, SIZE_MAX, callback, NULL, &function);
  napi_set_named_property(env, exports, name, function);
}

__attribute__((visibility("default"))) Value napi_register_module_v1(Env env, Value exports) {
  export(env, exports, "createFile", create_file);
  export(env, exports, "share", share);
  export(env, exports, "discard", discard);
  napi_set_named_property(env, exports, "pageBytes", integer(env, sysconf(_SC_PAGESIZE)));
  return exports;
}
