/* The thread that keeps the rings empty until sampling is to end.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <poll.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "libeu.h"
#include "system.h"
#include "../common/clock.h"
#include "../common/signals.h"
#include "cpu-threads.h"
#include "trigger.h"
#include "watch.h"

#define LONGEST_SLEEP (100 * MILLISECOND)
/* A thread can hardly cause more samples in a second.  */
#define BURST_RATE 200000

int
watch_signals (void)
{
  sigset_t set;
  signals_that_stop (&set);
  sigaddset (&set, SIGCHLD);
  pthread_sigmask (SIG_BLOCK, &set, NULL);
  return signalfd (-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* Return how long samples may be left to pile up: not so long that they fill
   a quarter of a ring.  Returns 0 if the ring is to tell when they have.  */
static int64_t
batch_interval (const struct sampler *sampler)
{
  const struct perf_event_attr *attr = &sampler->attr[SAMPLES];
  bool even
      = trigger_is_clock (attr) || (attr->freq && trigger_is_timelike (attr));
  if (!even && attr->wakeup_events == 0)
    return 0;
  int64_t room = sampler->rings[SAMPLES].size / attr->sample_stack_user;
  int64_t rate = even ? (int64_t) sampler->rate : BURST_RATE;
  return MIN (room * SECOND / 4 / rate, LONGEST_SLEEP);
}

/* Return whether a signal says to end.  */
static bool
take_signals (struct watch *watch)
{
  struct signalfd_siginfo info;
  while (watch->signal == 0 && read (watch->signals, &info, sizeof info) > 0)
    if (info.ssi_signo != SIGCHLD)
      {
	watch->signal = info.ssi_signo;
	signals_note_interrupt ();
	/* One from the terminal has reached the command as well.  */
	if (watch->command != NULL && info.ssi_code != SI_KERNEL)
	  kill (watch->command->pid, watch->signal);
      }
  return (watch->signal != 0
	  || (watch->command != NULL && command_ended (watch->command)));
}

/* Stay to hear signals, which are all that can free the other thread from an
   output that nobody reads.  The first ^C only ends the sampling.  */
static void
linger (struct watch *watch)
{
  bool interrupted = watch->signal != 0;
  if (interrupted && watch->signal != SIGINT)
    signals_request_stop (watch->starter);

  struct pollfd signals = { watch->signals, POLLIN, 0 };
  while (!__atomic_load_n (&watch->dismissed, __ATOMIC_SEQ_CST))
    {
      struct signalfd_siginfo info;
      poll (&signals, 1, -1);
      if (read (watch->signals, &info, sizeof info) <= 0
	  || info.ssi_signo == SIGCHLD)
	continue;
      signals_note_interrupt ();
      if (interrupted || info.ssi_signo != SIGINT)
	signals_request_stop (watch->starter);
      interrupted = true;
    }
}

/* Return the descriptors to wait on: signals, the rings of changes, and last
   the rings of samples.  */
static struct pollfd *
poll_list (const struct watch *watch)
{
  const struct sampler *sampler = watch->drain->sampler;
  struct pollfd *list = xcalloc (1 + sampler->n_rings, sizeof *list);
  struct pollfd *next = list;
  *next++ = (struct pollfd){ watch->signals, POLLIN, 0 };
  for (int channel = CHANGES; channel >= SAMPLES; channel--)
    for (size_t i = channel; i < sampler->n_rings; i += CHANNELS)
      *next++ = (struct pollfd){ sampler->rings[i].fd, POLLIN, 0 };
  return list;
}

static void *
keep_watch (void *arg)
{
  struct watch *watch = arg;
  struct drain *drain = watch->drain;
  struct sampler *sampler = drain->sampler;
  const struct live_options *options = sampler->options;
  struct pollfd *list = poll_list (watch);
  int64_t interval = batch_interval (sampler);
  int64_t end = (options->duration != 0
		     ? clock_ns (CLOCK_MONOTONIC) + options->duration
		     : INT64_MAX);
  pthread_setname_np (pthread_self (), "ring-watch");
  jump_the_queue ();
  struct cpu_threads *cpu_threads = NULL;
  bool deep = false;

  while (!__atomic_load_n (&watch->cancelled, __ATOMIC_RELAXED)
	 && !(options->pids.count > 0 && sampler_deserted (sampler)))
    {
      struct drained drained = drain_rings (drain, NULL);
      if (drained.deep && !deep)
	cpu_threads = cpu_threads_start (drain);
      deep = drained.deep;
      /* A wakeup costs more than unwinding a sample, so sleep through them
	 unless there is a reason not to, and no other thread to see to it.  */
      bool batch = drained.samples > 0 && !drained.hurry && interval > 0;
      bool relieved = drained.hurry && cpu_threads != NULL;
      int64_t nap = batch ? interval / drained.load : LONGEST_SLEEP;
      nap = MIN (nap, drained.patience ?: nap);
      nfds_t count
	  = 1 + (batch || relieved ? sampler->n_cpus : sampler->n_rings);
      int64_t now = clock_ns (CLOCK_MONOTONIC);
      if (now >= end)
	break;
      struct timespec timeout = { 0, MIN (nap, end - now) };
      if (ppoll (list, count, &timeout, NULL) > 0 && list[0].revents != 0
	  && take_signals (watch))
	break;
    }

  cpu_threads_end (cpu_threads);
  drain_last (drain);
  free (list);
  linger (watch);
  return NULL;
}

int
watch_start (struct watch *watch)
{
  watch->starter = pthread_self ();
  int cause = pthread_create (&watch->thread, NULL, keep_watch, watch);
  watch->running = cause == 0;
  return cause;
}

void
watch_dismiss (struct watch *watch)
{
  if (!watch->running)
    return;
  __atomic_store_n (&watch->dismissed, true, __ATOMIC_SEQ_CST);
  pthread_kill (watch->thread, SIGCHLD);
  pthread_join (watch->thread, NULL);
  watch->running = false;
}
