/* A program with phases, a thread, a child, recursion and a wait.
   SPDX-License-Identifier: GPL-3.0-or-later

   With an argument, "second" takes over the work of "first".  */

#include <pthread.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__ ((noinline))
#define MILLISECOND (CLOCKS_PER_SEC / 1000)

static volatile unsigned long sink;

static inline __attribute__ ((always_inline)) void
count (void)
{
  for (int i = 0; i < 50000; i++)
    sink++;
}

static APART void
burn (int milliseconds)
{
  for (clock_t end = clock () + milliseconds * MILLISECOND; clock () < end;)
    count ();
}

static APART void
descend (int depth)
{
  if (depth == 0)
    burn (30);
  else
    descend (depth - 1);
}

static APART void
first (void)
{
  burn (45); /* </script><b>most</b> */
  descend (3);
}

static APART void
second (int milliseconds)
{
  burn (milliseconds);
}

static APART void
nap (void)
{
  usleep (80000);
}

static void *
work (void *unused)
{
  prctl (PR_SET_NAME, "worker");
  burn (40);
  return unused;
}

int
main (int argc, char **argv __attribute__ ((unused)))
{
  if (argc == 1)
    first ();
  nap ();

  pthread_t thread;
  pthread_create (&thread, NULL, work, NULL);
  pthread_join (thread, NULL);
  if (fork () == 0)
    {
      prctl (PR_SET_NAME, "child");
      second (30);
      _exit (0);
    }
  wait (NULL);
  second (argc == 1 ? 30 : 110);
  return 0;
}
