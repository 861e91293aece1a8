/* Accounting for all of each thread's time, on the CPU and off it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

/* Not every wait has a sample: that would cost too much where there are many.
   One that has none borrows the stack of the thread's last wait of about the
   same length, so a rare long wait and the many short ones around it never
   take each other's time.  A thread that is preempted without a sample was
   running, so it borrows from the samples of that.  */

#include <config.h>
#include <search.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <libeu.h>
#include <system.h>
#include "../common/clock.h"
#include "kept-stack.h"
#include "wall.h"

/* Waits of one class are up to 4 times as long as each other.  The first class
   ends at 4 microseconds, and the last starts at a second.  */
#define N_CLASSES 11
/* So much borrowed time is gathered into one sample...  */
#define GATHERED (5 * MILLISECOND)
/* ...and so much if there is hope of a better stack for it.  */
#define MOST_GATHERED (250 * MILLISECOND)

/* Time that is yet to be delivered.  */
struct debt
{
  uint64_t amount;
  uint64_t end; /* When the last of it was spent.  */
};

struct account
{
  pid_t tid;
  pid_t pid;
  LIST_ENTRY (account) link;

  enum thread_state state;
  bool presumed;  /* Nothing has shown that state yet.  */
  uint64_t since; /* All time before this is delivered, or in a debt.  */
  /* Where it has left the CPU or is just leaving it, or NULL.  */
  struct kept_stack *left_at;

  struct kept_stack *ran_at; /* The last sample on the CPU, or NULL.  */
  struct debt ran, preempted;

  struct class
  {
    struct kept_stack *stack; /* Or NULL.  */
    struct debt debt;
  } classes[N_CLASSES];
  size_t last_class;
};

struct wall
{
  struct processes *processes;
  wall_callback *deliver;
  void *arg;
  void *tree; /* The accounts by thread.  */
  LIST_HEAD (, account) accounts;
  uint64_t start; /* The first event's time, or 0 before that.  */
  uint64_t now;
  struct kept_stack *in_kernel;
};

static const struct counter wall_clock
    = { .name = "wall-clock", .nanoseconds = true, .timelike = true };

/* Deliver DEBT as time in STATE under KEPT, which may be NULL or BORROWED.  */
static void
pay (struct wall *wall, const struct account *account, struct debt *debt,
     enum thread_state state, const struct kept_stack *kept, bool borrowed)
{
  if (debt->amount == 0)
    return;
  struct event event = { .type = EVENT_SAMPLE,
			 .pid = account->pid,
			 .tid = account->tid,
			 .cpu = -1,
			 .time = debt->end,
			 .sample = { .counter = &wall_clock,
				     .period = debt->amount,
				     .state = state } };
  struct stack stack = { .event = &event, .stop = DWFL_STOP_NO_UNWIND_INFO };
  if (kept != NULL)
    stack_restore (kept, &stack, &event.sample);
  if (borrowed)
    stack.inferred = stack.depth;
  debt->amount = 0;
  wall->deliver (wall->arg, processes_thread (wall->processes, &event),
		 &stack);
}

static void
pay_class (struct wall *wall, struct account *account, size_t index)
{
  struct class *class = &account->classes[index];
  const struct kept_stack *kept = class->stack;
  if (kept == NULL && index > 0)
    kept = class[-1].stack;
  if (kept == NULL && index + 1 < N_CLASSES)
    kept = class[1].stack;
  pay (wall, account, &class->debt, THREAD_WAITING, kept, true);
}

static void
pay_all (struct wall *wall, struct account *account)
{
  pay (wall, account, &account->ran, THREAD_RUNNING, account->ran_at, true);
  pay (wall, account, &account->preempted, THREAD_PREEMPTED, account->ran_at,
       true);
  for (size_t i = 0; i < N_CLASSES; i++)
    pay_class (wall, account, i);
}

static void
owe (struct debt *debt, struct debt more)
{
  debt->amount += more.amount;
  debt->end = more.end;
}

static void
replace (struct kept_stack **slot, struct kept_stack *kept)
{
  free (*slot);
  *slot = kept;
}

/* Have the waits like ACCOUNT's last one borrow KEPT, which it takes over.  */
static void
lend (struct wall *wall, struct account *account, struct kept_stack *kept)
{
  replace (&account->classes[account->last_class].stack, kept);
  pay_class (wall, account, account->last_class);
}

static void
book_wait (struct wall *wall, struct account *account, struct debt spent)
{
  size_t index = 0;
  while (index + 1 < N_CLASSES && spent.amount >> (12 + 2 * index) != 0)
    index++;
  account->last_class = index;

  struct class *class = &account->classes[index];
  if (account->left_at != NULL)
    pay (wall, account, &spent, THREAD_WAITING, account->left_at, false);
  else
    {
      /* A long wait keeps its own place in time.  */
      if (spent.amount >= GATHERED && class->stack != NULL)
	pay_class (wall, account, index);
      owe (&class->debt, spent);
      if (class->debt.amount
	  >= (class->stack != NULL ? GATHERED : MOST_GATHERED))
	pay_class (wall, account, index);
    }
}

