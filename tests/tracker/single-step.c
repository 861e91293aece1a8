/* Compare with the stock unwinder at each instruction of a program.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "machine.h"
#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

/* The program is stepped from its first SIGSTOP to its end.  The stock
   unwinder, in an untracked Dwfl, reads it by ptrace.  Against that stand a
   sample of it, and ptrace in a tracked Dwfl.  */

/* The stock unwinder is no standard where it has guessed, or where it has
   taken a failure for the end of the stack, which is at ROOT.  */
static bool
reliable (const struct trace *trace, Dwarf_Addr root)
{
  for (size_t i = 1; i < trace->count; i++)
    if (trace->frames[i].source == DWFL_UNWOUND_EBL)
      return false;
  return trace->frames[trace->count - 1].pc == root;
}

static void
compare (const struct machine *m, const struct trace *want,
	 const struct trace *got, const char *what)
{
  for (size_t i = 0; i < want->count; i++)
    {
      const struct frame *a = &want->frames[i], *b = &got->frames[i];
      uint64_t regs = a->known & (m->callee_saved | UINT64_C (1) << m->sp);
      bool same = (got->count == want->count && a->pc == b->pc
		   && a->activation == b->activation && a->source == b->source
		   && (b->known & regs) == regs);
      for (unsigned int regno = 0; same && regno < MAX_REGS; regno++)
	same = !(regs >> regno & 1) || a->regs[regno] == b->regs[regno];
      if (!same)
	{
	  printf ("%s from %#" PRIx64 " differs in frame %zu of %zu (%zu)\n",
		  what, want->frames[0].pc, i, want->count, got->count);
	  for (unsigned int regno = 0; regno < MAX_REGS; regno++)
	    if (regs >> regno & 1)
	      printf ("r%u: %#" PRIx64 " %#" PRIx64 "%s\n", regno,
		      a->regs[regno], b->regs[regno],
		      b->known >> regno & 1 ? "" : " (unknown)");
	  exit (1);
	}
    }
}

static int
by_ptrace (Dwfl *dwfl, pid_t pid, struct trace *trace)
{
  trace->count = 0;
  trace->max = MAX_FRAMES;
  int result = dwfl_getthread_frames (dwfl, pid, trace_frame, trace);
  CHECK (trace->count > 0);
  return result;
}

/* With RETIRED, FIRST is as a precise event gives it.  The result is then 1 if
   its callers cannot be known.  */
static int
by_sample (Dwfl *dwfl, pid_t pid, int mem, const struct machine *m,
	   const struct frame *first, bool retired, struct trace *trace)
{
  static char stack[32768];
  ssize_t size = pread (mem, stack, sizeof stack, first->regs[m->sp]);
  CHECK (size > 0);

  /* A 32-bit task's registers come as a 64-bit kernel gives them.  */
  Dwarf_Word regs[MAX_REGS];
  sample_registers (m, first, regs);
  uint32_t n_regs = m->n_regs;
  uint64_t mask = m->regs_mask;
  if (m->machine == EM_386)
    {
      for (uint32_t i = 0; i < 17; i++)
	regs[i] = (i < n_regs ? regs[i] : 0) | UINT64_C (0xdead) << 32;
      n_regs = 17;
      mask = 0xff01ff;
    }

  Dwfl_Perf_Sample sample = { .size = sizeof sample,
			      .pid = pid,
			      .stack = stack,
			      .stack_size = size,
			      .regs = regs,
			      .regs_mask = mask,
			      .n_regs = n_regs,
			      .abi = m->word_size / 4 };
  int result = retired ? dwfl_perf_sample_retired (dwfl, &sample, regs) : 0;
  trace->count = 0;
  trace->max = MAX_FRAMES;
  return result
	     ?: dwfl_perf_sample_getframes (
		 dwfl, NULL, pid, pid, sample.stack, sample.stack_size, regs,
		 n_regs, mask, sample.abi, trace_frame, trace);
}

/* The instruction with the stack BEFORE has run, and left the registers NOW.
   Return whether a precise sample of that has callers, which must be its own.
 */
static bool
check_retired (Dwfl *dwfl, pid_t pid, int mem, const struct machine *m,
	       const struct trace *before, struct frame now)
{
  static struct trace got;
  now.pc = before->frames[0].pc;
  if (by_sample (dwfl, pid, mem, m, &now, true, &got) != 0)
    return false;
  CHECK (got.count == before->count);
  for (size_t i = 1; i < got.count; i++)
    CHECK (got.frames[i].pc == before->frames[i].pc);
  return true;
}

