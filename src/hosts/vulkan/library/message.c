// Copies what a call's arguments lead to. A pointer in the copy becomes the place of its block in the message.
#include <stdlib.h>
#include <string.h>

#include "library.h"

#define MOST_MESSAGE_BYTES (1u << 30)
/// Ends a chain that leads back to itself.
#define MOST_LINKS 1000

size_t append(Message *message, const void *bytes, size_t length) {
  size_t at = message->length, end = at + (length + 7) / 8 * 8;
  if (length > MOST_MESSAGE_BYTES || end > MOST_MESSAGE_BYTES) message->is_too_large = true;
  if (!message->is_too_large && end > message->capacity) {
    char *larger = realloc(message->bytes, 2 * end);
    if (larger) message->bytes = larger, message->capacity = 2 * end;
    else message->is_too_large = true;
  }
  if (message->is_too_large) return at;
  if (length > 0) memcpy(message->bytes + at, bytes, length);
  memset(message->bytes + at + length, 0, end - at - length);
  message->length = end;
  return at;
}

void follow(Message *message, size_t at, const char *target, uint64_t count, size_t bytes, Carry *carry) {
  uint64_t place = 0;
  // The count of a null pointer means nothing, and may be any number.
  if (target) {
    if (count > MOST_MESSAGE_BYTES) message->is_too_large = true;
    uint64_t header[] = {(uintptr_t)target, count};
    place = append(message, header, sizeof header) - message->start;
    size_t copy = append(message, target, count * bytes);
    for (size_t i = 0; carry && i < count && !message->is_too_large; i++)
      carry(message, copy + i * bytes, target + i * bytes);
  }
  if (!message->is_too_large) memcpy(message->bytes + at, &place, sizeof place);
}

CARRY(carry_text) {
  const char *text = MEMBER(char *, 0);
  follow(message, at, text, text ? strlen(text) : 0, 1, NULL);
}

static const Link *link_for(uint32_t type) {
  for (const Link *link = links; link->carry; link++)
    if (link->type == type) return link;
  return NULL;
}

/// Structs that the driver does not know are passed over, as Vulkan asks.
CARRY(carry_chain) {
  static _Thread_local int depth;
  const Link *link = NULL;
  int outer = depth;
  do source = MEMBER(char *, 8);
  while (source && ++depth < MOST_LINKS && !(link = link_for(U32(0))));
  if (link) follow(message, at + 8, source, 1, link->bytes, link->carry);
  else follow(message, at + 8, NULL, 0, 0, NULL);
  depth = outer;
}
