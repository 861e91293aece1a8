/* Unwind the samples that crowd.c writes, keeping the Dwfl of each process.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "synthetic.h"

struct frame_head
{
  uint16_t length;
  int16_t cpu;
  int32_t pid;
  uint64_t unused[2];
  uint64_t stack_size;
  int32_t tid[2];
};

static Dwfl *
create (Dwfl_Process_Tracker *tracker, pid_t pid,
	void *arg __attribute__ ((unused)))
{
  if (pid % 2)
    return report_classic (dwfl_begin_with_tracker (tracker), pid);
  CHECK (dwfl_process_tracker_report_proc (tracker, pid) == 0);
  return dwfl_of (tracker, pid);
}

/* Print how many processes there were, and how many stacks went through main
   to their end.  */
int
main (void)
{
  static uint64_t body[8192];
  CHECK (fread (body, 256, 1, stdin) == 1);
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  size_t descriptors = count_descriptors (), complete = 0;
  for (struct frame_head head; fread (&head, sizeof head, 1, stdin) == 1;)
    {
      CHECK (fread (body, head.length - sizeof head, 1, stdin) == 1);
      uint32_t shape[2];
      memcpy (shape, &body[head.stack_size / 8], sizeof shape);
      const Dwfl_Perf_Sample sample
	  = { .size = sizeof sample,
	      .stack = body,
	      .stack_size = head.stack_size,
	      .regs = &body[head.stack_size / 8 + 1],
	      .regs_mask
	      = shape[0] == 17 ? 0xff01ff : (UINT64_C (1) << shape[0]) - 1,
	      .n_regs = shape[0],
	      .abi = shape[1] };

      Dwarf_Addr pcs[16];
      Dwfl *dwfl
	  = dwfl_process_tracker_find_pid (tracker, head.pid, create, NULL);
      ssize_t count = dwfl_perf_sample_getpcs (dwfl, &sample, pcs, NULL, 16);
      CHECK (dwfl_perf_sample_stop_reason (dwfl) == DWFL_STOP_COMPLETE);
      for (Dwarf_Addr *pc = pcs; pc < pcs + count; pc++)
	complete
	    += strcmp (dwfl_module_addrname (dwfl_addrmodule (dwfl, *pc), *pc)
			   ?: "",
		       "main")
	       == 0;
    }

  CHECK (count_descriptors () == descriptors
	 && counters_of (tracker).files < 10);
  printf ("%" PRIu64 " %zu\n", counters_of (tracker).processes, complete);
  dwfl_process_tracker_end (tracker);
  return 0;
}
