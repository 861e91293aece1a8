/* The table of output formats.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <string.h>
#include "formats.h"
#include "writers.h"

/* The first is the default.  */
static const struct format formats[] = {
  { "sysprof",
    { NULL },
    sysprof_writer_new,
    .binary = true,
    .streaming = true },
  { "folded", { ".folded" }, folded_writer_new, .binary = false },
  { "script",
    { NULL },
    script_writer_new,
    .streaming = true,
    .all_events = true },
  { "pprof", { ".pb.gz", ".pprof" }, pprof_writer_new, .binary = true },
  { "html", { ".html" }, html_writer_new, .binary = false },
  { "report", { NULL }, report_writer_new, .binary = false },
};

#define N_FORMATS (sizeof formats / sizeof formats[0])

const struct format *
format_named (const char *name)
{
  for (size_t i = 0; i < N_FORMATS; i++)
    if (strcmp (formats[i].name, name) == 0)
      return &formats[i];
  return NULL;
}

static bool
ends_with (const char *path, const char *ending)
{
  return (ending != NULL && strlen (path) >= strlen (ending)
	  && strcmp (path + strlen (path) - strlen (ending), ending) == 0);
}

const struct format *
format_for_path (const char *path)
{
  for (size_t i = 0; i < N_FORMATS; i++)
    if (ends_with (path, formats[i].endings[0])
	|| ends_with (path, formats[i].endings[1]))
      return &formats[i];
  return &formats[0];
}
