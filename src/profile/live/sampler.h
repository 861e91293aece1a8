/* The kernel's side of live sampling: events, and their rings.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_SAMPLER_H
#define PROFILE_LIVE_SAMPLER_H 1

#include "options.h"
#include "oversample.h"
#include "ring.h"

/* Each CPU has a ring of samples, which is read in batches, and one for
   changes to tasks and mappings, which is read at once and which no flood of
   samples can fill.  */
enum channel
{
  SAMPLES,
  CHANGES,
  CHANNELS
};

struct sampler
{
  const struct live_options *options;
  char *event_name;
  bool kernel_denied; /* Time in the kernel was wanted, but may not be had.  */
  struct perf_event_attr attr[CHANNELS];
  uint64_t rate; /* How many samples to expect in a second, on each CPU.  */

  int *cpus;
  size_t n_cpus;
  /* Ring I has channel I % CHANNELS of CPU I / CHANNELS.  */
  struct ring *rings;
  size_t n_rings;

  /* The events.  Event I also has channel I % CHANNELS.  */
  int *fds;
  size_t n_fds;
  size_t n_ended; /* So many of the first have no task left.  */

  /* A thread may have inherited events and also been given its own.  */
  bool duplicates;

  struct oversampler oversampler;
  /* For --wall, where that is allowed.  They write to the rings of samples. */
  struct event_set switch_samples;
  /* So many descriptors are left beyond those that a run cannot do without. */
  size_t spare_fds;

  struct completer *bpf; /* If the kernel copies whole stacks for us.  */
  /* Otherwise, what failed in an attempt at that, and with which errno.  */
  const char *bpf_failure;
  int bpf_cause;
};

/* These explain any failure, and then return false.  */

/* Choose the event and make the rings, and load the BPF program if TRY_BPF.
   OPTIONS must outlive SAMPLER, which is to be closed even on failure.  */
bool sampler_open (struct sampler *sampler, const struct live_options *options,
		   bool try_bpf);

/* In place of opening and attaching, take the records of the adopted events
   of OPTIONS.  Starting and stopping those is left to their owner.  */
bool sampler_adopt (struct sampler *sampler,
		    const struct live_options *options);

/* Start sampling what the options name.  A command is the process CHILD,
   and is sampled from its next exec.  */
bool sampler_attach (struct sampler *sampler, pid_t child);

/* Return whether all tasks attached to, and their descendants, are gone.  */
bool sampler_deserted (struct sampler *sampler);

/* Switch the events of the usual samples, which with --wall also record the
   switches, ON or off.  */
void sampler_enable (const struct sampler *sampler, bool on);

/* Stop sampling.  Returns how many records the kernel dropped in all, or 0
   if it is too old to tell.  */
uint64_t sampler_stop (struct sampler *sampler);

/* Return for how many nanoseconds the tasks attached to, and their heirs,
   have run.  Returns 0 if the event does not tell.  */
uint64_t sampler_cpu_time (const struct sampler *sampler);

/* Close the events, but for the first N_FDS and those that go with them.  */
void sampler_detach (struct sampler *sampler, size_t n_fds);

void sampler_close (struct sampler *sampler);

#endif /* sampler.h */
