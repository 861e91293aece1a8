/* What the benchmark's programs have in common.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H 1

#include <malloc.h>
#include <stdio.h>
#include <time.h>
#include <system.h>
#include ELFUTILS_HEADER (dwfl)

static inline double
nanoseconds (clockid_t clock)
{
  struct timespec now;
  clock_gettime (clock, &now);
  return 1e9 * now.tv_sec + now.tv_nsec;
}

/* Return this process's anonymous resident memory, in bytes.  What malloc
   could give back does not count.  */
static inline double
anonymous_bytes (void)
{
  malloc_trim (0);
  FILE *file = fopen ("/proc/self/smaps_rollup", "r");
  if (file == NULL)
    error_exit (errno, "/proc/self/smaps_rollup");
  char line[256];
  double kib = 0;
  while (fgets (line, sizeof line, file) != NULL)
    if (startswith (line, "Anonymous:"))
      kib = strtod (line + strlen ("Anonymous:"), NULL);
  fclose (file);
  return 1024 * kib;
}

/* Exit with libdwfl's error unless OK.  */
static inline void
require (bool ok, const char *what)
{
  if (!ok)
    error_exit (0, "%s: %s", what, dwfl_errmsg (-1));
}

/* A find_debuginfo callback that finds nothing.  Otherwise stock libdwfl would
   load a debug file in each process that meets an address with no CFI.  */
static inline int
no_debuginfo (Dwfl_Module *mod, void **userdata, const char *name,
	      Dwarf_Addr base, const char *file, const char *link,
	      GElf_Word crc, char **found)
{
  (void) mod, (void) userdata, (void) name, (void) base;
  (void) file, (void) link, (void) crc, (void) found;
  return -1;
}

#endif /* measure.h */
