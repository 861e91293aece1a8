/* Spend some time in local functions, and in a PLT entry.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <time.h>

void tiny (void);

#ifdef LIBRARY
void
tiny (void)
{
}
#else
static __attribute__ ((noinline)) void
local_leaf (void)
{
  for (int i = 0; i < 100000; i++)
    tiny ();
}

static __attribute__ ((noinline)) void
local_caller (void)
{
  while (clock () < CLOCKS_PER_SEC / 5)
    local_leaf ();
}

int
main (void)
{
  local_caller ();
  return 0;
}
#endif
