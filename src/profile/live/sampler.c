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
#include "../common/clock.h"
#include "../common/host.h"
#include "../complete/bpf-copy.h"
#include "advice.h"
#include "go-target.h"
#include "sampler.h"
#include "trigger.h"

enum
{
  /* Not a round number, so as not to keep step with a program's timers.  */
  DEFAULT_FREQUENCY = 999,
  /* What is expected of events that come when they come.  */
  GUESSED_RATE = 16000,
  DEFAULT_STACK_SIZE = 32 << 10,
  /* What the default comes down to where little memory may be locked.  */
  SMALL_STACK_SIZE = 16 << 10,
  /* With the BPF program, the sample's own copy is only a last resort.  */
  SPARE_STACK_SIZE = 2 << 10,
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

/* Say how often to sample the event that has been selected.  */
static void
choose_pace (struct sampler *sampler)
{
  const struct live_options *options = sampler->options;
  struct perf_event_attr *attr = &sampler->attr[SAMPLES];
  attr->freq
      = (options->count == 0
	 && (options->frequency != 0 || attr->type != PERF_TYPE_TRACEPOINT));
  if (attr->freq)
    {
      long limit = perf_setting ("max_sample_rate", INT_MAX);
      sampler->rate = attr->sample_freq
	  = options->frequency ?: MIN (DEFAULT_FREQUENCY, limit);
      /* Only here: with a fixed period, it gets a sample of every event.  */
      attr->sample_type |= PERF_SAMPLE_PERIOD;
      return;
    }
  attr->sample_period = options->count ?: 1;
  sampler->rate = (trigger_is_clock (attr) ? SECOND / attr->sample_period + 1
					   : GUESSED_RATE);
}

/* Make the event NAME the one to sample on, without what this kernel or user
   cannot have.  Returns 0, an errno, or -1 after a message.  */
static int
try_event (struct sampler *sampler, const char *name)
{
  struct perf_event_attr *attr = &sampler->attr[SAMPLES];
  free (sampler->event_name);
  sampler->event_name = xstrdup (name);
  sampler->kernel_denied = false;
  if (!select_trigger (attr, name))
    return -1;
  choose_pace (sampler);
  attr->exclude_idle = trigger_is_clock (attr);
  attr->read_format = FORMAT_LOST;

  for (;;)
    {
      attr->exclude_callchain_kernel = attr->exclude_kernel;
      int cause = probe (sampler, *attr);
      if ((cause == EACCES || cause == EPERM) && !attr->exclude_kernel)
	attr->exclude_kernel = sampler->kernel_denied = true;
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
  else if (cause == 0 && sampler->kernel_denied)
    {
      char *plain = sampler->event_name;
      sampler->event_name = xasprintf ("%s:u", plain);
      free (plain);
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
	 | PERF_SAMPLE_CPU | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER
	 | PERF_SAMPLE_STACK_USER);
  attr->sample_id_all = 1;
  attr->exclude_callchain_user = 1;
  attr->context_switch = options->wall;
  attr->sample_stack_user = options->stack_size ?: DEFAULT_STACK_SIZE;
  attr->sample_regs_user = dwfl_perf_sample_preferred_regs_mask (HOST_MACHINE);
  if (attr->sample_regs_user == 0)
    {
      error (0, 0, _("live sampling is not supported on this architecture"));
      return false;
    }

  long limit = perf_setting ("max_sample_rate", INT_MAX);
  if (options->frequency > (unsigned long) limit)
    {
      error (0, 0,
	     _("-F %u is more than kernel.perf_event_max_sample_rate, %ld"),
	     options->frequency, limit);
      return false;
    }
  if (!choose_event (sampler))
    return false;
  if (trigger_is_clock (attr) && options->count != 0
      && options->count < SECOND / limit)
    error (0, 0, _("-c counts nanoseconds of '%s', and must be at least %ld"),
	   sampler->event_name, (long) (SECOND / limit));
  else if (options->wall && !trigger_is_timelike (attr))
    error (0, 0, _("--wall takes a clock or cycles as the event, not '%s'"),
	   sampler->event_name);
  else
    return true;
  return false;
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

/* With the BPF program, the rings of samples are small.  */
static size_t
changes_size (const struct sampler *sampler, size_t samples_size)
{
  size_t size = samples_size / (sampler->bpf != NULL ? 4 : 16);
  size_t least = MAX (16 << 10, sysconf (_SC_PAGESIZE));
  return MAX (MIN (size, 512 << 10), least);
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
	      : !ring_open (ring, cpu, changes_size (sampler, size), 1))
	{
	  int cause = errno;
	  close_rings (sampler);
	  return cause;
	}
      sampler->n_rings++;
    }
  return 0;
}

/* Return how many samples a second to have room for.  */
static uint64_t
peak_rate (const struct sampler *sampler)
{
  /* Switches come in bursts.  */
  return sampler->rate * (sampler->options->wall ? 4 : 1);
}

/* Make rings that hold half a second of samples, or as many as we may lock.
   Only trying tells how many that is, as other processes share the quota.  */
static bool
make_rings (struct sampler *sampler)
{
  struct perf_event_attr *attr = &sampler->attr[SAMPLES];
  uint64_t wanted = attr->sample_stack_user * peak_rate (sampler) / 2;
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
	advise_on_locking ((size + changes_size (sampler, size))
			   * sampler->n_cpus);
	return false;
      }

