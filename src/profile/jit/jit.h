/* Following the processes that compile code at run time.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_JIT_H
#define PROFILE_JIT_H 1

#include "jit-state.h"

/* Start JIT, which must not move, and have it feed TRACKER.  */
void jit_init (struct jit *jit, const struct writer_setup *setup,
	       Dwfl_Process_Tracker *tracker, struct jit_places places);

/* Follow EVENT, which is no sample, before the tracker does.  Returns whether
   it maps a file that the tracker should take for anonymous memory.  */
bool jit_event (struct jit *jit, const struct event *event);

/* The tracker has heard of EVENT, the exit of a thread.  */
void jit_exit (struct jit *jit, const struct event *event);

/* SAMPLE is about to be unwound in DWFL.  */
void jit_sample (struct jit *jit, const struct event *sample, Dwfl *dwfl);

/* Catch up with the map of SAMPLE's process, whose mappings are in their
   GENERATION.  Returns a number, never 0, that is new whenever either is.  */
uint64_t jit_refresh (struct jit *jit, const struct event *sample,
		      uint64_t generation);

/* Return the function at ADDRESS in the process of SAMPLE and set *OFFSET,
   or return NULL.  The name is valid until the next call.  A caller that is
   PATIENT, and will ask later, gets none from a line that may yet grow.  */
const char *jit_find (struct jit *jit, const struct event *sample,
		      uint64_t address, bool patient, uint64_t *offset);

/* Return the malloc'd name of the source file at ADDRESS and set *LINE, or
   return NULL.  */
char *jit_line (struct jit *jit, const struct event *sample, uint64_t address,
		uint32_t *line);

/* Some runtimes write their map late, or only as they exit.  Look for ADDRESS
   again when the process of SAMPLE has ended.  Returns where to keep a
   ticket for that, which is 0 the first time.  */
uint32_t *jit_ask_later (struct jit *jit, const struct event *sample,
			 uint64_t address);

/* Whether a mapping called NAME, which may be NULL, can hold such code.  */
bool jit_memory (const char *name);

/* Give all answers that can be given by now, and drop the other questions.  */
void jit_settle (struct jit *jit);

/* Take all processes to have ended.  */
void jit_end (struct jit *jit);

#endif /* jit.h */
