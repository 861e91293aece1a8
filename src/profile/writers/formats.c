/* The table of output formats.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <string.h>
#include <system.h>
#include "formats.h"

static const struct format formats[] = {
  { "sysprof", ".syscap", sysprof_writer_new, .binary = true },
  { "script", "", script_writer_new, .all_events = true },
  { "folded", ".folded .collapsed", .write = folded_write,
    .detail = DETAIL_FUNCTIONS, .compares = true },
  { "pprof", ".pprof .pb.gz .pprof.gz", .write = pprof_write,
    .detail = DETAIL_TIMES, .compares = true, .binary = true },
  { "html", ".html .htm", .write = html_write, .detail = DETAIL_TIMES,
    .compares = true },
  { "firefox", ".json", .write = firefox_write, .detail = DETAIL_TIMES },
  { "firefox", ".json.gz", .write = firefox_write_gzip, .detail = DETAIL_TIMES,
    .binary = true },
  { "report", ".txt", .write = report_write, .detail = DETAIL_ADDRESSES,
    .compares = true },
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
  { ".speedscope .cpuprofile",
    N_ ("speedscope reads .folded, and --output-format=script") },
  { ".csv .tsv .xml .yaml .md",
    N_ ("for text, end it in .txt for a report, or in .folded for stacks") },
  { ".pb .dot .callgrind",
    N_ ("end it in .pb.gz, which 'go tool pprof' reads and converts") },
  { ".gz .bz2 .xz .zst .zip .tar .tgz",
    N_ ("of the formats, only .pb.gz and .json.gz are compressed") },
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

/* Return the length of the longest of the space-separated ENDINGS that PATH
   has, or 0.  */
static size_t
ends_with (const char *path, const char *endings)
{
  size_t size = strlen (path), longest = 0;
  for (size_t length; (length = strcspn (endings, " ")) != 0;
       endings += length + (endings[length] == ' '))
    if (size >= length
	&& strncasecmp (path + size - length, endings, length) == 0)
      longest = MAX (longest, length);
  return longest;
}

const char *
format_ending (const char *path)
{
  const char *end = strchr (path, '\0');
  for (size_t i = 0; i < N_FORMATS; i++)
    if (ends_with (path, formats[i].endings) != 0)
      return end - ends_with (path, formats[i].endings);
  return strrchr (xbasename (path), '.') ?: end;
}

const struct format *
format_for_path (const char *path, const char **advice)
{
  for (size_t i = 0; i < N_FORMATS; i++)
    if (ends_with (path, formats[i].endings) != 0)
      return &formats[i];
  for (size_t i = 0; i < sizeof false_promises / sizeof *false_promises; i++)
    if (ends_with (path, false_promises[i].endings) != 0)
      {
	*advice = gettext (false_promises[i].advice);
	break;
      }
  return NULL;
}
