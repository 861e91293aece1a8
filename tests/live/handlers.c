/* Signal handlers on a stack of their own, wherever that is.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "../stacks/burn.h"
#include <pthread.h>
#include <signal.h>

#define STACK_SIZE 65536

static FUNCTION void
leaf (void)
{
  BURN SPIN ();
}

static FUNCTION void
interrupted (int number, void (*handler) (int))
{
  struct sigaction action = { .sa_handler = handler, .sa_flags = SA_ONSTACK };
  MUST (sigaction (number, &action, NULL) == 0 && raise (number) == 0);
}

static FUNCTION void
inner (int number __attribute__ ((unused)))
{
  leaf ();
  KEEP ();
}

static FUNCTION void
outer (int number __attribute__ ((unused)))
{
  leaf ();
  interrupted (SIGUSR2, inner);
  KEEP ();
}

static FUNCTION void *
on_heap (void *arg)
{
  stack_t stack = { .ss_sp = malloc (STACK_SIZE), .ss_size = STACK_SIZE - 24 };
  MUST (sigaltstack (&stack, NULL) == 0);
  interrupted (SIGUSR1, outer);
  return arg;
}

static FUNCTION void
on_stack (void)
{
  char room[STACK_SIZE];
  stack_t stack = { .ss_sp = room, .ss_size = sizeof room };
  MUST (sigaltstack (&stack, NULL) == 0);
  interrupted (SIGUSR1, outer);
  KEEP ();
}

int
main (void)
{
  pthread_t thread;
  MUST (pthread_create (&thread, NULL, on_heap, NULL) == 0
	&& pthread_join (thread, NULL) == 0);
  on_stack ();
  return 0;
}
