/* Opening the events on a command, on processes or on every CPU.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "libeu.h"
#include "system.h"
#include "advice.h"
#include "sampler.h"
#include "tasks.h"

/* Threads that start while we attach are looked for this often at most.  */
enum
{
  MAX_ROUNDS = 4
};

/* Open an event for each ring on TARGET, which with FLAGS is as for
   perf_event_open.  Returns 0 or an errno.  */
static int
open_events (struct sampler *sampler, int target, unsigned long flags)
{
  size_t before = sampler->n_fds;
  sampler->fds
      = xrealloc (sampler->fds, (before + sampler->n_rings) * sizeof (int));
  for (size_t i = 0; i < sampler->n_rings; i++)
    {
      int fd = open_event (&sampler->attr[i % CHANNELS], target,
			   sampler->cpus[i / CHANNELS], flags);
      if (fd >= 0)
	sampler->fds[sampler->n_fds++] = fd;
      if (fd < 0
	  || ioctl (fd, PERF_EVENT_IOC_SET_OUTPUT, sampler->rings[i].fd) != 0)
	{
	  int cause = errno;
	  while (sampler->n_fds > before)
	    close (sampler->fds[--sampler->n_fds]);
	  return cause;
	}
    }
  return 0;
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

  /* To wake us, the kernel visits every event of the ring.  */
  sampler->attr[SAMPLES].wakeup_events = 1 + attachment->n_seen++ / 256;

  int cause = open_events (sampler, tid, 0);
  if (cause == 0 || cause == ESRCH)
    return;
  if ((cause == EACCES || cause == EPERM)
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
	advise_on_open (ESRCH, options, options->pids.at[i]);
	attachment.failed = true;
      }

  /* Any thread but the first may have just been started by one that had no
     events yet, or all, or only some.  We cannot tell which.  */
  for (int round = 0; round < MAX_ROUNDS && !attachment.failed; round++)
    {
      size_t before = attachment.n_seen;
      for_each_task (attachment.named.at, options->pids.count,
		     attach_to_thread, &attachment);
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
  return !attachment.failed;
}

bool
sampler_attach (struct sampler *sampler, pid_t child)
{
  const struct live_options *options = sampler->options;
  sampler->attr[SAMPLES].wakeup_events = 1;
  if (options->all)
    return attach_to_one (sampler, -1, 0);
  if (options->cgroup != NULL)
    return attach_to_cgroup (sampler, options->cgroup);

  for (int channel = 0; channel < CHANNELS; channel++)
    {
      struct perf_event_attr *attr = &sampler->attr[channel];
      attr->inherit = 1;
      attr->disabled = attr->enable_on_exec = options->command != NULL;
    }
  return (options->command != NULL ? attach_to_one (sampler, child, 0)
				   : attach_to_processes (sampler));
}
