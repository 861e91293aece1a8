/* Look up kernel addresses.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: kallsyms FILE ADDRESS_OF_TEXT|- ADDRESS...  */

#include <config.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include "../../src/profile/names/kallsyms.h"

int
main (int argc, char **argv)
{
  struct kallsyms *kallsyms
      = kallsyms_new (argv[1], argv[2][0] == '-' ? NULL : "_text",
		      strtoull (argv[2], NULL, 16), true);
  for (int i = 3; i < argc; i++)
    {
      uint64_t offset;
      const char *name
	  = kallsyms_find (kallsyms, strtoull (argv[i], NULL, 16), &offset);
      if (name != NULL)
	printf ("%s+%" PRIx64, name, offset);
      else
	putchar ('?');
      putchar (i + 1 < argc ? ' ' : '\n');
    }
  kallsyms_free (kallsyms);
  return 0;
}
