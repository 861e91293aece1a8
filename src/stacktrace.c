/* Turn stack samples into call stacks.
   SPDX-License-Identifier: GPL-3.0-or-later

   The stages are in profile/, and data flows through them one way:

     source/ or live/  ->  unwind/  ->  names/  ->  model/  ->  writers/

   A pprof file goes through saved/ straight into the model.  */

#include <config.h>
#include <fcntl.h>
#include <locale.h>
#include <system.h>
#include "profile/cli/pipeline.h"
#include "profile/cli/recording.h"
#include "profile/common/memory.h"
#include "profile/common/signals.h"
#include "profile/live/live.h"
#include "profile/model/draft.h"

static int
sample_live (struct outputs *outputs)
{
  const struct options *options = outputs->options;
  if (!outputs_open (outputs, -1))
    return EXIT_BAD;
  struct live_context context = {
    .stitch = options->unwind.stitch,
    .verbose = options->unwind.verbosity > 0,
    .owns_stdout = outputs_own_stdout (outputs),
    .status_line = outputs_allow_progress (outputs),
  };
  struct source *source = live_open (&options->live, &context);
  return (source != NULL ? pipeline_run (source, UNKNOWN_DURATION, outputs)
			 : EXIT_BAD);
}

/* Store in *BASE the profile that --diff names, and return the exit status. */
static int
read_base (const struct options *options, struct profile **base)
{
  /* Another run has other PIDs.  */
  struct options its = *options;
  its.unwind.filter.pids.count = 0;
  its.input_format = INPUT_DETECT;
  its.wants_pprof = false;
  struct outputs outputs = { .options = &its, .kept = base };
  error (0, 0, _("the base, %s:"), options->base);
  return recording_run (options->base, &outputs);
}

static int
run (const struct options *options)
{
  struct outputs outputs = { .options = options };
  int status
      = options->base != NULL ? read_base (options, &outputs.base) : EXIT_OK;
  if (status != EXIT_BAD)
    status = (live_requested (&options->live)
		  ? sample_live (&outputs)
		  : recording_run (options->input, &outputs))
		 ?: status;
  outputs_free (&outputs);
  profile_free (outputs.base);
  return status;
}

/* Keep the output from taking the number of a closed standard descriptor,
   and so getting our messages.  Using the stand-in still fails.  */
static void
reserve_standard_descriptors (void)
{
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl (fd, F_GETFD) < 0)
      open ("/dev/null",
	    (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
}

int
main (int argc, char **argv)
{
  reserve_standard_descriptors ();
  setlocale (LC_ALL, "");
  /* Other programs read the numbers in our output.  */
  setlocale (LC_NUMERIC, "C");
  bindtextdomain (PACKAGE_TARNAME, LOCALEDIR);
  textdomain (PACKAGE_TARNAME);

  struct options options;
  options_parse (&options, argc, argv);
  signals_disarm ();
  memory_reserve (0);
  int status = run (&options);
  options_free (&options);
  return status;
}