/* Book the time up to TIME as spent in ACCOUNT's state.  */
static void
advance (struct wall *wall, struct account *account, uint64_t time)
{
  account->since = account->since ?: wall->start;
  if (time <= account->since)
    return;
  struct debt spent = { time - account->since, time };
  account->since = time;
  if (account->state == THREAD_RUNNING)
    owe (&account->ran, spent);
  else if (account->state == THREAD_WAITING)
    book_wait (wall, account, spent);
  else if (account->left_at != NULL)
    pay (wall, account, &spent, THREAD_PREEMPTED, account->left_at, false);
  else
    owe (&account->preempted, spent);
}

static void
enter (struct wall *wall, struct account *account, enum thread_state state,
       uint64_t time)
{
  advance (wall, account, time);
  if (account->state == THREAD_WAITING && account->left_at != NULL)
    {
      lend (wall, account, account->left_at);
      account->left_at = NULL;
    }
  else if (account->state != THREAD_RUNNING || state == THREAD_RUNNING)
    replace (&account->left_at, NULL);
  account->state = state;
  account->presumed = false;
}

/* ACCOUNT's thread is seen on the CPU at TIME, after running for about RUN. */
static void
seen_running (struct wall *wall, struct account *account, uint64_t time,
	      uint64_t run)
{
  if (account->presumed)
    account->state = THREAD_RUNNING;
  /* The switch that brought it there was not recorded.  */
  if (account->state != THREAD_RUNNING)
    enter (wall, account, THREAD_RUNNING, time - MIN (run, time));
  account->presumed = false;
  advance (wall, account, time);
}

static int
compare_accounts (const void *a, const void *b)
{
  pid_t first = *(const pid_t *) a;
  pid_t second = *(const pid_t *) b;
  return (first > second) - (first < second);
}

static struct account *
find_account (const struct wall *wall, pid_t tid)
{
  struct account **node = tfind (&tid, &wall->tree, compare_accounts);
  return node != NULL ? *node : NULL;
}

/* Open an account for EVENT's thread, which is in STATE.  May return NULL.  */
static struct account *
open_account (struct wall *wall, const struct event *event,
	      enum thread_state state)
{
  struct account *account = xmalloc (sizeof *account);
  *account = (struct account){
    .tid = event->tid, .pid = event->pid, .state = state, .since = event->time
  };
  if (tsearch (account, &wall->tree, compare_accounts) == NULL)
    {
      free (account);
      return NULL;
    }
  LIST_INSERT_HEAD (&wall->accounts, account, link);
  return account;
}

/* Return the account of EVENT's thread, or NULL if that has ended.  */
static struct account *
account_of (struct wall *wall, const struct event *event)
{
  struct account *account = find_account (wall, event->tid);
  if (account != NULL || event->pid <= 0 || event->tid <= 0
      || processes_thread (wall->processes, event)->exited)
    return account;
  /* A thread that never shows itself again has been waiting.  */
  account = open_account (wall, event, THREAD_WAITING);
  if (account != NULL)
    account->presumed = true;
  return account;
}

static void
free_account (void *arg)
{
  struct account *account = arg;
  free (account->left_at);
  free (account->ran_at);
  for (size_t i = 0; i < N_CLASSES; i++)
    free (account->classes[i].stack);
  free (account);
}

static void
close_account (struct wall *wall, struct account *account, uint64_t time)
{
  if (account == NULL)
    return;
  enter (wall, account, THREAD_RUNNING, time);
  pay_all (wall, account);
  tdelete (account, &wall->tree, compare_accounts);
  LIST_REMOVE (account, link);
  free_account (account);
}

/* Whichever thread called exec, it has a new ID and the others are gone.  */
static void
on_exec (struct wall *wall, const struct event *event)
{
  struct account *next;
  for (struct account *account = LIST_FIRST (&wall->accounts); account != NULL;
       account = next)
    {
      next = LIST_NEXT (account, link);
      if (account->pid == event->pid)
	close_account (wall, account, event->time);
    }
  open_account (wall, event, THREAD_RUNNING);
}

/* A new thread has to wait for a CPU, and has no frames before that.  */
static void
on_fork (struct wall *wall, const struct event *event)
{
  struct account *account = open_account (wall, event, THREAD_PREEMPTED);
  if (account != NULL)
    account->left_at = stack_make (NULL, 0);
}

static void
drop_if_outdated (struct wall *wall, struct account *account,
		  struct kept_stack **slot, const Dwfl_Mapping *mapping)
{
  if (*slot == NULL || !stack_outdated (*slot, mapping))
    return;
  pay_all (wall, account);
  replace (slot, NULL);
}

