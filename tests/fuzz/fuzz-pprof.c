/* A libFuzzer target for the reader of pprof files, and for what is then done
   with the profile.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <stdlib.h>
#include <system.h>
#include "../../src/profile/model/select.h"
#include "../../src/profile/saved/saved.h"
#include "../../src/profile/writers/formats.h"

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static struct profile *
read_profile (int fd)
{
  struct input input;
  input_init (&input, fd, "input");
  input.quiet = true;
  struct profile *profile = saved_read (&input, NULL);
  input_free (&input);
  return profile;
}

static void
write_all (const struct profile *profile, const struct profile *base)
{
  static const char *const names[]
      = { "folded", "report", "pprof", "html", "firefox" };
  FILE *out = fopen ("/dev/null", "we");
  if (out == NULL)
    abort ();
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    format_named (names[i])->write (out, profile, base);
  fclose (out);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  int fd = memfd_create ("input", MFD_CLOEXEC);
  if (fd < 0 || pwrite_retry (fd, data, size, 0) != (ssize_t) size)
    abort ();
  struct profile *profile = read_profile (fd);
  if (profile != NULL)
    {
      write_all (profile, NULL);
      struct profile *part = read_profile (fd);
      if (part->resolution == 1)
	select_time (part, (struct span){ 6, 1000 });
      write_all (part, profile);
      profile_free (part);
    }
  profile_free (profile);
  close (fd);
  return 0;
}
