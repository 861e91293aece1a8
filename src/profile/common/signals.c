/* How signals end a run that reads a file or pipe.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <system.h>
#include "signals.h"

static volatile sig_atomic_t interrupts;
static volatile sig_atomic_t stop_requested;
static const char *draining_notice;

static void
on_write_error (int number __attribute__ ((unused)))
{
}

static void
on_stop (int number)
{
  if (number != SIGINT || ++interrupts >= 3)
    stop_requested = 1;
  else if (interrupts == 1)
    {
      int saved = errno;
      write_retry (STDERR_FILENO, draining_notice, strlen (draining_notice));
      errno = saved;
    }
}

/* Without SA_RESTART, so that a blocked call gets to see the request.  */
static void
handle (int number, void (*handler) (int))
{
  struct sigaction action = { .sa_handler = handler };
  sigaction (number, &action, NULL);
}

void
signals_catch_write_errors (void)
{
  /* A profiled command would inherit SIG_IGN, but not a handler.  */
  handle (SIGPIPE, on_write_error);
  handle (SIGXFSZ, on_write_error);
}

void
signals_catch_interrupts (void)
{
  draining_notice
      = _("Waiting for the input to end.  Two more ^C stop reading it.\n");
  handle (SIGINT, on_stop);
  handle (SIGTERM, on_stop);

  struct sigaction hangup;
  if (sigaction (SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    handle (SIGHUP, on_stop);
}

void
signals_request_stop (pthread_t thread)
{
  handle (SIGURG, on_stop);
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
