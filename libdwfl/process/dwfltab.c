/* The tracker's table of processes.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "process/dwfltab.h"

static struct dwfltab_shard *
lock_shard (struct dwfltab *dwfltab, pid_t pid, uint32_t *hash)
{
  struct dwfltab_shard *shard
      = &dwfltab->shards[(uint32_t) pid % DWFLTAB_SHARDS];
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
__libdwfl_dwfltab_find (struct dwfltab *dwfltab, pid_t pid)
{
  uint32_t hash;
  struct dwfltab_shard *shard = lock_shard (dwfltab, pid, &hash);
  struct dwfl_tracked *tracked = find_locked (shard, hash);
  pthread_mutex_unlock (&shard->lock);
  return tracked;
}

void internal_function
__libdwfl_dwfltab_remove (struct dwfltab *dwfltab,
			  struct dwfl_tracked *tracked)
{
  uint32_t hash;
  struct dwfltab_shard *shard = lock_shard (dwfltab, tracked->view.pid, &hash);
  if (tracked->listed)
    __libdwfl_chain_remove (&shard->table, &tracked->link);
  tracked->listed = false;
  pthread_mutex_unlock (&shard->lock);
}

Dwfl_Error internal_function
__libdwfl_dwfltab_add (struct dwfltab *dwfltab, struct dwfl_tracked *tracked,
		       pid_t pid)
{
  __libdwfl_dwfltab_remove (dwfltab, tracked);

  /* A Dwfl that had the PID before is left to its owner, or to a sweep.  */
  uint32_t hash;
  struct dwfltab_shard *shard = lock_shard (dwfltab, pid, &hash);
  struct dwfl_tracked *old = find_locked (shard, hash);
  if (old != NULL)
    {
      __libdwfl_chain_remove (&shard->table, &old->link);
      old->listed = false;
    }
  bool added = __libdwfl_chain_add (&shard->table, &tracked->link, hash);
  tracked->listed = added;
  tracked->view.pid = added ? pid : 0;
  pthread_mutex_unlock (&shard->lock);
  return added ? DWFL_E_NOERROR : DWFL_E_NOMEM;
}

void internal_function
__libdwfl_dwfltab_init (struct dwfltab *dwfltab)
{
  for (size_t i = 0; i < DWFLTAB_SHARDS; i++)
    pthread_mutex_init (&dwfltab->shards[i].lock, NULL);
}

void internal_function
__libdwfl_dwfltab_end (struct dwfltab *dwfltab)
{
  for (size_t i = 0; i < DWFLTAB_SHARDS; i++)
    {
      __libdwfl_chain_clear (&dwfltab->shards[i].table, NULL);
      pthread_mutex_destroy (&dwfltab->shards[i].lock);
    }
}
