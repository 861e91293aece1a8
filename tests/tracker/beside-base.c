/* Test that the tracker and the base's own way to unwind a sample give the
   same frames, in one program and whichever ends first.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "check.h"
#include "snapshot.h"

#if __has_include("libdwfl_stacktrace.h")
# include "libdwfl_stacktrace.h"

static const Dwfl_Callbacks their_callbacks
    = { .find_elf = dwflst_tracker_linux_proc_find_elf,
	.find_debuginfo = dwfl_standard_find_debuginfo };
# define their_begin() dwflst_tracker_begin (&their_callbacks)
# define their_dwfl(tracker) dwflst_tracker_dwfl_begin (tracker)
# define their_getframes dwflst_perf_sample_getframes
# define their_end(tracker) dwflst_tracker_end (tracker)
#else
/* This base has no such calls, so a plain Dwfl stands in.  */
# define their_begin() dwfl_begin (&stock_callbacks)
# define their_dwfl(dwfl) (dwfl)
# define their_getframes dwfl_perf_sample_getframes
# define their_end(dwfl) dwfl_end (dwfl)
#endif

struct stack
{
  size_t depth;
  Dwarf_Addr pcs[64];
};

static int
collect (Dwfl_Frame *frame, void *arg)
{
  struct stack *stack = arg;
  CHECK (stack->depth < 64);
  CHECK (dwfl_frame_pc (frame, &stack->pcs[stack->depth++], NULL));
  return DWARF_CB_OK;
}

static struct snapshot snapshot;

static struct stack
unwind (__typeof__ (dwfl_perf_sample_getframes) *getframes, Dwfl *dwfl)
{
  struct stack stack = { 0 };
  Dwarf_Addr bias;
  Elf *elf = dwfl_module_getelf (dwfl_addrmodule (dwfl, (uintptr_t) collect),
				 &bias);
  CHECK (elf != NULL);
  getframes (dwfl, elf, getpid (), getpid (), SNAPSHOT_ARGS (&snapshot),
	     collect, &stack);
  return stack;
}

static void
check_same (struct stack a, struct stack b)
{
  CHECK (a.depth >= 4 && a.depth == b.depth);
  CHECK (memcmp (a.pcs, b.pcs, sizeof a.pcs) == 0);
}

int
main (void)
{
  snapshot_take (&snapshot);
  for (int ours_first = 0; ours_first < 2; ours_first++)
    {
      void *theirs = their_begin ();
      Dwfl *other = report_classic (their_dwfl (theirs), getpid ());
      Dwfl_Process_Tracker *ours = new_tracker (0);
      Dwfl *dwfl = report_classic (dwfl_begin_with_tracker (ours), getpid ());
      CHECK (dwfl_module_gettracker (dwfl_addrmodule (other, (uintptr_t) main))
	     == NULL);

      const struct stack expected = unwind (dwfl_perf_sample_getframes, dwfl);
      check_same (expected, unwind (their_getframes, other));
      if (ours_first)
	{
	  dwfl_process_tracker_end (ours);
	  check_same (expected, unwind (their_getframes, other));
	  their_end (theirs);
	}
      else
	{
	  their_end (theirs);
	  check_same (expected, unwind (dwfl_perf_sample_getframes, dwfl));
	  dwfl_process_tracker_end (ours);
	}
    }
  return 0;
}
