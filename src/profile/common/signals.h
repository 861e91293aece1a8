/* How signals end a run that reads a file or pipe.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_SIGNALS_H
#define PROFILE_SIGNALS_H 1

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Turn a closed pipe and the file size limit into errors of write, and keep
   SIGUSR1 and SIGUSR2 from ending the program.  */
void signals_disarm (void);

/* Return when SIGUSR1 has come since the last call, on the monotonic clock, or
 * 0.  */
uint64_t signals_take_rotation (void);

/* Store in *SET the signals that end a run and leave its output finished.  */
void signals_that_stop (sigset_t *set);

/* Make those ask the run to stop, but SIGINT only the third time.  A ^C also
   reaches the recorder that feeds us, which then has samples left to write,
   so the first two only say that we go on.  */
void signals_catch_interrupts (void);

/* Ask the run to stop as SIGTERM would, where that is blocked, and interrupt
   THREAD so that it notices.  */
void signals_request_stop (pthread_t thread);

bool signals_stop_requested (void);

/* Return whether any signal that stops a run has come, even a first SIGINT.
   Whoever takes them while they are blocked has to note that.  */
bool signals_interrupted (void);
void signals_note_interrupt (void);

/* Wait up to TIMEOUT milliseconds for poll's EVENTS on FD.  Returns false if
   time ran out or a signal came.  */
bool signals_wait (int fd, short events, int timeout);

#endif /* signals.h */
