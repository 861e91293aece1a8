/* Opening the events on a command, on processes or on every CPU.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "libeu.h"
#include "system.h"
#include "../complete/bpf-copy.h"
#include "advice.h"
#include "sampler.h"
#include "tasks.h"
#include "trigger.h"

enum
{
  /* Threads that start while we attach are looked for this often at most.  */
  MAX_ROUNDS = 4,
  /* For /proc, mapped files, their debug files and the output.  Each
     CPU's thread takes two more.  */
  RESERVED_FDS = 12,
  MAX_FAST_FREQUENCY = 20000,
  /* The fast event must not fill a ring in less than this part of a second. */
  RING_FILLS = 64,
};

/* Return the factor by which a fast event can be faster.  */
static uint64_t
oversampling_limit (const struct sampler *sampler)
{
  const struct perf_event_attr *attr = &sampler->attr[SAMPLES];
  /* With --wall, the switches tell how long each thread ran.  */
  if (!trigger_is_steady (attr) || sampler->options->wall)
    return 1;
  uint64_t limit = MIN (perf_setting ("max_sample_rate", INT_MAX) / 2,
			MAX_FAST_FREQUENCY);
  if (sampler->bpf == NULL)
    limit = MIN (limit, (uint64_t) sampler->rings[SAMPLES].size
			    / attr->sample_stack_user * RING_FILLS);
  return limit / attr->sample_freq;
}

/* A wakeup costs the thread an interrupt, even if we are not waiting for it.
   It is needed only to read the rest of a stack, or of a process that came
   before us.  And the kernel then visits the events of all THREADS.  */
static void
choose_wakeups (struct sampler *sampler, size_t threads)
{
  const struct live_options *options = sampler->options;
  bool needed
      = sampler->bpf == NULL || options->all || options->cgroup != NULL;
  sampler->attr[SAMPLES].wakeup_events = needed ? 1 + threads / 256 : 0;
}

/* Return 0, or EMFILE if FD leaves too few.  With none to spare, files would
   seem to be missing and threads to be gone.  */
static int
count_spare_fds (struct sampler *sampler, int fd)
{
  struct rlimit limit = { 0, 0 };
  getrlimit (RLIMIT_NOFILE, &limit);
  rlim_t needed = (rlim_t) fd + 1 + RESERVED_FDS + 2 * sampler->n_cpus;
  if (limit.rlim_cur < needed)
    return EMFILE;
  sampler->spare_fds = MIN (limit.rlim_cur - needed, INT_MAX);
  return 0;
}

/* Open an event like ATTR on TARGET, that writes to RING.  Returns -1 with
   errno set on failure.  */
static int
open_for_ring (struct sampler *sampler, struct perf_event_attr attr,
	       const struct ring *ring, int target, unsigned long flags)
{
  int fd = open_event (&attr, target, ring->cpu, flags);
  if (fd < 0)
    return -1;
  int cause = count_spare_fds (sampler, fd);
  if (cause == 0 && sampler->bpf != NULL && attr.sample_stack_user != 0)
    cause = bpf_copy_attach (sampler->bpf, fd);
  if (cause == 0 && ioctl (fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) != 0)
    cause = errno;
  if (cause == 0)
    return fd;
  close (fd);
  errno = cause;
  return -1;
}

/* Likewise, but add it to SET.  Returns 0 or an errno.  */
static int
open_for_set (struct sampler *sampler, struct event_set *set,
	      struct perf_event_attr attr, const struct ring *ring, int target,
	      unsigned long flags)
{
  int fd = open_for_ring (sampler, attr, ring, target, flags);
  if (fd < 0)
    return errno;
  event_set_add (set, fd);
  return 0;
}

/* Open the event that samples switches for RING, if that is allowed.  */
static int
open_switch_samples (struct sampler *sampler, const struct ring *ring,
		     int target, unsigned long flags)
{
  struct perf_event_attr attr = sampler->attr[SAMPLES];
  if (attr.exclude_kernel)
    return 0;
  attr.type = PERF_TYPE_SOFTWARE;
  attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
  attr.freq = attr.wakeup_events = attr.context_switch = 0;
  attr.sample_period = 1;
  return open_for_set (sampler, &sampler->switch_samples, attr, ring, target,
		       flags);
}

/* Open the events for ring number INDEX.  Returns 0 or an errno.  */
static int
open_ring_events (struct sampler *sampler, size_t index, int target,
		  unsigned long flags)
{
  const struct ring *ring = &sampler->rings[index];
  struct perf_event_attr attr = sampler->attr[index % CHANNELS];
  int fd = open_for_ring (sampler, attr, ring, target, flags);
  if (fd < 0)
    return errno;
  sampler->fds[sampler->n_fds++] = fd;
  if (index % CHANNELS == SAMPLES && sampler->options->wall)
    return open_switch_samples (sampler, ring, target, flags);
  if (index % CHANNELS != SAMPLES)
    return 0;

  attr.disabled = 1;
  attr.enable_on_exec = 0;
  int cause = 0;
  for (size_t i = 0; i < sampler->oversampler.n_fast && cause == 0; i++)
    {
      struct fast_event *fast = &sampler->oversampler.fast[i];
      attr.sample_freq = sampler->attr[SAMPLES].sample_freq * fast->factor;
      cause = open_for_set (sampler, &fast->set, attr, ring, target, flags);
    }
  return cause;
}

