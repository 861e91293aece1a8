/* Demangling C++ and Rust with libiberty.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <setjmp.h>
#include <string.h>
#include "demangle.h"

/* Or libiberty.h declares it, differently from the C library.  */
#define HAVE_DECL_BASENAME 1
#ifdef HAVE_LIBIBERTY_DEMANGLE_H
# include <libiberty/demangle.h>
#else
# include <demangle.h>
#endif

struct sink
{
  char *name;
  size_t length;
  jmp_buf full;
};

/* Back references let a short symbol stand for gigabytes, and only a jump
   stops the demangler.  Its callback interface keeps its state on the
   stack.  */
static void
collect (const char *part, size_t length, void *arg)
{
  struct sink *sink = arg;
  size_t room = TEXT_SIZE - 1 - sink->length;
  size_t taken = length < room ? length : room;
  memcpy (sink->name + sink->length, part, taken);
  sink->length += taken;
  sink->name[sink->length] = '\0';
  if (taken < length)
    longjmp (sink->full, 1);
}

static bool
run (int (*demangler) (const char *, int, demangle_callbackref, void *),
     char *name, const char *symbol)
{
  struct sink sink = { .name = name };
  if (setjmp (sink.full) != 0)
    return true;
  return (demangler (symbol, DMGL_NO_OPTS, collect, &sink) != 0
	  && sink.length > 0);
}

bool
demangle (char name[TEXT_SIZE], const char *symbol)
{
  /* Rust's legacy symbols are valid C++ symbols too, so Rust comes first.  */
  if (run (rust_demangle_callback, name, symbol))
    return true;

  /* To bound its stack, libiberty refuses a longer C++ symbol.  But the
     parameters, which come last, are not read.  */
  char start[DEMANGLE_RECURSION_LIMIT / 2 + 1];
  *(char *) mempcpy (start, symbol, strnlen (symbol, sizeof start - 1)) = '\0';
  return run (cplus_demangle_v3_callback, name, start);
}
