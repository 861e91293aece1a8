/* How signals end a run that reads a file or pipe.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <system.h>
#include "clock.h"
#include "signals.h"

static volatile sig_atomic_t interrupts;
static volatile sig_atomic_t stop_requested;
static bool interrupted;  /* A relaxed atomic, which orders nothing.  */
static uint64_t rotation; /* Likewise.  */
static const char *draining_notice;

static void
do_nothing (int number __attribute__ ((unused)))
{
}

static void
on_rotate (int number __attribute__ ((unused)))
{
  __atomic_store_n (&rotation, clock_ns (CLOCK_MONOTONIC), __ATOMIC_RELAXED);
}

static void
on_stop (int number)
{
  signals_note_interrupt ();
  if (number != SIGINT || ++interrupts >= 3)
    stop_requested = 1;
  else if (interrupts == 1)
    {
      int saved = errno;
      write_retry (STDERR_FILENO, draining_notice, strlen (draining_notice));
      errno = saved;
    }
}

static void
handle (int number, void (*handler) (int), int flags)
{
  struct sigaction action = { .sa_handler = handler, .sa_flags = flags };
  sigaction (number, &action, NULL);
}

/* Whether we were started with signal NUMBER ignored, as by nohup.  */
static bool
is_ignored (int number)
{
  struct sigaction action;
  return sigaction (number, NULL, &action) == 0
	 && action.sa_handler == SIG_IGN;
}

void
signals_disarm (void)
{
  /* A profiled command would inherit SIG_IGN, but not a handler.  */
  static const int numbers[] = { SIGPIPE, SIGXFSZ, SIGUSR1, SIGUSR2 };
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    if (!is_ignored (numbers[i]))
      handle (numbers[i], numbers[i] == SIGUSR1 ? on_rotate : do_nothing,
	      SA_RESTART);
}

uint64_t
signals_take_rotation (void)
{
  return (__atomic_load_n (&rotation, __ATOMIC_RELAXED) != 0
	      ? __atomic_exchange_n (&rotation, 0, __ATOMIC_RELAXED)
	      : 0);
}

void
signals_that_stop (sigset_t *set)
{
  sigemptyset (set);
  sigaddset (set, SIGINT);
  sigaddset (set, SIGTERM);
  static const int numbers[] = { SIGHUP, SIGALRM, SIGXCPU };
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    if (!is_ignored (numbers[i]))
      sigaddset (set, numbers[i]);
}

void
signals_catch_interrupts (void)
{
  draining_notice
      = _("Waiting for the input to end.  Two more ^C stop reading it.\n");
  sigset_t set;
  signals_that_stop (&set);
  /* Without SA_RESTART, so that a blocked call gets to see the request.  */
  for (int number = 1; number < NSIG; number++)
    if (sigismember (&set, number) == 1)
      handle (number, on_stop, 0);
}

void
signals_note_interrupt (void)
{
  __atomic_store_n (&interrupted, true, __ATOMIC_RELAXED);
}

bool
signals_interrupted (void)
{
  return __atomic_load_n (&interrupted, __ATOMIC_RELAXED);
}

void
signals_request_stop (pthread_t thread)
{
  handle (SIGURG, on_stop, 0);
  pthread_kill (thread, SIGURG);
}

bool
signals_stop_requested (void)
{
  return stop_requested != 0;
}

bool
signals_wait (int fd, short events, int timeout)
{
  struct pollfd poll_fd = { .fd = fd, .events = events };
  return poll (&poll_fd, 1, timeout) > 0;
}
