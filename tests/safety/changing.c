/* Change a file while it is cached, in each way and at each time.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "synthetic.h"
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

enum route
{
  EVENTS,
  CLASSIC,
  CUSTOM,	 /* Classic, with a find_elf that uses the cache.  */
  STOCK,	 /* Classic, with one that does not.  */
  CUSTOM_EVENTS, /* Events, for a file that a custom find_elf has cached.  */
  ROUTES
};

enum change
{
  EMPTY,
  CUT,
  OVERWRITE,
  OVERWRITE_KEEP_TIME,
  DELETE,
  REPLACE,
  LINK,
  CHANGES
};

/* How much has been asked of the file before it changes.  */
enum warmth
{
  OPENED,
  UNWOUND,
  NAMED,
  WARMTHS
};

enum
{
  OLD = 1,
  NEW = 2
};

static char *path, *spare;

static void
overwrite (const struct library *library, bool keep_time)
{
  /* Nothing tells two large files without a build ID apart, if they were
     written in the same tick of the clock.  */
  struct stat before, after;
  CHECK (stat (path, &before) == 0);
  do
    CHECK (write_library (path, library) == before.st_ino
	   && stat (path, &after) == 0);
  while (library->large && library->no_build_id
	 && memcmp (&before.st_ctim, &after.st_ctim, sizeof after.st_ctim)
		== 0);

  const struct timespec times[] = { before.st_atim, before.st_mtim };
  CHECK (!keep_time || utimensat (AT_FDCWD, path, times, 0) == 0);
}

static void
apply (enum change change, struct library library)
{
  library.variant = NEW;
  if (change == EMPTY || change == CUT)
    CHECK (truncate (path, change == CUT ? TEXT_OFFSET : 0) == 0);
  else if (change == OVERWRITE || change == OVERWRITE_KEEP_TIME)
    overwrite (&library, change == OVERWRITE_KEEP_TIME);
  else if (change == DELETE)
    CHECK (unlink (path) == 0);
  else if (change == REPLACE)
    CHECK (write_library (spare, &library) && rename (spare, path) == 0);
  else
    CHECK (link (path, spare) == 0);
}

static Dwfl *
load (Dwfl_Process_Tracker *tracker, enum route route, pid_t pid)
{
  if (route == EVENTS)
    return load_by_event (tracker, pid, path);

  Dwfl *dwfl = load_as_module (dwfl_begin_with_tracker (tracker), path);
  Dwfl_Mapping_Info info = { .size = sizeof info };
  CHECK (dwfl_mapping_info (dwfl, LOADED_PC, &info) == 0);
  return route == CUSTOM_EVENTS ? load_by_event (tracker, pid, path) : dwfl;
}

static void
run (struct library library, enum route route, enum change change,
     enum warmth warmth)
{
  printf ("large %d, no build ID %d, route %d, change %d, warmth %d\n",
	  library.large, library.no_build_id, route, change, warmth);
  fflush (stdout);
  const Dwfl_Callbacks callbacks
      = { .find_elf = (route <= CLASSIC ? dwfl_process_tracker_find_elf
		       : route == STOCK ? dwfl_linux_proc_find_elf
					: custom_find_elf) };
  Dwfl_Process_Tracker *tracker = dwfl_process_tracker_begin (&callbacks);
  write_library (path, &library);
  Dwfl *old = load (tracker, route, UNUSED_PID);
  CHECK (warmth < UNWOUND || probe_frames (old, LOADED_PC, OLD) == RIGHT);
  CHECK (warmth < NAMED || probe_name (old, LOADED_PC, OLD) == RIGHT);

  /* What was read in time is still there, at other addresses too.  */
  apply (change, library);
  bool kept = !library.large || change >= DELETE;
  enum outcome frames = probe_frames (old, LOADED_PC + 0x1000, OLD);
  enum outcome name = probe_name (old, LOADED_PC + 0x1000, OLD);
  CHECK (frames == (kept || warmth >= UNWOUND ? RIGHT : ABSENT));
  CHECK (name == (kept || warmth >= NAMED ? RIGHT : ABSENT));

  /* A later process gets what is there now.  */
  Dwfl *new = load (tracker, route, UNUSED_PID + 1);
  if (change == LINK)
    CHECK (probe (new, LOADED_PC, OLD) && counters_of (tracker).files == 1);
  else if (change == EMPTY || change == CUT || change == DELETE)
    CHECK (probe_frames (new, LOADED_PC, OLD) == ABSENT);
  else
    CHECK (probe (new, LOADED_PC, NEW));
  CHECK (probe_frames (old, LOADED_PC, OLD) == frames);

  dwfl_process_tracker_end (tracker);
  unlink (path);
  unlink (spare);
}

/* The module's Elf is the caller's own mapping, and is cut short before the
   tracker has seen it.  */
static void
truncate_before_first_use (void)
{
  Dwfl_Process_Tracker *tracker
      = dwfl_process_tracker_begin (&stock_callbacks);
  write_library (path, &(struct library){ .variant = OLD });
  Dwfl *dwfl = load_as_module (dwfl_begin_with_tracker (tracker), path);
  Dwarf_Addr bias;
  Dwfl_Module *mod = dwfl_addrmodule (dwfl, LOADED_PC);
  CHECK (dwfl_module_getelf (mod, &bias) != NULL && truncate (path, 0) == 0);
  CHECK (probe_frames (dwfl, LOADED_PC, OLD) == ABSENT);
  CHECK (dwfl_module_addrname (mod, LOADED_PC) == NULL);
  dwfl_process_tracker_end (tracker);
}

/* Symbols of some machines are left to libdwfl's linear search.  */
static void
truncate_other_machine (void)
{
  for (int named = 0; named < 2; named++)
    {
      Dwfl_Process_Tracker *tracker = new_tracker (0);
      write_library (
	  path, &(struct library){ OLD, .large = true, .machine = EM_ARM });
      Dwfl *dwfl = load_by_event (tracker, UNUSED_PID, path);
      CHECK (!named || probe_name (dwfl, LOADED_PC, OLD) == RIGHT);
      CHECK (truncate (path, 0) == 0);
      CHECK (probe_name (dwfl, LOADED_PC, OLD) == (named ? RIGHT : ABSENT));
      dwfl_process_tracker_end (tracker);
    }
}

int
main (void)
{
  path = path_here ("lib", 0);
  spare = path_here ("lib", 1);
  size_t descriptors = count_descriptors ();
  for (int kind = 0; kind < 4; kind++)
    for (enum route route = 0; route < ROUTES; route++)
      for (enum change change = 0; change < CHANGES; change++)
	for (enum warmth warmth = 0; warmth < WARMTHS; warmth++)
	  run ((struct library){ OLD, .large = kind % 2,
				 .no_build_id = kind / 2 },
	       route, change, warmth);

  struct sigaction before, after;
  CHECK (sigaction (SIGBUS, NULL, &before) == 0);
  truncate_before_first_use ();
  truncate_other_machine ();
  CHECK (sigaction (SIGBUS, NULL, &after) == 0);
  CHECK (after.sa_handler == before.sa_handler);
  CHECK (count_descriptors () == descriptors);
  return 0;
}
