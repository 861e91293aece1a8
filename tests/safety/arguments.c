/* Null handles, size tags, and as many kinds of sample as there are.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "synthetic.h"
#include <errno.h>
#include <stddef.h>

static char *path;
static const Dwarf_Word regs[] = { 0, 0x8000, LOADED_PC };

static int
never_called (Dwfl_Frame *frame __attribute__ ((unused)),
	      void *arg __attribute__ ((unused)))
{
  abort ();
}

static void
null_dwfl (const Dwfl_Perf_Sample *sample)
{
  Dwarf_Addr pcs[8] = { 0 };
  Dwfl_Frame_Detail details[8] = { { .sp = 0 } };
  Dwfl_Mapping_Info info = { .size = sizeof info };
  char later[64];
  CHECK (dwfl_perf_sample_getframes (NULL, NULL, 1, 1, regs, sizeof regs, regs,
				     3, sample->regs_mask, sample->abi,
				     never_called, NULL)
	 == -1);
  CHECK (dwfl_perf_sample_getpcs (NULL, sample, pcs, details, 8) == -1);
  CHECK (dwfl_perf_sample_extend (NULL, sample, later, sizeof later, pcs,
				  details, 6, 8)
	 == 0);
  CHECK (dwfl_perf_sample_stop_reason (NULL) == DWFL_STOP_ERROR);
  CHECK (dwfl_mapping_info (NULL, 0, &info) == -1);
  CHECK (dwfl_map_generation (NULL) == 0);

  GElf_Off offset;
  char *name = NULL;
  Elf *elf = NULL;
  CHECK (dwfl_module_gettracker (NULL) == NULL);
  CHECK (dwfl_module_addrfunction (NULL, 0, &offset) == NULL);
  CHECK (dwfl_module_addrinlines (NULL, 0, NULL, 0) == -1);
  CHECK (dwfl_process_tracker_find_elf (NULL, NULL, path, 0, &name, &elf)
	 == -1);

  dwfl_stitcher_remember (NULL, 1, pcs, details, 8);
  CHECK (dwfl_stitcher_complete (NULL, 1, pcs, details, 6, 8) == 0);
  dwfl_stitcher_forget (NULL, 1);
}

static void
null_tracker (void)
{
  const Dwfl_Mapping mapping = library_mapping (path, LOAD_BASE);
  const Dwfl_Tracker_Options options = { .size = sizeof options };
  Dwfl_Tracker_Counters counters = { .size = sizeof counters };
  Elf *elf = NULL;
  CHECK (dwfl_begin_with_tracker (NULL) == NULL);
  CHECK (dwfl_of (NULL, 1) == NULL);
  CHECK (dwfl_process_tracker_configure (NULL, &options) == -1);
  CHECK (dwfl_process_tracker_counters (NULL, &counters) == -1);
  CHECK (dwfl_process_tracker_find_cached_elf (NULL, path, NULL, &elf, NULL)
	 == -1);
  CHECK (!dwfl_process_tracker_cache_elf (NULL, path, path, elf, -1));
  CHECK (dwfl_process_tracker_report_mmap (NULL, 1, &mapping) == -1);
  CHECK (dwfl_process_tracker_report_munmap (NULL, 1, 0, 1) == -1);
  CHECK (dwfl_process_tracker_report_fork (NULL, 1, 2, 2) == -1);
  CHECK (dwfl_process_tracker_report_exec (NULL, 1) == -1);
  CHECK (dwfl_process_tracker_report_exit (NULL, 1, 1) == -1);
  CHECK (dwfl_process_tracker_report_proc (NULL, 1) == -1);
  CHECK (dwfl_process_tracker_sweep (NULL) == 0);
}

/* The error of the call that gave the null handle is the one that is left.  */
static void
chained_calls (Dwfl_Process_Tracker *tracker)
{
  const Dwfl_Perf_Sample sample = x86_64_sample (regs, regs, sizeof regs);
  CHECK (dwfl_of (tracker, UNUSED_PID + 1) == NULL);
  null_dwfl (&sample);
  null_tracker ();
  CHECK (strcmp (dwfl_errmsg (-1), strerror (ESRCH)) == 0);
}

/* Return a copy of the FULL bytes at DATA that says it has SIZE, and has no
   more than that.  */
static void *
resized (const void *data, size_t full, size_t size)
{
  size_t *copy = calloc (1, size);
  CHECK (copy != NULL);
  memcpy (copy, data, size < full ? size : full);
  *copy = size;
  return copy;
}

static bool
is_accepted (size_t size, size_t required, size_t full)
{
  return size >= full || (size >= required && size % sizeof (void *) == 0);
}

