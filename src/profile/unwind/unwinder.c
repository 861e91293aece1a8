/* The stage that turns events into stacks, and hands them to a writer.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <limits.h>
#include <stdlib.h>
#include <libeu.h>
#include <system.h>
#include "../common/memory.h"
#include "../complete/completer.h"
#include "chain.h"
#include "hidden-frame.h"
#include "proc-maps.h"
#include "trace.h"
#include "unwinder.h"

/* How many events pass between two looks at the clock.  */
#define SWEEP_CHECK_INTERVAL 4096

static bool
walk_sample (struct unwinder *unwinder, struct stack *stack,
	     const Dwfl_Perf_Sample *sample)
{
  ssize_t depth = dwfl_perf_sample_getpcs (stack->dwfl, sample, unwinder->pcs,
					   unwinder->details,
					   unwinder->options->max_frames);
  if (depth < 0)
    {
      memory_check_errno ();
      return false;
    }
  stack->depth = depth;
  stack->stop = dwfl_perf_sample_stop_reason (stack->dwfl);
  return true;
}

static bool
walk (void *arg, struct stack *stack)
{
  struct unwinder *unwinder = arg;
  const struct sample *sample = &stack->event->sample;
  if (!walk_sample (unwinder, stack, &sample->user))
    return false;

  /* Where a precise event has another pc in its registers, those are all of
     the interrupt, and agree with each other.  */
  if (sample->retired == 0 || unwinder->pcs[0] != sample->retired)
    return true;

  Dwfl_Perf_Sample settled = sample->user;
  Dwarf_Word regs[CHAR_BIT * sizeof settled.regs_mask];
  int result = dwfl_perf_sample_retired (stack->dwfl, &settled, regs);
  if (result < 0 || (result == 0 && !walk_sample (unwinder, stack, &settled)))
    return false;
  if (result != 0)
    {
      stack->depth = 1;
      stack->stop = DWFL_STOP_NO_UNWIND_INFO;
    }
  unwinder->pcs[0] = sample->retired;
  return true;
}

/* Unwind the stack copy of STACK's sample, which is of THREAD.  */
static bool
use_copy (struct unwinder *unwinder, struct thread *thread,
	  struct stack *stack)
{
  if (!walk (unwinder, stack)
      || (stack->stop == DWFL_STOP_NO_UNWIND_INFO
	  && !cross_hidden_frame (&unwinder->summary.gaps, stack, walk,
				  unwinder)))
    return false;
  if (stack->stop == DWFL_STOP_COMPLETE || stack->stop == DWFL_STOP_TRUNCATED
      || stack->stop == DWFL_STOP_TOO_DEEP || stack->depth == 0)
    return true;

  /* The tracker ends a stack before a caller that it cannot find.  */
  Dwfl_Mapping_Info info;
  bool unmapped = (stack->stop == DWFL_STOP_BAD_FRAME
		   || !stack_mapping (stack, stack->depth - 1, &info));
  if (!proc_maps_retry (&unwinder->processes.maps, thread->leader, unmapped))
    return true;
  size_t depth = stack->depth;
  bool ok = walk (unwinder, stack);
  proc_maps_retried (thread->leader, stack->depth > depth);
  return ok;
}

/* Fill in STACK's frames in the best way that its sample allows.  */
static enum stack_origin
unwind (struct unwinder *unwinder, struct thread *thread, struct stack *stack)
{
  /* Late in exec, the registers are still those of the old program, whose
     stack is gone and whose addresses may now hold other code.  */
  const struct sample *sample = &stack->event->sample;
  struct process *process = &thread->leader->process;
  process->in_exec &= (sample->kernel_depth != 0 && sample->user.n_regs != 0
		       && sample->user.stack_size == 0);
  if (process->in_exec)
    {
      stack->stop = DWFL_STOP_NO_UNWIND_INFO;
      return FROM_COPY;
    }

  /* Registers alone are worth less than a chain.  */
  bool has_chain = sample->user_depth != 0 && !sample->address_only;
  bool has_copy = (sample->user.n_regs != 0 && stack->dwfl != NULL
		   && (sample->user.stack_size != 0 || !has_chain));
  if (has_copy && use_copy (unwinder, thread, stack))
    return FROM_COPY;

  chain_stack (stack, unwinder->pcs, unwinder->details,
	       unwinder->options->max_frames);
  /* With no mappings, it is a kernel thread and has no user frames to lack. */
  bool cut_off = sample->user_omitted && process->mapped && stack->depth == 0;
  if (cut_off)
    stack->stop = DWFL_STOP_NO_UNWIND_INFO;
  if (has_chain || cut_off)
    return FROM_CHAIN;
  if (has_copy)
    return FROM_UNUSABLE_COPY;
  return sample->address_only ? FROM_ADDRESS : FROM_COPY;
}

