/* Begin and end a tracker and its Dwfls.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "trackerP.h"

Dwfl_Process_Tracker *
dwfl_process_tracker_begin (const Dwfl_Callbacks *callbacks)
{
  if (elf_version (EV_CURRENT) == EV_NONE)
    {
      __libdwfl_seterrno (DWFL_E_LIBELF);
      return NULL;
    }

  Dwfl_Process_Tracker *tracker = calloc (1, sizeof *tracker);
  if (tracker == NULL)
    {
      __libdwfl_seterrno (DWFL_E_NOMEM);
      return NULL;
    }

  tracker->callbacks = callbacks;
  pthread_mutex_init (&tracker->lock, NULL);
  pthread_mutex_init (&tracker->elftab_lock, NULL);
  for (size_t i = 0; i < DWFLTAB_SHARDS; i++)
    pthread_mutex_init (&tracker->dwfltab[i].lock, NULL);
  LIST_INIT (&tracker->dwfls);
  TAILQ_INIT (&tracker->idle);

  /* This cannot fail, as there are no strings to copy.  */
  const Dwfl_Tracker_Options defaults = { .size = sizeof defaults };
  INTUSE (dwfl_process_tracker_configure) (tracker, &defaults);
  return tracker;
}
INTDEF (dwfl_process_tracker_begin)

void
dwfl_process_tracker_end (Dwfl_Process_Tracker *tracker)
{
  if (tracker == NULL)
    return;

  while (!LIST_EMPTY (&tracker->dwfls))
    dwfl_end (LIST_FIRST (&tracker->dwfls)->dwfl);

  __libdwfl_chain_clear (&tracker->elftab, tracker->free_file);
  for (size_t i = 0; i < DWFLTAB_SHARDS; i++)
    {
      __libdwfl_chain_clear (&tracker->dwfltab[i].table, NULL);
      pthread_mutex_destroy (&tracker->dwfltab[i].lock);
    }
  for (size_t i = 0; i < sizeof tracker->backends / sizeof (Ebl *); i++)
    ebl_closebackend (tracker->backends[i]);
  pthread_mutex_destroy (&tracker->elftab_lock);
  pthread_mutex_destroy (&tracker->lock);

  free ((char *) tracker->options.sysroot);
  free ((char *) tracker->options.search_path);
  free ((char *) tracker->options.build_id_cache);
  free (tracker);
}
INTDEF (dwfl_process_tracker_end)

static void
enlist (Dwfl_Process_Tracker *tracker, Dwfl *dwfl,
	struct dwfl_tracked *tracked)
{
  tracked->tracker = tracker;
  tracked->dwfl = dwfl;
  tracked->generation = tracker_new_id (tracker);
  dwfl->tracked = tracked;

  pthread_mutex_lock (&tracker->lock);
  LIST_INSERT_HEAD (&tracker->dwfls, tracked, all);
  pthread_mutex_unlock (&tracker->lock);
  tracker_count (tracker, processes, 1);
}

Dwfl_Error internal_function
__libdwfl_track (Dwfl_Process_Tracker *tracker, Dwfl *dwfl)
{
  struct dwfl_tracked *tracked = calloc (1, sizeof *tracked);
  if (tracked == NULL)
    return DWFL_E_NOMEM;
  enlist (tracker, dwfl, tracked);
  return DWFL_E_NOERROR;
}

void internal_function
__libdwfl_untrack (Dwfl *dwfl)
{
  struct dwfl_tracked *tracked = dwfl->tracked;
  Dwfl_Process_Tracker *tracker = tracked->tracker;

  pthread_mutex_lock (&tracker->lock);
  LIST_REMOVE (tracked, all);
  pthread_mutex_unlock (&tracker->lock);
  tracker_count (tracker, processes, -1);

  if (tracked->own_tracker)
    INTUSE (dwfl_process_tracker_end) (tracker);
  if (!tracked->in_block)
    free (tracked);
}

Dwfl *
dwfl_begin_with_tracker (Dwfl_Process_Tracker *tracker)
{
  if (__atomic_load_n (&tracker->counters.processes, __ATOMIC_RELAXED)
      >= tracker->options.max_processes)
    {
      __libdwfl_seterrno (DWFL_E_TOO_MANY_PROCESSES);
      return NULL;
    }

  /* Not dwfl_begin, whose call of elf_version writes to a global.  */
  struct tracked_block *block = calloc (1, sizeof *block);
  if (block == NULL)
    {
      __libdwfl_seterrno (DWFL_E_NOMEM);
      return NULL;
    }
  Dwfl *dwfl = &block->dwfl;
  block->tracked.in_block = true;
  enlist (tracker, dwfl, &block->tracked);
  dwfl->callbacks = tracker->callbacks;
  dwfl->offline_next_address = OFFLINE_REDZONE;
  return dwfl;
}
INTDEF (dwfl_begin_with_tracker)

Dwfl_Process_Tracker *
dwfl_module_gettracker (Dwfl_Module *mod)
{
  if (mod == NULL)
    return NULL;
  struct dwfl_tracked *tracked = mod->dwfl->tracked;
  return tracked != NULL && !tracked->own_tracker ? tracked->tracker : NULL;
}
INTDEF (dwfl_module_gettracker)
