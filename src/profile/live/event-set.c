/* Perf events that are switched on and off together.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "libeu.h"
#include "event-set.h"

void
event_set_add (struct event_set *set, int fd)
{
  size_t at = set->count++;
  set->fds = xrealloc (set->fds, set->count * sizeof *set->fds);
  set->ids = xrealloc (set->ids, set->count * sizeof *set->ids);
  set->fds[at] = fd;
  set->ids[at] = 0;
  ioctl (fd, PERF_EVENT_IOC_ID, &set->ids[at]);
}

void
event_set_truncate (struct event_set *set, size_t count)
{
  while (set->count > count)
    close (set->fds[--set->count]);
}

void
event_set_free (struct event_set *set)
{
  event_set_truncate (set, 0);
  free (set->fds);
  free (set->ids);
}

static int
compare_ids (const void *a, const void *b)
{
  uint64_t first = *(const uint64_t *) a;
  uint64_t second = *(const uint64_t *) b;
  return (first > second) - (first < second);
}

bool
event_set_has (const struct event_set *set, uint64_t id)
{
  return (set->count != 0
	  && bsearch (&id, set->ids, set->count, sizeof id, compare_ids));
}

void
event_set_enable (const struct event_set *set, bool on)
{
  for (size_t i = 0; i < set->count; i++)
    ioctl (set->fds[i], on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
	   0);
}
