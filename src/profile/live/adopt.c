/* Taking the records of events that Sysprof has opened.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "libeu.h"
#include "system.h"
#include "sampler.h"

enum
{
  /* Sysprof samples each millisecond, or every 1,200,000 cycles.  */
  FREQUENCY = 2000,
  /* The registers that it asks for.  It copies stacks only on x86.  */
  X86_REGS = 0xff01ff,
  RING_SAMPLES = 256,
  MIN_RING_SIZE = 128 << 10,
  SPARE_FDS = 512, /* For holding mapped files.  */
};

/* A descriptor does not tell its attributes.  These are Sysprof 48's, as far
   as they bear on the records.  */
static void
describe (struct perf_event_attr *attr, unsigned int stack_size)
{
  *attr = base_attributes ();
  attr->config = PERF_COUNT_SW_CPU_CLOCK;
  attr->freq = 1;
  attr->sample_freq = FREQUENCY;
  attr->sample_type
      = (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID
	 | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN);
  attr->sample_id_all = attr->mmap = 1;
  attr->sample_stack_user = stack_size ?: 4096;
#if defined __x86_64__ || defined __i386__
  attr->sample_regs_user = X86_REGS;
  if (stack_size != 0)
    attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
#endif
}

/* Sysprof's own ring would wake us only when half full, which is too late to
   read a deep stack.  So its event is sent to one of ours, unless the kernel
   refuses that, as when we are not told the CPU.  */
static bool
take_over (struct ring *ring, const struct adopted_event *event, size_t size)
{
  if (ring_open (ring, event->cpu, size, 1))
    {
      if (ioctl (event->fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) == 0)
	return true;
      ring_close (ring);
    }
  return ring_map (ring, dup (event->fd), event->cpu, size);
}

/* Returns NULL, or sets errno and returns the event that failed.  */
static const struct adopted_event *
open_rings (struct sampler *sampler, size_t size)
{
  for (; sampler->n_rings < sampler->n_cpus * CHANNELS; sampler->n_rings++)
    {
      size_t i = sampler->n_rings;
      const struct adopted_event *event
	  = &sampler->options->adopted[i / CHANNELS];
      /* All records come in the ring of samples, and the other stays empty. */
      if (i % CHANNELS == SAMPLES
	      ? !take_over (&sampler->rings[i], event, size)
	      : !ring_open (&sampler->rings[i], -1, sysconf (_SC_PAGESIZE), 1))
	return event;
    }
  return NULL;
}

bool
sampler_adopt (struct sampler *sampler, const struct live_options *options)
{
  *sampler = (struct sampler){
    .options = options,
    .event_name = xstrdup ("samples"),
    .n_cpus = options->n_adopted,
    .rings = xcalloc (options->n_adopted * CHANNELS, sizeof (struct ring)),
    .rate = FREQUENCY,
    .spare_fds = SPARE_FDS,
  };
  describe (&sampler->attr[SAMPLES], options->stack_size);
  size_t size = MIN_RING_SIZE;
  while (size
	 < (size_t) RING_SAMPLES * sampler->attr[SAMPLES].sample_stack_user)
    size *= 2;

  for (const struct adopted_event *failed;
       (failed = open_rings (sampler, size)) != NULL; size /= 2)
    {
      if ((errno != EPERM && errno != ENOMEM) || size <= MIN_RING_SIZE)
	{
	  error (0, errno, _("cannot read the perf event of descriptor %d"),
		 failed->fd);
	  return false;
	}
      /* That much may not be locked.  */
      while (sampler->n_rings > 0)
	ring_close (&sampler->rings[--sampler->n_rings]);
    }
  return true;
}
