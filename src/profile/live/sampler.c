/* Choosing what to sample, and sizing the rings for it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "libeu.h"
#include "system.h"
#include "advice.h"
#include "host.h"
#include "sampler.h"
#include "trigger.h"

enum
{
  /* Not a round number, so as not to keep step with a program's timers.  */
  DEFAULT_FREQUENCY = 999,
  DEFAULT_STACK_SIZE = 32 << 10,
  /* What the default comes down to where little memory may be locked.  */
  SMALL_STACK_SIZE = 16 << 10,
  MAX_RING_SIZE = 64 << 20,
  MAX_RINGS_SIZE = 512 << 20,
  /* PERF_FORMAT_LOST, which is new in Linux 6.0.  */
  FORMAT_LOST = 1 << 4,
};

static void
list_cpus (struct sampler *sampler)
{
  char *list = NULL;
  size_t room = 0;
  FILE *file = fopen ("/sys/devices/system/cpu/online", "re");
  if (file == NULL || getline (&list, &room, file) <= 0)
    {
      free (list);
      list = xasprintf ("0-%ld", sysconf (_SC_NPROCESSORS_ONLN) - 1);
    }
  if (file != NULL)
    fclose (file);

  /* It reads like "0-3,8".  */
  char *at = list;
  do
    {
      long first = strtol (at, &at, 10);
      long last = *at == '-' ? strtol (at + 1, &at, 10) : first;
      sampler->cpus = xrealloc (
	  sampler->cpus, (sampler->n_cpus + last - first + 1) * sizeof (int));
      while (first <= last)
	sampler->cpus[sampler->n_cpus++] = first++;
    }
  while (*at++ == ',');
  free (list);
}

/* Try ATTR on ourselves, and return 0 or an errno.  Every CPU must take it,
   which on a hybrid processor only some may.  */
static int
probe (const struct sampler *sampler, struct perf_event_attr attr)
{
  attr.disabled = 1;
  for (size_t i = 0; i < sampler->n_cpus; i++)
    {
      int fd = open_event (&attr, 0, sampler->cpus[i], 0);
      if (fd < 0)
	return errno;
      close (fd);
    }
  return 0;
}

/* Make the event NAME the one to sample on, without what this kernel or user
   cannot have.  Returns 0, an errno, or -1 after a message.  */
static int
try_event (struct sampler *sampler, const char *name)
{
  struct perf_event_attr *attr = &sampler->attr[SAMPLES];
  sampler->event_name = name;
  if (!select_trigger (attr, name))
    return -1;
  attr->exclude_idle = trigger_is_clock (attr);
  attr->read_format = FORMAT_LOST;

  for (;;)
    {
      attr->exclude_callchain_kernel = attr->exclude_kernel;
      int cause = probe (sampler, *attr);
      if ((cause == EACCES || cause == EPERM) && !attr->exclude_kernel)
	attr->exclude_kernel = 1;
      else if (cause == EINVAL && attr->read_format != 0)
	attr->read_format = 0;
      else
	return cause;
    }
}

static bool
choose_event (struct sampler *sampler)
{
  const char *name = sampler->options->event;
  int cause = try_event (sampler, name != NULL ? name : "cycles");
  if (cause != 0 && name == NULL)
    cause = try_event (sampler, "cpu-clock");

  if (cause == ENOENT || cause == EOPNOTSUPP || cause == EINVAL)
    error (0, 0, _("this machine cannot sample stacks on the event '%s'"),
	   sampler->event_name);
  else if (cause > 0)
    advise_on_open (cause, sampler->options, 0);
  else if (cause == 0 && sampler->attr[SAMPLES].exclude_kernel
	   && trigger_needs_kernel (&sampler->attr[SAMPLES]))
    {
      error (
	  0, 0,
	  _("the event '%s' happens only in the kernel: sampling that takes "
	    "root, CAP_PERFMON or kernel.perf_event_paranoid 1, and no ':u'"),
	  sampler->event_name);
      return false;
    }
  return cause == 0;
}

