/* Decoding the records that the kernel writes for perf_event_open.
   SPDX-License-Identifier: GPL-3.0-or-later

   Files from any machine are read on any other, so the numbers come from
   the ABI, not from this host's <linux/perf_event.h>.  No name here clashes
   with that header.  */

#ifndef PROFILE_PERF_RECORD_H
#define PROFILE_PERF_RECORD_H 1

#include "../common/dates.h"
#include "scratch.h"

/* A record starts with a 32-bit type, 16 bits of flags and a 16-bit size.  */
#define RECORD_HEADER_SIZE 8

enum
{
  RECORD_MMAP = 1,
  RECORD_LOST = 2,
  RECORD_COMM = 3,
  RECORD_EXIT = 4,
  RECORD_FORK = 7,
  RECORD_SAMPLE = 9,
  RECORD_MMAP2 = 10,
  RECORD_LOST_SAMPLES = 13,
  RECORD_SWITCH = 14,
  RECORD_SWITCH_CPU_WIDE = 15,
  RECORD_CALLCHAIN_DEFERRED = 22,
};

/* A record's flags.  */
enum
{
  MISC_MODE = 7,
  MISC_KERNEL = 1,
  MISC_USER = 2,
  MISC_GUEST_KERNEL = 4,
  MISC_MMAP_DATA = 1 << 13,
  MISC_COMM_EXEC = 1 << 13,
  MISC_FORK_EXEC = 1 << 13,
  MISC_SWITCH_OUT = 1 << 13,
  MISC_SWITCH_PREEMPT = 1 << 14,
  MISC_EXACT_IP = 1 << 14,
  MISC_MMAP_BUILD_ID = 1 << 14,
  MISC_FILTERED = 1 << 15, /* Dropped on purpose, by perf record --filter.  */
};

/* Values of perf_event_attr.type.  The higher ones are given out to PMUs.  */
enum
{
  TYPE_HARDWARE = 0,
  TYPE_SOFTWARE = 1,
  TYPE_TRACEPOINT = 2,
  TYPE_CACHE = 3,
  TYPE_BREAKPOINT = 5,
};

/* What a struct perf_event_attr says about its records.  */
struct perf_layout
{
  const struct counter *counter; /* For the caller to set.  */
  GElf_Half machine;		 /* Likewise, or EM_NONE.  */
  bool swap;			 /* They have the other byte order.  */

  bool sample_id_all;
  bool inherit;	      /* Each thread has its own counts.  */
  clockid_t clock;    /* That of the times, or PERF_OWN_CLOCK.  */
  bool frequency;     /* PERIOD is in samples a second.  */
  bool build_ids;     /* Its mappings are to have them in place of inodes.  */
  bool switches;      /* It has records of context switches.  */
  bool no_user_chain; /* Its call chains leave out the user's frames.  */
  uint32_t excluded;  /* A bit for each mode of the CPU that it ignores.  */
  uint32_t type;
  uint64_t config;
  uint64_t period;
  uint64_t sample_type;
  uint64_t read_format;
  uint64_t branch_sample_type;
  uint64_t regs_mask;
};

/* Fill LAYOUT from the SIZE bytes of a struct perf_event_attr of any age.  */
void perf_layout_init (struct perf_layout *layout, const void *attr,
		       size_t size, bool swap);

/* Fill in what LAYOUT tells of COUNTER, which is all but its name and index.
 */
void perf_layout_describe (const struct perf_layout *layout,
			   struct counter *counter);

/* Return 2 if the samples have stack copies, 1 if call chains, else 0.  */
int perf_layout_rank (const struct perf_layout *layout);

/* Below, RECORD has SIZE bytes, including its header, at any alignment.  */

/* Return RECORD's time, or 0 if it has none.  */
uint64_t perf_record_time (const struct perf_layout *layout,
			   const void *record, size_t size);

/* Return the ID of RECORD's event, or 0 if it has none.  The events of one
   recording have it in the same place, so LAYOUT may be that of any.  */
uint64_t perf_record_id (const struct perf_layout *layout, const void *record,
			 size_t size);

/* Decode RECORD as EVENT, which then points into it and into SCRATCH.  What
   does not bear on user stacks is EVENT_OTHER.  Returns false if the record
   is too short for its fields.

   Two kinds of EVENT_OTHER have more to them.  With SCRATCH->cookie, it has
   the user's chain for the samples with that cookie.  With
   SCRATCH->lost_in_all, it repeats losses that may have been told before.  */
bool perf_record_decode (const struct perf_layout *layout, const void *record,
			 size_t size, struct scratch *scratch,
			 struct event *event);

/* Take the next event's *ID and *COUNT from GROUP, which is in the scratch
   space of a decoded sample.  Returns false if there is none.  */
bool perf_record_member (const struct perf_layout *layout,
			 struct cursor *group, uint64_t *id, uint64_t *count);

#endif /* perf-record.h */
