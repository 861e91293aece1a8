/* The names of code that was compiled at run time.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_JIT_H
#define PROFILE_JIT_H 1

#include "../common/writer.h"

#define JIT_BIRTHS 4096

/* The maps of all processes.  This starts zeroed, but for the first three
   members.  */
struct jit
{
  const struct writer_setup *setup;
  /* Takes the answers to jit_ask_later.  */
  void (*answer) (void *arg, uint32_t ticket, const char *name);
  void *arg;

  struct jit_process *processes; /* The last one used comes first.  */
  size_t count;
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

/* Follow EVENT, which is no sample.  */
void jit_event (struct jit *jit, const struct event *event);

/* Catch up with the map of SAMPLE's process, whose mappings are in their
   GENERATION.  Returns a number, never 0, that is new whenever either is.  */
uint64_t jit_refresh (struct jit *jit, const struct event *sample,
		      uint64_t generation);

/* Return the function at ADDRESS in the process of SAMPLE and set *OFFSET,
   or return NULL.  The name is valid until the next call.  A caller that is
   PATIENT, and will ask later, gets none from a line that may yet grow.  */
const char *jit_find (struct jit *jit, const struct event *sample,
		      uint64_t address, bool patient, uint64_t *offset);

/* Some runtimes write their map late, or only as they exit.  Look for ADDRESS
   again when the process of SAMPLE has ended.  Returns where to keep a
   ticket for that, which is 0 the first time.  */
uint32_t *jit_ask_later (struct jit *jit, const struct event *sample,
			 uint64_t address);

/* Whether a mapping called NAME, which may be NULL, can hold such code.  */
bool jit_memory (const char *name);

/* Take all processes to have ended.  */
void jit_end (struct jit *jit);

#endif /* jit.h */
