/* A tracker, and the Dwfls that belong to it.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "process/map-source.h"
#include "process/tracker.h"

struct backend
{
  struct backend *next;
  GElf_Half machine;
  Ebl *ebl;
};

/* Replace *STRING with a copy, or with NULL if it is empty.  */
static bool
own_string (const char **string)
{
  bool empty = *string == NULL || **string == '\0';
  *string = empty ? NULL : strdup (*string);
  return empty || *string != NULL;
}

Dwfl_Error internal_function
__libdwfl_tracker_configure (Dwfl_Process_Tracker *tracker,
			     Dwfl_Tracker_Options given)
{
  if (given.flags & DWFL_TRACKER_OTHER_MACHINE)
    given.flags |= DWFL_TRACKER_REPLAY | DWFL_TRACKER_OTHER_KERNEL;
  if (given.flags & DWFL_TRACKER_REPLAY)
    given.flags |= DWFL_TRACKER_NO_AUTO_MAPS;
  given.max_idle_files = given.max_idle_files ?: 256;
  given.max_idle_bytes = given.max_idle_bytes ?: 32 << 20;
  given.max_rules = given.max_rules ?: 1 << 20;
  given.max_processes = given.max_processes ?: 1 << 20;
  given.max_mappings = given.max_mappings ?: 1 << 18;

  bool ok = own_string (&given.sysroot);
  ok &= own_string (&given.search_path);
  ok &= own_string (&given.build_id_cache);

  const Dwfl_Tracker_Options unused = ok ? tracker->common.options : given;
  if (ok)
    tracker->common.options = given;
  free ((char *) unused.sysroot);
  free ((char *) unused.search_path);
  free ((char *) unused.build_id_cache);
  return ok ? DWFL_E_NOERROR : DWFL_E_NOMEM;
}

Dwfl_Process_Tracker *internal_function
__libdwfl_tracker_new (const Dwfl_Callbacks *callbacks)
{
  Dwfl_Process_Tracker *tracker = calloc (1, sizeof *tracker);
  if (tracker == NULL)
    {
      __libdwfl_seterrno (DWFL_E_NOMEM);
      return NULL;
    }

  tracker->common.callbacks = callbacks;
  __libdwfl_elftab_init (&tracker->elftab, &tracker->common);
  __libdwfl_dwfltab_init (&tracker->dwfltab);
  pthread_mutex_init (&tracker->lock, NULL);
  LIST_INIT (&tracker->dwfls);

  /* This cannot fail, as there are no strings to copy.  */
  __libdwfl_tracker_configure (tracker, (Dwfl_Tracker_Options){ .flags = 0 });
  return tracker;
}

void internal_function
__libdwfl_tracker_free (Dwfl_Process_Tracker *tracker)
{
  while (!LIST_EMPTY (&tracker->dwfls))
    dwfl_end (LIST_FIRST (&tracker->dwfls)->dwfl);
  __libdwfl_elftab_end (&tracker->elftab);
  __libdwfl_dwfltab_end (&tracker->dwfltab);

  for (struct backend *backend = tracker->backends, *next; backend != NULL;
       backend = next)
    {
      next = backend->next;
      ebl_closebackend (backend->ebl);
      free (backend);
    }
  pthread_mutex_destroy (&tracker->lock);
  free ((char *) tracker->common.options.sysroot);
  free ((char *) tracker->common.options.search_path);
  free ((char *) tracker->common.options.build_id_cache);
  free (tracker);
}

static void
enlist (Dwfl_Process_Tracker *tracker, Dwfl *dwfl,
	struct dwfl_tracked *tracked)
{
  tracked->tracker = tracker;
  tracked->dwfl = dwfl;
  tracked->view.elftab = &tracker->elftab;
  tracked->source = &__libdwfl_map_from_modules;
  map_changed (tracked);
  dwfl->tracked = tracked;
  dwfl->view = &tracked->view;

  pthread_mutex_lock (&tracker->lock);
  LIST_INSERT_HEAD (&tracker->dwfls, tracked, all);
  pthread_mutex_unlock (&tracker->lock);
  tracker_count (&tracker->common, processes, 1);
}

Dwfl *internal_function
__libdwfl_tracked_new (Dwfl_Process_Tracker *tracker)
{
  const struct tracker_common *common = &tracker->common;
  if (__atomic_load_n (&common->counters.processes, __ATOMIC_RELAXED)
      >= common->options.max_processes)
    {
      __libdwfl_seterrno (DWFL_E_TOO_MANY_PROCESSES);
      return NULL;
    }

  struct tracked_block *block = (struct tracked_block *) __libdwfl_begin (
      common->callbacks, sizeof *block);
  if (block == NULL)
    return NULL;
  block->tracked.in_block = true;
  enlist (tracker, &block->dwfl, &block->tracked);
  return &block->dwfl;
}

Dwfl_Error internal_function
__libdwfl_track (Dwfl_Process_Tracker *tracker, Dwfl *dwfl)
{
  struct dwfl_tracked *tracked = calloc (1, sizeof *tracked);
  bool own = tracker == NULL;
  if (tracked == NULL
      || (own && (tracker = __libdwfl_tracker_new (dwfl->callbacks)) == NULL))
    {
      free (tracked);
      return DWFL_E_NOMEM;
    }
  tracked->own_tracker = own;
  enlist (tracker, dwfl, tracked);
  return DWFL_E_NOERROR;
}

void internal_function
__libdwfl_tracked_free (struct dwfl_tracked *tracked)
{
  Dwfl_Process_Tracker *tracker = tracked->tracker;
  pthread_mutex_lock (&tracker->lock);
  LIST_REMOVE (tracked, all);
  pthread_mutex_unlock (&tracker->lock);
  tracker_count (&tracker->common, processes, -1);

  free (tracked->threads.tids);
  if (tracked->own_tracker)
    __libdwfl_tracker_free (tracker);
  if (!tracked->in_block)
    free (tracked);
}

/* With the lock held, give TRACKER a back end for MACHINE.  */
static Dwfl_Error
add_backend (Dwfl_Process_Tracker *tracker, GElf_Half machine)
{
  struct backend *backend = malloc (sizeof *backend);
  Ebl *ebl = backend != NULL ? ebl_openbackend_machine (machine) : NULL;
  if (ebl != NULL && ebl_perf_arch (ebl) != NULL)
    {
      *backend = (struct backend){ tracker->backends, machine, ebl };
      tracker->backends = backend;
      return DWFL_E_NOERROR;
    }

  Dwfl_Error error = ebl == NULL ? DWFL_E_NOMEM : DWFL_E_NO_UNWIND;
  ebl_closebackend (ebl);
  free (backend);
  return error;
}

Dwfl_Error internal_function
__libdwfl_tracker_backend (Dwfl_Process_Tracker *tracker, GElf_Half machine,
			   Ebl **eblp)
{
  pthread_mutex_lock (&tracker->lock);
  const struct backend *backend = tracker->backends;
  while (backend != NULL && backend->machine != machine)
    backend = backend->next;
  Dwfl_Error error
      = backend != NULL ? DWFL_E_NOERROR : add_backend (tracker, machine);
  if (error == DWFL_E_NOERROR)
    *eblp = (backend ?: tracker->backends)->ebl;
  pthread_mutex_unlock (&tracker->lock);
  return error;
}