static void
show_stop (Dwfl *dwfl, const struct trace *trace)
{
  Dwarf_Addr pc = trace->frames[trace->count - 1].pc, start = 0;
  const char *name = dwfl_module_info (dwfl_addrmodule (dwfl, pc), NULL,
				       &start, NULL, NULL, NULL, NULL, NULL);
  printf ("%s in frame %zu, at %s+%#" PRIx64 "\n",
	  dwfl_stop_reason_str (dwfl_perf_sample_stop_reason (dwfl)),
	  trace->count - 1, name ?: "", pc - start);
}

static Dwfl *
attach (Dwfl *dwfl, pid_t pid)
{
  CHECK (dwfl_linux_proc_attach (report_classic (dwfl, pid), pid, true) == 0);
  return dwfl;
}

static pid_t
start (char **argv)
{
  pid_t pid = fork ();
  if (pid == 0)
    {
      if (ptrace (PTRACE_TRACEME, 0, NULL, NULL) == 0)
	execv (argv[0], argv);
      _exit (77);
    }

  int status;
  CHECK (waitpid (pid, &status, 0) == pid);
  if (!WIFSTOPPED (status))
    {
      printf ("cannot run %s under ptrace\n", argv[0]);
      exit (77);
    }
  CHECK (ptrace (PTRACE_SETOPTIONS, pid, NULL, PTRACE_O_EXITKILL) == 0);
  CHECK (ptrace (PTRACE_CONT, pid, NULL, NULL) == 0);
  CHECK (waitpid (pid, &status, 0) == pid && WSTOPSIG (status) == SIGSTOP);
  return pid;
}

int
main (int argc, char **argv)
{
  CHECK (argc > 1);
  pid_t pid = start (argv + 1);
  char path[64];
  snprintf (path, sizeof path, "/proc/%d/mem", (int) pid);
  int mem = open (path, O_RDONLY);

  Dwfl *stock = attach (dwfl_begin (&stock_callbacks), pid);
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  Dwfl *attached = attach (dwfl_begin_with_tracker (tracker), pid);
  Dwfl_Process_Tracker *events = new_tracker (0);
  CHECK (dwfl_process_tracker_report_proc (events, pid) == 0);

  Dwfl_Mapping_Info info = { .size = sizeof info };
  Dwarf_Addr bias;
  GElf_Ehdr ehdr;
  CHECK (dwfl_mapping_info (dwfl_of (events, pid), 0, &info) == 0);
  CHECK (gelf_getehdr (dwfl_module_getelf (info.module, &bias), &ehdr)
	 != NULL);
  const struct machine *m = find_machine (ehdr.e_machine);

  static struct trace want, got, before;
  CHECK (by_ptrace (stock, pid, &want) == 0 && want.count > 4);
  Dwarf_Addr root = want.frames[want.count - 1].pc;
  size_t steps = 0, complete = 0, compared = 0, signal_frames = 0, retired = 0;
  int status = 0;
  do
    {
      bool standard
	  = by_ptrace (stock, pid, &want) == 0 && reliable (&want, root);
      Dwfl *dwfl = steps % 2 ? attached : dwfl_of (events, pid);
      if (before.count > 0 && want.count <= before.count + 1)
	retired += check_retired (dwfl, pid, mem, m, &before, want.frames[0]);
      int result = by_sample (dwfl, pid, mem, m, &want.frames[0], false, &got);
      CHECK (result != 0 || got.frames[got.count - 1].pc == root);
      if (result == 0)
	complete++;
      else
	show_stop (dwfl, &got);
      if (standard)
	{
	  compare (m, &want, &got, "sample");
	  CHECK (result == 0 && by_ptrace (attached, pid, &got) == 0);
	  compare (m, &want, &got, "ptrace");
	  compared++;
	  for (size_t i = 1; i < want.count; i++)
	    signal_frames += want.frames[i].activation;
	}
      steps++;
      long signo = WSTOPSIG (status) == SIGUSR1 ? SIGUSR1 : 0;
      /* In a handler, one step can go through the kernel to another frame.  */
      before = want;
      if (!standard || signo != 0
	  || (want.count > 1 && want.frames[1].activation))
	before.count = 0;
      CHECK (ptrace (PTRACE_SINGLESTEP, pid, NULL, signo) == 0);
      CHECK (waitpid (pid, &status, 0) == pid);
    }
  while (WIFSTOPPED (status));

  printf ("%zu instructions, %zu complete, %zu compared\n", steps, complete,
	  compared);
  fflush (stdout);
  CHECK (status == 0 && compared > 2000 && complete > steps * 99 / 100);
  CHECK (signal_frames > 0 && retired > compared * 9 / 10);
  dwfl_end (stock);
  dwfl_process_tracker_end (tracker);
  dwfl_process_tracker_end (events);
  return 0;
}
