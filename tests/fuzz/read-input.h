/* Run eu-stacktrace's reader, unwinder and capture writer on some bytes.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <stdlib.h>
#include <system.h>
#include "../../src/profile/source/open.h"
#include "../../src/profile/unwind/unwinder.h"
#include "../../src/profile/writers/writers.h"

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static void
run_source (struct source *source)
{
  /* Keep away from this machine's processes and kernel, so that the result
     depends on the input alone.  */
  source->tracker_flags |= DWFL_TRACKER_OTHER_MACHINE;
  source->setup.this_kernel = false;
  source->saved_time = 1;

  struct unwind_options options = { .max_frames = 64 };
  struct unwinder unwinder;
  FILE *out = fopen ("/dev/null", "we");
  if (out == NULL || !unwinder_init (&unwinder, source, &options))
    abort ();
  source->setup.out = unwinder.out = out;
  unwinder.all_events = true;
  unwinder.writer = sysprof_writer_new (&source->setup);
  source->run (source, &unwinder.sink);
  unwinder.writer->finish (unwinder.writer);
  unwinder_free (&unwinder);
  fclose (out);
}

static int
read_input (enum input_format format, const uint8_t *data, size_t size)
{
  int fd = memfd_create ("input", MFD_CLOEXEC);
  if (fd < 0 || pwrite_retry (fd, data, size, 0) != (ssize_t) size)
    abort ();
  struct reader_options options = { .format = format, .quiet = true };
  struct source *source = reader_open (fd, "input", &options);
  if (source != NULL)
    {
      run_source (source);
      source->close (source);
    }
  close (fd);
  return 0;
}
