/* A program with known stacks.  Each argument is a step to take.
   SPDX-License-Identifier: GPL-3.0-or-later

   It is built several times, each with its own name for LEAF, and also as
   a library.  */

#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef LEAF
# define LEAF leaf_a
#endif

/* The work after each call keeps that from becoming a jump.  */
static volatile unsigned int work;

static long
cpu_milliseconds (void)
{
  struct timespec now;
  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static __attribute__ ((noinline)) void
LEAF (void)
{
  struct timespec now;
  /* Count the milliseconds that are seen.  A virtual machine that is held up
     can be charged for time in which no sample was taken.  */
  for (long seen = 0, last = cpu_milliseconds (); seen < 40;)
    {
      for (int i = 0; i < 500; i++)
#ifdef IN_VDSO
	clock_gettime (CLOCK_MONOTONIC, &now);
#else
	for (now.tv_nsec = 0; now.tv_nsec < 100; now.tv_nsec++)
	  work++;
#endif
      long before = last;
      last = cpu_milliseconds ();
      seen += last != before;
    }
}

static __attribute__ ((noinline)) void
middle (void)
{
  volatile char padding[200];
  padding[0] = 0;
  LEAF ();
  work += padding[0];
}

__attribute__ ((noinline)) void *
outer (void *unused)
{
  middle ();
  work++;
  return unused;
}

static __attribute__ ((noinline)) void
call_library (const char *path)
{
  void *library = dlopen (path, RTLD_NOW);
  if (library == NULL)
    abort ();
  ((void *(*) (void *) ) dlsym (library, "outer")) (NULL);
  dlclose (library);
}

/* No two samples of this have much of their stacks in common.  */
static __attribute__ ((noinline)) void
make_noise (void)
{
  volatile unsigned int noise[6000];
  for (long end = cpu_milliseconds () + 40; cpu_milliseconds () < end;)
    for (size_t i = 0; i < sizeof noise / sizeof *noise; i++)
      noise[i] = work++;
}

int
main (int argc, char **argv)
{
  for (int i = 1; i < argc; i++)
    {
      pthread_t thread;
      if (strcmp (argv[i], "spin") == 0)
	outer (NULL);
      else if (strcmp (argv[i], "noise") == 0)
	make_noise ();
      else if (strcmp (argv[i], "dlopen") == 0)
	call_library (argv[++i]);
      else if (strcmp (argv[i], "exec") == 0)
	execv (argv[i + 1], argv + i + 1);
      /* The child takes the remaining steps.  */
      else if (strcmp (argv[i], "fork") == 0 && fork () != 0)
	return wait (NULL) < 0;
      /* The main thread ends first.  */
      else if (strcmp (argv[i], "thread") == 0
	       && pthread_create (&thread, NULL, outer, NULL) == 0)
	pthread_exit (NULL);
      /* Say so on standard error, and wait for a byte.  */
      else if (strcmp (argv[i], "pause") == 0)
	{
	  fputs ("paused\n", stderr);
	  getchar ();
	}
      /* Load a library for good.  */
      else if (strcmp (argv[i], "load") == 0)
	dlopen (argv[++i], RTLD_NOW);
    }
  return 0;
}
