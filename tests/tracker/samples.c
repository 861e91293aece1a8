/* Test the results and stop reasons of unwinding a sample.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "check.h"
#include "snapshot.h"

#define MAX_FRAMES 64

struct trace
{
  Dwarf_Addr pcs[MAX_FRAMES];
  size_t count;
  size_t stop_at;
  bool knows_ax;
};

static struct snapshot snapshot;

static int
add_frame (Dwfl_Frame *frame, void *arg)
{
  struct trace *trace = arg;
  bool activation;
  CHECK (trace->count < MAX_FRAMES);
  CHECK (dwfl_frame_pc (frame, &trace->pcs[trace->count], &activation));
  CHECK (activation == (trace->count == 0));
  CHECK (dwfl_frame_unwound_source (frame)
	 == (activation ? DWFL_UNWOUND_INITIAL_FRAME : DWFL_UNWOUND_EH_CFI));
  CHECK (dwfl_thread_tid (dwfl_frame_thread (frame)) == getpid ());

  Dwarf_Word val;
  CHECK (dwfl_frame_reg (frame, 1000, &val) == -1);
  if (activation)
    trace->knows_ax = dwfl_frame_reg (frame, 0, &val) == 0;
  else
    CHECK (dwfl_frame_reg (frame, 0, &val) == 1);
  return ++trace->count == trace->stop_at ? 42 : DWARF_CB_OK;
}

/* Unwind S by both calls, which must agree.  */
static Dwfl_Stop_Reason
unwind (Dwfl *dwfl, const struct snapshot *s, struct trace *trace)
{
  *trace = (struct trace){ .count = 0 };
  int result = dwfl_perf_sample_getframes (
      dwfl, NULL, getpid (), getpid (), SNAPSHOT_ARGS (s), add_frame, trace);
  Dwfl_Stop_Reason stop = dwfl_perf_sample_stop_reason (dwfl);
  CHECK (result == (stop == DWFL_STOP_COMPLETE ? 0 : -1));
  CHECK (result == 0 || dwfl_errno () != 0);

  const Dwfl_Perf_Sample sample = SNAPSHOT_SAMPLE (s, getpid ());
  Dwarf_Addr pcs[MAX_FRAMES];
  Dwfl_Frame_Detail details[MAX_FRAMES];
  CHECK (dwfl_perf_sample_getpcs (dwfl, &sample, pcs, details, MAX_FRAMES)
	 == (ssize_t) trace->count);
  CHECK (dwfl_perf_sample_stop_reason (dwfl) == stop);
  CHECK (memcmp (pcs, trace->pcs, trace->count * sizeof *pcs) == 0);
  for (size_t i = 2; i < trace->count; i++)
    CHECK (details[i].sp > details[i - 1].sp);
  return stop;
}

static void
check_names (Dwfl *dwfl, const struct trace *trace)
{
  char names[4096] = "";
  for (size_t i = 1; i < trace->count; i++)
    {
      Dwarf_Addr pc = trace->pcs[i] - 1;
      size_t used = strlen (names);
      snprintf (names + used, sizeof names - used, "%s;",
		dwfl_module_addrname (dwfl_addrmodule (dwfl, pc), pc) ?: "?");
    }
  CHECK (strstr (names, "snapshot_take;inner;outer;main;") != NULL);
  CHECK (strstr (names, ";_start;") != NULL);
}

/* Cut anywhere, a copy gives the same frames as far as it goes.  */
static void
test_cuts (Dwfl *dwfl, const struct trace *whole)
{
  static struct snapshot cut;
  cut = snapshot;
  struct trace trace;
  for (cut.stack_size = 0;; cut.stack_size++)
    {
      Dwfl_Stop_Reason stop = unwind (dwfl, &cut, &trace);
      CHECK (memcmp (trace.pcs, whole->pcs, trace.count * sizeof (Dwarf_Addr))
	     == 0);
      if (trace.count == whole->count)
	break;
      CHECK (stop == DWFL_STOP_TRUNCATED && trace.count > 0);
    }

  /* The last word that was needed is the last return address.  */
  memset (cut.stack + cut.stack_size - sizeof (void *), 0x55, sizeof (void *));
  CHECK (unwind (dwfl, &cut, &trace) != DWFL_STOP_COMPLETE);
  CHECK (trace.count == whole->count - 1);
}

