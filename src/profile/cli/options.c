/* eu-stacktrace's command line.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <argp.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <libeu.h>
#include <system.h>
#include "../common/clock.h"
#include "options.h"

#define DEFAULT_MAX_FRAMES 8192
#define MOST_FRAMES 65536
#define VERBOSE_VARIABLE "ELFUTILS_STACKTRACE_VERBOSE"

enum
{
  OPT_DEBUG = 0x100,
  OPT_OUTPUT_FORMAT,
  OPT_ROTATE,
  OPT_DIFF,
  OPT_TIME,
  OPT_SOURCE,
  OPT_WEIGHT,
  OPT_WALL,
  OPT_INLINE,
  OPT_NO_LINES,
  OPT_STITCH,
  OPT_NO_STITCH,
  OPT_MAX_FRAMES,
  OPT_SYSROOT,
  OPT_SEARCH_PATH,
  OPT_ONLY_EVENT,
  OPT_ONLY_PID,
  OPT_ONLY_COMM,
};

/* clang-format off */
static const struct argp_option option_table[] = {
  { NULL, 0, NULL, 0, N_("Input and output:"), 1 },
  { "input", 'i', "FILE", 0,
    N_("Read perf.data, a Sysprof stream or a pprof file from this file, "
       "FIFO or directory (default: standard input)"), 0 },
  { "format", 'f', "FORMAT", 0,
    N_("Require the input to be sysprof, perf or pprof (default: detect it)"), 0 },
  { "output", 'o', "FILE", 0,
    N_("Write to this file or FIFO; may be repeated (default: standard "
       "output)"), 0 },
  { "output-format", OPT_OUTPUT_FORMAT, "FORMAT", 0,
    N_("Write html, firefox, folded, pprof, script, sysprof or report "
       "(default: as FILE ends in .html, .json, .json.gz, .folded, .pprof, "
       ".pb.gz or .txt, else sysprof; on a terminal, report)"), 0 },
  { "rotate", OPT_ROTATE, "SECONDS", 0,
    N_("Start new files at this interval and on SIGUSR1; their names go "
       "through strftime"), 0 },
  { "diff", OPT_DIFF, "BASE", 0,
    N_("Show what has changed since the recording or pprof file BASE"), 0 },
  { "source", OPT_SOURCE, "DIR", OPTION_ARG_OPTIONAL,
    N_("Embed source text in html and firefox, looking under DIR for files "
       "that have moved"), 0 },
  { "weight", OPT_WEIGHT, "WEIGHT", 0,
    N_("Count samples, or the events that they stand for (default: events, "
       "but samples in folded stacks of a clock or of cycles)"), 0 },
  { "wall", OPT_WALL, NULL, 0,
    N_("Count the time that threads spend waiting or preempted too"), 0 },

  { NULL, 0, NULL, 0, N_("Stacks:"), 3 },
  { "inline", OPT_INLINE, NULL, 0,
    N_("Show inlined calls"), 0 },
  { "no-lines", OPT_NO_LINES, NULL, 0,
    N_("Save the time and memory that finding source lines takes"), 0 },
  { "stitch", OPT_STITCH, NULL, 0,
    N_("Complete cut stacks from earlier ones of their thread, or live (where "
       "it is the default) from the process"), 0 },
  { "no-stitch", OPT_NO_STITCH, NULL, 0, N_("Infer no frames"), 0 },
  { "max-frames", OPT_MAX_FRAMES, "N", 0,
    N_("Unwind at most N frames of a stack (default: 8192)"), 0 },
  { "sysroot", OPT_SYSROOT, "DIR", 0,
    N_("Look for the recorded paths under DIR"), 0 },
  { "search-path", OPT_SEARCH_PATH, "DIR[:DIR...]", 0,
    N_("Look for files by their base names in these directories"), 0 },

  { NULL, 0, NULL, 0, N_("Choosing samples:"), 4 },
  { "time", OPT_TIME, "FROM,TO", 0,
    N_("Show only this part, in seconds from the start or with %; either may "
       "be empty"), 0 },
  { "only-event", OPT_ONLY_EVENT, "EVENT", 0,
    N_("Of several recorded events, show the one with this name or number "
       "(default: the first that has stacks)"), 0 },
  { "only-pid", OPT_ONLY_PID, "PID[,PID...]", 0,
    N_("Show only these processes"), 0 },
  { "only-comm", OPT_ONLY_COMM, "PATTERN", 0,
    N_("Show only the processes and threads whose names match"), 0 },

  { NULL, 0, NULL, 0, N_("Diagnostics:"), 5 },
  { "mode", 'm', "MODE", 0,
    N_("naive unwinds (the default), passthru copies a Sysprof stream as it "
       "is, none only reads the input"), 0 },
  { "verbose", 'v', NULL, 0,
    N_("Print a line on each sample and each process"), 0 },
  { "debug", OPT_DEBUG, NULL, 0, N_("Print a line on each frame too"), 0 },

  /* Abbreviations that were unique among the options of elfutils 0.192.  */
#define SHORT_FOR(name, key, arg) { name, key, arg, OPTION_HIDDEN, NULL, 0 }
  SHORT_FOR ("i", 'i', "FILE"), SHORT_FOR ("in", 'i', "FILE"),
  SHORT_FOR ("o", 'o', "FILE"), SHORT_FOR ("ou", 'o', "FILE"),
  SHORT_FOR ("out", 'o', "FILE"), SHORT_FOR ("outp", 'o', "FILE"),
  SHORT_FOR ("outpu", 'o', "FILE"), SHORT_FOR ("f", 'f', "FORMAT"),
  SHORT_FOR ("m", 'm', "MODE"), SHORT_FOR ("d", OPT_DEBUG, NULL),
  { NULL, 0, NULL, 0, NULL, 0 }
};

