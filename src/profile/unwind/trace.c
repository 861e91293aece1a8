/* What --verbose and --debug print.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <inttypes.h>
#include <stdio.h>
#include <system.h>
#include "../common/text.h"
#include "trace.h"

static void
trace_frame (const struct stack *stack, size_t index)
{
  char file[TEXT_SIZE];
  Dwfl_Mapping_Info info;
  bool named = stack_mapping (stack, index, &info) && info.name != NULL;
  printable (file, named ? info.name : "?");
  fprintf (stderr, _("  frame %zu: pc %#" PRIx64 " sp %#" PRIx64 " [%s] %s\n"),
	   index, stack->pcs[index], stack->details[index].sp,
	   dwfl_unwound_source_str (stack->details[index].source), file);
}

void
trace_stack (const struct stack *stack, bool frames)
{
  const struct event *event = stack->event;
  char comm[TEXT_SIZE];
  printable (comm, stack->comm);
  const char *kind = "";
  if (event->sample.user.abi == 1)
    kind = _(" (32-bit)");
  fprintf (stderr, _("pid %d tid %d (%s)%s: unwound %zu frames, %s\n"),
	   event->pid, event->tid, comm, kind, stack->depth,
	   dwfl_stop_reason_str (stack->stop));
  for (size_t i = 0; frames && i < stack->depth; i++)
    trace_frame (stack, i);
}

void
trace_process (const struct thread *leader)
{
  const struct process *process = &leader->process;
  char comm[TEXT_SIZE];
  printable (comm, leader->comm);
  fprintf (stderr,
	   _("process %d (%s): %" PRIu64 " samples, %" PRIu64
	     " incomplete, at most %zu frames\n"),
	   leader->tid, comm, process->samples, process->incomplete,
	   process->max_depth);
}
