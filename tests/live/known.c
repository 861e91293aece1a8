/* A program with deep stacks, each of which can be told from its leaf.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: known CPU_MILLISECONDS PHASE_MILLISECONDS DEPTH

   In turn, for one phase each, it runs in

     main, outer_a, DEPTH times descend, leaf_a
     main, outer_b, DEPTH times descend, leaf_b

   Each descend takes a kilobyte of stack.  The two differ in nothing but
   their ends, which is the hardest case for completing them.  A PHASE of 0
   stays in the first.  Every level works a little on the way down, so that
   samples are cut at every level.  */

#include <stdlib.h>

#include "calibrate.h"

static volatile unsigned long sink;
static long phase_end;
/* Only the leaves read the clock.  A call from main would put a third set of
   callers over the old frames, as in callers.c.  */
static long now;
static int work_per_level;

static long
cpu_milliseconds (void)
{
  return cpu_microseconds () / 1000;
}

static inline __attribute__ ((always_inline)) void
work (int rounds, int step)
{
  for (int i = 0; i < rounds; i++)
    sink = sink * 3 + step;
}

static KEEP void
descend (int depth, void (*leaf) (void))
{
  volatile char padding[1000];
  padding[depth % sizeof padding] = 1;
  work (work_per_level, 1);
  if (depth > 1)
    descend (depth - 1, leaf);
  else
    leaf ();
  BARRIER ();
}

#define PATH(name, step)                                                      \
 static KEEP void leaf_##name (void)                                          \
 {                                                                            \
  while ((now = cpu_milliseconds ()) < phase_end)                             \
   work (100000, step);                                                       \
 }                                                                            \
 static KEEP void outer_##name (int depth)                                    \
 {                                                                            \
  descend (depth, leaf_##name);                                               \
  BARRIER ();                                                                 \
 }

PATH (a, 5)
PATH (b, 7)

int
main (int argc, char **argv)
{
  if (argc != 4)
    return 2;
  long total = strtol (argv[1], NULL, 10);
  long phase = strtol (argv[2], NULL, 10);
  int depth = (int) strtol (argv[3], NULL, 10);
  work_per_level = phase > 0 ? 2000 : 1000000;

  for (int turn = 0; now < total; turn++)
    {
      phase_end = phase > 0 ? now + phase : total;
      if (turn % 2 == 0)
	outer_a (depth);
      else
	outer_b (depth);
    }
  return 0;
}