static const char args_doc[] = N_("[-- COMMAND...]");

static const char doc[] = N_("\
  eu-stacktrace -o profile.html -- make -j4   # a flame graph of a command\n\
  eu-stacktrace -p 1234                       # the hot spots of a process\n\
  eu-stacktrace -i perf.data -o out.folded    # the stacks in a recording\n\
\n\
Turn stack samples into call stacks, with no need for frame pointers.  \
Record for it with 'perf record --call-graph dwarf'.\v\
The exit status is 0 if all input was read, 1 if it was cut or damaged \
part-way or memory ran out, 2 if nothing could be done, and 64 for a usage error.  With \
COMMAND it is that command's, unless eu-stacktrace itself failed.\n\
\n\
This program is not upstream elfutils' own.  Report bugs to whoever \
supplied it.");
/* clang-format on */

/* The base's print_version would pass us off as its own eu-stacktrace.  */
static void
print_version (FILE *stream, struct argp_state *state)
{
  fprintf (stream, "%s (%s) %s-tracker\n", state->name, PACKAGE_NAME,
	   PACKAGE_VERSION);
  fputs (_("Built from elfutils with the downstream process tracker series.\n"
	   "This is free software, under the GNU GPL version 3 or later.  "
	   "There is NO\nwarranty.\n"),
	 stream);
}

/* Return the index of WORD in the null-terminated WORDS, or -1.  */
static int
word_index (const char *word, const char *const *words)
{
  for (int i = 0; words[i] != NULL; i++)
    if (strcmp (word, words[i]) == 0)
      return i;
  return -1;
}

static size_t
parse_max_frames (struct argp_state *state, const char *text)
{
  char *end;
  long count = strtol (text, &end, 10);
  if (*end != '\0' || count < 1 || count > MOST_FRAMES)
    argp_error (state, _("--max-frames takes a number from 1 to %d"),
		MOST_FRAMES);
  return count;
}

static enum mode
parse_mode (struct argp_state *state, const char *name)
{
  static const char *const names[] = { [MODE_NAIVE] = "naive",
				       [MODE_PASSTHRU] = "passthru",
				       [MODE_NONE] = "none",
				       NULL };
  int mode = word_index (name, names);
  if (mode < 0)
    argp_error (state, _("the mode '%s' is not none, passthru or naive"),
		name);
  return mode;
}

static enum weight
parse_weight (struct argp_state *state, const char *name)
{
  if (strcmp (name, "samples") == 0)
    return WEIGHT_SAMPLES;
  if (strcmp (name, "events") != 0)
    argp_error (state, _("the weight '%s' is not samples or events"), name);
  return WEIGHT_EVENTS;
}

