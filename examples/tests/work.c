/* A program whose stacks are known.  LEAF names its hot function.  It works in
   a thread, then in a child, and then becomes the program in its arguments.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <pthread.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef LEAF
# define LEAF leaf
#endif

static volatile long sum;

static __attribute__ ((noinline)) void
LEAF (void)
{
  for (int i = 0; i < 1000000; i++)
    sum++;
}

static __attribute__ ((noinline)) void
work (void)
{
  for (clock_t start = clock (); clock () - start < CLOCKS_PER_SEC / 4;)
    LEAF ();
}

static __attribute__ ((noinline)) void *
in_thread (void *arg)
{
  work ();
  return arg;
}

int
main (int argc, char **argv)
{
  pthread_t thread;
  if (pthread_create (&thread, NULL, in_thread, NULL) != 0)
    return 1;
  pthread_join (thread, NULL);

  if (fork () == 0)
    {
      work ();
      _exit (0);
    }
  wait (NULL);

  if (argc > 1)
    execv (argv[1], argv + 1);
  return 7;
}
