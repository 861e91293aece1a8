/* Reading integers of either byte order, at any alignment, within bounds.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_BYTES_H
#define PROFILE_BYTES_H 1

#include <byteswap.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline uint16_t
load16 (const unsigned char *p, bool swap)
{
  uint16_t value;
  memcpy (&value, p, sizeof value);
  return swap ? bswap_16 (value) : value;
}

static inline uint32_t
load32 (const unsigned char *p, bool swap)
{
  uint32_t value;
  memcpy (&value, p, sizeof value);
  return swap ? bswap_32 (value) : value;
}

static inline uint64_t
load64 (const unsigned char *p, bool swap)
{
  uint64_t value;
  memcpy (&value, p, sizeof value);
  return swap ? bswap_64 (value) : value;
}

/* Reading past the end sets OVERRUN and yields zeros, so that a parser need
   check only once, after its last field.  */
struct cursor
{
  const unsigned char *next;
  size_t left;
  bool swap;
  bool overrun;
};

/* Step over COUNT items of SIZE bytes.  Returns the first, or NULL.  */
static inline const unsigned char *
take (struct cursor *cursor, uint64_t count, size_t size)
{
  if (count > cursor->left / size)
    {
      cursor->overrun = true;
      cursor->left = 0;
      return NULL;
    }
  const unsigned char *start = cursor->next;
  cursor->next += count * size;
  cursor->left -= count * size;
  return start;
}

static inline uint32_t
take32 (struct cursor *cursor)
{
  const unsigned char *p = take (cursor, 1, 4);
  return p == NULL ? 0 : load32 (p, cursor->swap);
}

static inline uint64_t
take64 (struct cursor *cursor)
{
  const unsigned char *p = take (cursor, 1, 8);
  return p == NULL ? 0 : load64 (p, cursor->swap);
}

/* Take SIZE bytes as a cursor of their own, which is empty on overrun.  */
static inline struct cursor
take_part (struct cursor *cursor, uint64_t size)
{
  const unsigned char *p = take (cursor, size, 1);
  if (p == NULL)
    return *cursor;
  return (struct cursor){ .next = p, .left = size, .swap = cursor->swap };
}

/* Take SIZE bytes, and copy the string in them to TEXT, which has room for
   ROOM bytes.  The copy is terminated even if the original is not.  */
static inline char *
take_text (struct cursor *cursor, size_t size, char *text, size_t room)
{
  const char *p = (const char *) take (cursor, size, 1);
  size_t length = p == NULL ? 0 : strnlen (p, size < room ? size : room - 1);
  if (length != 0)
    memcpy (text, p, length);
  text[length] = '\0';
  return text;
}

#endif /* bytes.h */
