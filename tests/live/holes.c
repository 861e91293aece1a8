/* A program with pages in its stack that it never touches.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <time.h>

static __attribute__ ((noinline)) void
leaf (void)
{
  while (clock () < 3 * CLOCKS_PER_SEC / 2)
    for (volatile int i = 0; i < 1000000; i++)
      ;
}

int
main (void)
{
  char unused[20000];
  leaf ();
  __asm__ volatile("" : : "r"(unused) : "memory");
  return 0;
}
