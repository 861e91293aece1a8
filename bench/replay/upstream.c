/* The peer that is elfutils 0.196's own tracker, with a Dwfl for each process.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include "classic.h"
#include <elfutils/libdwfl_stacktrace.h>

static Dwflst_Process_Tracker *tracker;

void
peer_begin (const char *variant __attribute__ ((unused)))
{
  static const Dwfl_Callbacks callbacks
      = { .find_elf = dwflst_tracker_linux_proc_find_elf,
	  .find_debuginfo = no_debuginfo };
  tracker = dwflst_tracker_begin (&callbacks);
  require (tracker != NULL, "cannot start a tracker");
}

void
peer_event (const struct step *step __attribute__ ((unused)))
{
}

void
peer_modules (struct space *space, const struct module *modules, size_t count)
{
  if (space->peer == NULL)
    space->peer = dwflst_tracker_dwfl_begin (tracker);
  require (space->peer != NULL, "no Dwfl");
  report_modules (space->peer, modules, count);
}

void
peer_unwind (const struct step *step, struct stack *stack)
{
  const Dwfl_Perf_Sample *user = &step->event.sample.user;
  const struct space *space = step->space;
  dwflst_perf_sample_getframes (space->peer, space->modules->file->elf,
				user->pid, user->tid, user->stack,
				user->stack_size, user->regs, user->n_regs,
				user->regs_mask, user->abi, push_pc, stack);
}

void
peer_exit (struct space *space)
{
  dwfl_end (space->peer);
}
