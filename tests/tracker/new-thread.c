/* Sample both threads at each instruction after clone's system call.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "machine.h"
#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

/* Enough to get past the branch, and into the thread's function.  */
#define STEPS 12

static Dwfl *attached, *tracked;
static const struct machine *m;
static int mem;

/* Return how many frames a sample of TID has, all the way to a root.  */
static size_t
sample (pid_t tid, Dwarf_Addr *root)
{
  static struct trace trace;
  trace = (struct trace){ .max = 1 };
  dwfl_getthread_frames (attached, tid, trace_frame, &trace);
  CHECK (trace.count == 1);

  static char stack[32768];
  Dwarf_Word regs[MAX_REGS];
  ssize_t size = pread (mem, stack, sizeof stack, trace.frames[0].regs[m->sp]);
  CHECK (size > 0);
  sample_registers (m, &trace.frames[0], regs);
  trace = (struct trace){ .max = MAX_FRAMES };
  CHECK (dwfl_perf_sample_getframes (tracked, NULL, 0, tid, stack, size, regs,
				     m->n_regs, m->regs_mask, m->word_size / 4,
				     trace_frame, &trace)
	 == 0);
  *root = trace.frames[trace.count - 1].pc;
  return trace.count;
}

static int
resume (pid_t tid, int how)
{
  int status;
  CHECK (ptrace (how, tid, NULL, NULL) == 0
	 && waitpid (tid, &status, __WALL) == tid && WIFSTOPPED (status));
  return status;
}

int
main (int argc, char **argv)
{
  CHECK (argc > 1);
  pid_t pid = fork ();
  if (pid == 0)
    {
      if (ptrace (PTRACE_TRACEME, 0, NULL, NULL) == 0)
	execv (argv[1], argv + 1);
      _exit (77);
    }
  int status;
  CHECK (waitpid (pid, &status, 0) == pid);
  if (!WIFSTOPPED (status))
    {
      printf ("cannot run %s under ptrace\n", argv[1]);
      return 77;
    }

  unsigned long tid;
  CHECK (ptrace (PTRACE_SETOPTIONS, pid, NULL,
		 PTRACE_O_EXITKILL | PTRACE_O_TRACECLONE)
	 == 0);
  CHECK (resume (pid, PTRACE_CONT) >> 16 == PTRACE_EVENT_CLONE);
  CHECK (ptrace (PTRACE_GETEVENTMSG, pid, NULL, &tid) == 0
	 && waitpid (tid, &status, __WALL) == (pid_t) tid);

  char path[64];
  snprintf (path, sizeof path, "/proc/%d/mem", (int) pid);
  mem = open (path, O_RDONLY);
  attached = report_classic (dwfl_begin (&stock_callbacks), pid);
  CHECK (dwfl_linux_proc_attach (attached, pid, true) == 0);
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  CHECK (dwfl_process_tracker_report_proc (tracker, pid) == 0);
  tracked = dwfl_of (tracker, pid);

  Dwfl_Mapping_Info info = { .size = sizeof info };
  Dwarf_Addr bias, root;
  GElf_Ehdr ehdr;
  CHECK (dwfl_mapping_info (tracked, 0, &info) == 0
	 && gelf_getehdr (dwfl_module_getelf (info.module, &bias), &ehdr)
		!= NULL);
  m = find_machine (ehdr.e_machine);

  /* The new thread has one frame, and then what that calls.  */
  Dwarf_Addr start;
  size_t deepest = sample (tid, &start);
  for (int step = 0; step < STEPS; step++, resume (tid, PTRACE_SINGLESTEP))
    {
      size_t depth = sample (tid, &root);
      CHECK (root - start < 64 && (step > 2 || depth == 1));
      deepest = depth > deepest ? depth : deepest;
    }
  CHECK (deepest > 1);

  /* The old one, at the same addresses, still has its callers.  */
  for (int step = 0; step < STEPS; step++, resume (pid, PTRACE_SINGLESTEP))
    CHECK (sample (pid, &root) > 2 && root - bias - ehdr.e_entry < 64);

  dwfl_end (attached);
  dwfl_process_tracker_end (tracker);
  return 0;
}
