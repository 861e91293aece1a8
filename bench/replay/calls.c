/* Time calls that libdwfl has always had, on a stopped child.  The Dwfl is a
   tracked one where the library has a tracker.
   SPDX-License-Identifier: GPL-3.0-or-later

   Prints, as JSON, the nanoseconds of CPU time for a symbol look-up in libc
   and for a frame under ptrace, and a hash of the answers of each.  */

#include <config.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include "measure.h"

#define LOOKUPS 5000
#define WALKS 2000
#define DEPTH 30

struct walks
{
  size_t frames;
  uint32_t hash;
};

static uint32_t
mix (uint32_t hash, const char *name, uint64_t number)
{
  for (; name != NULL && *name != '\0'; name++)
    hash = hash * 33 + *name;
  return hash * 33 + number;
}

static int __attribute__ ((noinline)) stop_at_depth (int depth)
{
  volatile int result
      = depth > 0 ? stop_at_depth (depth - 1) : raise (SIGSTOP);
  return result;
}

static Dwfl *
attach (pid_t pid)
{
  static Dwfl_Callbacks callbacks
      = { .find_elf = dwfl_linux_proc_find_elf,
	  .find_debuginfo = dwfl_standard_find_debuginfo };
#ifdef DWFL_PROCESS_TRACKER
  callbacks.find_elf = dwfl_process_tracker_find_elf;
  Dwfl_Process_Tracker *tracker = dwfl_process_tracker_begin (&callbacks);
  Dwfl *dwfl = tracker != NULL ? dwfl_begin_with_tracker (tracker) : NULL;
#else
  Dwfl *dwfl = dwfl_begin (&callbacks);
#endif
  require (dwfl != NULL && dwfl_linux_proc_report (dwfl, pid) == 0
	       && dwfl_report_end (dwfl, NULL, NULL) == 0
	       && dwfl_linux_proc_attach (dwfl, pid, true) == 0,
	   "cannot attach");
  return dwfl;
}

static void
time_lookups (Dwfl *dwfl)
{
  Dwarf_Addr start, end;
  Dwfl_Module *libc = dwfl_addrmodule (dwfl, (uintptr_t) qsort);
  require (libc != NULL && dwfl_module_getsymtab (libc) > 0, "no libc");
  dwfl_module_info (libc, NULL, &start, &end, NULL, NULL, NULL, NULL);

  uint32_t hash = 0;
  double time = nanoseconds (CLOCK_THREAD_CPUTIME_ID);
  for (uint64_t i = 0; i < LOOKUPS; i++)
    {
      GElf_Off offset;
      GElf_Sym symbol;
      const char *name
	  = dwfl_module_addrinfo (libc, start + i * 2654435761 % (end - start),
				  &offset, &symbol, NULL, NULL, NULL);
      hash = mix (hash, name, name != NULL ? offset : 0);
    }
  time = nanoseconds (CLOCK_THREAD_CPUTIME_ID) - time;
  printf ("\"addrinfo\": %.1f, \"addrinfo_hash\": %" PRIu32, time / LOOKUPS,
	  hash);
}

static int
count_frame (Dwfl_Frame *frame, void *arg)
{
  struct walks *walks = arg;
  Dwarf_Addr pc;
  bool activation;
  require (dwfl_frame_pc (frame, &pc, &activation), "dwfl_frame_pc");
  walks->frames++;
  /* Only libc's addresses are alike in both programs.  */
  if (walks->frames == 1)
    walks->hash = pc % 4096;
  walks->hash = mix (walks->hash, NULL, activation);
  return DWARF_CB_OK;
}

static void
time_walks (Dwfl *dwfl, pid_t pid)
{
  struct walks walks = { .frames = 0 };
  double time = nanoseconds (CLOCK_THREAD_CPUTIME_ID);
  for (int i = 0; i < WALKS; i++)
    require (dwfl_getthread_frames (dwfl, pid, count_frame, &walks) == 0,
	     "dwfl_getthread_frames");
  time = nanoseconds (CLOCK_THREAD_CPUTIME_ID) - time;
  printf ("\"ptrace\": %.1f, \"ptrace_hash\": %" PRIu32, time / walks.frames,
	  walks.hash);
}

int
main (void)
{
  pid_t pid = fork ();
  if (pid == 0)
    _exit (ptrace (PTRACE_TRACEME, 0, NULL, NULL) != 0
	   || stop_at_depth (DEPTH) != 0);
  int status;
  if (pid < 0 || waitpid (pid, &status, 0) != pid || !WIFSTOPPED (status))
    error_exit (0, "cannot trace a child");
  ptrace (PTRACE_SETOPTIONS, pid, NULL, PTRACE_O_EXITKILL);

  Dwfl *dwfl = attach (pid);
  printf ("{");
  time_lookups (dwfl);
  printf (", ");
  time_walks (dwfl, pid);
  printf ("}\n");
  return 0;
}