#define CHECK_SIZES(value, first_optional, call)                              \
 for (size_t size = sizeof size; size < sizeof (value) + 16; size++)          \
  {                                                                           \
   void *copy = resized (&(value), sizeof (value), size);                     \
   size_t required = offsetof (__typeof (value), first_optional);             \
   CHECK (((call) >= 0) == is_accepted (size, required, sizeof (value)));     \
   free (copy);                                                               \
  }

static void
size_tags (Dwfl_Process_Tracker *tracker, Dwfl *dwfl)
{
  Dwarf_Addr pc;
  Dwfl_Mapping mapping = library_mapping (path, LOAD_BASE);
  Dwfl_Perf_Sample sample = x86_64_sample (regs, regs, sizeof regs);
  const Dwfl_Tracker_Options options = { .flags = DWFL_TRACKER_NO_AUTO_MAPS };
  const Dwfl_Tracker_Counters counters = { .size = 0 };
  const Dwfl_Mapping_Info info = { .size = 0 };

  /* What is in the padding means nothing.  */
  memset (&mapping.fd + 1, 0xff,
	  (char *) (&mapping + 1) - (char *) (&mapping.fd + 1));
  memset (&sample.machine + 1, 0xff,
	  (char *) (&sample + 1) - (char *) (&sample.machine + 1));

  CHECK_SIZES (mapping, dev_major,
	       dwfl_process_tracker_report_mmap (tracker, UNUSED_PID, copy));
  CHECK_SIZES (sample, machine,
	       dwfl_perf_sample_getpcs (dwfl, copy, &pc, NULL, 1));
  CHECK_SIZES (options, sysroot,
	       dwfl_process_tracker_configure (tracker, copy));
  CHECK_SIZES (counters, files, dwfl_process_tracker_counters (tracker, copy));
  CHECK_SIZES (info, offset, dwfl_mapping_info (dwfl, LOADED_PC, copy));

  /* A descriptor that is said to be there is not taken to be 0.  */
  mapping.flags |= DWFL_MAPPING_FD;
  mapping.size = offsetof (Dwfl_Mapping, fd);
  CHECK (dwfl_process_tracker_report_mmap (tracker, UNUSED_PID, &mapping)
	 == -1);
  CHECK (probe (dwfl, LOADED_PC, 0));
}

/* Samples of every machine, with both ABIs, on one tracker.  */
static void
every_back_end (Dwfl *dwfl)
{
  static const Dwarf_Word all_regs[64];
  size_t supported = 0;
  for (GElf_Half machine = 1; machine < 300; machine++)
    for (uint32_t abi = 1; abi <= 2; abi++)
      {
	uint64_t mask = dwfl_perf_sample_preferred_regs_mask (machine);
	const Dwfl_Perf_Sample sample
	    = { .size = sizeof sample,
		.regs = all_regs,
		.regs_mask = mask,
		.n_regs = __builtin_popcountll (mask),
		.abi = abi,
		.machine = machine };
	Dwarf_Addr pc;
	ssize_t depth = dwfl_perf_sample_getpcs (dwfl, &sample, &pc, NULL, 1);
	bool can = mask != 0 && !(machine == EM_AARCH64 && abi == 1);
	CHECK (depth == (can ? 1 : -1));
	supported += can;
      }
  CHECK (supported >= 5 && probe (dwfl, LOADED_PC, 0));
}

/* A recording's PID is not the live process of that number.  */
static void
replay_keeps_out_of_proc (uint64_t flags)
{
  Dwfl_Process_Tracker *tracker = new_tracker (flags);
  CHECK (dwfl_process_tracker_report_proc (tracker, getpid ()) == -1);
  CHECK (dwfl_of (tracker, getpid ()) == NULL);

  CHECK (dwfl_process_tracker_report_exec (tracker, getpid ()) == 0);
  CHECK (dwfl_process_tracker_report_proc (tracker, getpid ()) == -1);
  Dwfl_Mapping_Info info = { .size = sizeof info };
  CHECK (dwfl_mapping_info (dwfl_of (tracker, getpid ()), 0, &info) == 1);
  CHECK (counters_of (tracker).maps_read == 0);
  dwfl_process_tracker_end (tracker);
}

int
main (void)
{
  path = path_here ("lib", 0);
  write_library (path, &(struct library){ .large = true });
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  Dwfl *dwfl = load_by_event (tracker, UNUSED_PID, path);
  chained_calls (tracker);
  size_tags (tracker, dwfl);
  every_back_end (dwfl);
  dwfl_process_tracker_end (tracker);

  replay_keeps_out_of_proc (DWFL_TRACKER_REPLAY);
  replay_keeps_out_of_proc (DWFL_TRACKER_OTHER_MACHINE);
  return 0;
}
