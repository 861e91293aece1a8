/* Test how events keep the processes of a tracker.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "check.h"
#include <sys/wait.h>

/* No process has these, as the kernel's limit is 1 << 22.  */
enum
{
  PARENT = 5000000,
  CHILD,
  THREAD
};

static Dwfl_Mapping_Info
mapping_at (Dwfl *dwfl, Dwarf_Addr addr)
{
  Dwfl_Mapping_Info info = { .size = sizeof info };
  int result = dwfl_mapping_info (dwfl, addr, &info);
  CHECK (result >= 0);
  return result == 0 && info.start <= addr ? info : (Dwfl_Mapping_Info){ 0 };
}

static void
map (Dwfl_Process_Tracker *tracker, pid_t pid, const Dwfl_Mapping_Info *like,
     Dwarf_Addr shift, uint64_t flags)
{
  const Dwfl_Mapping mapping = { .size = sizeof mapping,
				 .flags = flags,
				 .start = like->start + shift,
				 .end = like->end + shift,
				 .offset = like->offset,
				 .name = like->name,
				 .inode = like->inode };
  CHECK (dwfl_process_tracker_report_mmap (tracker, pid, &mapping) == 0);
}

static const char *
name_at (Dwfl *dwfl, Dwarf_Addr addr)
{
  Dwfl_Module *mod = dwfl_addrmodule (dwfl, addr);
  return (mod != NULL ? dwfl_module_addrname (mod, addr) : NULL) ?: "";
}

static void
test_life (Dwfl_Process_Tracker *tracker, const Dwfl_Mapping_Info *text,
	   Dwarf_Addr addr)
{
  map (tracker, PARENT, text, 0, DWFL_MAPPING_EXEC);
  Dwfl *parent = dwfl_of (tracker, PARENT);
  CHECK (dwfl_pid (parent) == PARENT);
  CHECK (strcmp (name_at (parent, addr), "main") == 0);

  CHECK (dwfl_process_tracker_report_fork (tracker, PARENT, CHILD, CHILD)
	 == 0);
  Dwfl *child = dwfl_of (tracker, CHILD);
  CHECK (dwfl_map_generation (child) == dwfl_map_generation (parent));
  CHECK (dwfl_process_tracker_report_exec (tracker, PARENT) == 0);
  CHECK (dwfl_of (tracker, PARENT) == parent);
  CHECK (dwfl_map_generation (child) != dwfl_map_generation (parent));
  CHECK (dwfl_addrmodule (parent, addr) == NULL);
  CHECK (strcmp (name_at (child, addr), "main") == 0);

  /* A PID that is used again has nothing of its last owner.  */
  CHECK (dwfl_process_tracker_report_fork (tracker, PARENT, CHILD, CHILD)
	 == 0);
  CHECK (dwfl_addrmodule (dwfl_of (tracker, CHILD), addr) == NULL);

  CHECK (dwfl_process_tracker_report_fork (tracker, CHILD, CHILD, THREAD)
	 == 0);
  CHECK (dwfl_process_tracker_report_exit (tracker, CHILD, CHILD) == 0);
  CHECK (dwfl_of (tracker, CHILD) != NULL
	 && dwfl_of (tracker, THREAD) == NULL);
  CHECK (dwfl_process_tracker_report_exit (tracker, CHILD, THREAD) == 0);
  CHECK (dwfl_of (tracker, CHILD) == NULL);
  CHECK (dwfl_process_tracker_report_exit (tracker, CHILD, 0) == 0);

  CHECK (dwfl_process_tracker_sweep (tracker) == 0);
  CHECK (dwfl_process_tracker_sweep (tracker) == 1);
  CHECK (dwfl_of (tracker, PARENT) == NULL
	 && dwfl_of (tracker, getpid ()) != NULL);
}

