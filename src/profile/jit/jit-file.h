/* Finding the files that a process's JIT compiler writes.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_JIT_FILE_H
#define PROFILE_JIT_FILE_H 1

#include <stdbool.h>
#include <sys/types.h>

/* Open /tmp/perf-PID.map.  If RUNNING, /proc/PID is the process meant, and
   its own view comes before ours.  Anyone can have put anything there, so
   only a regular file will do, and no link is followed.  Returns -1 if there
   is no map.  */
int jit_file_open (pid_t pid, bool running);

/* Where the user has said that mapped files are.  Either may be NULL.  */
struct jit_places
{
  const char *sysroot;
  const char *search_path;
};

/* Open the file that is mapped as PATH, by the process RUNNING unless that is
   0.  Returns -1 if it is nowhere.  */
int jit_file_find (const struct jit_places *places, pid_t running,
		   const char *path);

bool jit_file_is_dump (const char *path);

/* Return the malloc'd path of the jitdump that the running process PID has
   mapped, or NULL.  */
char *jit_file_mapped_dump (pid_t pid);

#endif /* jit-file.h */
