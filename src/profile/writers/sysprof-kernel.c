/* The kernel's symbols that a Sysprof capture needs.
   SPDX-License-Identifier: GPL-3.0-or-later  */

/* The whole file would be larger than most captures, and has the wrong
   addresses after a reboot.  */

#include <config.h>
#include <inttypes.h>
#include <stdlib.h>
#include <libeu.h>
#include "../names/kernel.h"
#include "sysprof-kernel.h"

static const char path[] = "/proc/kallsyms";

static int
compare_addresses (const void *a, const void *b)
{
  uint64_t x = *(const uint64_t *) a;
  uint64_t y = *(const uint64_t *) b;
  return (x > y) - (x < y);
}

/* For Sysprof a symbol lasts until the next, so an address without a name
   needs a line too, as does the end of the last.  Returns how many have
   names.  */
static size_t
list_symbols (FILE *text, const struct writer_setup *setup,
	      const uint64_t *addresses, size_t count)
{
  struct kernel kernel = { 0 };
  size_t named = 0;
  uint64_t previous = 0;
  for (size_t i = 0; i < count; i++)
    {
      uint64_t offset;
      const char *name = kernel_find (&kernel, setup, addresses[i], &offset);
      uint64_t start = addresses[i] - (name != NULL ? offset : 0);
      if (start != previous)
	fprintf (text, "%016" PRIx64 " T %s\n", start,
		 name != NULL ? name : "[unknown]");
      previous = start;
      named += name != NULL;
    }
  fprintf (text, "%016" PRIx64 " T [unknown]\n", addresses[count - 1] + 1);
  kernel_end (&kernel);
  return named;
}

void
sysprof_kernel_symbols (struct capture *capture,
			const struct writer_setup *setup,
			const struct intern *addresses, uint64_t time)
{
  char *data;
  size_t size;
  FILE *text = addresses->count == 0 ? NULL : open_memstream (&data, &size);
  if (text == NULL)
    return;

  uint64_t *sorted = xcalloc (addresses->count, sizeof *sorted);
  for (uint32_t id = 0; id < addresses->count; id++)
    sorted[id] = *(const uint64_t *) intern_key (addresses, id);
  qsort (sorted, addresses->count, sizeof *sorted, compare_addresses);

  size_t named = list_symbols (text, setup, sorted, addresses->count);
  struct event event = { .pid = -1, .cpu = -1, .time = time };
  if (fclose (text) == 0 && named != 0
      && (text = fmemopen (data, size, "r")) != NULL)
    {
      capture_file (capture, &event, path, text, size);
      fclose (text);
    }
  free (sorted);
  free (data);
}
