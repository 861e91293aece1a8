/* A replacement for the helper that Sysprof's daemon runs to unwind stacks.
   SPDX-License-Identifier: GPL-3.0-or-later

   It is eu-stacktrace's live sampling, on events that Sysprof has opened.  */

#include <config.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <libeu.h>
#include <printversion.h>
#include <system.h>
#include "profile/common/memory.h"
#include "profile/common/clock.h"
#include "profile/live/live.h"
#include "profile/unwind/unwinder.h"
#include "profile/writers/writers.h"

ARGP_PROGRAM_VERSION_HOOK_DEF = print_version;

/* Sysprof stops reading at the moment when it tells us to end.  */
#define LATENCY (50 * MILLISECOND)
/* It shows no more than this.  */
#define MAX_FRAMES 1024

struct arguments
{
  struct live_options live;
  int capture_fd;
  int event_fd;
  int kallsyms_fd;
};

enum
{
  OPT_PERF_FD = 0x100,
  OPT_CAPTURE_FD,
  OPT_EVENT_FD,
};

static const struct argp_option options[] = {
  { "perf-fd", OPT_PERF_FD, "FD[:CPU]", 0,
    "Take the records of this perf event; may be repeated", 0 },
  { "stack-size", 's', "BYTES", 0, "The size of the events' stack copies", 0 },
  { "capture-fd", OPT_CAPTURE_FD, "FD", 0, "Write the capture here", 0 },
  { "event-fd", OPT_EVENT_FD, "FD", 0, "End when this becomes readable", 0 },
  { "kallsyms", 'k', "FD", 0, "Copy the kernel's symbols from here", 0 },
  { NULL, 0, NULL, 0, NULL, 0 },
};

static int
parse_number (struct argp_state *state, const char *text, long max)
{
  char *end;
  long number = strtol (text, &end, 10);
  if (end == text || *end != '\0' || number < 0 || number > max)
    argp_error (state, "'%s' is not a number from 0 to %ld", text, max);
  return number;
}

static int
parse_fd (struct argp_state *state, const char *text)
{
  int fd = parse_number (state, text, INT_MAX);
  if (fcntl (fd, F_SETFD, FD_CLOEXEC) != 0)
    argp_error (state, "descriptor %d is not open", fd);
  return fd;
}

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  struct arguments *arguments = state->input;
  struct live_options *live = &arguments->live;
  switch (key)
    {
    case OPT_PERF_FD:
      {
	struct adopted_event *event = &live->adopted[live->n_adopted++];
	event->fd = parse_fd (state, strsep (&arg, ":"));
	event->cpu = arg != NULL ? parse_number (state, arg, INT16_MAX) : -1;
	return 0;
      }
    case 's':
      live->stack_size = parse_number (state, arg, UINT16_MAX);
      return 0;
    case OPT_CAPTURE_FD:
      arguments->capture_fd = parse_fd (state, arg);
      return 0;
    case OPT_EVENT_FD:
      arguments->event_fd = parse_fd (state, arg);
      return 0;
    case 'k':
      arguments->kallsyms_fd = parse_fd (state, arg);
      return 0;
    case ARGP_KEY_END:
      if (live->n_adopted == 0 || arguments->capture_fd < 0)
	argp_error (state, "--perf-fd and --capture-fd are required");
      return 0;
    default:
      return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
  .options = options,
  .parser = parse_option,
  .doc = "Turn Sysprof's stack samples into a capture.  sysprofd runs this."
	 "\vThis program is not upstream elfutils' own.  Report bugs to "
	 "whoever supplied it.",
};

/* Sysprof closes the pipe at the end of every recording.  */
static void
on_hangup (int number __attribute__ ((unused)))
{
  _exit (EXIT_OK);
}

/* This thread ends us even if no sample comes, or a file system hangs.  */
static void *
await_end (void *arg)
{
  const struct arguments *arguments = arg;
  struct pollfd list[] = { { arguments->capture_fd, 0, 0 },
			   { arguments->event_fd, POLLIN, 0 } };
  while (TEMP_FAILURE_RETRY (poll (list, 2, -1)) > 0)
    {
      if (list[0].revents != 0)
	on_hangup (SIGPIPE);
      /* Stop sampling, and finish the capture.  */
      kill (getpid (), SIGINT);
      list[1].fd = -1;
    }
  return NULL;
}

static FILE *
open_stream (int fd, const char *mode)
{
  FILE *stream = fdopen (fd, mode);
  if (stream == NULL)
    error (EXIT_BAD, errno, "cannot use descriptor %d", fd);
  return stream;
}

static int
record (struct source *source, FILE *out, FILE *kallsyms)
{
  static const struct unwind_options unwinding
      = { .stitch = true, .max_frames = MAX_FRAMES };
  struct unwinder unwinder;
  int status = EXIT_BAD;
  if (unwinder_init (&unwinder, source, &unwinding))
    {
      source->setup.out = unwinder.out = out;
      unwinder.writer = sysprof_helper_writer_new (&source->setup, kallsyms);
      status = source->run (source, &unwinder.sink);
      unwinder.writer->finish (unwinder.writer);
    }
  if (fflush (out) != 0 || ferror (out))
    {
      error (0, errno, "cannot write the capture");
      status = EXIT_BAD;
    }
  else if (memory_exhausted ())
    {
      error (0, 0, "out of memory: the capture ends early");
      status = EXIT_PARTIAL;
    }
  unwinder_free (&unwinder);
  return status;
}

int
main (int argc, char **argv)
{
  /* We run as root, on the files of every user.  Nothing is to send us to a
     server, a home directory or a locale.  */
  clearenv ();
  memory_reserve (0);

  static struct arguments arguments
      = { .capture_fd = -1, .event_fd = -1, .kallsyms_fd = -1 };
  arguments.live.adopted = xcalloc (argc, sizeof (struct adopted_event));
  argp_parse (&argp, argc, argv, 0, NULL, &arguments);
  FILE *out = open_stream (arguments.capture_fd, "w");
  FILE *kallsyms
      = (arguments.kallsyms_fd < 0 ? NULL
				   : open_stream (arguments.kallsyms_fd, "r"));
  signal (SIGPIPE, on_hangup);

  struct live_context context = { .stitch = true, .latency = LATENCY };
  struct source *source = live_open (&arguments.live, &context);
  if (source == NULL)
    return EXIT_BAD;
  pthread_t thread;
  int cause = pthread_create (&thread, NULL, await_end, &arguments);
  if (cause != 0)
    error (EXIT_BAD, cause, "cannot start a thread");
  pthread_detach (thread);

  int status = source->conclude (source, record (source, out, kallsyms));
  source->close (source);
  return status;
}
