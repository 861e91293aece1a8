/* Helpers for programs whose stacks are known.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef BURN_H
#define BURN_H 1

#ifndef _GNU_SOURCE
# define _GNU_SOURCE 1
#endif
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* A function that keeps its name and its frame.  */
#ifdef __clang__
# define FUNCTION __attribute__ ((noinline))
#else
# define FUNCTION __attribute__ ((noipa))
#endif

/* Placed after a call, so that it is not turned into a jump.  */
#define KEEP() __asm__ volatile("" ::: "memory")

/* Give a frame a size of its own, so that no other function's rule fits.  */
#define PAD(size)                                                             \
 char pad[size];                                                              \
 __asm__ volatile("" : : "r"(pad) : "memory")

#define SPIN()                                                                \
 for (unsigned int spin = 300000; spin != 0; spin--)                          \
 KEEP ()

#define MUST(condition)                                                       \
 ((condition) ? (void) 0 : (perror (#condition), exit (1)))

static inline __attribute__ ((always_inline)) long
cpu_milliseconds (void)
{
  struct timespec now;
  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#ifndef MILLISECONDS
# define MILLISECONDS 40
#endif

/* Return the CPU time since *LAST, and advance that.  A virtual machine that
   is held up can be charged for time in which no sample was taken, so a long
   step counts for little.  */
static inline __attribute__ ((always_inline)) long
milliseconds_since (long *last)
{
  long step = cpu_milliseconds () - *last;
  *last += step;
  return step < 5 ? step : 5;
}

/* Repeat the next statement for long enough to be sampled well.  */
#define BURN                                                                  \
 for (long last = cpu_milliseconds (), left = MILLISECONDS; left > 0;         \
      left -= milliseconds_since (&last))

#endif /* burn.h */
