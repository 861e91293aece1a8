/* Moving records from the rings to the backlog.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_DRAIN_H
#define PROFILE_LIVE_DRAIN_H 1

#include <pthread.h>

#include "../complete/completer.h"
#include "../order/order.h"
#include "../source/perf-record.h"
#include "backlog.h"
#include "duplicates.h"
#include "held-files.h"
#include "sampler.h"
#include "sleepers.h"
#include "valves.h"

#define NOTICED_SLOTS 4096

struct drain
{
  struct sampler *sampler;
  struct backlog *backlog;
  struct held_files *held_files;
  struct completer *completer; /* Or NULL.  */

  /* For all below, and for the sampler's rings and oversampler.  */
  pthread_mutex_t lock;
  pthread_cond_t hurried;
  bool no_waiting;

  struct duplicates *duplicates; /* NULL if there can be none.  */

  struct counter counter;
  struct perf_layout layouts[CHANNELS];
  struct order order;
  struct scratch scratch;

  /* For --wall.  Without that, SLEEPERS is NULL.  */
  struct counter switch_counter;
  struct sleepers *sleepers;
  struct valves valves;
  uint64_t ticked_at;
  double unwatched; /* At the end, the share of time that was in gaps.  */

  uint64_t kernel_lost; /* As far as the rings have told.  */
  uint64_t unreported;	/* Losses that are not yet in the backlog.  */
  bool changes_lost;	/* Those are not all of samples.  */
  /* For so many more samples, each is worth reading the moment it comes.  */
  unsigned int haste;
  bool deep;		      /* The completer has asked for that.  */
  unsigned int certain_haste; /* The part of HASTE for known deep stacks.  */

  pid_t noticed[NOTICED_SLOTS];

  /* Of the current pass.  */
  struct preemption *preemption;
  bool urgent;
  bool prompt; /* Code has been generated, which ends with its process.  */
};

/* How things stand after a pass over the rings.  */
struct drained
{
  size_t samples;
  bool hurry;	     /* Each sample is worth reading the moment it comes.  */
  bool deep;	     /* That has been so for the sake of a deep stack.  */
  unsigned int load; /* The rings get so many records for each sample.  */
  int64_t patience;  /* The next pass is due so soon, if that is not 0.  */
};

/* SAMPLER must be attached.  COMPLETER may be NULL.  */
struct drain *drain_new (struct sampler *sampler, struct completer *completer);
void drain_free (struct drain *drain);

/* Empty the rings in time order.  Any thread may, and passes its PREEMPTION
   if it has one.  */
struct drained drain_rings (struct drain *drain,
			    struct preemption *preemption);

/* Wait until DRAIN is in a hurry.  Returns false after drain_end_waiting.  */
bool drain_await_hurry (struct drain *drain);
void drain_end_waiting (struct drain *drain);

/* Return an event for the losses that are not yet reported.  */
struct event drain_losses (const struct drain *drain);

/* Stop sampling, take what is left and close the backlog.  Some losses may
   stay unreported.  */
void drain_last (struct drain *drain);

#endif /* drain.h */
