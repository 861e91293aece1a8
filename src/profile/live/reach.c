/* Reading from a process the stack that lies beyond a sample.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <sys/uio.h>

#include "libeu.h"
#include "system.h"
#include "host.h"
#include "reach.h"

enum
{
  /* Threads that share a slot only spoil each other's hints.  */
  SLOTS = 4096,
  /* Outermost frames this close are on one stack.  */
  SLACK = 256,
  /* After so many vain reads in a row, as many samples go without.  */
  PATIENCE = 32,
};

/* Values of a hint's TOP, besides the address at which the stack ends.  */
enum
{
  TOP_UNKNOWN, /* Read until the memory ends.  */
  TOP_NONE,    /* Do not read: the copies seem to be enough.  */
};

struct reach
{
  size_t full_size; /* A copy this large may have been cut.  */
  char *buffer;
  struct hint
  {
    uintptr_t top; /* Relaxed atomic: a stale one is just a worse hint.  */
    /* Likewise atomic: the kernel has ended a copy early, at a page that the
       thread has not touched.  */
    bool holes;
    uintptr_t last_root;
    unsigned int failures;
  } hints[SLOTS];
};

struct reach *
reach_new (size_t copy_size)
{
  struct reach *reach = xcalloc (1, sizeof *reach);
  /* The kernel keeps a record, call chain and all, within 64 KiB.  */
  reach->full_size = MIN (copy_size, 62 << 10);
  reach->buffer = xmalloc (MAX_REACH);
  return reach;
}

void
reach_free (struct reach *reach)
{
  free (reach->buffer);
  free (reach);
}

static struct hint *
hint_of (struct reach *reach, pid_t tid)
{
  return &reach->hints[(unsigned int) tid % SLOTS];
}

static bool
may_be_cut (struct reach *reach, const Dwfl_Perf_Sample *sample)
{
  return (sample->n_regs > 0
	  && (sample->stack_size >= reach->full_size
	      || __atomic_load_n (&hint_of (reach, sample->tid)->holes,
				  __ATOMIC_RELAXED)));
}

size_t
reach_wanted (struct reach *reach, const Dwfl_Perf_Sample *sample)
{
  uintptr_t top
      = __atomic_load_n (&hint_of (reach, sample->tid)->top, __ATOMIC_RELAXED);
  if (top == TOP_NONE || !may_be_cut (reach, sample))
    return 0;
  /* Far from the known end, this is another stack, as after an exec.  */
  uint64_t size = top - sample_sp (sample);
  if (top == TOP_UNKNOWN || size >= MAX_REACH)
    return MAX_REACH;
  return size > sample->stack_size ? size : 0;
}

void *
reach_read (struct reach *reach, const Dwfl_Perf_Sample *sample, size_t *size)
{
  /* Linux stops short at the first page that it cannot read.  */
  struct iovec ours = { reach->buffer, *size };
  struct iovec theirs = { (void *) (uintptr_t) sample_sp (sample), *size };
  ssize_t got = process_vm_readv (sample->tid, &ours, 1, &theirs, 1, 0);
  *size = got > (ssize_t) sample->stack_size ? got : 0;
  return reach->buffer;
}

/* Return what HINT's TOP should become after STACK.  */
static uintptr_t
next_top (struct hint *hint, uintptr_t top, const struct stack *stack)
{
  if (stack->stop == DWFL_STOP_TRUNCATED)
    {
      bool was_read = stack->event->sample.later_size > 0;
      hint->failures += was_read || hint->failures >= PATIENCE;
      hint->failures %= 2 * PATIENCE;
      if (hint->failures >= PATIENCE)
	return TOP_NONE;
      return was_read ? top : TOP_UNKNOWN;
    }

  hint->failures = 0;
  if (stack->stop != DWFL_STOP_COMPLETE || stack->depth == 0)
    return top == TOP_UNKNOWN ? TOP_NONE : top;

  /* A thread that runs coroutines has no one end to its stack.  */
  uintptr_t root = stack->details[stack->depth - 1].sp;
  bool steady = root - hint->last_root + SLACK <= 2 * SLACK;
  hint->last_root = root;
  return steady || top == TOP_UNKNOWN || stack->inferred > 0 ? root + SLACK
							     : TOP_NONE;
}

void
reach_learn (struct reach *reach, const struct stack *stack)
{
  const Dwfl_Perf_Sample *user = &stack->event->sample.user;
  struct hint *hint = hint_of (reach, stack->event->tid);
  if (stack->stop == DWFL_STOP_TRUNCATED && user->stack_size > 0
      && user->stack_size < reach->full_size)
    __atomic_store_n (&hint->holes, true, __ATOMIC_RELAXED);
  if (!may_be_cut (reach, user))
    return;
  uintptr_t top = __atomic_load_n (&hint->top, __ATOMIC_RELAXED);
  __atomic_store_n (&hint->top, next_top (hint, top, stack), __ATOMIC_RELAXED);
}
