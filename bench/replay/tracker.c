/* The peer that is the process tracker.  Its variants are getframes,
   activation (the callback asks for that too), getpcs, and classic (getframes
   with modules from dwfl_report_module instead of events).
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include "classic.h"

static Dwfl_Process_Tracker *tracker;
static int (*callback) (Dwfl_Frame *, void *);
static bool classic;

static int
push_pc_and_activation (Dwfl_Frame *frame, void *stack)
{
  bool activation;
  return push_frame (frame, stack, &activation);
}

void
peer_begin (const char *variant)
{
  static const Dwfl_Callbacks callbacks
      = { .find_elf = dwfl_process_tracker_find_elf,
	  .find_debuginfo = no_debuginfo };
  Dwfl_Tracker_Options options
      = { .size = sizeof options, .flags = DWFL_TRACKER_REPLAY };
  tracker = dwfl_process_tracker_begin (&callbacks);
  require (tracker != NULL
	       && dwfl_process_tracker_configure (tracker, &options) == 0,
	   "cannot start a tracker");

  classic = strcmp (variant, "classic") == 0;
  if (strcmp (variant, "activation") == 0)
    callback = push_pc_and_activation;
  else if (strcmp (variant, "getpcs") != 0)
    callback = push_pc;
}

void
peer_event (const struct step *step)
{
  const struct event *event = &step->event;
  pid_t pid = step->space->pid;
  int result = 0;
  if (classic)
    return;
  if (event->type == EVENT_MMAP)
    result = dwfl_process_tracker_report_mmap (tracker, pid, &event->mmap);
  else if (event->type == EVENT_FORK)
    result = dwfl_process_tracker_report_fork (tracker, step->parent->pid, pid,
					       pid);
  else if (event->type == EVENT_COMM && event->comm.exec)
    result = dwfl_process_tracker_report_exec (tracker, pid);
  else if (event->type == EVENT_EXIT)
    result = dwfl_process_tracker_report_exit (tracker, pid, 0);
  require (result == 0, "cannot report an event");
}

void
peer_modules (struct space *space, const struct module *modules, size_t count)
{
  if (space->peer == NULL)
    space->peer = (classic ? dwfl_begin_with_tracker (tracker)
			   : dwfl_process_tracker_find_pid (
			       tracker, space->pid, NULL, NULL));
  require (space->peer != NULL, "no Dwfl");
  if (classic)
    report_modules (space->peer, modules, count);
}

void
peer_unwind (const struct step *step, struct stack *stack)
{
  const Dwfl_Perf_Sample *user = &step->event.sample.user;
  Dwfl *dwfl = step->space->peer;
  if (callback != NULL)
    dwfl_perf_sample_getframes (dwfl, NULL, user->pid, user->tid, user->stack,
				user->stack_size, user->regs, user->n_regs,
				user->regs_mask, user->abi, callback, stack);
  else
    {
      ssize_t depth
	  = dwfl_perf_sample_getpcs (dwfl, user, stack->pcs, NULL, MAX_DEPTH);
      require (depth >= 0, "dwfl_perf_sample_getpcs");
      stack->depth = depth;
    }
}

void
peer_exit (struct space *space)
{
  if (classic)
    dwfl_end (space->peer);
  else
    require (dwfl_process_tracker_report_exit (tracker, space->pid, 0) == 0,
	     "cannot report an exit");
}
