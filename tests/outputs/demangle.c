/* Print what a profile calls each symbol on standard input.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdio.h>
#include <string.h>
#include "../../src/profile/names/demangle.h"

int
main (void)
{
  char symbol[2 * TEXT_SIZE], name[TEXT_SIZE];
  while (fgets (symbol, sizeof symbol, stdin) != NULL)
    {
      symbol[strcspn (symbol, "\n")] = '\0';
      symbol_name (name, symbol);
      puts (name);
    }
  return 0;
}