/* An old stack must not be named after new code.  */
static void
on_mmap (struct wall *wall, const struct event *event)
{
  struct account *account;
  LIST_FOREACH (account, &wall->accounts, link)
  if (account->pid == event->pid)
    {
      drop_if_outdated (wall, account, &account->ran_at, &event->mmap);
      for (size_t i = 0; i < N_CLASSES; i++)
	drop_if_outdated (wall, account, &account->classes[i].stack,
			  &event->mmap);
    }
}

static void
on_switch (struct wall *wall, const struct event *event)
{
  struct account *account = account_of (wall, event);
  if (account == NULL)
    return;
  if (event->entered != THREAD_RUNNING)
    seen_running (wall, account, event->time, 0);
  enter (wall, account, event->entered, event->time);
}

static void
note_time (struct wall *wall, uint64_t time)
{
  wall->start = wall->start ?: time;
  wall->now = MAX (wall->now, time);
}

void
wall_event (struct wall *wall, const struct event *event)
{
  note_time (wall, event->time);
  if (event->pid <= 0 || event->tid <= 0)
    return;
  if (event->type == EVENT_SWITCH)
    on_switch (wall, event);
  else if (event->type == EVENT_MMAP)
    on_mmap (wall, event);
  else if (event->type == EVENT_COMM && event->comm.exec)
    on_exec (wall, event);
  else if (event->type == EVENT_COMM)
    account_of (wall, event);
  else if (event->type == EVENT_FORK || event->type == EVENT_EXIT)
    close_account (wall, find_account (wall, event->tid), event->time);

  /* perf makes up the forks of old threads, without a time.  */
  if (event->type == EVENT_FORK && event->time != 0)
    on_fork (wall, event);
}

/* STACK is of a sample on the CPU, which takes the time since the last.  */
static void
on_running (struct wall *wall, struct account *account,
	    const struct stack *stack)
{
  const struct event *event = stack->event;
  const struct counter *counter = event->sample.counter;
  uint64_t period = counter->nanoseconds ? event->sample.period : 0;
  seen_running (wall, account, event->time, period);
  replace (&account->left_at, NULL);
  replace (&account->ran_at, stack_keep (stack));

  /* The samples that are missing would have been in the kernel.  */
  uint64_t expected = period ?: GATHERED;
  if (counter->user_only && account->ran.amount > expected + expected / 2)
    {
      struct debt unseen
	  = { account->ran.amount - expected, account->ran.end - expected };
      account->ran.amount = expected;
      pay (wall, account, &unseen, THREAD_RUNNING, wall->in_kernel, false);
    }
  pay (wall, account, &account->ran, THREAD_RUNNING, account->ran_at, false);
  pay (wall, account, &account->preempted, THREAD_PREEMPTED, account->ran_at,
       true);
}

/* STACK was read from a thread that was blocked.  */
static void
on_blocked (struct wall *wall, struct account *account,
	    const struct stack *stack)
{
  if (!stack->event->sample.woke)
    {
      if (account->state != THREAD_WAITING || account->left_at != NULL)
	enter (wall, account, THREAD_WAITING, stack->event->time);
      account->presumed = false;
      replace (&account->left_at, stack_keep (stack));
    }
  else
    lend (wall, account, stack_keep (stack));
}

void
wall_stack (struct wall *wall, const struct stack *stack)
{
  const struct event *event = stack->event;
  note_time (wall, event->time);
  struct account *account = account_of (wall, event);
  if (account == NULL)
    return;
  if (event->sample.state == THREAD_WAITING)
    on_blocked (wall, account, stack);
  else if (!event->sample.counter->switches)
    on_running (wall, account, stack);
  else
    {
      seen_running (wall, account, event->time, 0);
      replace (&account->left_at, stack_keep (stack));
      if (wall->processes->source->switches != SWITCHES_RECORDED)
	enter (wall, account, THREAD_WAITING, event->time);
    }
}

void
wall_settle (struct wall *wall)
{
  struct account *account;
  LIST_FOREACH (account, &wall->accounts, link)
  {
    advance (wall, account, wall->now);
    pay_all (wall, account);
  }
}

struct wall *
wall_new (struct processes *processes, wall_callback *deliver, void *arg)
{
  struct wall *wall = xmalloc (sizeof *wall);
  *wall = (struct wall){ .processes = processes,
			 .deliver = deliver,
			 .arg = arg };
  static const uint64_t somewhere = SOMEWHERE_IN_KERNEL;
  wall->in_kernel = stack_make (&somewhere, 1);
  return wall;
}

void
wall_free (struct wall *wall)
{
  if (wall == NULL)
    return;
  tdestroy (wall->tree, free_account);
  free (wall->in_kernel);
  free (wall);
}
