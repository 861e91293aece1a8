/* Test that a warm unwind takes no lock, no memory and no system call.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "check.h"
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include "snapshot.h"

static size_t allocations, locks;

#ifdef __SANITIZE_ADDRESS__
/* The sanitizer, which has its own malloc, calls this.  */
void __sanitizer_malloc_hook (const volatile void *ptr, size_t size);

void
__sanitizer_malloc_hook (const volatile void *ptr __attribute__ ((unused)),
			 size_t size __attribute__ ((unused)))
{
  allocations++;
}
#else
extern void *__libc_malloc (size_t);
extern void *__libc_calloc (size_t, size_t);
extern void *__libc_realloc (void *, size_t);

void *
malloc (size_t size)
{
  allocations++;
  return __libc_malloc (size);
}

void *
calloc (size_t count, size_t size)
{
  allocations++;
  return __libc_calloc (count, size);
}

void *
realloc (void *ptr, size_t size)
{
  allocations++;
  return __libc_realloc (ptr, size);
}
#endif

int
pthread_mutex_lock (pthread_mutex_t *mutex)
{
  static int (*real) (pthread_mutex_t *);
  if (real == NULL)
    real = dlsym (RTLD_NEXT, "pthread_mutex_lock");
  locks++;
  return real (mutex);
}

/* From here on, any system call but exiting kills the process.  */
static void
forbid_system_calls (void)
{
  struct sock_filter code[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_KILL),
  };
  const struct sock_fprog program = { sizeof code / sizeof code[0], code };
  CHECK (prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  CHECK (prctl (PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

static struct snapshot snapshot;

/* A signal frame has the most demanding rule there is.  */
static void
handler (int signo __attribute__ ((unused)))
{
  snapshot_take (&snapshot);
  KEEP ();
}

static int
ask_everything (Dwfl_Frame *frame, void *count)
{
  Dwarf_Addr pc;
  bool activation;
  CHECK (dwfl_frame_pc (frame, &pc, &activation));
  dwfl_frame_reg (frame, 3, &pc);
  ++*(ssize_t *) count;
  return DWARF_CB_OK;
}

static void
unwind (Dwfl *dwfl, pid_t pid)
{
  ssize_t count = 0;
  CHECK (dwfl_perf_sample_getframes (dwfl, NULL, pid, pid,
				     SNAPSHOT_ARGS (&snapshot), ask_everything,
				     &count)
	 == 0);
  const Dwfl_Perf_Sample sample = SNAPSHOT_SAMPLE (&snapshot, pid);
  Dwarf_Addr pcs[64];
  CHECK (dwfl_perf_sample_getpcs (dwfl, &sample, pcs, NULL, 64) == count);
  CHECK (count > 6);
}

int
main (void)
{
  const struct sigaction action = { .sa_handler = handler };
  CHECK (sigaction (SIGUSR1, &action, NULL) == 0 && raise (SIGUSR1) == 0);

  pid_t pid = getpid ();
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  Dwfl *dwfls[]
      = { report_classic (dwfl_begin (&stock_callbacks), pid),
	  report_classic (dwfl_begin_with_tracker (tracker), pid), NULL };
  CHECK (dwfl_process_tracker_report_proc (tracker, pid) == 0);
  dwfls[2] = dwfl_of (tracker, pid);

  allocations = locks = 0;
  unwind (dwfls[0], pid);
  unwind (dwfls[1], pid);
  CHECK (allocations > 0 && locks > 0);

  /* What one process has compiled serves the next.  */
  uint64_t compiled = counters_of (tracker).rules_compiled;
  unwind (dwfls[2], pid);
  CHECK (counters_of (tracker).rules_compiled == compiled);

  forbid_system_calls ();
  allocations = locks = 0;
  for (size_t i = 0; i < sizeof dwfls / sizeof dwfls[0]; i++)
    unwind (dwfls[i], pid);
  return syscall (SYS_exit_group, allocations != 0 ? 2 : locks != 0 ? 3 : 0);
}
