/* The source that takes its own samples, by perf_event_open.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

/* Two threads share the work:

     rings -> watch, drain -> backlog -> this file -> the sink

   The first does only what cannot wait.  Where deep stacks have to be read
   late, a thread on each CPU stands in for it.  */

#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "libeu.h"
#include "system.h"
#include "../common/clock.h"
#include "../runtimes/runtime.h"
#include "bpf-symbols.h"
#include "gaps.h"
#include "live.h"
#include "own-proc.h"
#include "status.h"
#include "tasks.h"
#include "watch.h"

/* The longest that an event waits in the backlog while we are idle.  */
#define LATENCY (500 * MILLISECOND)

struct live
{
  struct source source;
  struct live_context context;
  char *title;
  struct command command;
  struct sampler sampler;
  struct watch watch;
  struct status status;
};

static void
note_stack (struct source *source, const struct stack *stack)
{
  struct live *live = (struct live *) source;
  live->status.samples++;
  live->status.complete += stack->stop == DWFL_STOP_COMPLETE;
}

static void
deliver (struct live *live, struct entry *entry, struct sink *sink)
{
  struct event *event = &entry->event;
  int fd = entry->held != NULL ? held_file_open (entry->held) : -1;
  if (fd >= 0)
    {
      event->mmap.flags |= DWFL_MAPPING_SPARE_FD;
      event->mmap.fd = fd;
      /* Do not let a chmod or mv since then pass for a write.  */
      if (held_file_unwritten (entry->held))
	event->mmap.time = clock_ns (CLOCK_REALTIME);
    }
  if (event->type == EVENT_LOST)
    live->status.lost += event->lost;

  if (!sink->closed)
    sink->event (sink, event);

  if (fd >= 0)
    close (fd);
  if (entry->held != NULL)
    held_file_drop (live->watch.drain->held_files, entry->held);
}

/* Telling of the threads that were there when sampling began.  */
struct introduction
{
  struct live *live;
  struct sink *sink; /* Or NULL, to tell the drain.  */
  uint64_t time;
};

static void
introduce (pid_t pid, pid_t tid, void *arg)
{
  const struct introduction *to = arg;
  struct sleepers *sleepers = to->live->watch.drain->sleepers;
  char name[TASK_NAME_SIZE];
  struct event event = { .type = EVENT_COMM,
			 .pid = pid,
			 .tid = tid,
			 .cpu = -1,
			 .time = to->time,
			 .comm = { .name = name, .found = true } };
  if (to->sink == NULL)
    sleepers_note (sleepers, &event);
  /* A zombie is not waiting for anything.  */
  else if (task_name (tid, name) && (sleepers == NULL || task_is_user (tid)))
    to->sink->event (to->sink, &event);
}

static void
introduce_all (struct introduction *to)
{
  const struct live_options *options = to->live->sampler.options;
  if (options->pids.count > 0)
    for_each_task (options->pids.at, options->pids.count, introduce, to);
  else if (options->wall && options->cgroup != NULL)
    for_each_task_in (options->cgroup, introduce, to);
  else if (options->wall && options->all)
    for_every_task (introduce, to);
}

static void
deliver_all (struct live *live, struct sink *sink)
{
  struct drain *drain = live->watch.drain;
  status_init (&live->status, live->watch.command != NULL);
  while (backlog_wait (drain->backlog, live->context.latency ?: LATENCY))
    {
      for (struct entry *entry; (entry = backlog_next (drain->backlog));)
	deliver (live, entry, sink);
      sink->idle (sink);
      if (sink->closed)
	__atomic_store_n (&live->watch.cancelled, true, __ATOMIC_RELAXED);
      if (live->context.status_line)
	status_update (&live->status);
    }
  status_erase (&live->status);

  struct entry last = { .event = drain_losses (drain) };
  if (last.event.lost > 0)
    deliver (live, &last, sink);
}

/* Say how much the profile lacks, now that sampling has ended.  */
static void
measure_gaps (struct live *live)
{
  const struct drain *drain = live->watch.drain;
  uint64_t samples = live->sampler.oversampler.samples + live->status.lost;
  uint64_t sampled = samples * drain->counter.period;
  uint64_t time
      = live->sampler.kernel_denied ? sampler_cpu_time (&live->sampler) : 0;
  if (time > sampled)
    live->source.kernel_share = (double) (time - sampled) / (double) time;
  live->source.extrapolated_share = drain->unwatched;
}

static int
run (struct source *source, struct sink *sink)
{
  struct live *live = (struct live *) source;
  struct command *command = live->watch.command;
  if (command != NULL && !command_start (command))
    return EXIT_BAD;
  struct introduction to = { live, NULL, clock_ns (CLOCK_MONOTONIC) };
  if (live->watch.drain->sleepers != NULL)
    introduce_all (&to);
  int cause = watch_start (&live->watch);
  if (cause != 0)
    {
      error (0, cause, _("cannot start a thread"));
      return EXIT_BAD;
    }
  to.sink = sink;
  introduce_all (&to);
  deliver_all (live, sink);
  measure_gaps (live);
  return EXIT_OK;
}

static bool
hold (struct source *source, int timeout)
{
  struct live *live = (struct live *) source;
  status_erase (&live->status);
  poll (NULL, 0, timeout);
  return backlog_make_room (live->watch.drain->backlog);
}

