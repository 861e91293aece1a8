/* A program that starts threads while it is being attached to.
   SPDX-License-Identifier: GPL-3.0-or-later

   After it has printed a line, it starts a worker every 2 ms.  At the end of
   its input each works for 10 ms of CPU time.  No thread ends before all have
   worked, since that would start oversampling.  */

#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum
{
  IDLERS = 300, /* They make attaching take a while.  */
  WORKERS = 60,
};

static volatile unsigned long sink;
static pthread_barrier_t finished;

static void *
run (void *works)
{
  char byte;
  while (read (STDIN_FILENO, &byte, 1) > 0)
    continue;
  for (struct timespec used = { 0, 0 }; works && used.tv_nsec < 10000000;)
    {
      for (int i = 0; i < 100000; i++)
	sink++;
      clock_gettime (CLOCK_THREAD_CPUTIME_ID, &used);
    }
  pthread_barrier_wait (&finished);
  return NULL;
}

int
main (void)
{
  pthread_t threads[IDLERS + WORKERS];
  pthread_barrier_init (&finished, NULL, IDLERS + WORKERS);
  for (int i = 0; i < IDLERS; i++)
    if (pthread_create (&threads[i], NULL, run, NULL) != 0)
      return 1;
  puts ("ready");
  fflush (stdout);
  for (int i = IDLERS; i < IDLERS + WORKERS; i++)
    {
      usleep (2000);
      if (pthread_create (&threads[i], NULL, run, threads) != 0)
	return 1;
    }
  for (int i = 0; i < IDLERS + WORKERS; i++)
    pthread_join (threads[i], NULL);
  return 0;
}
