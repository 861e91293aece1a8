/* Call the library wrongly, or in an order that is not the usual one.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "synthetic.h"
#include <endian.h>
#include <signal.h>
#include <sys/wait.h>
#include "../tracker/snapshot.h"

static char *path;

static void
refuse (Dwfl *dwfl, Dwfl_Perf_Sample sample, const char *words)
{
  Dwarf_Addr pc;
  CHECK (dwfl_perf_sample_getpcs (dwfl, &sample, &pc, NULL, 1) == -1);
  CHECK (strstr (dwfl_errmsg (-1), words) != NULL);
  CHECK (dwfl_perf_sample_stop_reason (dwfl) == DWFL_STOP_ERROR);
  CHECK (probe (dwfl, LOADED_PC, 0));
}

#define REFUSE(member, value, words)                                          \
 (sample = good, sample.member = (value), refuse (dwfl, sample, words))

static void
bad_samples (Dwfl *dwfl)
{
  const Dwarf_Word regs[] = { 0, 0x8000, LOADED_PC };
  const Dwfl_Perf_Sample good = x86_64_sample (regs, regs, sizeof regs);
  Dwfl_Perf_Sample sample;
  REFUSE (n_regs, 0, "mask");
  REFUSE (n_regs, 2, "mask");
  REFUSE (n_regs, UINT32_MAX, "mask");
  REFUSE (regs_mask, 0, "mask");
  REFUSE (regs_mask, 0xe0, "lacks sp or pc");
  REFUSE (regs_mask, 0x160, "lacks sp or pc");
  REFUSE (regs_mask, UINT64_MAX, "mask");
  REFUSE (abi, 0, "ABI");
  REFUSE (abi, 3, "ABI");
  REFUSE (regs, NULL, "nvalid argument");
  REFUSE (stack, NULL, "nvalid argument");
  REFUSE (size, 1, "nvalid argument");
  for (GElf_Half machine = 1; machine < 300; machine++)
    if (dwfl_perf_sample_preferred_regs_mask (machine) == 0)
      REFUSE (machine, machine, "nwinding not supported");

  /* Another machine's sample gets no further than its first frame.  */
  static const Dwarf_Word arm_regs[] = { 0x8000, LOADED_PC };
  Dwarf_Addr pcs[2];
  for (uint32_t abi = 1; abi <= 2; abi++)
    {
      sample = good;
      sample.abi = abi;
      if (abi == 2)
	{
	  sample.machine = EM_AARCH64;
	  sample.regs = arm_regs;
	  sample.regs_mask = UINT64_C (3) << 31;
	  sample.n_regs = 2;
	}
      CHECK (dwfl_perf_sample_getpcs (dwfl, &sample, pcs, NULL, 2) == 1);
      CHECK (dwfl_perf_sample_stop_reason (dwfl) == DWFL_STOP_MISSING_FILE);
      CHECK (probe (dwfl, LOADED_PC, 0));
    }
  CHECK (dwfl_perf_sample_getpcs (dwfl, &good, pcs, NULL, 0) == 0);
}

/* Three frames, in a copy of each size and alignment, and at the very top of
   the address space.  */
static void
odd_stacks (Dwfl *dwfl)
{
  const uint64_t words[]
      = { 0, htole64 (LOADED_PC), 0, htole64 (LOADED_PC), 0, 0 };
  for (size_t size = 0; size <= sizeof words; size++)
    {
      unsigned char *copy = malloc (size + 1);
      CHECK (copy != NULL);
      Dwarf_Word regs[] = { 0, 0x8000, LOADED_PC };
      const Dwfl_Perf_Sample sample = x86_64_sample (
	  regs, size > 0 ? memcpy (copy + 1, words, size) : NULL, size);
      Dwarf_Addr pcs[4];
      bool whole = size == sizeof words;
      CHECK (dwfl_perf_sample_getpcs (dwfl, &sample, pcs, NULL, 4)
	     == (ssize_t) (size / 16 + !whole));
      CHECK (dwfl_perf_sample_stop_reason (dwfl)
	     == (whole ? DWFL_STOP_COMPLETE : DWFL_STOP_TRUNCATED));

      regs[1] = -(Dwarf_Word) 8;
      CHECK (dwfl_perf_sample_getpcs (dwfl, &sample, pcs, NULL, 4) == 1);
      CHECK (dwfl_perf_sample_stop_reason (dwfl) != DWFL_STOP_COMPLETE);
      free (copy);
    }
}

