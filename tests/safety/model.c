/* Compare random sequences of events with a simple model of address spaces.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "synthetic.h"

#define PROCESSES 5
#define PAGES 256
#define LIBRARIES 4
#define PAGE 0x1000
#define ORIGIN 0x10000000

enum
{
  NOTHING,
  ANONYMOUS,
  MISSING,
  LIBRARY /* And the values after it.  */
};

struct process
{
  bool exists;
  unsigned int threads; /* A bit for each; the lowest is the leader.  */
  struct page
  {
    unsigned int holds;
    unsigned int offset;
  } pages[PAGES];
};

static struct process model[PROCESSES];
static char *paths[LIBRARY + LIBRARIES];
static uint64_t state;

/* Some runs have maps large enough to be kept in another way.  */
static unsigned int pages, burst;

static unsigned int
pick (unsigned int count)
{
  return next_random (&state) % count;
}

static pid_t
task (unsigned int process, unsigned int thread)
{
  return UNUSED_PID + 10 * process + thread;
}

static struct process *
meet (unsigned int n)
{
  if (!model[n].exists)
    model[n] = (struct process){ .exists = true, .threads = 1 };
  return &model[n];
}

static void
random_mapping (Dwfl_Process_Tracker *tracker, unsigned int n)
{
  unsigned int holds = pick (LIBRARY + LIBRARIES);
  unsigned int skipped = pick (TEXT_SIZE / PAGE);
  unsigned int count
      = 1 + pick (holds < LIBRARY ? 8 : TEXT_SIZE / PAGE - skipped);
  unsigned int first = pick (pages - count + 1);

  Dwfl_Mapping mapping = library_mapping (paths[holds], 0);
  mapping.start = ORIGIN + first * PAGE;
  mapping.end = mapping.start + count * PAGE;
  mapping.offset += skipped * PAGE;
  mapping.flags = holds != NOTHING ? DWFL_MAPPING_EXEC : 0;
  if (holds == NOTHING && pick (2))
    CHECK (dwfl_process_tracker_report_munmap (tracker, task (n, 0),
					       mapping.start, mapping.end)
	   == 0);
  else
    CHECK (dwfl_process_tracker_report_mmap (tracker, task (n, 0), &mapping)
	   == 0);

  for (unsigned int i = 0; i < count; i++)
    meet (n)->pages[first + i]
	= (struct page){ holds,
			 holds == NOTHING ? 0 : mapping.offset + i * PAGE };
}

static void
random_event (Dwfl_Process_Tracker *tracker)
{
  unsigned int n = pick (PROCESSES), other = pick (PROCESSES);
  unsigned int thread = pick (3);
  pid_t pid = task (n, 0);
  switch (pick (24))
    {
    case 0:
    case 1:
      if (other == n)
	break;
      CHECK (
	  dwfl_process_tracker_report_fork (tracker, task (other, 0), pid, pid)
	  == 0);
      model[n] = model[other];
      meet (n)->threads = 1;
      break;
    case 2:
    case 3:
      CHECK (dwfl_process_tracker_report_fork (tracker, pid, pid,
					       task (n, 1 + thread % 2))
	     == 0);
      meet (n)->threads |= 2 << thread % 2;
      break;
    case 4:
      CHECK (dwfl_process_tracker_report_exec (tracker, pid) == 0);
      model[n].exists = false;
      meet (n);
      break;
    case 5:
    case 6:
      CHECK (dwfl_process_tracker_report_exit (tracker, pid, task (n, thread))
	     == 0);
      model[n].threads &= ~(1 << thread);
      model[n].exists &= model[n].threads != 0;
      break;
    case 7:
      if (thread == 0)
	dwfl_end (dwfl_of (tracker, pid));
      else if (thread == 1)
	CHECK (dwfl_process_tracker_report_exit (tracker, pid, 0) == 0);
      model[n].exists &= thread > 1;
      break;
    default:
      for (unsigned int i = 0; i < burst; i++)
	random_mapping (tracker, n);
    }
}