#ifdef __x86_64__
static void
test_masks (Dwfl *dwfl, const struct trace *whole)
{
  static const uint64_t masks[] = { 0xff0fff, 0xffffff, 0x1c0, 0x3ff01c2 };
  static struct snapshot other;
  for (size_t i = 0; i < sizeof masks / sizeof masks[0]; i++)
    {
      other = snapshot;
      other.regs_mask = masks[i];
      other.n_regs = 0;
      for (unsigned int bit = 0, from = 0; bit < 64; bit++)
	{
	  uint64_t val
	      = snapshot.regs_mask >> bit & 1 ? snapshot.regs[from++] : 7;
	  if (masks[i] >> bit & 1)
	    other.regs[other.n_regs++] = val;
	}

      struct trace trace;
      CHECK (unwind (dwfl, &other, &trace) == DWFL_STOP_COMPLETE);
      CHECK (trace.count == whole->count && trace.knows_ax == (masks[i] & 1));
    }
}
#endif

static void
test_limits (Dwfl *dwfl, const struct trace *whole)
{
  struct trace trace = { .stop_at = 2 };
  CHECK (dwfl_perf_sample_getframes (dwfl, NULL, getpid (), getpid (),
				     SNAPSHOT_ARGS (&snapshot), add_frame,
				     &trace)
	 == 42);
  CHECK (dwfl_perf_sample_stop_reason (dwfl) == DWFL_STOP_CALLBACK);

  const Dwfl_Perf_Sample sample = SNAPSHOT_SAMPLE (&snapshot, getpid ());
  for (size_t max = 0; max <= whole->count; max++)
    {
      CHECK (dwfl_perf_sample_getpcs (dwfl, &sample, trace.pcs, NULL, max)
	     == (ssize_t) max);
      bool cut = max < whole->count;
      CHECK (dwfl_perf_sample_stop_reason (dwfl)
	     == (cut ? DWFL_STOP_TOO_DEEP : DWFL_STOP_COMPLETE));
    }
}

static void
test_dwfl (Dwfl *dwfl)
{
  struct trace whole;
  CHECK (unwind (dwfl, &snapshot, &whole) == DWFL_STOP_COMPLETE);
  check_names (dwfl, &whole);
  test_cuts (dwfl, &whole);
  test_limits (dwfl, &whole);
#ifdef __x86_64__
  test_masks (dwfl, &whole);
#endif
}

void inner (void);
void outer (void);

__attribute__ ((noinline)) void
inner (void)
{
  /* This makes the function find its frame by the frame pointer.  */
  __asm__ volatile("" : : "r"(__builtin_frame_address (0)) : "memory");
  snapshot_take (&snapshot);
  KEEP ();
}

__attribute__ ((noinline)) void
outer (void)
{
  inner ();
  KEEP ();
}

int
main (void)
{
  CHECK (dwfl_perf_sample_preferred_regs_mask (EM_X86_64) == 0xff01ff);
  CHECK (dwfl_perf_sample_preferred_regs_mask (EM_386) == 0x1ff);
  CHECK (dwfl_perf_sample_preferred_regs_mask (EM_AARCH64) == 0x1ffffffff);
  CHECK (dwfl_perf_sample_preferred_regs_mask (EM_SPARC) == 0);
  outer ();

  pid_t pid = getpid ();
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  CHECK (dwfl_process_tracker_report_proc (tracker, pid) == 0);
  test_dwfl (dwfl_of (tracker, pid));

  /* A library whose file is not found ends the stack, and says so.  */
  struct trace trace;
  Dwfl_Mapping_Info info = { .size = sizeof info };
  CHECK (dwfl_mapping_info (dwfl_of (tracker, pid), (uintptr_t) main, &info)
	 == 0);
  const Dwfl_Mapping gone = { .size = sizeof gone,
			      .flags = DWFL_MAPPING_EXEC,
			      .start = info.start,
			      .end = info.end,
			      .name = "/nonexistent/program" };
  CHECK (dwfl_process_tracker_report_mmap (tracker, pid, &gone) == 0);
  CHECK (unwind (dwfl_of (tracker, pid), &snapshot, &trace)
	 == DWFL_STOP_MISSING_FILE);
  CHECK (trace.pcs[trace.count - 1] - info.start < info.end - info.start);
  CHECK (dwfl_process_tracker_report_exit (tracker, pid, 0) == 0);

  /* A first sample gives a Dwfl its PID.  */
  Dwfl *dwfl = report_classic (dwfl_begin_with_tracker (tracker), pid);
  test_dwfl (dwfl);
  CHECK (dwfl_of (tracker, pid) == dwfl);
  test_dwfl (report_classic (dwfl, pid));
  dwfl_process_tracker_end (tracker);

  dwfl = report_classic (dwfl_begin (&stock_callbacks), pid);
  test_dwfl (dwfl);
  CHECK (dwfl_module_gettracker (dwfl_addrmodule (dwfl, info.start)) == NULL);
  dwfl_end (dwfl);
  return 0;
}
