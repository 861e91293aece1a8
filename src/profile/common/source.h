/* The interface between a source of events and the stages after it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_SOURCE_H
#define PROFILE_SOURCE_H 1

#include "event.h"
#include "exit-status.h"
#include "writer.h"

/* Where a source delivers.  */
struct sink
{
  /* Take the next event in time order.  */
  void (*event) (struct sink *sink, const struct event *event);
  /* The source is about to wait for more.  */
  void (*idle) (struct sink *sink);
  /* Set when the output has failed, so that the source should end.  */
  bool closed;
};

/* What a source tells of threads leaving their CPUs.  */
enum switches
{
  SWITCHES_UNKNOWN,
  SWITCHES_SAMPLED,  /* Only that they do, by samples.  */
  SWITCHES_RECORDED, /* Also why, and when they come back.  */
};

/* Each source's own state starts with this, zeroed and then filled in when
   the source is opened.  */
struct source
{
  /* Deliver all events.  Returns an exit status, having said why if that is
     not EXIT_OK.  */
  int (*run) (struct source *source, struct sink *sink);
  /* Hear what became of a sample.  May be NULL.  */
  void (*unwound) (struct source *source, const struct stack *stack);
  /* Say what the source has left out, after the summary.  May be NULL.  */
  void (*advise) (const struct source *source);
  /* The sink is held up within an event.  Wait for up to TIMEOUT milliseconds,
     and keep for later what would be lost meanwhile.  Returns false if there
     is no room for more.  */
  bool (*hold) (struct source *source, int timeout);
  /* Return the exit status, given that of a run whose output is closed.  May
     be NULL.  */
  int (*conclude) (struct source *source, int status);
  /* Free SOURCE, and the counters of its samples.  */
  void (*close) (struct source *source);

  /* All but OUT, INLINES, WEIGHT and GAPS.  */
  struct writer_setup setup;
  /* The DWFL_TRACKER_* flags that describe the source.  */
  uint64_t tracker_flags;
  enum switches switches;
  /* We take the samples ourselves.  */
  bool sampling;
  /* A loss that is not only of samples was of other events, and not just
     perhaps.  */
  bool sorts_losses;
  /* If so, this is what completes their stacks, or NULL.  */
  struct completer *completer;
  /* The events are known to be of the last few seconds, so /proc can make
     up for lost ones.  This may change as the source runs.  */
  bool current;
  /* Of several counters, the one to show unless the user picks another.  It
     is set before the first sample is delivered, or stays NULL.  */
  const struct counter *preferred;
  /* A process may come without its mappings.  */
  bool maps_optional;
  /* What has taken the samples, if that is neither perf nor this program.  */
  const char *recorder;
  /* The event that we sample on, if it leaves out the kernel against the
     user's wish.  */
  const char *denied_event;
  /* These shares of the time are 0 until the end: that which may be missing
     for that reason, and that which --wall had to extrapolate.  */
  double kernel_share;
  double extrapolated_share;
  /* When a saved input was last written, in nanoseconds since the epoch.  */
  int64_t saved_time;
};

#endif /* source.h */