/* The output is finished before a command that runs on is waited for.  */
static int
conclude (struct source *source, int status)
{
  struct live *live = (struct live *) source;
  watch_dismiss (&live->watch);
  if (live->watch.command == NULL)
    return status;
  int its_status = command_finish (&live->command, live->watch.signal);
  return status == EXIT_OK ? its_status : status;
}

static void
advise (const struct source *source)
{
  const struct live *live = (const struct live *) source;
  const struct sleepers *sleepers = live->watch.drain->sleepers;
  advise_on_gaps (&live->sampler,
		  source->completer != NULL ? source->completer->doubtful : 0,
		  sleepers != NULL && sleepers_denied (sleepers));
}

static void
close_live (struct source *source)
{
  struct live *live = (struct live *) source;
  if (live->watch.drain != NULL)
    drain_free (live->watch.drain);
  if (source->completer != NULL && source->completer != live->sampler.bpf)
    source->completer->free (source->completer);
  if (live->watch.signals >= 0)
    close (live->watch.signals);
  bpf_symbols_free (source->setup.kernel_namer);
  sampler_close (&live->sampler);
  free (live->title);
  free (live);
}

static void
append (char **text, const char *separator, const char *word)
{
  char *longer
      = (*text == NULL ? xstrdup (word)
		       : xasprintf ("%s%s%s", *text, separator, word));
  free (*text);
  *text = longer;
}

static char *
title_of (const struct live_options *options)
{
  char *title = NULL;
  for (char **word = options->command; word != NULL && *word != NULL; word++)
    append (&title, " ", *word);
  for (size_t i = 0; i < options->pids.count; i++)
    {
      char word[32];
      snprintf (word, sizeof word, _("process %d"), options->pids.at[i]);
      append (&title, ", ", word);
    }
  return title ?: xstrdup (options->cgroup ?: _("all processes"));
}

static void
raise_descriptor_limit (void)
{
  struct rlimit limit;
  if (getrlimit (RLIMIT_NOFILE, &limit) == 0)
    {
      limit.rlim_cur = limit.rlim_max;
      setrlimit (RLIMIT_NOFILE, &limit);
    }
}

/* The /proc of another PID namespace would give us other processes' maps and
   names.  Only a command can do without, since its events tell all.  */
static bool
check_proc (struct live *live, const struct live_options *options)
{
  int cause = use_own_proc ();
  if (cause == 0)
    return true;
  error (0, cause,
	 _("/proc does not belong to this PID namespace (see 'unshare "
	   "--mount-proc'), and another cannot be mounted"));
  live->source.current = false;
  return options->command != NULL && !options->wall;
}

static bool
start_sampler (struct live *live, const struct live_options *options)
{
  if (options->n_adopted > 0)
    return sampler_adopt (&live->sampler, options);
  /* The BPF program infers nothing, so --no-stitch alone leaves it in use.  */
  bool try_bpf = live->context.stitch || options->stack_size == 0;
  return (sampler_open (&live->sampler, options, try_bpf)
	  && sampler_attach (&live->sampler, live->command.pid));
}

static bool
prepare (struct live *live, const struct live_options *options)
{
  if (options->runtimes)
    runtimes_publish ();

  /* Fork first, so that the command has the user's limits and signals.  */
  if (options->command != NULL)
    {
      live->watch.command = &live->command;
      if (!command_prepare (&live->command, options->command,
			    live->context.owns_stdout))
	return false;
    }

  raise_descriptor_limit ();
  live->watch.signals = watch_signals ();
  if (live->watch.signals < 0)
    {
      error (0, errno, _("cannot catch signals"));
      return false;
    }
  struct sampler *sampler = &live->sampler;
  bool stitch = live->context.stitch;
  if (!check_proc (live, options) || !start_sampler (live, options))
    return false;
  if (live->context.verbose)
    advise_on_method (sampler);

  if (sampler->bpf != NULL)
    live->source.setup.kernel_namer = bpf_symbols_new ();
  if (sampler->kernel_denied)
    live->source.denied_event = sampler->event_name;
  live->source.completer = sampler->bpf;
  if (sampler->bpf == NULL && stitch)
    live->source.completer
	= late_read_new (sampler->attr[SAMPLES].sample_stack_user);
  live->watch.drain = drain_new (sampler, live->source.completer);
  return true;
}

struct source *
live_open (const struct live_options *options,
	   const struct live_context *context)
{
  struct live *live = xcalloc (1, sizeof *live);
  live->context = *context;
  live->title = title_of (options);
  live->watch.signals = -1;
  live->source = (struct source){
    .run = run,
    .unwound = note_stack,
    .advise = advise,
    .hold = hold,
    .conclude = conclude,
    .close = close_live,
    .setup = { .title = live->title,
	       .live = true,
	       .this_machine = true,
	       .this_kernel = true,
	       .clock = CLOCK_MONOTONIC,
	       .start_time = clock_ns (CLOCK_REALTIME) },
    /* Every mapping of a command comes as an event.  */
    .tracker_flags = options->command != NULL ? DWFL_TRACKER_NO_AUTO_MAPS : 0,
    .switches = options->wall ? SWITCHES_RECORDED : SWITCHES_UNKNOWN,
    .sampling = true,
    .sorts_losses = options->n_adopted == 0,
    .current = true,
  };
  if (prepare (live, options))
    return &live->source;
  conclude (&live->source, EXIT_BAD);
  close_live (&live->source);
  return NULL;
}
