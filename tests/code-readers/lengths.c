/* Compare the lengths of x86 instructions with those objdump finds.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "x86_decode.h"

/* usage: objdump -d --insn-width=16 FILE | lengths 32|64  */

int
main (int argc, char **argv)
{
  bool is64 = argc > 1 && strcmp (argv[1], "64") == 0;
  unsigned long count = 0;
  unsigned long wrong = 0;
  char line[512];
  while (fgets (line, sizeof line, stdin) != NULL)
    {
      char *at = strstr (line, ":\t");
      if (at == NULL || strstr (line, "(bad)") != NULL
	  || strstr (line, ".byte") != NULL)
	continue;
      uint8_t bytes[16];
      size_t size = 0;
      for (at += 2; size<sizeof bytes && * at> ' '; at += 3)
	bytes[size++] = strtoul (at, NULL, 16);

      /* objdump joins fwait to the next instruction.  */
      size_t skip = size > 1 && bytes[0] == 0x9b;
      size -= skip;
      X86_Insn insn;
      count++;
      if (size == 0 || !x86_decode (bytes + skip, size, is64, &insn)
	  || insn.length != size
	  || x86_decode (bytes + skip, size - 1, is64, &insn))
	{
	  fputs (line, stdout);
	  wrong++;
	}
    }
  printf ("%lu instructions, %lu wrong\n", count, wrong);
  return count > 0 && wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