static bool
describe_samples (struct sampler *sampler)
{
  const struct live_options *options = sampler->options;
  struct perf_event_attr *attr = &sampler->attr[SAMPLES];
  *attr = base_attributes ();
  attr->sample_type
      = (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID
	 | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN
	 | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
  attr->sample_id_all = 1;
  attr->exclude_callchain_user = 1;
  attr->sample_stack_user = options->stack_size ?: DEFAULT_STACK_SIZE;
  attr->sample_regs_user = dwfl_perf_sample_preferred_regs_mask (HOST_MACHINE);
  if (attr->sample_regs_user == 0)
    {
      error (0, 0, _("live sampling is not supported on this architecture"));
      return false;
    }

  long limit = perf_setting ("max_sample_rate", INT_MAX);
  attr->freq = 1;
  attr->sample_freq = options->frequency ?: MIN (DEFAULT_FREQUENCY, limit);
  if (options->frequency > (unsigned long) limit)
    {
      error (0, 0,
	     _("-F %u is more than kernel.perf_event_max_sample_rate, %ld"),
	     options->frequency, limit);
      return false;
    }
  return choose_event (sampler);
}

static void
describe_changes (struct sampler *sampler)
{
  struct perf_event_attr *attr = &sampler->attr[CHANGES];
  *attr = base_attributes ();
  attr->sample_type = (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID
		       | PERF_SAMPLE_CPU);
  attr->sample_id_all = 1;
  attr->read_format = sampler->attr[SAMPLES].read_format;
  attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
}

static void
close_rings (struct sampler *sampler)
{
  while (sampler->n_rings > 0)
    ring_close (&sampler->rings[--sampler->n_rings]);
}

static size_t
changes_size (size_t samples_size)
{
  size_t least = MAX (16 << 10, sysconf (_SC_PAGESIZE));
  return MAX (MIN (samples_size / 16, 512 << 10), least);
}

/* Open all rings, with SIZE bytes for samples.  Returns 0 or an errno.  */
static int
open_rings (struct sampler *sampler, size_t size)
{
  for (size_t i = 0; i < sampler->n_cpus * CHANNELS; i++)
    {
      struct ring *ring = &sampler->rings[i];
      int cpu = sampler->cpus[i / CHANNELS];
      if (i % CHANNELS == SAMPLES
	      ? !ring_open (ring, cpu, size, size / 4)
	      : !ring_open (ring, cpu, changes_size (size), 1))
	{
	  int cause = errno;
	  close_rings (sampler);
	  return cause;
	}
      sampler->n_rings++;
    }
  return 0;
}

/* Make rings that hold half a second of samples, or as many as we may lock.
   Only trying tells how many that is, as other processes share the quota.  */
static bool
make_rings (struct sampler *sampler)
{
  struct perf_event_attr *attr = &sampler->attr[SAMPLES];
  uint64_t wanted = attr->sample_stack_user * attr->sample_freq / 2;
  size_t least = 128 << 10;
  while (least <= 2 * attr->sample_stack_user)
    least *= 2;
  size_t size = least;
  while (size < MAX (wanted, 1 << 20) && size < MAX_RING_SIZE
	 && size * sampler->n_cpus < MAX_RINGS_SIZE)
    size *= 2;

  sampler->rings = xcalloc (sampler->n_cpus * CHANNELS, sizeof (struct ring));
  for (int cause; (cause = open_rings (sampler, size)) != 0; size /= 2)
    if (cause != EPERM && cause != ENOMEM)
      {
	advise_on_open (cause, sampler->options, 0);
	return false;
      }
    else if (size == least)
      {
	advise_on_locking ((size + changes_size (size)) * sampler->n_cpus);
	return false;
      }

  if (sampler->options->stack_size == 0 && size < 16 * DEFAULT_STACK_SIZE)
    attr->sample_stack_user = SMALL_STACK_SIZE;
  return true;
}

bool
sampler_open (struct sampler *sampler, const struct live_options *options)
{
  *sampler = (struct sampler){ .options = options };
  list_cpus (sampler);
  if (!describe_samples (sampler))
    return false;
  describe_changes (sampler);
  return make_rings (sampler);
}

bool
sampler_deserted (struct sampler *sampler)
{
  /* An event hangs up when its task and all heirs have ended.  */
  for (; sampler->n_ended < sampler->n_fds; sampler->n_ended++)
    {
      struct pollfd event = { .fd = sampler->fds[sampler->n_ended] };
      if (poll (&event, 1, 0) <= 0)
	return false;
    }
  return true;
}

uint64_t
sampler_stop (struct sampler *sampler)
{
  uint64_t lost = 0;
  for (size_t i = 0; i < sampler->n_fds; i++)
    {
      ioctl (sampler->fds[i], PERF_EVENT_IOC_DISABLE, 0);
      uint64_t count_and_lost[2];
      if (read (sampler->fds[i], count_and_lost, sizeof count_and_lost)
	  == sizeof count_and_lost)
	lost += count_and_lost[1];
    }
  return lost;
}

void
sampler_close (struct sampler *sampler)
{
  for (size_t i = 0; i < sampler->n_fds; i++)
    close (sampler->fds[i]);
  close_rings (sampler);
  free (sampler->fds);
  free (sampler->rings);
  free (sampler->cpus);
}
