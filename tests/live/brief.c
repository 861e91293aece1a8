/* Equal work in one long-lived thread and in many short-lived ones.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: brief threads|processes MICROSECONDS_EACH CPU_MILLISECONDS

   It prints how much CPU time each kind took for its work.  */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "calibrate.h"

static long rounds;

#define WORK(name, step)                                                      \
 static KEEP void *name (void *spent)                                         \
 {                                                                            \
  long start = cpu_microseconds ();                                           \
  spin (rounds, step);                                                        \
  *(long *) spent += cpu_microseconds () - start;                             \
  return NULL;                                                                \
 }

WORK (long_lived, 3)
WORK (short_lived, 5)

int
main (int argc, char **argv)
{
  long *spent = mmap (NULL, 2 * sizeof *spent, PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (argc != 4 || spent == MAP_FAILED)
    return 2;
  long each = strtol (argv[2], NULL, 10);
  long total = strtol (argv[3], NULL, 10) * 1000;
  rounds = each * rounds_per_microsecond ();

  for (long done = 0; done < total; done += each)
    {
      pthread_t thread;
      long_lived (&spent[0]);
      if (argv[1][0] == 'p' && fork () == 0)
	_exit (short_lived (&spent[1]) != NULL);
      else if (argv[1][0] == 'p')
	wait (NULL);
      else if (pthread_create (&thread, NULL, short_lived, &spent[1]) == 0)
	pthread_join (thread, NULL);
    }
  printf ("%ld %ld\n", spent[0], spent[1]);
  return 0;
}
