/* A program with pages in its stack that it never touches.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <stdlib.h>
#include <time.h>

static __attribute__ ((noinline)) void
leaf (long milliseconds)
{
  while (clock () < milliseconds * (CLOCKS_PER_SEC / 1000))
    for (volatile int i = 0; i < 1000000; i++)
      ;
}

int
main (int argc, char **argv)
{
  char unused[20000];
  leaf (argc == 2 ? strtol (argv[1], NULL, 10) : 0);
  __asm__ volatile("" : : "r"(unused) : "memory");
  return 0;
}
