/* The tracker's table of processes.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "process-map.h"

static struct dwfltab_shard *
lock_shard (Dwfl_Process_Tracker *tracker, pid_t pid, uint32_t *hash)
{
  struct dwfltab_shard *shard
      = &tracker->dwfltab[(uint32_t) pid % DWFLTAB_SHARDS];
  *hash = (uint32_t) pid / DWFLTAB_SHARDS;
  pthread_mutex_lock (&shard->lock);
  return shard;
}

static struct dwfl_tracked *
find_locked (struct dwfltab_shard *shard, uint32_t hash)
{
  struct chain_link *link = chain_first (&shard->table, hash);
  while (link != NULL && link->hash != hash)
    link = link->next;
  return (struct dwfl_tracked *) link;
}

struct dwfl_tracked *internal_function
__libdwfl_dwfltab_find (Dwfl_Process_Tracker *tracker, pid_t pid)
{
  uint32_t hash;
  struct dwfltab_shard *shard = lock_shard (tracker, pid, &hash);
  struct dwfl_tracked *tracked = find_locked (shard, hash);
  pthread_mutex_unlock (&shard->lock);
  return tracked;
}

static void
unlist (struct dwfl_tracked *tracked)
{
  uint32_t hash;
  struct dwfltab_shard *shard
      = lock_shard (tracked->tracker, tracked->pid, &hash);
  if (tracked->listed)
    __libdwfl_chain_remove (&shard->table, &tracked->link);
  tracked->listed = false;
  pthread_mutex_unlock (&shard->lock);
}

Dwfl_Error internal_function
__libdwfl_dwfltab_add (struct dwfl_tracked *tracked, pid_t pid)
{
  unlist (tracked);

  /* A Dwfl that had the PID before is left to its owner, or to a sweep.  */
  uint32_t hash;
  struct dwfltab_shard *shard = lock_shard (tracked->tracker, pid, &hash);
  struct dwfl_tracked *old = find_locked (shard, hash);
  if (old != NULL)
    {
      __libdwfl_chain_remove (&shard->table, &old->link);
      old->listed = false;
    }
  bool added = __libdwfl_chain_add (&shard->table, &tracked->link, hash);
  tracked->listed = added;
  tracked->pid = added ? pid : 0;
  pthread_mutex_unlock (&shard->lock);
  return added ? DWFL_E_NOERROR : DWFL_E_NOMEM;
}

void internal_function
__libdwfl_tracked_leave (Dwfl *dwfl)
{
  unlist (dwfl->tracked);
  __libdwfl_map_free (dwfl->tracked);
  free (dwfl->tracked->threads);
}

pid_t internal_function
__libdwfl_tracked_pid (Dwfl *dwfl)
{
  return dwfl->tracked->own_tracker ? 0 : dwfl->tracked->pid;
}

Dwfl_Error internal_function
__libdwfl_tracked_attach (Dwfl *dwfl, pid_t pid)
{
  if (pid <= 0 || pid == dwfl->tracked->pid)
    return DWFL_E_NOERROR;
  return __libdwfl_dwfltab_add (dwfl->tracked, pid);
}

void internal_function
__libdwfl_tracked_reported (Dwfl *dwfl)
{
  struct dwfl_tracked *tracked = dwfl->tracked;
  tracked->generation = tracker_new_id (tracked->tracker);
  for (Dwfl_Module *mod = dwfl->modulelist; mod != NULL; mod = mod->next)
    tracked->by_events &= mod->by_events;
}

Dwfl *
dwfl_process_tracker_find_pid (Dwfl_Process_Tracker *tracker, pid_t pid,
			       Dwfl *(*create) (Dwfl_Process_Tracker *, pid_t,
						void *),
			       void *arg)
{
  struct dwfl_tracked *tracked = __libdwfl_dwfltab_find (tracker, pid);
  if (tracked != NULL)
    return tracked->dwfl;

  Dwfl *dwfl = create != NULL ? create (tracker, pid, arg) : NULL;
  if (dwfl == NULL)
    return NULL;

  /* One from dwfl_begin becomes ours as well.  */
  Dwfl_Error error = DWFL_E_NOERROR;
  if (dwfl->tracked == NULL)
    error = __libdwfl_track (tracker, dwfl);
  else if (dwfl->tracked->tracker != tracker)
    {
      __libdwfl_seterrno (DWFL_E_INVALID_ARGUMENT);
      return NULL;
    }
  if (error == DWFL_E_NOERROR)
    error = __libdwfl_dwfltab_add (dwfl->tracked, pid);
  if (error == DWFL_E_NOERROR)
    return dwfl;

  dwfl_end (dwfl);
  __libdwfl_seterrno (error);
  return NULL;
}
