/* Completing cut stacks from the process's memory, just after the sample.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

/* The stack has to be read at once, long before the sample is unwound and it
   is known whether there was a need.  So unwinding leaves a hint of where
   each thread's stack ends, for the samples that follow.  */

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

#include "libeu.h"
#include "system.h"
#include "../common/clock.h"
#include "../common/host.h"
#include "completer.h"
#include "history.h"
#include "preemption.h"

enum
{
  /* Outermost frames this close are on one stack.  */
  SLACK = 256,
  /* After so many vain reads in a row, as many samples go without.  */
  PATIENCE = 32,
  /* The most bytes read from processes before the rings are seen to again.  */
  BUDGET = 8 << 20,
};

/* Values of a hint's TOP, besides the address at which the stack ends.  */
enum
{
  TOP_UNKNOWN, /* Read until the memory ends.  */
  TOP_NONE,    /* Do not read: the copies seem to be enough.  */
};

struct hint
{
  uint64_t top;
  /* The kernel has ended a copy early, at a page that the thread has not
     touched.  */
  bool holes;
};

/* A thread whose copy may have been cut.  */
struct deep_thread
{
  pid_t tid;
  struct hint hint;
  uint64_t last_root;
  unsigned int failures;
  struct history history;
};

struct late_read
{
  struct completer completer;
  size_t full_size; /* A copy this large may have been cut.  */
  size_t budget;
  char *buffer;
  /* Only the thread that unwinds changes the tree and the hints in it.  It
     holds LOCK for that, and any other does to look at them.  */
  pthread_mutex_t lock;
  void *threads;
};

static int
compare_threads (const void *a, const void *b)
{
  pid_t first = *(const pid_t *) a;
  pid_t second = *(const pid_t *) b;
  return (first > second) - (first < second);
}

static struct deep_thread *
find_thread (struct late_read *reader, pid_t tid)
{
  struct deep_thread **node = tfind (&tid, &reader->threads, compare_threads);
  return node != NULL ? *node : NULL;
}

static void
free_thread (void *thread)
{
  history_free (&((struct deep_thread *) thread)->history);
  free (thread);
}

/* Return how many bytes from its stack pointer up are worth reading for
   SAMPLE.  That is MAX_DEEP_COPY if there is no hint.  */
static size_t
size_wanted (struct late_read *reader, const Dwfl_Perf_Sample *sample)
{
  pthread_mutex_lock (&reader->lock);
  const struct deep_thread *thread = find_thread (reader, sample->tid);
  struct hint hint = thread != NULL ? thread->hint : (struct hint){ 0 };
  pthread_mutex_unlock (&reader->lock);

  if (hint.top == TOP_NONE || sample->n_regs == 0
      || (sample->stack_size < reader->full_size && !hint.holes))
    return 0;
  /* Far from the known end, this is another stack, as after an exec.  */
  uint64_t size = hint.top - sample_sp (sample);
  if (hint.top == TOP_UNKNOWN || size >= MAX_DEEP_COPY)
    return MAX_DEEP_COPY;
  return size > sample->stack_size ? size : 0;
}

static void
capture (struct completer *completer, struct event *event,
	 struct capture *capture)
{
  struct late_read *reader = (struct late_read *) completer;
  const Dwfl_Perf_Sample *user = &event->sample.user;
  size_t size = size_wanted (reader, user);
  capture->hurry = size != 0;
  capture->certain = size != 0 && size != MAX_DEEP_COPY;
  /* Get a hint before many more reads are made without.  */
  capture->urgent = size == MAX_DEEP_COPY;
  if (size == 0 || capture->stale
      || size > MIN (reader->budget, capture->room))
    return;

  /* Linux stops short at the first page that it cannot read.  */
  struct iovec ours = { reader->buffer, size };
  struct iovec theirs = { (void *) (uintptr_t) sample_sp (user), size };
  ssize_t got = process_vm_readv (event->tid, &ours, 1, &theirs, 1, 0);
  if (got <= (ssize_t) user->stack_size)
    return;
  reader->budget -= got;

  bool prompt
      = (capture->preemption != NULL && capture->behind == 0
	 && (user->stack_size == 0
	     || memcmp (reader->buffer, user->stack, user->stack_size) == 0)
	 && preemption_holds (capture->preemption, event));
  event->sample.late
      = (struct late_copy){ reader->buffer, got, clock_ns (CLOCK_MONOTONIC),
			    prompt };
}

