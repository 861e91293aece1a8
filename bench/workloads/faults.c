/* Cause 100,000 page faults a second, from 15 to 45 calls down.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: faults COUNT

   Prints how many seconds that took.  It is longer if a fault and its sample
   take over 10 microseconds.  */

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define RATE 100000
#define PAGES 64
#define PAGE 65536 /* No machine has larger ones.  */

static char *pages;

static double
now (void)
{
  struct timespec time;
  clock_gettime (CLOCK_MONOTONIC, &time);
  return (double) time.tv_sec + (double) time.tv_nsec / 1e9;
}

static __attribute__ ((noipa)) int
descend (int depth, long turn)
{
  volatile char *page = pages + turn % PAGES * PAGE;
  volatile int result = depth > 0 ? descend (depth - 1, turn) : *page;
  return result;
}

int
main (int argc, char **argv)
{
  pages = mmap (NULL, (size_t) PAGES * PAGE, PROT_READ,
		MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (argc != 2 || pages == MAP_FAILED)
    return 1;
  madvise (pages, (size_t) PAGES * PAGE, MADV_NOHUGEPAGE);

  long count = strtol (argv[1], NULL, 10);
  double start = now ();
  for (long turn = 0; turn < count; turn++)
    {
      while (now () < start + (double) turn / RATE)
	continue;
      if (turn % PAGES == 0)
	madvise (pages, (size_t) PAGES * PAGE, MADV_DONTNEED);
      descend (15 + (int) (turn % 31), turn);
    }
  printf ("%f\n", now () - start);
  return 0;
}
