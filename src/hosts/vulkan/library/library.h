// The library that Vulkan's loader opens. It decides nothing, and only carries calls to the process of `spvkit exec`.
//
// A call becomes a message: its arguments, and then a block for each pointer that they lead to. The reply lists bytes
// to write into the program's memory. wire/messages.ts describes both.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Static_assert(sizeof(void *) == 8, "spvkit's Vulkan driver is only for 64-bit programs");

#define ERROR_OUT_OF_HOST_MEMORY (-1)
#define ERROR_DEVICE_LOST (-4)

// message.c

/// The calls that have not been sent yet, of which the last may still be growing.
typedef struct {
  char *bytes;
  size_t length, capacity;
  /// Where the last call starts.
  size_t start;
  /// Whether that is for a command buffer, so that its addresses are the device's.
  bool is_recorded;
  bool is_too_large;
} Message;

/// Follows the pointers of the struct at `source`, whose copy is `at` bytes into the message.
#define CARRY(name) void name(Message *message, size_t at, const char *source)
typedef CARRY(Carry);

/// A struct that can be in a `pNext` chain. The list ends with zeros.
typedef struct {
  uint32_t type, bytes;
  Carry *carry;
} Link;
extern const Link links[];

/// Gives where the bytes went, and pads them to a multiple of eight.
size_t append(Message *message, const void *bytes, size_t length);
void follow(Message *message, size_t at, const char *target, uint64_t count, size_t bytes, Carry *carry);
Carry carry_chain, carry_text;

#define MEMBER(type, offset) (*(const type *)(source + (offset)))
#define U32(offset) MEMBER(uint32_t, offset)
#define U64(offset) MEMBER(uint64_t, offset)
#define POINTEE(type, offset) (*MEMBER(type *, offset))
#define FOLLOW(offset, count, bytes, carry) follow(message, at + (offset), MEMBER(char *, offset), count, bytes, carry)
#define FOLLOW_OUTPUT(offset) FOLLOW(offset, 0, 0, NULL)
#define FOLLOW_TEXT(offset) carry_text(message, at + (offset), source + (offset))
#define FOLLOW_CHAIN(offset) carry_chain(message, at + (offset) - 8, source + (offset) - 8)

// channel.c

typedef enum {
  /// The call is kept until there is another reason to send.
  BATCHED,
  RECORDED,
  /// It is sent at once, and needs no reply.
  POSTED,
  AWAITED,
} Delivery;

uint64_t call(uint32_t command, Delivery delivery, Carry *carry, const uint64_t *arguments, size_t bytes);
#define CALL(command, delivery, carry, ...) \
  call(command, delivery, carry, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}))

/// How much data a descriptor update template reads.
uint64_t template_bytes(uint64_t handle);

// generated/commands.c

typedef void (*Function)(void);

/// The list is sorted by name.
typedef struct {
  const char *name;
  Function function;
  bool is_of_physical_device;
} Command;
extern const Command commands[];
extern const size_t command_count;
