// The connection to the engine's process, which all of a program's threads share.
//
// Calls are sent in the order in which they were made, whichever threads made them. Replies come in any order, since
// one thread may wait for a fence while another submits the work for it. One of the waiting threads reads for them all.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "library.h"

#define BATCH_BYTES (1 << 16)
#define MEMORY_BYTES (1ull << 32)
#define SLOT_COUNT (1 << 22)
/// Most replies come sooner than a sleeping thread could be woken.
#define SPIN_NANOSECONDS 200000

typedef struct {
  uint32_t bytes, command;
  uint64_t ticket;
} CallHeader;

typedef struct {
  uint64_t ticket, result, write_count;
} ReplyHeader;

/// Its address is the call's ticket.
typedef struct {
  bool is_answered;
  uint64_t result;
} Waiter;

/// A handle that must point to memory, as the loader's do, is the address of one of these.
static uint64_t slots[SLOT_COUNT];

static int channel = -1;
static _Atomic bool is_broken;

static pthread_mutex_t sending = PTHREAD_MUTEX_INITIALIZER;
static Message outbox;

static pthread_mutex_t waiting = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_read = PTHREAD_COND_INITIALIZER;
static bool has_reader;
static struct {
  char bytes[1 << 16];
  size_t start, end;
} inbox;

uint64_t template_bytes(uint64_t handle) {
  uint64_t index = (handle - (uintptr_t)slots) / sizeof *slots;
  return index < SLOT_COUNT ? slots[index] : 0;
}

static bool give_up(const char *reason) {
  if (!is_broken) fprintf(stderr, "spvkit: error: %s, so the Vulkan device is lost\n", reason);
  is_broken = true;
  return false;
}

static bool hang_up(void) { return give_up("the process of 'spvkit exec' has ended, or has closed its channel"); }

static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ll + now.tv_nsec;
}

static bool fill_inbox(void) {
  for (int64_t end = nanoseconds() + SPIN_NANOSECONDS;; sched_yield()) {
    ssize_t length = recv(channel, inbox.bytes, sizeof inbox.bytes, nanoseconds() < end ? MSG_DONTWAIT : 0);
    if (length < 0 && (errno == EAGAIN || errno == EINTR)) continue;
    inbox.start = 0;
    inbox.end = length > 0 ? length : 0;
    return length > 0 || hang_up();
  }
}

static bool receive(void *into, size_t length) {
  for (char *to = into, *end = to + length; to < end;) {
    if (inbox.start == inbox.end && !fill_inbox()) return false;
    size_t wanted = end - to, held = inbox.end - inbox.start, part = wanted < held ? wanted : held;
    memcpy(to, inbox.bytes + inbox.start, part);
    to += part;
    inbox.start += part;
  }
  return true;
}

static bool receive_reply(ReplyHeader *reply) {
  if (!receive(reply, sizeof *reply)) return false;
  for (uint64_t i = 0; i < reply->write_count; i++) {
    struct {
      void *address;
      uint64_t bytes;
    } write;
    if (!receive(&write, sizeof write) || !receive(write.address, write.bytes)) return false;
  }
  return true;
}

static uint64_t await(Waiter *waiter) {
  pthread_mutex_lock(&waiting);
  // A reader may be writing this thread's outputs, even if the channel has just broken.
  while (!waiter->is_answered && (has_reader || !is_broken)) {
    if (has_reader) {
      pthread_cond_wait(&has_read, &waiting);
      continue;
    }
    has_reader = true;
    pthread_mutex_unlock(&waiting);
    ReplyHeader reply;
    bool is_whole = receive_reply(&reply);
    pthread_mutex_lock(&waiting);
    if (is_whole) *(Waiter *)reply.ticket = (Waiter){true, reply.result};
    has_reader = false;
    pthread_cond_broadcast(&has_read);
  }
  pthread_mutex_unlock(&waiting);
  return waiter->is_answered ? waiter->result : (uint64_t)ERROR_DEVICE_LOST;
}

static bool flush(void) {
  for (size_t sent = 0; sent < outbox.length;) {
    ssize_t length = send(channel, outbox.bytes + sent, outbox.length - sent, MSG_NOSIGNAL);
    if (length < 0 && errno != EINTR) return hang_up();
    if (length > 0) sent += length;
  }
  outbox.length = 0;
  return true;
}

/// A forked child has none of its parent's objects or threads, and connects anew if it calls Vulkan.
static void forget_parent(void) {
  if (channel >= 0) close(channel);
  channel = -1;
  outbox = (Message){0};
  inbox.start = inbox.end = 0;
  has_reader = false;
  sending = waiting = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  has_read = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

/// All memory that the program will ever map is a part of this file, which is empty until it is used.
static void *map_memory(const char *path) {
  int file = open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return MAP_FAILED;
  void *memory = mmap(NULL, MEMORY_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file, 0);
  close(file);
  if (memory != MAP_FAILED) madvise(memory, MEMORY_BYTES, MADV_DONTDUMP);
  return memory;
}

static bool connect_to_engine(void) {
  const char *path = getenv("SPVKIT_EXEC_CHANNEL");
  if (!path) return give_up("this driver was loaded without the variable SPVKIT_EXEC_CHANNEL that 'spvkit exec' sets");
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
  channel = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  while (connect(channel, (struct sockaddr *)&address, sizeof address) < 0)
    if (errno != EINTR) return give_up("the process of 'spvkit exec' has ended, or is another user's");
  char memory_path[64];
  if (!receive(memory_path, sizeof memory_path)) return false;
  void *memory = map_memory(memory_path);
  if (memory == MAP_FAILED) return give_up("the engine's memory, which takes 4 GB of address space, cannot be mapped");
  uint64_t greeting[] = {(uintptr_t)memory, (uintptr_t)slots, SLOT_COUNT};
  append(&outbox, greeting, sizeof greeting);
  pthread_atfork(NULL, NULL, forget_parent);
  return true;
}

/// Gives a `VkResult`.
static int post(CallHeader header, Delivery delivery, Carry *carry, const uint64_t *arguments, size_t bytes) {
  if (is_broken || (channel < 0 && !connect_to_engine())) return ERROR_DEVICE_LOST;
  outbox.is_recorded = delivery == RECORDED;
  outbox.is_too_large = false;
  outbox.start = append(&outbox, &header, sizeof header);
  size_t at = append(&outbox, arguments, bytes);
  if (carry) carry(&outbox, at, (const char *)arguments);
  if (outbox.is_too_large) {
    outbox.length = outbox.start;
    if (delivery != AWAITED) give_up("the arguments of a call are too large to carry");
    return ERROR_OUT_OF_HOST_MEMORY;
  }
  header.bytes = outbox.length - outbox.start;
  memcpy(outbox.bytes + outbox.start, &header, sizeof header);
  bool must_send = delivery >= POSTED || outbox.length >= BATCH_BYTES;
  return must_send && !flush() ? ERROR_DEVICE_LOST : 0;
}

uint64_t call(uint32_t command, Delivery delivery, Carry *carry, const uint64_t *arguments, size_t bytes) {
  Waiter waiter = {0};
  CallHeader header = {0, command, delivery == AWAITED ? (uintptr_t)&waiter : 0};
  pthread_mutex_lock(&sending);
  int result = post(header, delivery, carry, arguments, bytes);
  pthread_mutex_unlock(&sending);
  return result == 0 && delivery == AWAITED ? await(&waiter) : (uint64_t)result;
}
