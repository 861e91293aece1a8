/* Copy the public structures that start with their size.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "trackerP.h"

Dwfl_Error internal_function
__libdwfl_sized_in (void *to, size_t size, const void *from)
{
  size_t given = *(const size_t *) from;
  if (given < sizeof given)
    return DWFL_E_INVALID_ARGUMENT;
  for (size_t i = size; i < given; i++)
    if (((const char *) from)[i] != 0)
      return DWFL_E_INVALID_ARGUMENT;

  memset (to, 0, size);
  memcpy (to, from, MIN (size, given));
  return DWFL_E_NOERROR;
}

Dwfl_Error internal_function
__libdwfl_sized_out (void *to, const void *from, size_t size)
{
  size_t room = *(size_t *) to;
  if (room < sizeof room)
    return DWFL_E_INVALID_ARGUMENT;

  memset (to, 0, room);
  memcpy (to, from, MIN (size, room));
  *(size_t *) to = room;
  return DWFL_E_NOERROR;
}