static void
check_page (Dwfl *dwfl, Dwarf_Addr addr, struct page page)
{
  Dwfl_Mapping_Info info = { .size = sizeof info };
  bool mapped
      = dwfl_mapping_info (dwfl, addr, &info) == 0 && info.start <= addr;
  CHECK (mapped == (page.holds != NOTHING));
  CHECK (!mapped || info.offset + (addr - info.start) == page.offset);
  if (page.holds >= MISSING)
    CHECK (strcmp (info.name, paths[page.holds]) == 0);
  if (page.holds >= LIBRARY)
    {
      CHECK (info.bias == addr - page.offset);
      CHECK (dwfl_addrmodule (dwfl, addr) == info.module);
      CHECK (probe (dwfl, addr + pick (PAGE), page.holds));
      return;
    }

  CHECK (!mapped || info.module == NULL);
  CHECK (probe_frames (dwfl, addr, 0) == ABSENT);
  CHECK ((dwfl_perf_sample_stop_reason (dwfl) == DWFL_STOP_MISSING_FILE)
	 == (page.holds == MISSING));
}

static int
check_module (Dwfl_Module *mod, void **userdata __attribute__ ((unused)),
	      const char *name __attribute__ ((unused)), Dwarf_Addr start,
	      void *dwfl)
{
  /* No module outlives its mappings.  */
  Dwfl_Mapping_Info info = { .size = sizeof info };
  for (Dwarf_Addr at = start; info.module != mod; at = info.end)
    CHECK (dwfl_mapping_info (dwfl, at, &info) == 0);
  return DWARF_CB_OK;
}

static void
check_process (Dwfl_Process_Tracker *tracker, unsigned int n)
{
  Dwfl *dwfl = dwfl_of (tracker, task (n, 0));
  CHECK ((dwfl != NULL) == model[n].exists);
  if (dwfl == NULL)
    return;
  for (unsigned int i = 0; i < pages; i++)
    check_page (dwfl, ORIGIN + i * PAGE, model[n].pages[i]);
  CHECK (dwfl_getmodules (dwfl, check_module, dwfl, 0) == 0);

  for (unsigned int i = 0; i < PROCESSES; i++)
    if (model[i].exists
	&& (dwfl_map_generation (dwfl_of (tracker, task (i, 0)))
	    == dwfl_map_generation (dwfl)))
      CHECK (memcmp (model[i].pages, model[n].pages, sizeof model[n].pages)
	     == 0);
}

static void
run (unsigned int seed)
{
  printf ("seed %u\n", seed);
  fflush (stdout);
  state = seed;
  pages = seed % 5 == 4 ? PAGES : 24;
  burst = seed % 5 == 4 ? 30 : 1;
  memset (model, 0, sizeof model);

  size_t tiny = seed % 2;
  const Dwfl_Tracker_Options options
      = { .size = sizeof options,
	  .flags = seed % 4 < 2 ? DWFL_TRACKER_REPLAY : 0,
	  .max_idle_files = tiny,
	  .max_idle_bytes = tiny,
	  .max_rules = tiny };
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  CHECK (dwfl_process_tracker_configure (tracker, &options) == 0);
  for (int i = 0; i < 500; i++)
    {
      random_event (tracker);
      check_process (tracker, pick (PROCESSES));
    }

  for (unsigned int n = 0; n < PROCESSES; n++)
    dwfl_end (dwfl_of (tracker, task (n, 0)));
  Dwfl_Tracker_Counters counters = counters_of (tracker);
  CHECK (counters.processes == 0 && counters.files == counters.idle_files);
  CHECK (!tiny || counters.files == 0);
  dwfl_process_tracker_end (tracker);
}

/* usage: model SEEDS  */
int
main (int argc, char **argv)
{
  CHECK (argc == 2);
  for (unsigned int i = 0; i < LIBRARY + LIBRARIES; i++)
    {
      paths[i] = i == ANONYMOUS ? strdup ("//anon") : path_here ("lib", i);
      if (i >= LIBRARY || i == NOTHING)
	write_library (paths[i],
		       &(struct library){ .variant = i, .large = i % 2 });
    }
  for (unsigned int seed = 0; seed < strtoul (argv[1], NULL, 10); seed++)
    run (seed);
  return 0;
}
