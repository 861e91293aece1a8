/* A profile in the making, whether from stacks or from a saved one.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_DRAFT_H
#define PROFILE_DRAFT_H 1

#include "../common/intern.h"
#include "../common/span.h"
#include "profile.h"

/* Its maker sets the profile's heading, and appends to its frames, locations,
   mappings and processes.  The rest goes through the calls below.  Until it is
   finished, the times of samples and processes may be on any clock.  */
struct draft
{
  struct profile profile;
  struct intern texts;	/* The profile's strings.  */
  struct intern chains; /* The callers of its stacks.  */
  char *advice;

  /* These have the numbers of the profile's.  */
  struct intern functions, threads, stacks, entries;
};

struct draft *draft_new (void);

/* Return DRAFT's printable copy of RAW, which may hold any bytes.  */
const char *draft_text (struct draft *draft, const char *raw);

/* Add a line, which has no newline, to the advice.  */
void draft_advise (struct draft *draft, const char *line);

/* These return an index.  The strings have to be DRAFT's.  */
uint32_t draft_function (struct draft *draft,
			 const struct profile_function *function);
uint32_t draft_thread (struct draft *draft, uint32_t process, pid_t tid,
		       const char *name);

/* What an entry is made of.  See struct profile_stack.  */
struct draft_stack
{
  uint32_t thread;
  enum thread_state state;
  const uint32_t *frames; /* Innermost first.  */
  uint32_t depth, inferred;
  bool incomplete;

  uint32_t entry; /* The answer.  */
  bool added;
};

#define DRAFT_BATCH 32

/* Find or add the entries of COUNT STACKS, at most DRAFT_BATCH.  */
void draft_entries (struct draft *draft, struct draft_stack *stacks,
		    size_t count);

/* Add SAMPLE to the sum of its entry, and unless the resolution is 0, keep its
   time too.  */
void draft_sample (struct draft *draft, struct profile_sample sample);

/* Return the profile of DRAFT, which takes up the time of WHOLE.  */
struct profile *draft_finish (struct draft *draft, struct span whole);

/* Work out PROFILE's totals from its entries.  */
void profile_add_up (struct profile *profile);

/* Free PROFILE, finished or not, unless it is NULL.  */
void profile_free (struct profile *profile);

#endif /* draft.h */
