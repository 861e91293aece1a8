/* The table of output formats.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <string.h>
#include <system.h>
#include "formats.h"
#include "writers.h"

/* The first is the default.  */
static const struct format formats[] = {
  { "sysprof", "", sysprof_writer_new, .binary = true, .streaming = true },
  { "folded", ".folded .collapsed", folded_writer_new, .binary = false },
  { "script", "", script_writer_new, .streaming = true, .all_events = true },
  { "pprof", ".pprof .pb.gz .pprof.gz", pprof_writer_new, .binary = true },
  { "html", ".html .htm", html_writer_new, .binary = false },
  { "report", ".txt", report_writer_new, .binary = false },
};

/* Endings that promise what no format gives.  */
static const struct
{
  const char *endings;
  const char *advice;
} false_promises[] = {
  { ".svg .svgz .png .jpg .jpeg .gif .pdf",
    N_ ("for a flame graph, end it in .html, or in .folded for "
	"flamegraph.pl") },
  { ".json .json.gz .speedscope .cpuprofile",
    N_ ("speedscope and the Firefox Profiler read --output-format=script") },
  { ".csv .tsv .xml .yaml .md",
    N_ ("for text, end it in .txt for a report, or in .folded for stacks") },
  { ".pb .dot .callgrind",
    N_ ("end it in .pb.gz, which 'go tool pprof' reads and converts") },
  { ".gz .bz2 .xz .zst .zip .tar .tgz",
    N_ ("of the formats, only .pb.gz is compressed") },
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

/* Return whether PATH has one of the space-separated ENDINGS.  */
static bool
ends_with (const char *path, const char *endings)
{
  size_t size = strlen (path);
  for (size_t length; (length = strcspn (endings, " ")) != 0;
       endings += length + (endings[length] == ' '))
    if (size >= length
	&& strncasecmp (path + size - length, endings, length) == 0)
      return true;
  return false;
}

const struct format *
format_for_path (const char *path, const char **advice)
{
  for (size_t i = 0; i < N_FORMATS; i++)
    if (ends_with (path, formats[i].endings))
      return &formats[i];
  for (size_t i = 0; i < sizeof false_promises / sizeof *false_promises; i++)
    if (ends_with (path, false_promises[i].endings))
      {
	*advice = gettext (false_promises[i].advice);
	return NULL;
      }
  return &formats[0];
}
