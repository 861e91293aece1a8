/* Make allocations fail, in a program that is linked with --wrap for them.
   Unlike replacing malloc, that works under the sanitizers too.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <errno.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include "allocator.h"

struct allocator allocator;

/* Only these are counted when freed, since the C library hands out others. */
static void *blocks[1 << 14];

static bool
fails (void)
{
  bool now = (allocator.countdown > 0 ? --allocator.countdown == 0
				      : allocator.lasting && allocator.failed);
  allocator.failed |= now;
  if (now)
    errno = ENOMEM;
  return now;
}

static void *
note (void *block)
{
  if (allocator.blocks == sizeof blocks / sizeof blocks[0])
    abort ();
  if (block != NULL)
    blocks[allocator.blocks++] = block;
  return block;
}

static void
forget (void *block)
{
  for (size_t i = allocator.blocks; block != NULL && i-- > 0;)
    if (blocks[i] == block)
      {
	blocks[i] = blocks[--allocator.blocks];
	return;
      }
}

static size_t
pages (size_t size)
{
  return (size + getpagesize () - 1) / getpagesize ();
}

static void *
note_pages (void *address, size_t size)
{
  allocator.mapped_pages += address != MAP_FAILED ? pages (size) : 0;
  return address;
}

#define WRAP(type, name, ...)                                                 \
 extern type __real_##name (__VA_ARGS__);                                     \
 type __wrap_##name (__VA_ARGS__)

/* NOLINTBEGIN(bugprone-reserved-identifier) */

WRAP (void *, malloc, size_t size)
{
  return fails () ? NULL : note (__real_malloc (size));
}

WRAP (void *, calloc, size_t count, size_t size)
{
  return fails () ? NULL : note (__real_calloc (count, size));
}

WRAP (char *, strdup, const char *string)
{
  return fails () ? NULL : note (__real_strdup (string));
}

WRAP (void *, realloc, void *block, size_t size)
{
  if (fails ())
    return NULL;
  forget (block);
  return note (__real_realloc (block, size));
}

WRAP (void, free, void *block)
{
  forget (block);
  __real_free (block);
}

WRAP (void *, tsearch, const void *key, void **root,
      int (*compare) (const void *, const void *))
{
  return (tfind (key, root, compare)
	      ?: fails () ? NULL
			  : __real_tsearch (key, root, compare));
}

/* Which of these two is called depends on the word size.  */
WRAP (void *, mmap, void *at, size_t size, int how, int flags, int fd,
      long offset)
{
  return (fails ()
	      ? MAP_FAILED
	      : note_pages (__real_mmap (at, size, how, flags, fd, offset),
			    flags & MAP_FIXED ? 0 : size));
}

WRAP (void *, mmap64, void *at, size_t size, int how, int flags, int fd,
      int64_t offset)
{
  return (fails ()
	      ? MAP_FAILED
	      : note_pages (__real_mmap64 (at, size, how, flags, fd, offset),
			    flags & MAP_FIXED ? 0 : size));
}

/* The library only ever moves pages over others of its own.  */
WRAP (void *, mremap, void *from, size_t size, size_t new_size, int flags,
      void *to)
{
  if (fails ())
    return MAP_FAILED;
  allocator.mapped_pages -= pages (size);
  return __real_mremap (from, size, new_size, flags, to);
}

WRAP (int, munmap, void *at, size_t size)
{
  allocator.mapped_pages -= pages (size);
  return __real_munmap (at, size);
}

/* NOLINTEND(bugprone-reserved-identifier) */
