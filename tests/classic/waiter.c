/* Threads that wait in a library's callback, in a signal handler, and in a
   frame that is realigned.  Prints a line when all are there.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#define THREADS 3

static pthread_barrier_t all_there;

static void
wait_here (int depth)
{
  volatile char aligned[64 + depth] __attribute__ ((aligned (64)));
  aligned[0] = 0;
  if (depth > 0)
    wait_here (depth - 1);
  else
    pthread_barrier_wait (&all_there);
  while (aligned[0] == 0)
    pause ();
}

static int
in_callback (const void *a, const void *b)
{
  wait_here (2);
  return a < b;
}

static void *
work (void *which)
{
  int numbers[8] = { 0 };
  if (which == (void *) 0)
    qsort (numbers, 8, sizeof *numbers, in_callback);
  else if (which == (void *) 1)
    raise (SIGUSR1);
  wait_here (5);
  return NULL;
}

int
main (void)
{
  prctl (PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  sigaction (SIGUSR1, &(struct sigaction){ .sa_handler = wait_here }, NULL);
  pthread_barrier_init (&all_there, NULL, THREADS + 1);
  pthread_attr_t attributes;
  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, 256 * 1024);
  for (char *i = NULL; i < (char *) THREADS; i++)
    {
      pthread_t thread;
      if (pthread_create (&thread, &attributes, work, i) != 0)
	return 1;
    }
  pthread_barrier_wait (&all_there);
  return write (STDOUT_FILENO, "\n", 1) != 1 || pause () != 0;
}
