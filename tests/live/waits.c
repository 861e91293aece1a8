/* Threads that spend known times in known places.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: waits MILLISECONDS [WORK]

   For that long, one thread is blocked, one sleeps and works in turn, and one
   has a long sleep after each ten short ones.  With WORK, two more hand a byte
   to and fro, with so many rounds of a loop before each time.  Each function
   whose name is printed comes with the microseconds that were spent in it.  */

#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__ ((noipa))

static long long end;
static int gate[2], there[2], back[2];
static long work;

static long long
now (void)
{
  struct timespec time;
  clock_gettime (CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000LL + time.tv_nsec / 1000;
}

/* Define NAME, which runs the statement that follows and adds up its time.  */
#define TIMED(name, ...)                                                      \
 static long long name##_time;                                                \
 static APART void name (void)                                                \
 {                                                                            \
  long long start = now ();                                                   \
  __VA_ARGS__;                                                                \
  name##_time += now () - start;                                              \
 }
#define REPORT(name) printf (#name " %lld\n", name##_time)

static void
spin (long rounds)
{
  for (volatile long i = 0; i < rounds; i++)
    continue;
}

static void
take (const int *ends)
{
  if (read (ends[0], &(char){ 0 }, 1) < 0)
    abort ();
}

TIMED (blocked, take (gate))
TIMED (nap, usleep (30000))
TIMED (toil, while (now () < start + 10000) spin (10000))
TIMED (short_nap, usleep (1000))
TIMED (long_nap, usleep (20000))

static void *
idler (void *arg)
{
  blocked ();
  return arg;
}

static void *
worker (void *arg)
{
  while (now () < end)
    {
      nap ();
      toil ();
    }
  return arg;
}

static void *
dozer (void *arg)
{
  while (now () < end)
    {
      for (int i = 0; i < 10; i++)
	short_nap ();
      long_nap ();
    }
  return arg;
}

/* Return whether the other thread still plays.  */
static APART int
rally (const int *to, const int *from)
{
  spin (work);
  return write (to[1], "", 1) == 1 && read (from[0], &(char){ 0 }, 1) == 1;
}

static long long strokes;
TIMED (serve, while (now () < end) strokes += 2 * rally (there, back))
TIMED (answer, take (there); while (rally (back, there)))

static void *
server (void *arg)
{
  serve ();
  close (there[1]);
  return arg;
}

static void *
answerer (void *arg)
{
  answer ();
  return arg;
}

static pthread_t
start_thread (void *(*function) (void *), const char *name)
{
  pthread_t thread;
  if (pthread_create (&thread, NULL, function, NULL) != 0)
    abort ();
  pthread_setname_np (thread, name);
  return thread;
}

int
main (int argc, char **argv)
{
  if (argc < 2 || pipe (gate) != 0 || pipe (there) != 0 || pipe (back) != 0)
    return 1;
  end = now () + atol (argv[1]) * 1000;
  pthread_t last = start_thread (idler, "idler");
  pthread_t threads[4]
      = { start_thread (worker, "worker"), start_thread (dozer, "dozer") };
  int count = 2;
  if (argc > 2)
    {
      work = atol (argv[2]);
      threads[count++] = start_thread (server, "server");
      threads[count++] = start_thread (answerer, "answerer");
    }
  while (count > 0)
    pthread_join (threads[--count], NULL);
  close (gate[1]);
  pthread_join (last, NULL);

  REPORT (blocked), REPORT (nap), REPORT (toil);
  REPORT (short_nap), REPORT (long_nap), REPORT (serve), REPORT (answer);
  printf ("strokes %lld\n", strokes);
  return 0;
}
