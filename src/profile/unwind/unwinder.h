/* The stage that turns events into stacks, and hands them to a writer.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_UNWINDER_H
#define PROFILE_UNWINDER_H 1

#include "../jit/jit.h"
#include "../summary/summary.h"
#include "downloads.h"
#include "wall.h"

struct unwinder
{
  struct sink sink;
  const struct unwind_options *options;
  struct source *source;
  struct processes processes;
  struct downloads downloads;
  struct jit jit;
  struct completer *completer; /* Or NULL.  */
  struct wall *wall;	       /* With --wall, or else NULL.  */
  struct summary summary;

  /* For the caller to set before the first event.  */
  struct writer *writer;
  FILE *out;	   /* The writer's, to be flushed and watched, or NULL.  */
  bool all_events; /* Its format tells the counters apart.  */

  const struct counter *chosen; /* By --only-event.  */
  uint64_t events;
  Dwarf_Addr *pcs;
  Dwfl_Frame_Detail *details;
};

/* Returns false after a message.  UNWINDER has to be freed even then.  */
bool unwinder_init (struct unwinder *unwinder, struct source *source,
		    const struct unwind_options *options);

/* Give the writer all that is held back, such as waits that still go on.  */
void unwinder_settle (struct unwinder *unwinder);

void unwinder_free (struct unwinder *unwinder);

#endif /* unwinder.h */
