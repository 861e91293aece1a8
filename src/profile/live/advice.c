/* Saying what it would take for the kernel to allow sampling.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <errno.h>
#include <limits.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "system.h"
#include "advice.h"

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