  return true;
}

/* Keep the BPF program only if CAUSE, the errno of STEP, is 0.  */
static void
check_bpf (struct sampler *sampler, const char *step, int cause)
{
  if (cause != 0)
    {
      sampler->bpf->free (sampler->bpf);
      sampler->bpf = NULL;
      sampler->bpf_failure = step;
      sampler->bpf_cause = cause;
    }
  size_t usual = sampler->bpf != NULL ? SPARE_STACK_SIZE : DEFAULT_STACK_SIZE;
  sampler->attr[SAMPLES].sample_stack_user
      = sampler->options->stack_size ?: usual;
}

static void
load_bpf (struct sampler *sampler)
{
  struct perf_event_attr attr = sampler->attr[SAMPLES];
  sampler->bpf = bpf_copy_new (sampler->cpus[sampler->n_cpus - 1] + 1,
			       peak_rate (sampler), &sampler->bpf_failure);
  if (sampler->bpf == NULL)
    {
      sampler->bpf_cause = errno;
      return;
    }

  attr.disabled = 1;
  int fd = open_event (&attr, 0, sampler->cpus[0], 0);
  check_bpf (sampler, _("cannot attach the program to the event"),
	     fd < 0 ? errno : bpf_copy_attach (sampler->bpf, fd));
  if (fd >= 0)
    close (fd);
}

/* Let the BPF program write to RINGS, which are those of one CPU.  Returns 0
   or an errno.  */
static int
connect_bpf (struct sampler *sampler, const struct ring *rings)
{
  int fds[CHANNELS] = { -1, -1 };
  int cause = 0;
  for (int channel = 0; channel < CHANNELS && cause == 0; channel++)
    {
      /* This event samples nothing.  It has the fields by which records are
	 put in order, and with which the ring's losses are told.  */
      struct perf_event_attr attr = base_attributes ();
      attr.config = PERF_COUNT_SW_BPF_OUTPUT;
      attr.sample_period = 1;
      attr.sample_id_all = 1;
      attr.sample_type
	  = ((sampler->attr[channel].sample_type & PERF_SAMPLE_IP)
	     | sampler->attr[CHANGES].sample_type | PERF_SAMPLE_RAW);
      fds[channel] = open_event (&attr, -1, rings->cpu, 0);
      if (fds[channel] < 0
	  || ioctl (fds[channel], PERF_EVENT_IOC_SET_OUTPUT, rings[channel].fd)
		 != 0)
	cause = errno;
    }
  if (cause == 0)
    cause = bpf_copy_connect (sampler->bpf, rings->cpu, fds[SAMPLES],
			      fds[CHANGES]);
  for (int channel = 0; channel < CHANNELS && fds[channel] >= 0; channel++)
    close (fds[channel]);
  return cause;
}

