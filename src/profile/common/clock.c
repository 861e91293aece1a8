/* Times in nanoseconds.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdio.h>
#include <stdlib.h>
#include <system.h>
#include "clock.h"

static int64_t namespace_offset;

/* This cannot wait for the first call, which may be in a signal handler.  */
static __attribute__ ((constructor)) void
read_namespace_offset (void)
{
  FILE *file = fopen ("/proc/self/timens_offsets", "re");
  if (file == NULL)
    return;
  char line[128];
  if (fgets (line, sizeof line, file) != NULL
      && startswith (line, "monotonic"))
    {
      char *rest;
      int64_t seconds = strtoll (line + strlen ("monotonic"), &rest, 10);
      namespace_offset = seconds * SECOND + strtoll (rest, NULL, 10);
    }
  fclose (file);
}

int64_t
clock_ns (clockid_t clock)
{
  struct timespec now;
  if (clock_gettime (clock, &now) != 0)
    return 0;
  return timespec_ns (now) - (clock == CLOCK_MONOTONIC ? namespace_offset : 0);
}
