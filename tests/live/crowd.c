/* A program with threads and children, from before and after a signal.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: crowd IDLE_THREADS

   It starts the idle threads, one working thread and one child, prints a
   line, and waits for the end of its input.  Then those two, a new thread and
   a new child each work for 100 ms of CPU time, in a function of their own. */

#ifndef _GNU_SOURCE
# define _GNU_SOURCE 1
#endif
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned long sink;

static void
wait_for_go (void)
{
  char byte;
  while (read (STDIN_FILENO, &byte, 1) > 0)
    continue;
}

static int
more_to_do (void)
{
  struct timespec used;
  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec == 0 && used.tv_nsec < 100000000;
}

#define WORKER(name, step)                                                    \
 static __attribute__ ((noinline)) void *name (void *arg)                     \
 {                                                                            \
  wait_for_go ();                                                             \
  while (more_to_do ())                                                       \
   for (int i = 0; i < 100000; i++)                                           \
    sink = sink * 3 + (step);                                                 \
  return arg;                                                                 \
 }

WORKER (old_thread, 1)
WORKER (old_child, 2)
WORKER (new_thread, 3)
WORKER (new_child, 4)

static void *
idle (void *arg)
{
  wait_for_go ();
  return arg;
}

static pthread_t
start_thread (void *(*run) (void *) )
{
  pthread_t thread;
  if (pthread_create (&thread, NULL, run, NULL) != 0)
    abort ();
  return thread;
}

static void
start_child (void *(*run) (void *) )
{
  if (fork () == 0)
    _exit (run (NULL) != NULL);
}

int
main (int argc, char **argv)
{
  start_child (old_child);
  pthread_t old = start_thread (old_thread);
  pthread_setname_np (old, "veteran");
  for (long n = argc > 1 ? strtol (argv[1], NULL, 10) : 0; n > 0; n--)
    start_thread (idle);
  puts ("ready");
  fflush (stdout);

  wait_for_go ();
  start_child (new_child);
  pthread_join (start_thread (new_thread), NULL);
  pthread_join (old, NULL);
  while (wait (NULL) > 0)
    continue;
  return 0;
}
