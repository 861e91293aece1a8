/* Let threads share a tracker while processes and files come and go.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "chain.h"
#include <pthread.h>

#define THREADS 8
#define LIBRARIES 12

static const struct chain *chain;
static char *libraries[LIBRARIES];
static int lines[MAX_CHAIN_FRAMES];
static Dwfl_Process_Tracker *tracker;
static pthread_barrier_t barrier;
static unsigned long rounds;

/* Ask for the line as any user of libdwfl would, by the module's own Elf.  */
static int
line_of (Dwfl *dwfl, size_t n)
{
  Dwarf_Addr address = chain_address (chain, n), bias;
  Dwfl_Module *mod = dwfl_addrmodule (dwfl, address);
  GElf_Off offset;
  GElf_Sym sym;
  Elf *elf;
  const unsigned char *id;
  const char *name
      = dwfl_module_addrinfo (mod, address, &offset, &sym, NULL, &elf, NULL);
  CHECK (name != NULL && strcmp (name, chain->names[n]) == 0 && elf != NULL);
  CHECK (dwfl_module_getsymtab (mod) > 0
	 && dwfl_module_build_id (mod, &id, &bias) > 0);
  dwfl_module_eh_cfi (mod, &bias);

  int line = 0;
  Dwfl_Source_Frame frame = { .line = 0 };
  if (dwfl_module_getdwarf (mod, &bias) != NULL)
    dwfl_lineinfo (dwfl_module_getsrc (mod, address), NULL, &line, NULL, NULL,
		   NULL);
  CHECK (dwfl_module_addrinlines (mod, address, &frame, 1) >= 0
	 && frame.line == line);
  return line;
}

static void
check (Dwfl *dwfl)
{
  CHECK (chain_frames (chain, dwfl) == RIGHT);
  for (size_t n = 0; n <= chain->count; n++)
    CHECK (chain_name (chain, dwfl, n) == RIGHT);
  for (size_t n = 0; n < chain->count; n++)
    CHECK (!chain->in_link[n] || line_of (dwfl, n) == lines[n]);
}

static void
by_events (pid_t pid)
{
  CHECK (dwfl_process_tracker_report_exec (tracker, pid) == 0);
  for (size_t i = 0; i < chain->nmappings; i++)
    CHECK (dwfl_process_tracker_report_mmap (tracker, pid, &chain->mappings[i])
	   == 0);
  CHECK (dwfl_process_tracker_report_fork (tracker, pid, pid + 1, pid + 1)
	 == 0);
  CHECK (dwfl_process_tracker_report_exit (tracker, pid, pid) == 0);
  check (dwfl_of (tracker, pid + 1));
  CHECK (dwfl_process_tracker_report_exit (tracker, pid + 1, pid + 1) == 0);
}

/* Our maps from before there is a tracker.  That maps the same files again,
   and dwfl_linux_proc_report takes a neighbour for a part of the module.  */
static char *maps;

static Dwfl *
create (Dwfl_Process_Tracker *owner, pid_t pid __attribute__ ((unused)),
	void *arg __attribute__ ((unused)))
{
  Dwfl *dwfl = dwfl_begin_with_tracker (owner);
  FILE *stream = fmemopen (maps, strlen (maps), "r");
  CHECK (dwfl != NULL && stream != NULL);
  CHECK (dwfl_linux_proc_maps_report (dwfl, stream) == 0);

  /* That leaves out the vDSO, through which i386 makes system calls.  */
  char name[32];
  snprintf (name, sizeof name, "[vdso: %d]", (int) getpid ());
  for (size_t i = 0; i < chain->nmappings; i++)
    {
      const Dwfl_Mapping *mapping = &chain->mappings[i];
      if (strcmp (mapping->name, "[vdso]") == 0)
	CHECK (dwfl_report_module (dwfl, name, mapping->start, mapping->end));
    }
  CHECK (dwfl_report_end (dwfl, NULL, NULL) == 0 && fclose (stream) == 0);
  return dwfl;
}

static void *
work (void *arg)
{
  uint64_t state = (uintptr_t) arg;
  const pid_t pid = UNUSED_PID + 2 * (pid_t) state;
  for (unsigned long round = 0; round < rounds; round++)
    {
      /* All start cold together, as the last round's files are evicted.  */
      pthread_barrier_wait (&barrier);
      if (next_random (&state) % 2)
	by_events (pid);
      else
	{
	  check (dwfl_process_tracker_find_pid (tracker, pid, create, NULL));
	  dwfl_end (dwfl_of (tracker, pid));
	}

      /* These are evicted while others look for them, and their rule tables
	 grow while others read them.  */
      for (int i = 0; i < 20; i++)
	{
	  unsigned int variant = next_random (&state) % LIBRARIES;
	  Dwfl *dwfl = load_by_event (tracker, pid, libraries[variant]);
	  for (int j = 0; j < 20; j++)
	    CHECK (probe (dwfl, LOADED_PC + next_random (&state) % 0x3000,
			  variant));
	  CHECK (counters_of (tracker).processes <= 2 * THREADS);
	}
      CHECK (dwfl_process_tracker_report_exit (tracker, pid, 0) == 0);
    }
  return NULL;
}

static void
run (const Dwfl_Callbacks *callbacks, size_t max_rules)
{
  const Dwfl_Tracker_Options options = { .size = sizeof options,
					 .max_idle_files = 2,
					 .max_rules = max_rules };
  tracker = dwfl_process_tracker_begin (callbacks);
  CHECK (dwfl_process_tracker_configure (tracker, &options) == 0);

  size_t with_lines = 0;
  Dwfl *alone = create (tracker, 0, NULL);
  for (size_t n = 0; n < chain->count; n++)
    if (chain->in_link[n])
      with_lines += (lines[n] = line_of (alone, n)) > 0;
  CHECK (with_lines == 6);
  dwfl_end (alone);

  pthread_t threads[THREADS];
  for (uintptr_t i = 0; i < THREADS; i++)
    CHECK (pthread_create (&threads[i], NULL, work, (void *) i) == 0);
  for (size_t i = 0; i < THREADS; i++)
    CHECK (pthread_join (threads[i], NULL) == 0);

  Dwfl_Tracker_Counters counters = counters_of (tracker);
  CHECK (counters.processes == 0 && counters.files <= 2);
  CHECK (counters.files_evicted > LIBRARIES && counters.file_hits > 0);
  dwfl_process_tracker_end (tracker);
}

/* usage: threads ROUNDS LINK...  */
int
main (int argc, char **argv)
{
  CHECK (argc > 2);
  rounds = strtoul (argv[1], NULL, 10);
  chain = make_chain (argv + 2);
  FILE *stream = fopen ("/proc/self/maps", "r");
  CHECK (stream != NULL && getdelim (&maps, &(size_t){ 0 }, '\0', stream) > 0);
  fclose (stream);
  for (unsigned int i = 0; i < LIBRARIES; i++)
    write_library (libraries[i] = path_here ("lib", i),
		   &(struct library){ .variant = i, .large = i % 2 });

  size_t descriptors = count_descriptors ();
  CHECK (pthread_barrier_init (&barrier, NULL, THREADS) == 0);
  run (&chain_callbacks, 0);
  run (&custom_chain_callbacks, 4);
  CHECK (count_descriptors () == descriptors);
  return 0;
}
