/* Work that takes a known time, and leaves no trace on the stack.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef CALIBRATE_H
#define CALIBRATE_H 1

#include <time.h>

/* The barrier after a call keeps it from becoming a jump.  */
#define KEEP __attribute__ ((noinline, used))
#define BARRIER() __asm__ volatile("" ::: "memory")

static inline long
cpu_microseconds (void)
{
  struct timespec now;
  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Functions with different STEPs cannot be merged.  */
static inline __attribute__ ((always_inline)) void
spin (long long rounds, unsigned int step)
{
  for (unsigned int value = 1; rounds > 0; rounds--)
    {
      value = value * value + step;
      __asm__ volatile("" : "+r"(value));
    }
}

static inline long
rounds_per_microsecond (void)
{
  long start = cpu_microseconds ();
  spin (2000000, 1);
  return 2000000 / (cpu_microseconds () - start + 1) + 1;
}

#endif /* calibrate.h */
