/* The C half of switches.go.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>

#define FUNCTION __attribute__ ((noipa))
#define KEEP() __asm__ volatile("")
/* Each round waits for the last, so no CPU is too quick to be sampled.  */
#define SPIN_WITH(code, ...)                                                  \
 for (unsigned int i = 0, value = 3; i < 500000; i++)                         \
 __asm__ volatile("imul %0, %0;" code : "+r"(value) : : __VA_ARGS__)
/* A frame-pointer chain is of no use from here.  */
#define SPIN() SPIN_WITH ("xor %%ebp, %%ebp", "rbp")

void goBack (int depth);

FUNCTION void
c_first (void)
{
  SPIN ();
}

FUNCTION void
c_second (void)
{
  SPIN_WITH ("", "cc");
}

/* Its frame can only be found by a register that Go has to give back.  */
FUNCTION void
c_nest (int depth)
{
  __asm__ volatile("" : : "r"(alloca (100 * depth + 1)));
  goBack (depth);
  KEEP ();
}

static FUNCTION void *
c_start (void *arg)
{
  c_nest (0);
  return arg;
}

void
c_thread (void)
{
  pthread_t thread;
  if (pthread_create (&thread, NULL, c_start, NULL) == 0)
    pthread_join (thread, NULL);
}

static FUNCTION void
c_handler (int number __attribute__ ((unused)))
{
  SPIN ();
}

/* This involves three stacks.  */
FUNCTION void
c_signal (void)
{
  struct sigaction action
      = { .sa_handler = c_handler, .sa_flags = SA_ONSTACK };
  sigaction (SIGUSR1, &action, NULL);
  raise (SIGUSR1);
  KEEP ();
}
