/* Make one allocation fail, in a program that is linked with --wrap for
   malloc, calloc, realloc and strdup. SPDX-License-Identifier:
   GPL-3.0-or-later  */

#ifndef FAILING_ALLOCATOR_H
#define FAILING_ALLOCATOR_H 1

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

/* The allocation that brings this to 0 fails.  */
static int countdown;

static bool
fails (void)
{
  if (countdown == 0 || --countdown > 0)
    return false;
  errno = ENOMEM;
  return true;
}

#define WRAP(type, name, parameters, arguments)                               \
 extern type __real_##name parameters;                                        \
 type __wrap_##name parameters                                                \
 {                                                                            \
  return fails () ? NULL : __real_##name arguments;                           \
 }

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses) */
WRAP (void *, calloc, (size_t count, size_t size), (count, size))
WRAP (void *, realloc, (void *block, size_t size), (block, size))
WRAP (char *, strdup, (const char *string), (string))

/* A new block must not hold the right table of an earlier round.  */
void *
__wrap_malloc (size_t size)
{
  return __wrap_calloc (1, size);
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */

/* Return whether the allocation that was to fail has come.  */
static bool
stop_failing (void)
{
  bool failed = countdown == 0;
  countdown = 0;
  return failed;
}

#endif /* failing-allocator.h */