static void
bad_events (Dwfl_Process_Tracker *tracker)
{
  const Dwfl_Mapping good = library_mapping (path, LOAD_BASE);
  Dwfl_Mapping bad[] = { good, good, good, good };
  bad[0].end = good.start;
  bad[1].flags = UINT64_C (1) << 40;
  bad[2].build_id_len = 20;
  bad[3].size = 0;
  for (size_t i = 0; i < sizeof bad / sizeof bad[0]; i++)
    CHECK (dwfl_process_tracker_report_mmap (tracker, UNUSED_PID, &bad[i])
	   == -1);
  CHECK (dwfl_process_tracker_report_munmap (tracker, UNUSED_PID, good.end,
					     good.start)
	 == -1);
  for (pid_t pid = -1; pid <= 0; pid++)
    CHECK (dwfl_process_tracker_report_mmap (tracker, pid, &good) == -1
	   && dwfl_process_tracker_report_fork (tracker, UNUSED_PID, pid, pid)
		  == -1
	   && dwfl_process_tracker_report_proc (tracker, pid) == -1
	   && dwfl_process_tracker_report_exit (tracker, pid, pid) == 0);
  CHECK (dwfl_process_tracker_report_proc (tracker, UNUSED_PID) == -1);
  CHECK (!dwfl_process_tracker_cache_elf (tracker, path, path, NULL, -1));
  CHECK (counters_of (tracker).processes == 1);
  CHECK (probe (dwfl_of (tracker, UNUSED_PID), LOADED_PC, 0));
}

/* End some of five Dwfls, in a random order, and leave the rest to the
   tracker.  An Elf that the caller holds outlives them all.  */
static void
end_in_any_order (uint64_t seed)
{
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  Dwfl *dwfls[5]
      = { load_by_event (tracker, UNUSED_PID, path),
	  load_as_module (dwfl_begin_with_tracker (tracker), path),
	  load_as_module (dwfl_begin_with_tracker (tracker), path) };
  for (pid_t i = 3; i < 5; i++)
    {
      CHECK (dwfl_process_tracker_report_fork (tracker, UNUSED_PID,
					       UNUSED_PID + i, 0)
	     == 0);
      dwfls[i] = dwfl_of (tracker, UNUSED_PID + i);
    }
  Elf *elf;
  CHECK (dwfl_process_tracker_find_cached_elf (tracker, path, NULL, &elf, NULL)
	 == 0);

  for (int round = 0; round < 8; round++)
    {
      size_t n = next_random (&seed) % 5;
      dwfl_end (dwfls[n]);
      dwfls[n] = NULL;
      n = next_random (&seed) % 5;
      CHECK (dwfls[n] == NULL || probe (dwfls[n], LOADED_PC, 0));
    }
  dwfl_process_tracker_end (tracker);
  GElf_Ehdr ehdr;
  CHECK (gelf_getehdr (elf, &ehdr) != NULL && ehdr.e_type == ET_DYN);
  CHECK (elf_end (elf) == 0);
}

static int
count_frame (Dwfl_Frame *frame __attribute__ ((unused)), void *count)
{
  ++*(size_t *) count;
  return DWARF_CB_OK;
}

/* Samples and ptrace take turns on a Dwfl of CHILD, whose map is ours.  */
static void
attached (Dwfl *dwfl, pid_t child, const struct snapshot *snapshot,
	  size_t *frames)
{
  CHECK (dwfl_linux_proc_attach (report_classic (dwfl, child), child, false)
	 == 0);
  for (int round = 0; round < 2; round++)
    {
      size_t sampled = 0, traced = 0;
      CHECK (dwfl_perf_sample_getframes (dwfl, NULL, child, child,
					 SNAPSHOT_ARGS (snapshot), count_frame,
					 &sampled)
	     == 0);
      *frames = *frames ?: sampled;
      CHECK (sampled == *frames && sampled > 3 && dwfl_pid (dwfl) == child);
      dwfl_getthread_frames (dwfl, child, count_frame, &traced);
      CHECK (traced > 2);
    }
}

static void
with_ptrace (void)
{
  static struct snapshot snapshot;
  snapshot_take (&snapshot);
  int gate[2];
  char byte;
  CHECK (pipe (gate) == 0);
  pid_t child = fork ();
  CHECK (child >= 0);
  if (child == 0)
    {
      raise (SIGSTOP);
      _exit (close (gate[1]) == 0 && read (gate[0], &byte, 1) == 0);
    }
  CHECK (waitpid (child, NULL, WUNTRACED) == child);

  size_t frames = 0;
  Dwfl *alone = dwfl_begin (&stock_callbacks);
  attached (alone, child, &snapshot, &frames);
  dwfl_end (alone);
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  Dwfl *dwfl = dwfl_begin_with_tracker (tracker);
  attached (dwfl, child, &snapshot, &frames);
  CHECK (dwfl_of (tracker, child) == dwfl);

  /* This frees the module whose back end the attached state has borrowed.  */
  size_t traced = 0;
  CHECK (dwfl_process_tracker_report_exec (tracker, child) == 0);
  CHECK (dwfl_process_tracker_report_proc (tracker, child) == 0);
  dwfl_getthread_frames (dwfl, child, count_frame, &traced);
  CHECK (traced > 2);
  dwfl_process_tracker_end (tracker);
  CHECK (kill (child, SIGKILL) == 0 && waitpid (child, NULL, 0) == child);
}

int
main (void)
{
  path = path_here ("lib", 0);
  write_library (path, &(struct library){ .large = true });
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  Dwfl *dwfl = load_by_event (tracker, UNUSED_PID, path);
  bad_samples (dwfl);
  odd_stacks (dwfl);
  bad_events (tracker);
  dwfl_process_tracker_end (tracker);
  dwfl_process_tracker_end (NULL);

  for (uint64_t seed = 0; seed < 100; seed++)
    end_in_any_order (seed);
  with_ptrace ();
  return 0;
}