static void
test_overlaps (Dwfl_Process_Tracker *tracker, const Dwfl_Mapping_Info *text,
	       Dwarf_Addr addr)
{
  const Dwarf_Addr far = 0x10000000;
  map (tracker, PARENT, text, 0, DWFL_MAPPING_EXEC);
  map (tracker, PARENT, text, far, DWFL_MAPPING_EXEC);
  Dwfl *dwfl = dwfl_of (tracker, PARENT);
  CHECK (dwfl_addrmodule (dwfl, addr) != dwfl_addrmodule (dwfl, addr + far));
  CHECK (mapping_at (dwfl, addr).file_id
	 == mapping_at (dwfl, addr + far).file_id);
  CHECK (strcmp (name_at (dwfl, addr + far), "main") == 0);

  /* A hole leaves both sides, with their offsets.  */
  CHECK (dwfl_process_tracker_report_munmap (tracker, PARENT, addr, addr + 1)
	 == 0);
  CHECK (mapping_at (dwfl, addr).end == 0);
  CHECK (mapping_at (dwfl, addr - 1).end == addr);
  CHECK (mapping_at (dwfl, addr + 1).offset
	 == text->offset + addr + 1 - text->start);

  /* Generated code in the hole is not the module's.  */
  const Dwfl_Mapping generated = { .size = sizeof generated,
				   .flags = DWFL_MAPPING_EXEC,
				   .start = addr,
				   .end = addr + 1 };
  CHECK (dwfl_process_tracker_report_mmap (tracker, PARENT, &generated) == 0);
  CHECK (dwfl_addrmodule (dwfl, addr) == NULL);
  CHECK (dwfl_addrmodule (dwfl, addr + 1) != NULL);

  /* Data that is mapped over code takes its module away.  */
  map (tracker, PARENT, text, 0, 0);
  CHECK (dwfl_addrmodule (dwfl, addr) == NULL);
  CHECK (strcmp (name_at (dwfl, addr + far), "main") == 0);

  /* The right path with a wrong inode is a missing file.  */
  Dwfl_Mapping_Info other = *text;
  other.inode++;
  map (tracker, PARENT, &other, far, DWFL_MAPPING_EXEC);
  other = mapping_at (dwfl, addr + far);
  CHECK (other.module == NULL && other.name != NULL && text->name != NULL);
  CHECK (strcmp (other.name, text->name) == 0);
  CHECK (dwfl_addrmodule (dwfl, addr + far) == NULL);
  dwfl_end (dwfl);
  CHECK (dwfl_of (tracker, PARENT) == NULL);
}

static Dwfl *
create (Dwfl_Process_Tracker *tracker, pid_t pid, void *calls)
{
  ++*(int *) calls;
  return report_classic (dwfl_begin_with_tracker (tracker), pid);
}

static void
test_classic (const Dwfl_Mapping_Info *text, Dwarf_Addr addr)
{
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  int calls = 0;
  pid_t pid = getpid ();
  Dwfl *dwfl = dwfl_process_tracker_find_pid (tracker, pid, create, &calls);
  CHECK (dwfl_process_tracker_find_pid (tracker, pid, create, &calls) == dwfl);
  CHECK (calls == 1);

  /* Events go on from there.  A file that was not found stays a file.  */
  dwfl_report_begin_add (dwfl);
  CHECK (dwfl_report_module (dwfl, "/no/such/file", 0x1000, 0x2000) != NULL);
  CHECK (dwfl_report_end (dwfl, NULL, NULL) == 0);
  CHECK (dwfl_process_tracker_report_fork (tracker, pid, CHILD, CHILD) == 0);
  CHECK (strcmp (mapping_at (dwfl_of (tracker, CHILD), 0x1000).name ?: "",
		 "/no/such/file")
	 == 0);
  CHECK (strcmp (name_at (dwfl_of (tracker, CHILD), addr), "main") == 0);
  map (tracker, pid, text, 0, 0);
  CHECK (mapping_at (dwfl, addr).end == 0);
  dwfl_end (dwfl);

  dwfl = report_classic (dwfl_begin_with_tracker (tracker), pid);
  CHECK (dwfl_of (tracker, pid) == NULL);
  CHECK (dwfl_linux_proc_attach (dwfl, pid, true) == 0);
  CHECK (dwfl_of (tracker, pid) == dwfl);
  dwfl_process_tracker_end (tracker);
}

/* Classic calls go on from events too.  */
static void
test_classic_again (Dwarf_Addr addr)
{
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  pid_t pid = getpid ();
  CHECK (dwfl_process_tracker_report_exec (tracker, pid) == 0);
  Dwfl *dwfl = dwfl_of (tracker, pid);
  uint64_t empty = dwfl_map_generation (dwfl);
  report_classic (dwfl, pid);
  CHECK (dwfl_map_generation (dwfl) != empty);
  CHECK (dwfl_process_tracker_report_fork (tracker, pid, CHILD, CHILD) == 0);
  CHECK (strcmp (name_at (dwfl_of (tracker, CHILD), addr), "main") == 0);
  CHECK (mapping_at (dwfl, addr).module != NULL);
  dwfl_process_tracker_end (tracker);
}

