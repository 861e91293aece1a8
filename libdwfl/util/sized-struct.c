/* Copy the public structures that start with their size.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "util/sized-struct.h"

/* No version of a structure ends inside a word, which could be a pointer.  */
static bool
is_valid_size (size_t given, size_t size, size_t required)
{
  return given >= size || (given >= required && given % sizeof (void *) == 0);
}

Dwfl_Error internal_function
__libdwfl_sized_in (void *to, size_t size, size_t required, const void *from)
{
  size_t given = *(const size_t *) from;
  if (!is_valid_size (given, size, required))
    return DWFL_E_INVALID_ARGUMENT;
  for (size_t i = size; i < given; i++)
    if (((const char *) from)[i] != 0)
      return DWFL_E_INVALID_ARGUMENT;

  memset (to, 0, size);
  memcpy (to, from, MIN (size, given));
  return DWFL_E_NOERROR;
}

Dwfl_Error internal_function
__libdwfl_sized_out (void *to, const void *from, size_t size, size_t required)
{
  size_t room = *(size_t *) to;
  if (!is_valid_size (room, size, required))
    return DWFL_E_INVALID_ARGUMENT;

  memset (to, 0, room);
  memcpy (to, from, MIN (size, room));
  *(size_t *) to = room;
  return DWFL_E_NOERROR;
}