bool
sampler_open (struct sampler *sampler, const struct live_options *options,
	      bool try_bpf)
{
  *sampler = (struct sampler){ .options = options };
  list_cpus (sampler);
  if (!describe_samples (sampler))
    return false;
  describe_changes (sampler);
  if (try_bpf)
    load_bpf (sampler);
  if (!make_rings (sampler))
    return false;
  for (size_t i = 0; i < sampler->n_rings && sampler->bpf != NULL;
       i += CHANNELS)
    check_bpf (sampler, _("cannot connect the program to the rings"),
	       connect_bpf (sampler, &sampler->rings[i]));

  /* The chain leads to a goroutine's stack, but takes time for each frame.  */
  if (sampler->bpf == NULL && targets_go (options))
    sampler->attr[SAMPLES].exclude_callchain_user = 0;
  if (options->stack_size == 0 && sampler->bpf == NULL
      && sampler->rings[SAMPLES].size < 16 * DEFAULT_STACK_SIZE)
    sampler->attr[SAMPLES].sample_stack_user = SMALL_STACK_SIZE;
  return true;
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

struct event_counts
{
  uint64_t value;
  uint64_t lost; /* Stays 0 without FORMAT_LOST.  */
};

static struct event_counts
read_counts (int fd)
{
  struct event_counts counts = { 0, 0 };
  return read (fd, &counts, sizeof counts) > 0 ? counts
					       : (struct event_counts){ 0, 0 };
}

void
sampler_enable (const struct sampler *sampler, bool on)
{
  for (size_t i = SAMPLES; i < sampler->n_fds; i += CHANNELS)
    ioctl (sampler->fds[i],
	   on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static uint64_t
stop_events (const int *fds, size_t count)
{
  uint64_t lost = 0;
  for (size_t i = 0; i < count; i++)
    {
      ioctl (fds[i], PERF_EVENT_IOC_DISABLE, 0);
      lost += read_counts (fds[i]).lost;
    }
  return lost;
}

uint64_t
sampler_stop (struct sampler *sampler)
{
  sampler->oversampler.stopped = true;
  uint64_t lost = stop_events (sampler->fds, sampler->n_fds);
  for (size_t i = 0; i < MAX_FAST_EVENTS; i++)
    {
      const struct event_set *fast = &sampler->oversampler.fast[i].set;
      lost += stop_events (fast->fds, fast->count);
    }
  lost += stop_events (sampler->switch_samples.fds,
		       sampler->switch_samples.count);
  return lost + (sampler->bpf != NULL ? bpf_copy_dropped (sampler->bpf) : 0);
}

uint64_t
sampler_cpu_time (const struct sampler *sampler)
{
  const struct perf_event_attr *attr = &sampler->attr[SAMPLES];
  uint64_t time = 0;
  if (attr->inherit && trigger_is_clock (attr))
    for (size_t i = SAMPLES; i < sampler->n_fds; i += CHANNELS)
      time += read_counts (sampler->fds[i]).value;
  return time;
}

void
sampler_detach (struct sampler *sampler, size_t n_fds)
{
  while (sampler->n_fds > n_fds)
    close (sampler->fds[--sampler->n_fds]);
  for (size_t i = 0; i < MAX_FAST_EVENTS; i++)
    event_set_truncate (&sampler->oversampler.fast[i].set, n_fds / CHANNELS);
  event_set_truncate (&sampler->switch_samples, n_fds / CHANNELS);
}

void
sampler_close (struct sampler *sampler)
{
  sampler_detach (sampler, 0);
  for (size_t i = 0; i < MAX_FAST_EVENTS; i++)
    event_set_free (&sampler->oversampler.fast[i].set);
  event_set_free (&sampler->switch_samples);
  if (sampler->bpf != NULL)
    sampler->bpf->free (sampler->bpf);
  close_rings (sampler);
  free (sampler->event_name);
  free (sampler->fds);
  free (sampler->rings);
  free (sampler->cpus);
}