static void
complete (struct unwinder *unwinder, struct stack *stack)
{
  size_t depth = unwinder->completer->complete (
      unwinder->completer, stack, unwinder->pcs, unwinder->details,
      unwinder->options->max_frames);
  if (depth != 0)
    {
      stack->inferred = depth - stack->depth;
      stack->depth = depth;
      stack->stop = DWFL_STOP_COMPLETE;
    }
}

/* Take STACK on through the other stacks of its thread, or the kernel's
   chain.  */
static void
follow (struct unwinder *unwinder, struct stack *stack)
{
  const struct sample *sample = &stack->event->sample;
  bool has_chain = sample->user_depth > 1 && !sample->call_sites;
  if ((sample->deep.others == NULL && !has_chain) || stack->depth == 0
      || sample->user.stack_size == 0 || sample->retired == stack->pcs[0])
    return;

  Dwfl_Other_Stacks others = { .size = sizeof others };
  if (sample->deep.others != NULL)
    others = *sample->deep.others;
  others.chain = sample->user_chain;
  others.chain_depth = has_chain ? sample->user_depth : 0;
  ssize_t depth = dwfl_perf_sample_follow (stack->dwfl, &sample->user, &others,
					   unwinder->pcs, unwinder->details,
					   unwinder->options->max_frames);
  if (depth < 0)
    memory_check_errno ();
  if (depth <= 0)
    return;
  stack->depth = depth;
  stack->stop = dwfl_perf_sample_stop_reason (stack->dwfl);
}

/* Return whether the ID of EVENT's thread now has nothing to do with its
   earlier stacks.  */
static bool
ends_stacks (const struct event *event)
{
  /* A fork makes up for a lost exit.  */
  return (event->type == EVENT_EXIT || event->type == EVENT_FORK
	  || (event->type == EVENT_COMM
	      && (event->comm.exec || event->comm.maybe_exec)));
}

static bool
wanted_counter (struct unwinder *unwinder, const struct counter *counter)
{
  const char *name = unwinder->options->filter.event;
  if (unwinder->wall != NULL && counter->switches)
    return true;
  if (name == NULL && unwinder->wall == NULL)
    {
      const struct counter *preferred = unwinder->source->preferred;
      return unwinder->all_events || preferred == NULL || counter == preferred;
    }
  /* Even if the name fits several, they are not to be summed.  */
  if (unwinder->chosen == NULL
      && (name != NULL ? filter_names_counter (name, counter)
		       : counter->timelike))
    unwinder->chosen = counter;
  return counter == unwinder->chosen;
}

/* Tell STACK of its THREAD, and return whether the user wants that.  */
static bool
identify (struct unwinder *unwinder, struct thread *thread,
	  struct stack *stack)
{
  struct processes *processes = &unwinder->processes;
  stack->dwfl = processes_dwfl (processes, thread);
  stack->comm = processes_comm (processes, thread);
  stack->process_comm = processes_comm (processes, thread->leader);
  stack->command_line = processes_command_line (processes, thread->leader);
  return filter_accepts_thread (&unwinder->options->filter, stack->event->pid,
				stack->comm, stack->process_comm);
}

static void
on_wall_time (void *arg, struct thread *thread, struct stack *stack)
{
  struct unwinder *unwinder = arg;
  if (!identify (unwinder, thread, stack))
    return;
  summary_count_time (&unwinder->summary, stack);
  unwinder->writer->stack (unwinder->writer, stack);
}

static void
on_sample (struct unwinder *unwinder, const struct event *event)
{
  const struct unwind_options *options = unwinder->options;
  struct processes *processes = &unwinder->processes;
  bool wanted = wanted_counter (unwinder, event->sample.counter);
  summary_count_counter (&unwinder->summary, event->sample.counter, wanted);
  if (!wanted)
    return;

  struct thread *thread = processes_thread (processes, event);
  struct stack stack
      = { .event = event, .pcs = unwinder->pcs, .details = unwinder->details };
  if (!identify (unwinder, thread, &stack))
    {
      unwinder->summary.filtered++;
      return;
    }

  jit_sample (&unwinder->jit, event, stack.dwfl);
  enum stack_origin origin = unwind (unwinder, thread, &stack);
  if (memory_exhausted ())
    return;
  if (unwinder->completer != NULL && origin == FROM_COPY && stack.depth != 0
      && event->sample.state == THREAD_RUNNING)
    complete (unwinder, &stack);
  if (origin == FROM_COPY && stack.stop != DWFL_STOP_COMPLETE)
    follow (unwinder, &stack);
  /* A copy that was torn would hardly lead all the way to the root.  */
  if (event->sample.woke && stack.stop != DWFL_STOP_COMPLETE)
    return;
  if (unwinder->source->unwound != NULL)
    unwinder->source->unwound (unwinder->source, &stack);
  struct process *process = &thread->leader->process;
  summary_count_stack (&unwinder->summary, &stack, origin,
		       process->samples++ == 0);
  process->incomplete += stack.stop != DWFL_STOP_COMPLETE;
  process->max_depth = MAX (process->max_depth, stack.depth);
  if (options->verbosity > 0)
    trace_stack (&stack, options->verbosity > 1);
  if (unwinder->wall != NULL)
    wall_stack (unwinder->wall, &stack);
  else
    unwinder->writer->stack (unwinder->writer, &stack);
}

