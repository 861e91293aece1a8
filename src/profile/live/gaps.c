/* Saying how a live profile was taken, and what it lacks for that.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "system.h"
#include "gaps.h"
#include "trigger.h"

void
advise_on_method (const struct sampler *sampler)
{
  if (sampler->bpf != NULL)
    error (0, 0, _("a BPF program copies the whole stack with each sample"));
  else if (sampler->bpf_cause == EPERM || sampler->bpf_cause == EACCES)
    error (0, sampler->bpf_cause,
	   _("not copying stacks with BPF, which takes root or CAP_BPF and "
	     "CAP_PERFMON: %s"),
	   sampler->bpf_failure);
  else if (sampler->bpf_failure != NULL)
    error (0, sampler->bpf_cause, _("not copying stacks with BPF: %s"),
	   sampler->bpf_failure);
}

void
advise_on_gaps (const struct sampler *sampler, uint64_t doubtful, bool denied)
{
  if (doubtful != 0 && doubtful >= sampler->oversampler.samples / 100)
    fprintf (stderr,
	     _("%" PRIu64 " stacks were left cut, as their callers may have "
	       "changed before they\nwere read.  The kernel can copy them in "
	       "time; -v says why it did not.\n"),
	     doubtful);
  double missed = oversampler_missed (&sampler->oversampler);
  const struct perf_event_attr *attr = &sampler->attr[SAMPLES];
  if (missed >= 0.1 && attr->inherit && !sampler->options->wall
      && trigger_is_steady (attr))
    fprintf (
	stderr,
	_("Short-lived threads are underweighted: about %.0f%% of all time "
	  "fell between\ntheir last sample and their end.  With --cgroup "
	  "or -a, none does.\n"),
	100 * missed);
  if (denied)
    fputs (_("Some blocked threads could not be read.  That takes the right "
	     "to trace them: see\nkernel.yama.ptrace_scope, or run with "
	     "CAP_SYS_PTRACE.\n"),
	   stderr);
}
