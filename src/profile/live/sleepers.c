/* Finding the blocked threads of which there is no sample.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "libeu.h"
#include "system.h"
#include "../common/clock.h"
#include "sleepers.h"
#include "snapshot.h"

/* Reading may take one part in so many of the time...  */
#define SHARE 50
/* ...and so much at once, as for the threads that are there at the start.  */
#define MAX_CREDIT (20 * MILLISECOND)
#define FIRST_CREDIT (250 * MILLISECOND)
/* After one sleeper, others are likely for so long.  */
#define EXPECTED_FOR (250 * MILLISECOND)

struct sleeper
{
  pid_t tid;
  pid_t pid;
  bool sampled; /* Its last event was a sample of a switch.  */
  bool doubted; /* If so, it is queued only in case it has run.  */
  bool queued;
  TAILQ_ENTRY (sleeper) link;
  uint64_t runs; /* What snapshot_runs will say if we saw all, or 0.  */
};

struct sleepers
{
  void *tree;
  TAILQ_HEAD (queue, sleeper) queue; /* To be read; the oldest is first.  */
  uint64_t queued_at;		     /* When a switch last added to that.  */
  bool oldest_next;
  int64_t credit;
  int64_t credited_at;
  bool denied;

  const struct counter *counter;
  struct snapshot snapshot;
  uint64_t read_at;
  bool woke;
};

struct sleepers *
sleepers_new (const struct counter *counter)
{
  struct sleepers *sleepers = xcalloc (1, sizeof *sleepers);
  TAILQ_INIT (&sleepers->queue);
  sleepers->counter = counter;
  sleepers->credit = FIRST_CREDIT;
  return sleepers;
}

void
sleepers_free (struct sleepers *sleepers)
{
  tdestroy (sleepers->tree, free);
  free (sleepers);
}

static int
compare_sleepers (const void *a, const void *b)
{
  pid_t first = *(const pid_t *) a;
  pid_t second = *(const pid_t *) b;
  return (first > second) - (first < second);
}

/* Returns NULL for a thread that has ended, or if memory is short.  */
static struct sleeper *
sleeper_of (struct sleepers *sleepers, const struct event *event)
{
  struct sleeper **node
      = tfind (&event->tid, &sleepers->tree, compare_sleepers);
  if (node != NULL)
    return *node;
  /* A thread runs on for a moment after its exit.  */
  if (event->type == EVENT_SAMPLE
      || (event->type == EVENT_SWITCH && event->entered != THREAD_RUNNING))
    return NULL;
  struct sleeper *sleeper = xmalloc (sizeof *sleeper);
  *sleeper = (struct sleeper){ .tid = event->tid, .pid = event->pid };
  if (tsearch (sleeper, &sleepers->tree, compare_sleepers) != NULL)
    return sleeper;
  free (sleeper);
  return NULL;
}

static void
set_queued (struct sleepers *sleepers, struct sleeper *sleeper, bool queued)
{
  if (sleeper->queued)
    TAILQ_REMOVE (&sleepers->queue, sleeper, link);
  if (queued)
    TAILQ_INSERT_TAIL (&sleepers->queue, sleeper, link);
  sleeper->queued = queued;
  sleeper->doubted = false;
}

static void
forget (struct sleepers *sleepers, struct sleeper *sleeper)
{
  set_queued (sleepers, sleeper, false);
  tdelete (sleeper, &sleepers->tree, compare_sleepers);
  free (sleeper);
}

void
sleepers_note (struct sleepers *sleepers, const struct event *event)
{
  struct sleeper *sleeper
      = event->pid > 0 && event->tid > 0 ? sleeper_of (sleepers, event) : NULL;
  if (sleeper == NULL)
    return;
  /* Another thread can rename one that sleeps.  */
  sleepers->woke |= (event->tid == sleepers->snapshot.sample.tid
		     && event->type != EVENT_COMM);
  sleeper->pid = event->pid;
  if (event->type == EVENT_EXIT)
    forget (sleepers, sleeper);
  else if (event->type == EVENT_COMM && event->comm.found)
    set_queued (sleepers, sleeper, true);
  else if (event->type == EVENT_SAMPLE)
    sleeper->sampled = event->sample.counter->switches;
  else if (event->type == EVENT_SWITCH)
    {
      set_queued (sleepers, sleeper,
		  event->entered == THREAD_WAITING && !sleeper->sampled);
      if (sleeper->queued)
	sleepers->queued_at = event->time;
      sleeper->sampled = false;
      sleeper->runs += sleeper->runs != 0 && event->entered == THREAD_RUNNING;
    }
}

static void
doubt (const void *node, VISIT visit, void *arg)
{
  struct sleeper *sleeper = *(struct sleeper *const *) node;
  if ((visit == postorder || visit == leaf) && !sleeper->queued)
    {
      set_queued (arg, sleeper, true);
      sleeper->doubted = true;
      sleeper->sampled = false;
    }
}

void
sleepers_doubt (struct sleepers *sleepers)
{
  twalk_r (sleepers->tree, doubt, sleepers);
}

static bool
read_sleeper (struct sleepers *sleepers, struct sleeper *sleeper)
{
  bool doubted = sleeper->doubted;
  set_queued (sleepers, sleeper, false);
  if (doubted)
    {
      uint64_t expected = sleeper->runs;
      sleeper->runs = snapshot_runs (sleeper->tid);
      if (sleeper->runs == expected && expected != 0)
	return false;
    }

  int cause = snapshot_take (&sleepers->snapshot, sleeper->pid, sleeper->tid);
  if (cause == ENOENT)
    forget (sleepers, sleeper);
  sleepers->denied |= cause == EPERM || cause == EACCES;
  sleepers->woke = false;
  return cause == 0;
}

bool
sleepers_read (struct sleepers *sleepers)
{
  int64_t now = clock_ns (CLOCK_MONOTONIC);
  if (sleepers->credit < MAX_CREDIT)
    sleepers->credit = MIN (
	sleepers->credit + (now - sleepers->credited_at) / SHARE, MAX_CREDIT);

  bool got = false;
  while (!got && sleepers->credit > 0 && !TAILQ_EMPTY (&sleepers->queue))
    {
      /* The oldest waits weigh the most, but short ones are only ever among
	 the newest.  */
      sleepers->oldest_next = !sleepers->oldest_next;
      int64_t start = now;
      got = read_sleeper (sleepers,
			  sleepers->oldest_next
			      ? TAILQ_FIRST (&sleepers->queue)
			      : TAILQ_LAST (&sleepers->queue, queue));
      now = clock_ns (CLOCK_MONOTONIC);
      /* Any longer, and we have been waiting for a CPU ourselves.  */
      sleepers->credit -= MIN (now - start, MILLISECOND / 4);
    }
  sleepers->credited_at = sleepers->read_at = now;
  return got;
}

struct event
sleepers_sample (const struct sleepers *sleepers)
{
  const Dwfl_Perf_Sample *user = &sleepers->snapshot.sample;
  return (struct event){
    .type = EVENT_SAMPLE,
    .pid = user->pid,
    .tid = user->tid,
    .cpu = -1,
    .time = sleepers->read_at,
    .sample = { .counter = sleepers->counter,
		.period = 1,
		.state = THREAD_WAITING,
		.woke = sleepers->woke,
		.user = *user,
		.short_copy = true },
  };
}

bool
sleepers_expected (const struct sleepers *sleepers, uint64_t now)
{
  return now < sleepers->queued_at + EXPECTED_FOR;
}

bool
sleepers_denied (const struct sleepers *sleepers)
{
  return sleepers->denied;
}
