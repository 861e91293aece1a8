/* What came through a pipe while nobody had time for it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_OVERFLOW_H
#define PROFILE_OVERFLOW_H 1

#include <stdbool.h>
#include <sys/types.h>

/* A queue of bytes in a temporary file.  It starts as zero.  */
struct overflow
{
  bool open;
  int fd;
  off64_t head, tail;
};

/* Append what PIPE has, after waiting up to TIMEOUT milliseconds for that.
   Returns false if some has to stay there.  */
bool overflow_fill (struct overflow *overflow, int pipe, int timeout);

/* Like read, for a queue that is not empty.  */
ssize_t overflow_read (struct overflow *overflow, void *buffer, size_t size);

static inline bool
overflow_is_empty (const struct overflow *overflow)
{
  return overflow->head == overflow->tail;
}

void overflow_free (struct overflow *overflow);

#endif /* overflow.h */