static void
on_event (struct sink *sink, const struct event *event)
{
  struct unwinder *unwinder = (struct unwinder *) sink;
  struct writer *writer = unwinder->writer;
  if (unwinder->options->drop_events || sink->closed)
    return;

  errno = 0; /* For memory_check_errno.  */
  if (event->type == EVENT_SAMPLE)
    on_sample (unwinder, event);
  else if (unwinder->wall != NULL)
    wall_event (unwinder->wall, event);

  if (!event_is_frequent (event))
    {
      if (event->type == EVENT_LOST)
	unwinder->summary.lost += event->lost;
      if (writer->event != NULL)
	writer->event (writer, event);
      struct completer *completer = unwinder->completer;
      if (completer != NULL && completer->forget != NULL
	  && ends_stacks (event))
	completer->forget (completer, event->tid);
      struct event plain = *event;
      if (jit_event (&unwinder->jit, event))
	plain.mmap = (Dwfl_Mapping){ .size = sizeof plain.mmap,
				     .flags = DWFL_MAPPING_EXEC,
				     .start = event->mmap.start,
				     .end = event->mmap.end };
      processes_update (&unwinder->processes, &plain);
      if (event->type == EVENT_EXIT)
	jit_exit (&unwinder->jit, event);
      unwinder->summary.lacked_descriptors
	  = unwinder->processes.lacked_descriptors;
    }

  sink->closed
      = (memory_exhausted ()
	 || (unwinder->out != NULL && ferror_unlocked (unwinder->out)));
  if (++unwinder->events % SWEEP_CHECK_INTERVAL == 0)
    processes_sweep (&unwinder->processes);
}

static void
on_idle (struct sink *sink)
{
  struct unwinder *unwinder = (struct unwinder *) sink;
  if (unwinder->events != 0 && unwinder->out != NULL
      && fflush (unwinder->out) != 0)
    sink->closed = true;
  processes_sweep (&unwinder->processes);
}

bool
unwinder_init (struct unwinder *unwinder, struct source *source,
	       const struct unwind_options *options)
{
  *unwinder = (struct unwinder){
    .sink = { .event = on_event, .idle = on_idle },
    .options = options,
    .source = source,
    .summary = { .stitching = options->stitch },
    .pcs = xcalloc (options->max_frames, sizeof (Dwarf_Addr)),
    .details = xcalloc (options->max_frames, sizeof (Dwfl_Frame_Detail)),
  };
  if (!processes_init (&unwinder->processes, source, options))
    return false;
  if (options->wall && source->switches == SWITCHES_UNKNOWN)
    {
      error (0, 0,
	     _("--wall needs context switches, and the input has none: record "
	       "with 'perf record --switch-events -e cpu-clock "
	       "-e context-switches/period=1/ --call-graph dwarf'"));
      return false;
    }
  source->setup.wall = options->wall;
  if (options->wall)
    unwinder->wall = wall_new (&unwinder->processes, on_wall_time, unwinder);
  source->setup.gaps = &unwinder->summary.gaps;
  source->setup.jit = &unwinder->jit;
  jit_init (&unwinder->jit, &source->setup, unwinder->processes.tracker,
	    (struct jit_places){ options->sysroot, options->search_path });
  downloads_init (&unwinder->downloads, unwinder->processes.tracker, source,
		  &unwinder->summary);
  if (source->sampling || !options->stitch)
    {
      unwinder->completer = source->completer;
      return true;
    }
  unwinder->completer = stitch_new ();
  return unwinder->completer != NULL;
}

void
unwinder_settle (struct unwinder *unwinder)
{
  if (unwinder->wall != NULL && !unwinder->sink.closed)
    wall_settle (unwinder->wall);
}

void
unwinder_free (struct unwinder *unwinder)
{
  wall_free (unwinder->wall);
  jit_end (&unwinder->jit);
  processes_free (&unwinder->processes);
  downloads_free (&unwinder->downloads);
  if (unwinder->completer != NULL && !unwinder->source->sampling)
    unwinder->completer->free (unwinder->completer);
  summary_free (&unwinder->summary);
  free (unwinder->pcs);
  free (unwinder->details);
}
