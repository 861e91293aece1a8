/* Saying what it would take for the kernel to allow sampling.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "system.h"
#include "../complete/completer.h"
#include "advice.h"
#include "sampler.h"
#include "trigger.h"

long
perf_setting (const char *name, long fallback)
{
  char text[64];
  snprintf (text, sizeof text, "/proc/sys/kernel/perf_event_%s", name);
  FILE *file = fopen (text, "re");
  if (file == NULL)
    return fallback;
  long value = fgets (text, sizeof text, file) != NULL
		   ? strtol (text, NULL, 10)
		   : fallback;
  fclose (file);
  return value;
}

static unsigned long long
limit_of (int resource)
{
  struct rlimit limit = { 0, 0 };
  getrlimit (resource, &limit);
  return limit.rlim_cur;
}

static bool
is_admin (void)
{
  struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
  struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { { 0 } };
  syscall (SYS_capget, &header, sets);
  return (sets[0].effective & CAP_TO_MASK (CAP_SYS_ADMIN)) != 0;
}

static void
advise_on_permission (const struct live_options *options, pid_t pid)
{
  long needed = options->all || options->cgroup != NULL ? 0 : 2;
  long paranoid = perf_setting ("paranoid", LONG_MIN);
  /* These levels are an addition of Debian's and Ubuntu's kernels.  */
  if (paranoid > 2 && !is_admin ())
    error (
	0, 0,
	_("kernel.perf_event_paranoid is %ld, and above 2 only CAP_SYS_ADMIN "
	  "will do: run as root (in a container, with --cap-add SYS_ADMIN), "
	  "or have root run 'sysctl kernel.perf_event_paranoid=%ld'"),
	paranoid, needed);
  else if (paranoid > needed && geteuid () != 0)
    error (0, 0,
	   _("kernel.perf_event_paranoid is %ld: run as root or with "
	     "CAP_PERFMON, or have root run 'sysctl "
	     "kernel.perf_event_paranoid=%ld'"),
	   paranoid, needed);
  else if (pid != 0)
    error (0, 0,
	   _("process %d is another user's or has privileges: run as its "
	     "user, as root, or with CAP_PERFMON and CAP_SYS_PTRACE"),
	   pid);
  else
    error (0, 0,
	   _("a seccomp filter, a security module or a lack of capabilities "
	     "forbids perf_event_open; a container needs CAP_PERFMON "
	     "(--cap-add PERFMON)"));
}

void
advise_on_open (int cause, const struct live_options *options, pid_t pid)
{
  if (pid != 0)
    error (0, cause, _("cannot sample process %d"), pid);
  else if (options->cgroup != NULL)
    error (0, cause, _("cannot sample control group '%s'"), options->cgroup);
  else
    error (0, cause, _("cannot sample"));

  if (cause == EACCES || cause == EPERM)
    advise_on_permission (options, pid);
  else if (cause == EMFILE)
    error (0, 0,
	   _("on each CPU this takes two descriptors, and two for each thread "
	     "attached to: raise 'ulimit -Hn' from %llu"),
	   limit_of (RLIMIT_NOFILE));
  else if (cause == ENOSYS)
    error (0, 0, _("this kernel or emulator has no perf_event_open"));
  else if (options->cgroup != NULL && (cause == EBADF || cause == ENOENT))
    error (0, 0,
	   _("--cgroup takes a directory of the cgroup2 file system, or of "
	     "the version 1 hierarchy that has the perf_event controller"));
}

void
advise_on_locking (size_t bytes)
{
  error (0, 0,
	 _("cannot lock %zu KiB for samples: raise 'ulimit -l' (now %llu) or "
	   "kernel.perf_event_mlock_kb (now %ld a CPU, shared by all of a "
	   "user's profilers), or lower --stack-size"),
	 bytes / 1024, limit_of (RLIMIT_MEMLOCK) / 1024,
	 perf_setting ("mlock_kb", 0));
}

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

static void
advise_on_kernel_time (const struct sampler *sampler, uint64_t sampled_time)
{
  fprintf (stderr, _("Time in the kernel was not sampled (%s)"),
	   sampler->event_name);
  uint64_t time = sampler_cpu_time (sampler);
  if (time > sampled_time)
    fprintf (stderr, _(", which is up to %.0f%% of all"),
	     100.0 * (double) (time - sampled_time) / (double) time);
  fputs (
      _(".\nThat takes root, CAP_PERFMON or kernel.perf_event_paranoid 1.\n"),
      stderr);
}

void
advise_on_gaps (const struct sampler *sampler, uint64_t sampled_time,
		uint64_t doubtful)
{
  if (doubtful != 0 && doubtful >= sampler->oversampler.samples / 100)
    fprintf (stderr,
	     _("%" PRIu64 " stacks were left cut, as their callers may have "
	       "changed before they\nwere read.  The kernel can copy them in "
	       "time; -v says why it did not.\n"),
	     doubtful);
  if (sampler->kernel_denied)
    advise_on_kernel_time (sampler, sampled_time);
  double missed = oversampler_missed (&sampler->oversampler);
  const struct perf_event_attr *attr = &sampler->attr[SAMPLES];
  if (missed >= 0.1 && attr->inherit && trigger_is_steady (attr))
    fprintf (
	stderr,
	_("Short-lived threads are underweighted: about %.0f%% of all time "
	  "fell between\ntheir last sample and their end.  With --cgroup "
	  "or -a, none does.\n"),
	100 * missed);
}