static void
release (struct completer *completer)
{
  ((struct late_read *) completer)->budget = BUDGET;
}

/* Return what THREAD's hint of the top should become after STACK, which a
   reading has extended to DEPTH unless that is 0.  */
static uint64_t
next_top (struct deep_thread *thread, const struct stack *stack, size_t depth)
{
  uint64_t top = thread->hint.top;
  if (stack->stop == DWFL_STOP_TRUNCATED && depth == 0)
    {
      bool was_read = stack->event->sample.late.size > 0;
      thread->failures += was_read || thread->failures >= PATIENCE;
      thread->failures %= 2 * PATIENCE;
      if (thread->failures >= PATIENCE)
	return TOP_NONE;
      return was_read ? top : TOP_UNKNOWN;
    }

  thread->failures = 0;
  if (stack->stop != DWFL_STOP_COMPLETE && depth == 0)
    return top == TOP_UNKNOWN ? TOP_NONE : top;

  /* A thread that runs coroutines has no one end to its stack.  */
  uint64_t root = stack->details[(depth ?: stack->depth) - 1].sp;
  bool steady = root - thread->last_root + SLACK <= 2 * SLACK;
  thread->last_root = root;
  return steady || top == TOP_UNKNOWN || depth > 0 ? root + SLACK : TOP_NONE;
}

/* Update the hint of THREAD, or add the thread if that is NULL.  */
static struct deep_thread *
learn (struct late_read *reader, struct deep_thread *thread,
       const struct stack *stack, size_t depth)
{
  size_t size = stack->event->sample.user.stack_size;
  bool full = size >= reader->full_size;
  bool holes = ((stack->stop == DWFL_STOP_TRUNCATED && size > 0 && !full)
		|| (thread != NULL && thread->hint.holes));
  if (!full && !holes)
    return thread;

  pthread_mutex_lock (&reader->lock);
  if (thread == NULL)
    {
      thread = xcalloc (1, sizeof *thread);
      thread->tid = stack->event->tid;
      if (tsearch (thread, &reader->threads, compare_threads) == NULL)
	{
	  free (thread);
	  thread = NULL;
	}
    }
  if (thread != NULL)
    thread->hint = (struct hint){ next_top (thread, stack, depth), holes };
  pthread_mutex_unlock (&reader->lock);
  return thread;
}

static size_t
complete (struct completer *completer, const struct stack *stack,
	  Dwarf_Addr *pcs, Dwfl_Frame_Detail *details, size_t max)
{
  struct late_read *reader = (struct late_read *) completer;
  const struct sample *sample = &stack->event->sample;
  size_t depth = 0;
  if (stack->stop == DWFL_STOP_TRUNCATED)
    depth = dwfl_perf_sample_extend (stack->dwfl, &sample->user,
				     sample->late.stack, sample->late.size,
				     pcs, details, stack->depth, max);

  struct deep_thread *thread
      = learn (reader, find_thread (reader, stack->event->tid), stack, depth);
  if (thread == NULL)
    return 0;
  history_sample (&thread->history, stack->event);
  if (depth == 0 || history_accepts (&thread->history, stack, depth))
    return depth;
  completer->doubtful++;
  return 0;
}

static void
forget (struct completer *completer, pid_t tid)
{
  struct late_read *reader = (struct late_read *) completer;
  struct deep_thread *thread = find_thread (reader, tid);
  if (thread == NULL)
    return;
  pthread_mutex_lock (&reader->lock);
  tdelete (thread, &reader->threads, compare_threads);
  pthread_mutex_unlock (&reader->lock);
  free_thread (thread);
}

static void
free_reader (struct completer *completer)
{
  struct late_read *reader = (struct late_read *) completer;
  tdestroy (reader->threads, free_thread);
  pthread_mutex_destroy (&reader->lock);
  free (reader->buffer);
  free (reader);
}

struct completer *
late_read_new (size_t copy_size)
{
  struct late_read *reader = xmalloc (sizeof *reader);
  *reader = (struct late_read){
    .completer = { .capture = capture,
		   .release = release,
		   .complete = complete,
		   .forget = forget,
		   .free = free_reader },
    /* The kernel keeps a record, call chain and all, within 64 KiB.  */
    .full_size = MIN (copy_size, 62 << 10),
    .budget = BUDGET,
    .buffer = xmalloc (MAX_DEEP_COPY),
  };
  pthread_mutex_init (&reader->lock, NULL);
  return &reader->completer;
}
