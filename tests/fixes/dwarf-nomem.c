/* Test that a Dwarf without a handler survives each allocation failing in
   turn, and then gives all of its units, entries and lines.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include "nomem.h"
#include "failing-allocator.h"

/* Return how many entries and lines of the first units could be read.  */
static size_t
count (Dwarf *dwarf)
{
  size_t total = 0, lines;
  Dwarf_CU *cu = NULL;
  Dwarf_Die die;
  Dwarf_Lines *table;
  for (int i = 0;
       i < 3 && dwarf_get_units (dwarf, cu, &cu, NULL, NULL, &die, NULL) == 0;
       i++)
    {
      if (dwarf_getsrclines (&die, &table, &lines) == 0)
	total += lines;
      else
	{
	  /* A unit remembers the failure, until it is told to try again.  */
	  cu->lines = NULL;
	  cu->files = NULL;
	}
      for (int status = dwarf_child (&die, &die); status == 0;
	   status = dwarf_siblingof (&die, &die))
	total++;
    }
  return total;
}

int
main (void)
{
  int fd = open ("/proc/self/exe", O_RDONLY);
  Dwarf *dwarf = dwarf_begin (fd, DWARF_C_READ);
  if (dwarf == NULL)
    {
      puts ("built without -g");
      return 77;
    }
  const size_t expected = count (dwarf);
  assert (expected > 0);
  dwarf_end (dwarf);

  bool failed = true;
  for (int nth = 1; failed; nth++)
    {
      dwarf = dwarf_begin (fd, DWARF_C_READ);
      assert (dwarf != NULL);
      dwarf->oom_handler = NULL;
      const unsigned int errors = __libdw_nomem_count ();
      countdown = nth;
      const size_t first = count (dwarf);
      failed = stop_failing ();
      assert (failed || nth > 3);
      assert (first == expected || __libdw_nomem_count () != errors);
      assert (count (dwarf) == expected);
      dwarf_end (dwarf);
    }
  close (fd);
  return 0;
}
