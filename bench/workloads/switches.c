/* Two threads that hand a byte to and fro on one CPU.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: switches ROUNDS WORK

   Each does WORK steps of a loop before each time.  Prints how many seconds it
   took, of the clock and of the CPU, and how many switches there were.  */

#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static long rounds, work;
static int there[2], back[2];

static void
play (int from, int to)
{
  unsigned char byte;
  for (long i = 0; i < rounds; i++)
    {
      if (read (from, &byte, 1) != 1)
	abort ();
      unsigned int state = byte;
      for (long step = 0; step < work; step++)
	state = state * state + 1;
      byte = state;
      if (write (to, &byte, 1) != 1)
	abort ();
    }
}

static void *
answer (void *arg)
{
  play (there[0], back[1]);
  return arg;
}

static double
now (void)
{
  struct timespec time;
  clock_gettime (CLOCK_MONOTONIC, &time);
  return (double) time.tv_sec + (double) time.tv_nsec / 1e9;
}

int
main (int argc, char **argv)
{
  if (argc != 3 || pipe (there) != 0 || pipe (back) != 0)
    return 1;
  rounds = strtol (argv[1], NULL, 10);
  work = strtol (argv[2], NULL, 10);

  /* Across CPUs, the time would be that of waking an idle one.  */
  cpu_set_t one;
  CPU_ZERO (&one);
  CPU_SET (sched_getcpu (), &one);
  sched_setaffinity (0, sizeof one, &one);

  double start = now ();
  pthread_t other;
  if (pthread_create (&other, NULL, answer, NULL) != 0
      || write (back[1], "", 1) != 1)
    return 1;
  play (back[0], there[1]);
  pthread_join (other, NULL);

  struct rusage usage;
  getrusage (RUSAGE_SELF, &usage);
  printf ("%f %f %ld\n", now () - start, (double) clock () / CLOCKS_PER_SEC,
	  usage.ru_nvcsw + usage.ru_nivcsw);
  return 0;
}
