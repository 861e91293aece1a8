/* The events of a perf recording, and which one a record belongs to.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PERF_EVENTS_H
#define PROFILE_PERF_EVENTS_H 1

#include "../common/intern.h"
#include "../common/source.h"
#include "perf-record.h"

struct perf_event
{
  struct perf_layout layout;
  struct counter counter;
  char *name;
  bool sampled; /* For the caller to set.  */
};

/* It starts as zero.  */
struct perf_events
{
  struct perf_event **list;
  size_t count;
  struct intern ids;	 /* Their values are indices into LIST.  */
  struct intern counts;	 /* The last that was read, by ID and thread.  */
  struct intern leaders; /* See perf_events_join.  */
  size_t joined;
};

/* Add the event that the attribute at the start of ATTR describes, whose
   records carry one of the 64-bit IDS.  Returns false past the limits.  */
bool perf_events_add (struct perf_events *events, const struct cursor *attr,
		      struct cursor *ids);

/* Return the index of the event with ID, or -1.  */
int perf_events_find (const struct perf_events *events, uint64_t id);

/* Return by how much the event with ID has risen since the last call, now
   that thread TID has read it as COUNT.  TID is 0 if all threads share it.  */
uint64_t perf_events_rise (struct perf_events *events, uint64_t id, pid_t tid,
			   uint64_t count);

/* Call event number INDEX, if there is one, by the name that fills NAME.  */
void perf_events_rename (struct perf_events *events, int index,
			 struct cursor *name);

/* On a CPU with several kinds of core, one event is opened once for each.
   Give those one counter.  Call this once their names are known.  */
void perf_events_join (struct perf_events *events);

/* Return the first of the events with the most to unwind, or NULL.  If
   SAMPLED, only those that had samples count.  */
const struct perf_event *perf_events_best (const struct perf_events *events,
					   bool sampled);

enum switches perf_events_switches (const struct perf_events *events);

void perf_events_free (struct perf_events *events);

#endif /* perf-events.h */
