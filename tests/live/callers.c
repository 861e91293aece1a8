/* Deep stacks that are written to be completed with the wrong callers.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: callers MODE A_MICROSECONDS B_MICROSECONDS CPU_MILLISECONDS [DEPTH]

   In turn, for so long each, it runs in

     outer_a, DEPTH times descend, leaf_a
     outer_b, DEPTH times descend, leaf_b

   Each descend takes a kilobyte.  The two stacks have the same bytes but for
   one return address near the root.  MODE is one of:

     spin    both leaves compute
     sleep   leaf_b sleeps, so that a late reading finds it there
     kernel  leaf_b is busy in the kernel
     yield   leaf_b yields the CPU, and then computes
     vary    the depth differs from turn to turn
     slow    the way down takes time too, so that it is sampled
     once    only the first way down does
     pool    each turn is a coroutine, always on the same stack
     pair    two threads spin whose IDs are equal modulo 256; one of them is
	     named "steady", and stays under outer_a  */

#define _GNU_SOURCE 1
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "calibrate.h"

static const char *mode;
static long speed, time_b, total;
static __thread long time_a;
static long rounds_per_level;
static __thread int depth;
static int usual_depth;
static bool sleeps, in_kernel, yields;
static int random_fd;

static KEEP void
leaf_a (void)
{
  spin ((long long) time_a * speed, 3);
}

static KEEP void
wait_b (void)
{
  static char bytes[1 << 20];
  if (sleeps)
    usleep (time_b);
  else if (yields)
    sched_yield ();
  /* The kernel makes some hundred random bytes in a microsecond.  */
  else if (read (random_fd, bytes, time_b * 256 % sizeof bytes) < 0)
    abort ();
}

static KEEP void
leaf_b (void)
{
  if (sleeps || in_kernel || yields)
    wait_b ();
  if (!sleeps && !in_kernel)
    spin (time_b * speed, 5);
  BARRIER ();
}

static KEEP void
descend (int levels, void (*leaf) (void))
{
  char padding[1000];
  __asm__ volatile("" : : "r"(padding) : "memory");
  spin (rounds_per_level, 7);
  if (levels > 1)
    descend (levels - 1, leaf);
  else
    leaf ();
  BARRIER ();
}

static KEEP void
outer_a (void)
{
  descend (depth, leaf_a);
  BARRIER ();
}

static KEEP void
outer_b (void)
{
  descend (depth, leaf_b);
  BARRIER ();
}

static void
run_as_coroutine (void (*function) (void))
{
  static char stack[2 << 20];
  ucontext_t caller, coroutine;
  getcontext (&coroutine);
  coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
  coroutine.uc_link = &caller;
  makecontext (&coroutine, function, 0);
  swapcontext (&caller, &coroutine);
}

static KEEP void
take_turns (void)
{
  bool varies = strcmp (mode, "vary") == 0;
  bool pooled = strcmp (mode, "pool") == 0;
  bool once = strcmp (mode, "once") == 0;
  unsigned int seed = 1;
  for (long turn = 0; cpu_microseconds () < total * 1000; turn++)
    {
      depth = usual_depth + (varies ? rand_r (&seed) % 16 : 0);
      void (*outer) (void) = turn % 2 == 0 ? outer_a : outer_b;
      if (pooled)
	run_as_coroutine (outer);
      else
	outer ();
      if (once)
	rounds_per_level = 0;
    }
}

/* Returns NULL unless it has the right ID.  */
static KEEP void *
steady (void *found)
{
  if ((syscall (SYS_gettid) - getpid ()) % 256 != 0)
    return NULL;
  pthread_setname_np (pthread_self (), "steady");
  pthread_barrier_wait (found);
  time_a = total * 1000;
  depth = usual_depth;
  outer_a ();
  return found;
}

static void *
find_partner (void *found)
{
  for (void *result = NULL; result == NULL;)
    {
      pthread_t thread;
      if (pthread_create (&thread, NULL, steady, found) != 0)
	abort ();
      pthread_join (thread, &result);
    }
  return NULL;
}

static void
run_pair (void)
{
  pthread_barrier_t found;
  pthread_barrier_init (&found, NULL, 2);
  pthread_t finder;
  if (pthread_create (&finder, NULL, find_partner, &found) != 0)
    abort ();
  pthread_barrier_wait (&found);
  take_turns ();
  pthread_join (finder, NULL);
}

int
main (int argc, char **argv)
{
  if (argc != 5 && argc != 6)
    return 2;
  mode = argv[1];
  time_a = strtol (argv[2], NULL, 10);
  time_b = strtol (argv[3], NULL, 10);
  total = strtol (argv[4], NULL, 10);
  usual_depth = argc == 6 ? (int) strtol (argv[5], NULL, 10) : 80;
  speed = rounds_per_microsecond ();
  sleeps = strcmp (mode, "sleep") == 0;
  in_kernel = strcmp (mode, "kernel") == 0;
  yields = strcmp (mode, "yield") == 0;
  random_fd = open ("/dev/urandom", O_RDONLY);
  if (strcmp (mode, "slow") == 0)
    rounds_per_level = time_a * speed / usual_depth;

  if (strcmp (mode, "once") == 0)
    rounds_per_level = 1000 * speed;

  if (strcmp (mode, "pair") == 0)
    run_pair ();
  else
    take_turns ();
  return 0;
}
