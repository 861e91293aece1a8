/* The thread that keeps the rings empty until sampling is to end.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_WATCH_H
#define PROFILE_LIVE_WATCH_H 1

#include <pthread.h>

#include "command.h"
#include "drain.h"

/* This thread reads no file, writes nothing and waits for no other, so
   whatever holds up unwinding or output does not hold up the rings.  */
struct watch
{
  struct drain *drain;
  struct command *command; /* Or NULL.  */
  int signals;		   /* From watch_signals.  */
  bool cancelled;	   /* Relaxed atomic, for another thread to set.  */
  int signal;		   /* The one that ended the watch, or 0.  */
  pthread_t thread;
  pthread_t starter;
  bool running;
  bool dismissed; /* Atomic.  */
};

/* Block the signals that end a watch, for good, so that none can cut the
   output short.  Returns a descriptor that delivers them, or -1.  */
int watch_signals (void);

/* Start WATCH->thread, which closes the backlog when sampling ends.  Returns 0
   or an errno.  */
int watch_start (struct watch *watch);

/* End the thread, if there is one.  It must have closed the backlog.  */
void watch_dismiss (struct watch *watch);

#endif /* watch.h */
