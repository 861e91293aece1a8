/* What is known of the generated code of all processes.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_JIT_STATE_H
#define PROFILE_JIT_STATE_H 1

#include "jit-finder.h"

#define JIT_BIRTHS 4096

struct jit
{
  const struct writer_setup *setup;
  Dwfl_Process_Tracker *tracker;
  struct jit_finder finder;
  const struct event *sample; /* The one that is being unwound or named.  */
  uint64_t now;

  /* Takes the answers to jit_ask_later.  Whoever asks sets this.  */
  void (*answer) (void *arg, uint32_t ticket, const char *name);
  void *arg;

  struct jit_process *processes; /* The last one used comes first.  */
  size_t count;
  /* How many of those have each PID, modulo the size of this.  */
  uint16_t members[JIT_BIRTHS];
  size_t open_files;
  uint64_t last_version;
  /* When the latest processes began, by PID.  A map that is older than that
     is of an earlier process.  */
  struct jit_birth
  {
    pid_t pid;
    uint64_t time;
  } births[JIT_BIRTHS];
};

#endif /* jit-state.h */
