/* Test that a module gets the file that was mapped, or none.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "check.h"
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/wait.h>

/* The script has made the programs "one" and "two", which differ only in the
   name of a function.  Each writes the address of that, and waits for the end
   of its input.  */

static char *path; /* Where the tests put either.  */

static void
install (const char *program)
{
  CHECK (link (program, "fresh") == 0 && rename ("fresh", path) == 0);
  unlink ("fresh");
}

struct child
{
  pid_t pid;
  int input;
  uint64_t function;
};

/* Run PATH, with the file INSIDE mounted over that unless it is NULL.  */
static bool
start (struct child *child, const char *inside)
{
  int input[2], output[2];
  CHECK (pipe2 (input, O_CLOEXEC) == 0 && pipe2 (output, O_CLOEXEC) == 0);
  CHECK ((child->pid = fork ()) >= 0);
  if (child->pid == 0)
    {
      dup2 (input[0], STDIN_FILENO);
      dup2 (output[1], STDOUT_FILENO);
      if (inside == NULL
	  || ((unshare (CLONE_NEWNS) == 0
	       || unshare (CLONE_NEWUSER | CLONE_NEWNS) == 0)
	      && mount ("", "/", "", MS_REC | MS_PRIVATE, NULL) == 0
	      && mount (inside, path, "", MS_BIND, NULL) == 0))
	execl (path, path, (char *) NULL);
      _exit (1);
    }

  close (input[0]);
  close (output[1]);
  child->input = input[1];
  bool started = read (output[0], &child->function, 8) == 8;
  close (output[0]);
  return started;
}

static void
stop (const struct child *child)
{
  close (child->input);
  CHECK (waitpid (child->pid, NULL, 0) == child->pid);
}

static bool
named (Dwfl *dwfl, Dwarf_Addr addr, const char *wanted)
{
  Dwfl_Module *mod = dwfl_addrmodule (dwfl, addr);
  CHECK (mod != NULL);
  return strcmp (dwfl_module_addrname (mod, addr) ?: "", wanted) == 0;
}

static Dwfl *
read_child (Dwfl_Process_Tracker *tracker, const struct child *child)
{
  return report_classic (dwfl_begin_with_tracker (tracker), child->pid);
}

/* A file is opened at first need, which can be long after it was reported.  */
static void
test_replaced (Dwfl_Process_Tracker *tracker)
{
  struct child child;
  install ("one");
  CHECK (start (&child, NULL));
  Dwfl *early = read_child (tracker, &child);
  Dwfl *late = read_child (tracker, &child);
  install ("two");
  CHECK (named (early, child.function, "one"));
  stop (&child);
  CHECK (named (late, child.function, ""));
}

/* Return false if no namespace can be had.  */
static bool
test_container (Dwfl_Process_Tracker *tracker)
{
  struct child child;
  install ("one");
  if (!start (&child, "two"))
    return false;

  /* No sample has given these their PID.  */
  Dwfl *early = read_child (tracker, &child);
  Dwfl *late = read_child (tracker, &child);
  CHECK (named (early, child.function, "two"));
  stop (&child);
  CHECK (named (late, child.function, ""));
  return true;
}

#define BASE 0x10000000

/* Return a Dwfl that has PATH at BASE, and BUILD_ID unless that is NULL.  */
static Dwfl *
load (Dwfl_Process_Tracker *tracker, const char *build_id)
{
  Dwfl *dwfl = dwfl_begin_with_tracker (tracker);
  Dwfl_Module *mod = dwfl_report_module (dwfl, path, BASE, 2 * BASE);
  CHECK (build_id == NULL
	 || dwfl_module_report_build_id (mod, (const unsigned char *) build_id,
					 strlen (build_id), 0)
		== 0);
  CHECK (dwfl_report_end (dwfl, NULL, NULL) == 0);
  return dwfl;
}

static int
find_two_after_all (Dwfl_Module *mod, void **userdata, const char *name,
		    Dwarf_Addr base, char **file_name, Elf **elfp)
{
  dwfl_process_tracker_find_elf (mod, userdata, name, base, file_name, elfp);
  CHECK (*elfp != NULL);
  elf_end (*elfp);
  free (*file_name);
  *elfp = NULL;
  *file_name = NULL;
  return open ("two", O_RDONLY);
}

/* A callback may turn down what the tracker's has found.  */
static void
test_overruled (Dwarf_Addr function)
{
  static const Dwfl_Callbacks callbacks
      = { .find_elf = find_two_after_all,
	  .find_debuginfo = dwfl_standard_find_debuginfo };
  Dwfl_Process_Tracker *tracker = dwfl_process_tracker_begin (&callbacks);
  CHECK (named (load (tracker, NULL), function, "two"));
  dwfl_process_tracker_end (tracker);
}

/* Without an inode, a path that is given speaks only for its own mapping.  */
static void
test_given_path (Dwarf_Addr function)
{
  Dwfl_Process_Tracker *tracker = new_tracker (DWFL_TRACKER_REPLAY);
  Dwfl_Mapping mapping = { .size = sizeof mapping,
			   .flags = DWFL_MAPPING_EXEC,
			   .start = BASE,
			   .end = 2 * BASE,
			   .name = path,
			   .path = "two" };
  CHECK (dwfl_process_tracker_report_mmap (tracker, 1, &mapping) == 0);
  mapping.path = NULL;
  CHECK (dwfl_process_tracker_report_mmap (tracker, 2, &mapping) == 0);
  CHECK (named (dwfl_of (tracker, 1), function, "two"));
  CHECK (named (dwfl_of (tracker, 2), function, "one"));
  dwfl_process_tracker_end (tracker);
}

int
main (int argc, char **argv)
{
  CHECK (argc == 3);
  path = argv[1];
  Dwarf_Addr function = BASE + strtoull (argv[2], NULL, 16);

  Dwfl_Process_Tracker *tracker = new_tracker (0);
  install ("one");
  CHECK (named (load (tracker, "ID-1"), function, "one"));
  CHECK (named (load (tracker, "ID-2"), function, ""));
  test_overruled (function);
  test_given_path (function);
  test_replaced (tracker);
  bool contained = test_container (tracker);
  dwfl_process_tracker_end (tracker);

  if (!contained)
    puts ("needs a mount namespace");
  return contained ? 0 : 77;
}
