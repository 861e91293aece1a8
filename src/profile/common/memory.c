/* Running out of memory without losing the profile.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <libeu.h>
#include <system.h>
#include "exit-status.h"
#include "memory.h"

#define LEAST_RESERVE ((size_t) 4 << 20)

/* The reserve is never touched.  It counts towards the limits that make an
   allocation fail, but takes no memory.  */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *reserve;
static size_t reserve_size;
static bool released;

static bool exhausted; /* A relaxed atomic, which orders nothing.  */

static void
run_out (void)
{
  __atomic_store_n (&exhausted, true, __ATOMIC_RELAXED);
  memory_release ();
}

void
memory_reserve (size_t size)
{
  size += LEAST_RESERVE;
  void *larger = NULL;
  pthread_mutex_lock (&lock);
  if (!released && size > reserve_size)
    larger = (reserve == NULL
		  ? mmap (NULL, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
		  : mremap (reserve, reserve_size, size, MREMAP_MAYMOVE));
  if (larger != NULL && larger != MAP_FAILED)
    {
      reserve = larger;
      reserve_size = size;
    }
  pthread_mutex_unlock (&lock);
  if (larger == MAP_FAILED)
    run_out ();
}

void
memory_release (void)
{
  pthread_mutex_lock (&lock);
  if (!released && reserve != NULL)
    munmap (reserve, reserve_size);
  released = true;
  pthread_mutex_unlock (&lock);
}

bool
memory_check_errno (void)
{
  if (errno != ENOMEM)
    return false;
  run_out ();
  return true;
}

bool
memory_exhausted (void)
{
  return __atomic_load_n (&exhausted, __ATOMIC_RELAXED);
}

/* An allocation has failed.  Return if that was its first ATTEMPT.  */
static void
make_room (int attempt)
{
  if (attempt > 0)
    error (EXIT_BAD, 0, _("out of memory"));
  run_out ();
}

/* These take the place of libeu's, which exit at once.  */

void *
xmalloc (size_t size)
{
  return xrealloc (NULL, size);
}

void *
xcalloc (size_t count, size_t size)
{
  void *block;
  for (int attempt = 0; (block = calloc (count, size)) == NULL; attempt++)
    make_room (attempt);
  return block;
}

void *
xrealloc (void *old, size_t size)
{
  void *block;
  for (int attempt = 0; (block = realloc (old, size ?: 1)) == NULL; attempt++)
    make_room (attempt);
  return block;
}

char *
xasprintf (const char *format, ...)
{
  for (int attempt = 0;; attempt++)
    {
      char *text;
      va_list arguments;
      va_start (arguments, format);
      int length = vasprintf (&text, format, arguments);
      va_end (arguments);
      if (length >= 0)
	return text;
      make_room (attempt);
    }
}