/* Open the events for each ring on TARGET, which with FLAGS is as for
   perf_event_open.  Returns 0 or an errno.  */
static int
open_events (struct sampler *sampler, int target, unsigned long flags)
{
  size_t before = sampler->n_fds;
  sampler->fds
      = xrealloc (sampler->fds, (before + sampler->n_rings) * sizeof (int));
  int cause = 0;
  for (size_t i = 0; i < sampler->n_rings && cause == 0; i++)
    cause = open_ring_events (sampler, i, target, flags);
  if (cause != 0)
    sampler_detach (sampler, before);
  return cause;
}

static bool
attach_to_one (struct sampler *sampler, int target, unsigned long flags)
{
  int cause = open_events (sampler, target, flags);
  if (cause != 0)
    advise_on_open (cause, sampler->options, 0);
  return cause == 0;
}

static bool
attach_to_cgroup (struct sampler *sampler, const char *path)
{
  int fd = open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0)
    {
      error (0, errno, _("cannot open control group '%s'"), path);
      return false;
    }
  bool attached = attach_to_one (sampler, fd, PERF_FLAG_PID_CGROUP);
  close (fd);
  return attached;
}

struct attachment
{
  struct sampler *sampler;
  struct pid_list named; /* By the user, perhaps through a thread.  */
  void *seen;		 /* A tsearch tree of thread IDs.  */
  size_t n_seen;
  bool failed;
  bool crowded; /* It failed without a word, and may not with fewer events.  */
};

static int
compare_ids (const void *a, const void *b)
{
  return (a > b) - (a < b);
}

static void
keep (void *id __attribute__ ((unused)))
{
}

static void
attach_to_thread (pid_t pid, pid_t tid, void *arg)
{
  struct attachment *attachment = arg;
  struct sampler *sampler = attachment->sampler;
  const void *key = (const void *) (uintptr_t) tid;
  if (attachment->failed || tfind (key, &attachment->seen, compare_ids))
    return;
  if (tsearch (key, &attachment->seen, compare_ids) == NULL)
    {
      error (0, errno, _("cannot sample process %d"), pid);
      attachment->failed = true;
      return;
    }

  attachment->n_seen++;
  choose_wakeups (sampler, attachment->n_seen);

  int cause = open_events (sampler, tid, 0);
  if (cause == 0 || cause == ESRCH)
    return;
  if (cause == EMFILE && sampler->oversampler.n_fast > 0)
    attachment->failed = attachment->crowded = true;
  else if ((cause == EACCES || cause == EPERM)
	   && !pid_list_has (&attachment->named, pid))
    error (0, cause, _("leaving out thread %d of child process %d"), tid, pid);
  else
    {
      advise_on_open (cause, sampler->options, pid);
      attachment->failed = true;
    }
}

static bool
attach_to_processes (struct sampler *sampler)
{
  const struct live_options *options = sampler->options;
  struct attachment attachment = { .sampler = sampler };
  attachment.named.count = options->pids.count;
  attachment.named.at = xmalloc (options->pids.count * sizeof (pid_t));
  for (size_t i = 0; i < options->pids.count; i++)
    if ((attachment.named.at[i] = process_of (options->pids.at[i])) < 0)
      {
	advise_on_open (errno, options, options->pids.at[i]);
	attachment.failed = true;
      }

  /* Any thread but the first may have just been started by one that had no
     events yet, or all, or only some.  We cannot tell which.  */
  for (int round = 0; round < MAX_ROUNDS && !attachment.failed; round++)
    {
      size_t before = attachment.n_seen;
      int cause = for_each_task (attachment.named.at, options->pids.count,
				 attach_to_thread, &attachment);
      if (cause != 0 && !attachment.failed)
	{
	  advise_on_open (cause, options, options->pids.at[0]);
	  attachment.failed = true;
	}
      if (attachment.n_seen == before)
	break;
    }
  sampler->duplicates = attachment.n_seen > 1;

  if (!attachment.failed && sampler->n_fds == 0)
    {
      advise_on_open (ESRCH, options, options->pids.at[0]);
      attachment.failed = true;
    }
  tdestroy (attachment.seen, keep);
  free (attachment.named.at);
  if (!attachment.crowded)
    return !attachment.failed;

  sampler_detach (sampler, 0);
  sampler->oversampler.n_fast--;
  for (size_t i = 0; i < sampler->n_rings; i++)
    ring_discard (&sampler->rings[i]);
  return attach_to_processes (sampler);
}

bool
sampler_attach (struct sampler *sampler, pid_t child)
{
  const struct live_options *options = sampler->options;
  choose_wakeups (sampler, 1);
  if (options->all)
    return attach_to_one (sampler, -1, 0);
  if (options->cgroup != NULL)
    return attach_to_cgroup (sampler, options->cgroup);

  /* Events that belong to a CPU run on from one thread to the next.  */
  oversampler_plan (&sampler->oversampler, oversampling_limit (sampler));
  sampler->oversampler.bpf = sampler->bpf;
  for (int channel = 0; channel < CHANNELS; channel++)
    {
      struct perf_event_attr *attr = &sampler->attr[channel];
      attr->inherit = 1;
      attr->disabled = attr->enable_on_exec = options->command != NULL;
    }
  return (options->command != NULL ? attach_to_one (sampler, child, 0)
				   : attach_to_processes (sampler));
}