static enum input_format
parse_input_format (struct argp_state *state, const char *name)
{
  if (strcmp (name, "perf") == 0)
    return INPUT_PERF;
  if (strcmp (name, "pprof") == 0)
    return INPUT_DETECT;
  if (strcmp (name, "sysprof") != 0)
    argp_error (state,
		_("the input format '%s' is not sysprof, perf or pprof; "
		  "see also --output-format"),
		name);
  return INPUT_SYSPROF;
}

/* With several outputs, --output-format is for those whose endings name no
   format.  */
static void
choose_format (struct argp_state *state, const struct options *options,
	       struct output_option *output)
{
  const char *advice = NULL;
  output->format = format_for_path (output->path, &advice);
  if (options->format != NULL
      && (output->format == NULL
	  || (options->n_outputs == 1
	      && strcmp (output->format->name, options->format->name) != 0)))
    output->format = options->format;
  if (output->format != NULL)
    return;
  if (advice != NULL)
    argp_error (state,
		_("no format has the ending of '%s': %s; --output-format "
		  "overrides the ending"),
		output->path, advice);
  bool sums = options->base != NULL || options->unwind.wall;
  output->format = format_named (sums ? "report" : "sysprof");
  output->by_default = true;
}

static void
check_output (struct argp_state *state, const struct options *options,
	      const struct output_option *output)
{
  bool capture = output->format == format_named ("sysprof");
  if (options->mode == MODE_PASSTHRU && !capture)
    argp_error (state, _("the mode passthru writes only the sysprof format"));
  if (options->unwind.wall && capture)
    argp_error (state, _("the sysprof format has no weights, which --wall "
			 "needs"));
  if (options->base != NULL && !output->format->compares)
    argp_error (state, _("the format %s cannot show --diff"),
		output->format->name);
  if (options->rotating && strcmp (output->path, "-") == 0)
    argp_error (state, _("--rotate needs files: name them with -o"));
  for (const struct output_option *other = options->outputs; other < output;
       other++)
    if (strcmp (other->path, output->path) == 0)
      argp_error (state, _("the output '%s' is given twice"), output->path);
}

static void
finish_outputs (struct argp_state *state, struct options *options)
{
  if (options->n_outputs == 0)
    options->paths[options->n_outputs++] = "-";
  options->outputs = xcalloc (options->n_outputs, sizeof *options->outputs);
  for (size_t i = 0; i < options->n_outputs; i++)
    {
      options->outputs[i].path = options->paths[i];
      choose_format (state, options, &options->outputs[i]);
      check_output (state, options, &options->outputs[i]);
    }
  if (options->mode == MODE_PASSTHRU
      && (options->rotating || time_range_given (&options->time)))
    argp_error (state, _("the mode passthru copies the whole stream"));
}

static bool
is_directory (const char *path)
{
  struct stat status;
  return stat (path, &status) == 0 && S_ISDIR (status.st_mode);
}

static void
finish (struct argp_state *state, struct options *options)
{
  finish_outputs (state, options);

  if (options->unwind.sysroot != NULL
      && !is_directory (options->unwind.sysroot))
    argp_error (state, _("the sysroot '%s' is not a directory"),
		options->unwind.sysroot);

  options->unwind.drop_events = options->mode == MODE_NONE;
  bool live = live_requested (&options->live);
  if (!options->stitch_given)
    options->unwind.stitch = live;
  if (live && (options->input != NULL || options->mode == MODE_PASSTHRU))
    argp_error (state,
		_("live sampling has no input to read or pass through"));
  if (!live && options->input == NULL && isatty (STDIN_FILENO))
    argp_error (state, _("name a recording with -i, or what to sample"));
}

