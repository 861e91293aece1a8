/* Check that processes and files that come and go leave nothing behind.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "synthetic.h"
#include <malloc.h>

/* This many processes are alive at a time.  */
#define ALIVE 50

/* A sanitizer's own, if there is one.  */
extern size_t __sanitizer_get_current_allocated_bytes (void) /* NOLINT */
    __attribute__ ((weak));

struct usage
{
  size_t heap, descriptors, mappings;
};

static struct usage
usage (const char *when)
{
  struct usage now = { .descriptors = count_descriptors () };
  bool sanitized = __sanitizer_get_current_allocated_bytes != NULL;
  if (sanitized)
    now.heap = __sanitizer_get_current_allocated_bytes ();
#ifdef __GLIBC__
# if __GLIBC_PREREQ(2, 33)
  else
    now.heap = mallinfo2 ().uordblks + mallinfo2 ().hblkhd;
# endif
#endif

  /* A sanitizer keeps making mappings of its own.  */
  char line[4096];
  FILE *maps = fopen ("/proc/self/maps", "r");
  CHECK (maps != NULL);
  while (fgets (line, sizeof line, maps) != NULL)
    now.mappings += !sanitized || strchr (line, '/') != NULL;
  fclose (maps);

  printf ("  %s: %zu KiB of heap, %zu descriptors, %zu mappings\n", when,
	  now.heap / 1024, now.descriptors, now.mappings);
  fflush (stdout);
  return now;
}

struct churn
{
  const char *title;
  Dwfl_Tracker_Options options;
  Dwfl_Callbacks callbacks;
  bool classic;
  bool miss_exits;
  unsigned int share; /* It has one in so many of the lifetimes.  */
};

static char *program;

static pid_t
nth_pid (unsigned int n)
{
  return UNUSED_PID + 1 + n;
}

/* Fork, start a thread, exec, and load the library at PATH and one that is
   missing.  */
static void
live (Dwfl_Process_Tracker *tracker, pid_t pid, const char *path,
      unsigned int variant)
{
  CHECK (dwfl_process_tracker_report_fork (tracker, UNUSED_PID, pid, pid)
	 == 0);
  CHECK (probe (dwfl_of (tracker, pid), LOADED_PC, 0));
  CHECK (dwfl_process_tracker_report_exec (tracker, pid) == 0);
  CHECK (dwfl_process_tracker_report_fork (tracker, pid, pid, 2 * pid) == 0);

  Dwfl_Mapping missing = library_mapping (path, 2 * LOAD_BASE);
  missing.inode += 1000000 + variant;
  CHECK (dwfl_process_tracker_report_mmap (tracker, pid, &missing) == 0);
  CHECK (probe (load_by_event (tracker, pid, path), LOADED_PC + pid % 64,
		variant));
}

static Dwfl *
create_classic (Dwfl_Process_Tracker *tracker,
		pid_t pid __attribute__ ((unused)), void *path)
{
  return load_as_module (dwfl_begin_with_tracker (tracker), path);
}

static void
run (struct churn *churn, unsigned int lifetimes, unsigned int files)
{
  lifetimes /= churn->share;
  printf ("%s: %u lifetimes, %u files\n", churn->title, lifetimes, files);
  Dwfl_Process_Tracker *tracker
      = dwfl_process_tracker_begin (&churn->callbacks);
  churn->options.size = sizeof churn->options;
  CHECK (dwfl_process_tracker_configure (tracker, &churn->options) == 0);
  load_by_event (tracker, UNUSED_PID, program);

  char *path = NULL;
  struct usage early = { 0 };
  for (unsigned int n = 0, variant = 0; n < lifetimes; n++)
    {
      if ((uint64_t) n * files >= (uint64_t) variant * lifetimes)
	{
	  CHECK (path == NULL || unlink (path) == 0);
	  free (path);
	  path = path_here ("lib", ++variant);
	  write_library (path, &(struct library){ .variant = variant,
						  .large = variant % 8 == 0 });
	}

      if (churn->classic)
	CHECK (probe (dwfl_process_tracker_find_pid (tracker, nth_pid (n),
						     create_classic, path),
		      LOADED_PC, variant));
      else
	live (tracker, nth_pid (n), path, variant);

      if (churn->miss_exits && n % ALIVE == ALIVE - 1)
	{
	  /* The parent is not real either, so it has to start anew.  */
	  CHECK (dwfl_process_tracker_sweep (tracker)
		 == (n < ALIVE ? 0 : ALIVE));
	  CHECK (dwfl_process_tracker_report_exec (tracker, UNUSED_PID) == 0);
	  load_by_event (tracker, UNUSED_PID, program);
	}
      else if (!churn->miss_exits && n >= ALIVE)
	{
	  pid_t old = nth_pid (n - ALIVE);
	  CHECK (dwfl_process_tracker_report_exit (tracker, old, old) == 0);
	  CHECK (dwfl_process_tracker_report_exit (tracker, old, 2 * old)
		 == 0);
	}
      if (n + 1 == lifetimes / 2)
	early = usage ("half way");
    }

  struct usage late = usage ("at the end");
  Dwfl_Tracker_Counters counters = counters_of (tracker);
  CHECK (counters.processes == ALIVE + 1 && counters.files_opened > files);
  CHECK (counters.idle_files <= (churn->options.max_idle_files ?: 256));
  CHECK (late.heap <= early.heap + early.heap / 50 + 16384);
  CHECK (late.mappings <= early.mappings + 16);
  dwfl_process_tracker_end (tracker);
  CHECK (late.descriptors == count_descriptors ());
  CHECK (path != NULL && unlink (path) == 0);
  free (path);
}

/* Threads whose exits were missed must not pile up in a process that lives on,
   nor keep it from ending.  */
static void
miss_thread_exits (void)
{
  Dwfl_Process_Tracker *tracker = new_tracker (DWFL_TRACKER_NO_AUTO_MAPS);
  pid_t pid = getpid ();
  for (unsigned int n = 0; n < 5000; n++)
    CHECK (dwfl_process_tracker_report_fork (tracker, pid, pid, nth_pid (n))
	   == 0);
  CHECK (dwfl_process_tracker_sweep (tracker) == 0);
  CHECK (dwfl_process_tracker_report_exit (tracker, pid, pid) == 0);
  CHECK (dwfl_of (tracker, pid) == NULL);
  dwfl_process_tracker_end (tracker);
}

/* usage: churn LIFETIMES FILES  */
int
main (int argc, char **argv)
{
  CHECK (argc == 3);
  miss_thread_exits ();
  program = path_here ("program", 0);
  write_library (program, &(struct library){ .large = true });

  struct churn churns[] = {
    { "default caps", .callbacks = tracker_callbacks, .share = 1 },
    { "tiny caps",
      { .max_idle_files = 1, .max_idle_bytes = 1, .max_rules = 1 },
      tracker_callbacks,
      .share = 5 },
    { "missed exits", .callbacks = tracker_callbacks, .miss_exits = true,
      .share = 5 },
    { "custom find_elf", .callbacks.find_elf = custom_find_elf,
      .classic = true, .share = 5 },
  };
  for (size_t i = 0; i < sizeof churns / sizeof churns[0]; i++)
    run (&churns[i], strtoul (argv[1], NULL, 10), strtoul (argv[2], NULL, 10));
  return 0;
}
