/* Paths that lead to what must not be opened, or out of their root.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "synthetic.h"
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/wait.h>

static void
refuse (const char *path)
{
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  Dwfl *dwfls[] = { load_by_event (tracker, UNUSED_PID, path),
		    load_as_module (dwfl_begin_with_tracker (tracker), path) };
  for (size_t i = 0; i < 2; i++)
    {
      CHECK (probe_frames (dwfls[i], LOADED_PC, 0) == ABSENT);
      CHECK (dwfl_perf_sample_stop_reason (dwfls[i])
	     == DWFL_STOP_MISSING_FILE);
    }
  Elf *elf;
  CHECK (dwfl_process_tracker_find_cached_elf (tracker, path, NULL, &elf, NULL)
	 == 1);

  /* As a debug link, to the tracker's search and to libdwfl's own.  */
  for (unsigned int i = 0; i < 2; i++)
    {
      char *linking = path_here ("linking", i);
      write_library (
	  linking, &(struct library){ .no_build_id = i,
				      .debuglink = strrchr (path, '/') + 1 });
      Dwfl *dwfl = load_by_event (tracker, UNUSED_PID, linking);
      Dwarf_Addr bias;
      CHECK (probe (dwfl, LOADED_PC, 0));
      CHECK (dwfl_module_getdwarf (dwfl_addrmodule (dwfl, LOADED_PC), &bias)
	     == NULL);
      CHECK (unlink (linking) == 0);
      free (linking);
    }
  dwfl_process_tracker_end (tracker);
}

static void
special_files (void)
{
  /* Opening this for reading would block until the alarm.  */
  char *path = path_here ("special", 0);
  CHECK (mkfifo (path, 0600) == 0);
  refuse (path);
  CHECK (unlink (path) == 0 && mkdir (path, 0700) == 0);
  refuse (path);
  CHECK (rmdir (path) == 0 && symlink (path, path) == 0);
  refuse (path);

  /* A terminal hangs up when it has been opened and closed again.  */
  struct pollfd master = { .fd = posix_openpt (O_RDWR | O_NOCTTY) };
  CHECK (master.fd >= 0 && unlockpt (master.fd) == 0);
  CHECK (unlink (path) == 0 && symlink (ptsname (master.fd), path) == 0);
  refuse (path);
  CHECK (poll (&master, 1, 0) == 0);
  CHECK (close (open (path, O_RDONLY | O_NOCTTY)) == 0);
  CHECK (poll (&master, 1, -1) == 1 && (master.revents & POLLHUP));
  close (master.fd);
  free (path);
}

enum
{
  OUTSIDE = 1,
  INSIDE = 2
};

static char *root, *outside;

static void
make_root (void)
{
  root = path_here ("root", 0);
  outside = path_here ("outside", 0);
  write_library (outside, &(struct library){ .variant = OUTSIDE });
  CHECK (mkdir (root, 0700) == 0 && chdir (root) == 0
	 && mkdir ("lib", 0700) == 0);
  write_library ("inside", &(struct library){ .variant = INSIDE });
  CHECK (symlink ("/inside", "lib/absolute") == 0);
  CHECK (symlink ("../../../inside", "lib/relative") == 0);
  CHECK (symlink (outside, "lib/absolute-out") == 0);
  CHECK (symlink ("../../outside-0", "lib/relative-out") == 0);
  CHECK (symlink ("../..", "lib/up") == 0 && chdir ("..") == 0);
}

/* The mappings have no inode, so only their paths speak for a file.  */
static void
check_root (Dwfl_Process_Tracker *tracker, pid_t pid, bool classic)
{
  const char *const names[] = { "/lib/absolute",     "/lib/relative",
				"/lib/up/inside",    "/lib/absolute-out",
				"/lib/relative-out", "/lib/up/outside-0",
				"/../outside-0",     outside };
  for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
    {
      Dwfl_Mapping mapping = library_mapping ("", LOAD_BASE);
      mapping.name = names[i];
      CHECK (dwfl_process_tracker_report_exec (tracker, pid) == 0);
      Dwfl *dwfl = dwfl_of (tracker, pid);
      if (classic)
	load_as_module (dwfl, names[i]);
      else
	CHECK (dwfl_process_tracker_report_mmap (tracker, pid, &mapping) == 0);
      CHECK (probe_frames (dwfl, LOADED_PC, INSIDE)
	     == (i < 3 ? RIGHT : ABSENT));
    }
}

/* Return false if no namespace can be had.  */
static bool
container (void)
{
  int ready[2], done[2];
  char byte;
  CHECK (pipe (ready) == 0 && pipe (done) == 0);
  pid_t pid = fork ();
  CHECK (pid >= 0);
  if (pid == 0)
    {
      close (done[1]);
      _exit ((unshare (CLONE_NEWNS) == 0
	      || unshare (CLONE_NEWUSER | CLONE_NEWNS) == 0)
	     && chroot (root) == 0 && write (ready[1], "", 1) == 1
	     && read (done[0], &byte, 1) == 0);
    }

  close (ready[1]);
  bool started = read (ready[0], &byte, 1) == 1;
  for (int classic = 0; started && classic < 2; classic++)
    {
      Dwfl_Process_Tracker *tracker = new_tracker (0);
      check_root (tracker, pid, classic);
      dwfl_process_tracker_end (tracker);
    }
  CHECK (close (done[1]) == 0 && waitpid (pid, NULL, 0) == pid);
  return started;
}

int
main (void)
{
  alarm (300);
  special_files ();

  make_root ();
  const Dwfl_Tracker_Options options = { .size = sizeof options,
					 .flags = DWFL_TRACKER_OTHER_MACHINE,
					 .sysroot = root };
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  CHECK (dwfl_process_tracker_configure (tracker, &options) == 0);
  check_root (tracker, UNUSED_PID, false);
  dwfl_process_tracker_end (tracker);

  if (container ())
    return 0;
  puts ("needs a mount namespace");
  return 77;
}
