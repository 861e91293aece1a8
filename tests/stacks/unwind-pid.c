/* Print the stack of a live process, as a profiler would find it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "../tracker/machine.h"
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

/* It prints the functions of one sample twice, outermost first: with the map
   from events, and with modules reported the classic way.  A second PID is
   one that the tracker is shown first.  */

static void
print_stack (Dwfl *dwfl, const Dwfl_Perf_Sample *sample)
{
  Dwarf_Addr pcs[MAX_FRAMES];
  ssize_t count
      = dwfl_perf_sample_getpcs (dwfl, sample, pcs, NULL, MAX_FRAMES);
  printf ("%s", dwfl_stop_reason_str (dwfl_perf_sample_stop_reason (dwfl)));
  while (count-- > 0)
    {
      Dwarf_Addr pc = pcs[count] - (count > 0);
      printf (";%s",
	      dwfl_module_addrname (dwfl_addrmodule (dwfl, pc), pc) ?: "?");
    }
  putchar ('\n');
}

int
main (int argc, char **argv)
{
  CHECK (argc == 2 || argc == 3);
  pid_t pid = strtol (argv[1], NULL, 10);
  Dwfl_Process_Tracker *events = new_tracker (0);
  if (argc == 3)
    CHECK (
	dwfl_process_tracker_report_proc (events, strtol (argv[2], NULL, 10))
	== 0);
  CHECK (dwfl_process_tracker_report_proc (events, pid) == 0);

  /* The registers come by ptrace, and the stack from /proc.  */
  static struct trace first = { .max = 1 };
  CHECK (ptrace (PTRACE_ATTACH, pid, NULL, NULL) == 0
	 && waitpid (pid, NULL, 0) == pid);
  CHECK (dwfl_linux_proc_attach (dwfl_of (events, pid), pid, true) == 0);
  dwfl_getthread_frames (dwfl_of (events, pid), pid, trace_frame, &first);
  const struct machine *m = find_machine (EM_X86_64);
  Dwarf_Word regs[MAX_REGS];
  sample_registers (m, &first.frames[0], regs);

  static char stack[16384], path[64];
  snprintf (path, sizeof path, "/proc/%d/mem", (int) pid);
  int mem = open (path, O_RDONLY);
  ssize_t size = pread (mem, stack, sizeof stack, first.frames[0].regs[m->sp]);
  CHECK (first.count == 1 && size > 0);
  const Dwfl_Perf_Sample sample = { .size = sizeof sample,
				    .pid = pid,
				    .stack = stack,
				    .stack_size = size,
				    .regs = regs,
				    .regs_mask = m->regs_mask,
				    .n_regs = m->n_regs,
				    .abi = 2 };

  Dwfl_Process_Tracker *classic = new_tracker (0);
  print_stack (dwfl_of (events, pid), &sample);
  print_stack (report_classic (dwfl_begin_with_tracker (classic), pid),
	       &sample);
  dwfl_process_tracker_end (classic);
  dwfl_process_tracker_end (events);
  return ptrace (PTRACE_DETACH, pid, NULL, NULL) != 0;
}
