/* Demangling C++, Rust and D with libiberty.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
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

/* D's demangler cannot be stopped.  Each of its back references, which start
   with Q, can make the name half as long again.  */
#define MAX_D_REFERENCES 24

static bool
demangle_d (char name[TEXT_SIZE], const char *symbol)
{
  size_t references = 0, length = 0;
  for (; symbol[length] != '\0'; length++)
    references += symbol[length] == 'Q';
  char *text = (references <= MAX_D_REFERENCES
			&& length <= DEMANGLE_RECURSION_LIMIT / 2
		    ? dlang_demangle (symbol, DMGL_NO_OPTS)
		    : NULL);
  if (text == NULL)
    return false;

  /* The parameters are the last list, unless that is a template's.  */
  char *end = strrchr (text, ')');
  if (end != NULL && strchr (end, '.') == NULL)
    for (int depth = 0; end > text; end--)
      if ((depth += (*end == ')') - (*end == '(')) == 0)
	{
	  *end = '\0';
	  break;
	}
  snprintf (name, TEXT_SIZE, "%s", text);
  free (text);
  return true;
}

bool
demangle (char name[TEXT_SIZE], const char *symbol)
{
  if (symbol[1] == 'D')
    return demangle_d (name, symbol);

  /* Rust's legacy symbols are valid C++ symbols too, so Rust comes first.  */
  if (run (rust_demangle_callback, name, symbol))
    return true;

  /* To bound its stack, libiberty refuses a longer C++ symbol.  But the
     parameters, which come last, are not read.  */
  char start[DEMANGLE_RECURSION_LIMIT / 2 + 1];
  *(char *) mempcpy (start, symbol, strnlen (symbol, sizeof start - 1)) = '\0';
  return run (cplus_demangle_v3_callback, name, start);
}