static void
test_dead_process (void)
{
  pid_t pid = fork ();
  if (pid == 0)
    _exit (0);
  siginfo_t info;
  CHECK (waitid (P_PID, pid, &info, WEXITED | WNOWAIT) == 0);

  /* A zombie has no map, and the threads that events told of are kept.  */
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  CHECK (dwfl_process_tracker_report_fork (tracker, pid, pid, THREAD) == 0);
  CHECK (dwfl_process_tracker_report_proc (tracker, pid) == -1);
  CHECK (dwfl_process_tracker_report_exit (tracker, pid, pid) == 0);
  CHECK (dwfl_of (tracker, pid) != NULL);

  /* A Dwfl that loses its PID to another is still swept.  */
  Dwfl *other = dwfl_begin_with_tracker (tracker);
  Dwarf_Addr pc;
  const Dwarf_Word regs[2] = { 0 };
  const Dwfl_Perf_Sample sample = { .size = sizeof sample,
				    .pid = pid,
				    .regs = regs,
				    .regs_mask = 0x180,
				    .n_regs = 2,
				    .abi = 2,
				    .machine = EM_X86_64 };
  CHECK (dwfl_perf_sample_getpcs (other, &sample, &pc, NULL, 1) == 1);
  CHECK (dwfl_of (tracker, pid) == other);
  CHECK (waitpid (pid, NULL, 0) == pid);
  CHECK (dwfl_process_tracker_sweep (tracker) == 0);
  CHECK (dwfl_process_tracker_sweep (tracker) == 2);
  dwfl_process_tracker_end (tracker);
}

static int
count_module (Dwfl_Module *mod __attribute__ ((unused)),
	      void **userdata __attribute__ ((unused)),
	      const char *name __attribute__ ((unused)),
	      Dwarf_Addr start __attribute__ ((unused)), void *count)
{
  ++*(size_t *) count;
  return DWARF_CB_OK;
}

/* Have a classic call move MOD to the end of the list of modules.  */
static void
report_again (Dwfl *dwfl, Dwfl_Module *mod)
{
  Dwarf_Addr low, high;
  const char *name
      = dwfl_module_info (mod, NULL, &low, &high, NULL, NULL, NULL, NULL);
  dwfl_report_begin_add (dwfl);
  CHECK (dwfl_report_module (dwfl, name, low, high) == mod);
  CHECK (dwfl_report_end (dwfl, NULL, NULL) == 0);
}

/* Map and unmap copies of TEXT, at the ends of a large map and within it.  */
static void
test_large_map (const Dwfl_Mapping_Info *text)
{
  enum
  {
    PLACES = 300,
    SPACING = 1 << 20
  };
  Dwfl_Process_Tracker *tracker = new_tracker (DWFL_TRACKER_REPLAY);
  bool mapped[PLACES] = { false };
  for (size_t step = 0; step < 8 * PLACES; step++)
    {
      size_t i = (step < 2 * PLACES   ? PLACES - 1 - step % PLACES
		  : step < 5 * PLACES ? step % PLACES
				      : (size_t) lrand48 () % PLACES);
      Dwarf_Addr start = (16 + i) * SPACING;
      if ((mapped[i] = !mapped[i]))
	map (tracker, PARENT, text, start - text->start, DWFL_MAPPING_EXEC);
      else
	CHECK (dwfl_process_tracker_report_munmap (tracker, PARENT, start,
						   start + SPACING)
	       == 0);

      Dwfl *dwfl = dwfl_of (tracker, PARENT);
      size_t modules = 0;
      CHECK (dwfl_getmodules (dwfl, count_module, &modules, 0) == 0);
      for (size_t j = 0; j < PLACES; j++)
	{
	  Dwfl_Module *mod = mapping_at (dwfl, (16 + j) * SPACING).module;
	  CHECK ((mod != NULL) == mapped[j]);
	  modules -= mapped[j];
	  if (mod != NULL && step > 4 * PLACES && lrand48 () % 500 == 0)
	    report_again (dwfl, mod);
	}
      CHECK (modules == 0);
    }
  dwfl_process_tracker_end (tracker);
}

int
main (void)
{
  Dwarf_Addr addr = (uintptr_t) main;
  pid_t pid = getpid ();
  Dwfl_Process_Tracker *tracker = new_tracker (0);

  /* /proc is read at first sight and when asked, and at no other time.  */
  CHECK (dwfl_process_tracker_report_munmap (tracker, pid, 1, 2) == 0);
  CHECK (dwfl_process_tracker_report_munmap (tracker, pid, 1, 2) == 0);
  CHECK (counters_of (tracker).maps_read == 1);
  Dwfl_Module *mod = mapping_at (dwfl_of (tracker, pid), addr).module;
  CHECK (dwfl_process_tracker_report_proc (tracker, pid) == 0);
  CHECK (counters_of (tracker).maps_read == 2);
  const Dwfl_Mapping_Info text = mapping_at (dwfl_of (tracker, pid), addr);
  CHECK (mod != NULL && text.module == mod);
  CHECK (dwfl_process_tracker_report_proc (tracker, PARENT) == -1);
  CHECK (dwfl_of (tracker, PARENT) == NULL);

  uint64_t opened = counters_of (tracker).files_opened;
  test_life (tracker, &text, addr);
  test_overlaps (tracker, &text, addr);
  CHECK (counters_of (tracker).files_opened == opened);
  test_classic (&text, addr);
  test_classic_again (addr);
  test_dead_process ();
  test_large_map (&text);
  dwfl_process_tracker_end (tracker);
  return 0;
}
