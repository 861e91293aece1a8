/* What a Dwfl has besides when it is tracked.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _TRACKED_H
#define _TRACKED_H 1

#include <sys/queue.h>
#include "files/file-view.h"
#include "process/last-sample.h"
#include "process/mapping-list.h"
#include "process/thread-set.h"

/* Only the thread that is working on the process touches this, the two links
   and LISTED aside.  What a walk needs comes first.  */
struct dwfl_tracked
{
  struct chain_link link; /* In the dwfltab, if LISTED.  */
  LIST_ENTRY (dwfl_tracked) all;

  Dwfl_Process_Tracker *tracker;
  Dwfl *dwfl;
  struct file_view view;

  /* The tracker was made only to unwind samples of an untracked Dwfl.  */
  bool own_tracker;
  bool in_block;   /* It is freed with its Dwfl.  */
  bool listed;	   /* It is the Dwfl that the dwfltab has for its PID.  */
  bool found_dead; /* By the last sweep.  */

  GElf_Half machine;	       /* Of its files, or EM_NONE.  */
  int stop;		       /* A Dwfl_Stop_Reason.  */
  struct sample_format format; /* Of the last sample.  */

  uint64_t generation; /* Of the map.  */
  struct mapping_list mappings;

  const struct map_source *source; /* See map-source.h.  */
  Dwfl_Module **list_end;	   /* See module-list.c.  */
  struct thread_set threads;
  struct code_set *code; /* NULL until it has generated code.  */
};

/* Among many processes, nothing of the next sample's is in the CPU's cache.
   So a Dwfl that begins tracked has all that a walk needs in one block, which
   can be fetched without following a pointer.  */
struct tracked_block
{
  Dwfl dwfl;
  struct dwfl_tracked tracked;
};

static inline struct tracker_common *
tracked_common (const struct dwfl_tracked *tracked)
{
  return tracked->view.elftab->common;
}

/* Return the index of the first mapping that ends above ADDR.  */
static inline size_t
map_search (const struct dwfl_tracked *tracked, Dwarf_Addr addr)
{
  return mappings_search (&tracked->mappings, addr);
}

static inline struct dwfl_mapping *
map_find (const struct dwfl_tracked *tracked, Dwarf_Addr addr)
{
  return mappings_find (&tracked->mappings, addr);
}

static inline void
map_changed (struct dwfl_tracked *tracked)
{
  tracked->generation = tracker_new_id (tracked_common (tracked));
}

/* Return the tracker that MOD, which may be NULL, has in its caller's eyes. */
static inline Dwfl_Process_Tracker *
module_tracker (const Dwfl_Module *mod)
{
  const struct dwfl_tracked *tracked = mod != NULL ? mod->dwfl->tracked : NULL;
  return tracked != NULL && !tracked->own_tracker ? tracked->tracker : NULL;
}

#endif /* tracked.h */
