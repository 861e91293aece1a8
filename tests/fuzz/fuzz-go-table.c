/* Fuzz the reader of Go's table of functions.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include "files/go-table.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  struct go_table table;
  if (!__libdwfl_go_table (&table, data, size))
    return 0;

  for (GElf_Addr offset = 0; offset <= UINT32_MAX; offset += offset / 8 + 1)
    {
      struct go_function found
	  = __libdwfl_go_lookup (&table, table.text + offset);
      assert (found.frame_size >= -1);
      if (found.name == NULL)
	continue;
      assert (found.start - table.text <= offset);
      assert (found.name + strlen (found.name) < (const char *) data + size);
    }
  return 0;
}
