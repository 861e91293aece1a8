/* Moving records from the rings to the backlog.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_DRAIN_H
#define PROFILE_LIVE_DRAIN_H 1

#include "../order/order.h"
#include "../source/perf-record.h"
#include "backlog.h"
#include "duplicates.h"
#include "held-files.h"
#include "reach.h"
#include "sampler.h"

#define NOTICED_SLOTS 4096

struct drain
{
  struct sampler *sampler;
  struct backlog *backlog;
  struct held_files *held_files;
  struct reach *reach;		 /* NULL if stacks are not to be completed.  */
  struct duplicates *duplicates; /* NULL if there can be none.  */

  struct counter counter;
  struct perf_layout layouts[CHANNELS];
  struct order order;
  struct scratch scratch;

  uint64_t kernel_lost; /* As far as the rings have told.  */
  uint64_t unreported;	/* Losses that are not yet in the backlog.  */
  bool changes_lost;	/* Those are not all of samples.  */
  /* For so many more samples, each is worth reading the moment it comes.  */
  unsigned int haste;

  pid_t noticed[NOTICED_SLOTS];

  /* Of the current pass.  */
  size_t reach_budget;
  bool urgent;
};

/* SAMPLER must be attached.  With COMPLETE, read the rest of cut stacks.  */
struct drain *drain_new (struct sampler *sampler, bool complete);
void drain_free (struct drain *drain);

/* Empty the rings in time order.  Returns how many samples there were.  */
size_t drain_rings (struct drain *drain);

/* Return an event for the losses that are not yet reported.  */
struct event drain_losses (const struct drain *drain);

/* Stop sampling, take what is left and close the backlog.  Some losses may
   stay unreported.  */
void drain_last (struct drain *drain);

#endif /* drain.h */