static error_t
parse_option (int key, char *arg, struct argp_state *state)
{
  struct options *options = state->input;
  switch (key)
    {
    case 'i':
      options->input = arg;
      break;
    case 'f':
      options->input_format = parse_input_format (state, arg);
      options->wants_pprof = options->input_format == INPUT_DETECT;
      break;
    case 'o':
      options->paths[options->n_outputs++] = arg;
      break;
    case OPT_ROTATE:
      options->rotating = true;
      if (!parse_seconds (arg, &options->interval)
	  || (options->interval != 0 && options->interval < MILLISECOND))
	argp_error (state, _("--rotate takes a number of seconds from 0.001, "
			     "or 0 to wait for SIGUSR1"));
      break;
    case OPT_DIFF:
      options->base = arg;
      break;
    case OPT_TIME:
      if (!time_range_parse (&options->time, arg))
	argp_error (state, _("--time takes a start and a later end, as in "
			     "'1.5,3', '10%%,50%%' or '60,'"));
      break;
    case OPT_OUTPUT_FORMAT:
      options->format = format_named (arg);
      if (options->format == NULL)
	argp_error (state,
		    _("the output format '%s' is not html, firefox, folded, "
		      "pprof, script, sysprof or report"),
		    arg);
      break;
    case OPT_SOURCE:
      options->sources = arg ?: "";
      if (arg != NULL && !is_directory (arg))
	argp_error (state, _("'%s' of --source is not a directory"), arg);
      break;
    case OPT_WEIGHT:
      options->weight = parse_weight (state, arg);
      break;
    case OPT_WALL:
      options->unwind.wall = options->live.wall = true;
      break;
    case OPT_INLINE:
      options->unwind.inlines = true;
      break;
    case OPT_NO_LINES:
      options->no_lines = true;
      break;
    case OPT_STITCH:
    case OPT_NO_STITCH:
      options->unwind.stitch = key == OPT_STITCH;
      options->stitch_given = true;
      break;
    case OPT_MAX_FRAMES:
      options->unwind.max_frames = parse_max_frames (state, arg);
      break;
    case OPT_SYSROOT:
      options->unwind.sysroot = arg;
      break;
    case OPT_SEARCH_PATH:
      options->unwind.search_path = arg;
      break;
    case OPT_ONLY_EVENT:
      options->unwind.filter.event = arg;
      break;
    case OPT_ONLY_PID:
      pid_list_parse (&options->unwind.filter.pids, arg, state);
      break;
    case OPT_ONLY_COMM:
      options->unwind.filter.comm = arg;
      break;
    case 'm':
      options->mode = parse_mode (state, arg);
      break;
    case 'v':
      options->unwind.verbosity = MAX (options->unwind.verbosity, 1);
      break;
    case OPT_DEBUG:
      options->unwind.verbosity = 2;
      break;
    case ARGP_KEY_INIT:
      state->child_inputs[0] = &options->live;
      break;
    case ARGP_KEY_END:
      finish (state, options);
      break;
    default:
      return ARGP_ERR_UNKNOWN;
    }
  return 0;
}

static int
verbosity_from_environment (void)
{
  static const char *const values[][4] = {
    { "", "0", "false" },
    { "1", "true", "verbose" },
    { "2", "debug" },
  };
  const char *value = getenv (VERBOSE_VARIABLE);
  for (int level = 0; value != NULL && level < 3; level++)
    if (word_index (value, values[level]) >= 0)
      return level;
  if (value != NULL)
    error (0, 0, _("ignoring the unknown value '%s' of %s"), value,
	   VERBOSE_VARIABLE);
  return 0;
}

void
options_parse (struct options *options, int argc, char **argv)
{
  static const struct argp_child children[]
      = { { .argp = &live_argp }, { 0 } };
  static const struct argp argp = { .options = option_table,
				    .parser = parse_option,
				    .args_doc = args_doc,
				    .doc = doc,
				    .children = children };
  *options
      = (struct options){ .paths = xcalloc (argc + 2, sizeof (char *)),
			  .unwind.verbosity = verbosity_from_environment (),
			  .unwind.max_frames = DEFAULT_MAX_FRAMES };
  argp_program_version_hook = print_version;
  int failure = argp_parse (&argp, argc, argv, ARGP_IN_ORDER, NULL, options);
  if (failure != 0)
    error (EXIT_BAD, failure, _("cannot read the command line"));
}

void
options_free (struct options *options)
{
  free (options->unwind.filter.pids.at);
  free (options->live.pids.at);
  free (options->outputs);
  free (options->paths);
}
