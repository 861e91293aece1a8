/* The command-line options of live sampling.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"
#include "options.h"

enum
{
  OPT_CGROUP = 0x200,
  OPT_STACK_SIZE,
  OPT_DURATION,
  OPT_RUNTIMES,
};

/* A record's size has 16 bits, and is a multiple of 8.  */
enum
{
  MAX_STACK_SIZE = 65528
};

static const struct argp_option option_table[] = {
  { NULL, 0, NULL, 0, N_("Sampling live, as -- COMMAND also does:"), 2 },
  { "pid", 'p', "PID[,...]", 0,
    N_("Sample these processes, with their present and future threads and "
       "children"),
    0 },
  { "all", 'a', NULL, 0, N_("Sample every process"), 0 },
  { "cgroup", OPT_CGROUP, "DIR", 0,
    N_("Sample the processes in a control group"), 0 },
  { "frequency", 'F', "HZ", 0,
    N_("Take this many samples a second (default 999)"), 0 },
  { "event", 'e', "EVENT", 0,
    N_("Sample on this event, or on the tracepoint SUBSYSTEM:NAME (default "
       "cycles, else cpu-clock)"),
    0 },
  { "count", 'c', "N", 0,
    N_("Take a sample every N events, in place of -F (default for a "
       "tracepoint: 1)"),
    0 },
  { "stack-size", OPT_STACK_SIZE, "BYTES", 0,
    N_("Copy this much of the stack with each sample (at most 64K; by default "
       "32K, or 2K beside BPF's whole copy)"),
    0 },
  { "duration", OPT_DURATION, "SECONDS", 0, N_("Stop after this long"), 0 },
  { "runtimes", OPT_RUNTIMES, NULL, 0,
    N_("Have Python, node, Java, .NET and Erlang in COMMAND publish the names "
       "of their code"),
    0 },
  { NULL, 0, NULL, 0, NULL, 0 }
};

/* Return the number from 1 to INT_MAX that TEXT starts with, or 0.  */
static int
positive (const char *text, char **end)
{
  unsigned long long value = strtoull (text, end, 10);
  return isdigit ((unsigned char) *text) && value <= INT_MAX ? value : 0;
}

static unsigned int
parse_number (const char *text)
{
  char *end;
  int value = positive (text, &end);
  return *end == '\0' ? value : 0;
}

static unsigned int
parse_stack_size (const char *text)
{
  char *end;
  uint64_t value = positive (text, &end);
  if (*end == 'k' || *end == 'K')
    {
      value *= 1024;
      end++;
    }
  if (*end != '\0' || value > 65536)
    return 0;
  return MIN ((value + 7) / 8 * 8, MAX_STACK_SIZE);
}

static int64_t
parse_duration (const char *text)
{
  char *end;
  double seconds = strtod (text, &end);
  if (*end == 's')
    end++;
  return *end == '\0' && seconds > 0 && seconds < 1e9 ? seconds * 1e9 : 0;
}

static int
count_targets (const struct live_options *options)
{
  return ((options->command != NULL) + (options->pids.count > 0)
	  + (options->cgroup != NULL) + options->all);
}

bool
live_requested (const struct live_options *options)
{
  return count_targets (options) > 0;
}

static void
check (const struct live_options *options, struct argp_state *state)
{
  if (count_targets (options) > 1)
    argp_error (state, _("give only one of -- COMMAND, -p, -a and --cgroup"));
  if (options->frequency != 0 && options->count != 0)
    argp_error (state, _("give only one of -F and -c"));
  if (!live_requested (options)
      && (options->frequency != 0 || options->count != 0
	  || options->stack_size != 0 || options->duration != 0))
    argp_error (state, _("-F, -c, --stack-size and --duration need something "
			 "to sample: -- COMMAND, -p, -a or --cgroup"));
  if (options->runtimes && options->command == NULL)
    argp_error (state, _("--runtimes needs -- COMMAND, since it sets that "
			 "command's environment"));
  if (!live_requested (options) && options->event != NULL)
    argp_error (state, _("-e needs something to sample; --only-event picks an "
			 "event of a recording"));
}

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  struct live_options *options = state->input;
  switch (key)
    {
    case 'p':
      pid_list_parse (&options->pids, arg, state);
      return 0;
    case 'a':
      options->all = true;
      return 0;
    case OPT_CGROUP:
      options->cgroup = arg;
      return 0;
    case 'e':
      options->event = arg;
      return 0;
    case 'F':
      options->frequency = parse_number (arg);
      if (options->frequency == 0)
	argp_error (state, _("invalid frequency '%s'"), arg);
      return 0;
    case 'c':
      options->count = parse_number (arg);
      if (options->count == 0)
	argp_error (state, _("invalid count '%s'"), arg);
      return 0;
    case OPT_STACK_SIZE:
      options->stack_size = parse_stack_size (arg);
      if (options->stack_size == 0)
	argp_error (state, _("invalid stack size '%s': the most is 64K"), arg);
      return 0;
    case OPT_RUNTIMES:
      options->runtimes = true;
      return 0;
    case OPT_DURATION:
      options->duration = parse_duration (arg);
      if (options->duration == 0)
	argp_error (state, _("invalid number of seconds '%s'"), arg);
      return 0;
    case ARGP_KEY_ARGS:
      /* Never run what may have been meant as an input file.  */
      if (strcmp (state->argv[state->next - 1], "--") != 0)
	argp_error (state,
		    _("unexpected argument '%s': a command follows '--', and "
		      "an input file follows -i"),
		    state->argv[state->next]);
      options->command = state->argv + state->next;
      return 0;
    case ARGP_KEY_END:
      check (options, state);
      return 0;
    default:
      return ARGP_ERR_UNKNOWN;
    }
}

const struct argp live_argp
    = { .options = option_table, .parser = parse_option };
