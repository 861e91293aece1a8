/* What both profilers print.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <ctype.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include "print.h"

#define MAX_DEPTH 1024

static const char *
function_name (Dwfl *dwfl, Dwarf_Addr address)
{
  Dwfl_Mapping_Info info = { .size = sizeof info };
  if (dwfl_mapping_info (dwfl, address, &info) != 0 || info.start > address
      || info.module == NULL)
    return NULL;

  GElf_Off offset;
  return dwfl_module_addrfunction (info.module, address, &offset);
}

/* The profiled program chose NAME, so it may hold anything.  */
static void
print_frame (const char *name)
{
  /* Leave out a symbol's version, but not the mark of a PLT entry.  */
  const char *end = strchr (name, '@');
  if (end == NULL || strcmp (end, "@plt") == 0)
    end = name + strlen (name);

  putchar (';');
  for (; name < end; name++)
    putchar (*name == ';' || iscntrl ((unsigned char) *name) ? '?' : *name);
}

void
print_stack (Dwfl *dwfl, const Dwfl_Perf_Sample *sample)
{
  Dwarf_Addr pcs[MAX_DEPTH];
  Dwfl_Frame_Detail details[MAX_DEPTH];
  ssize_t depth
      = dwfl_perf_sample_getpcs (dwfl, sample, pcs, details, MAX_DEPTH);
  if (depth < 0)
    {
      warnx ("cannot unwind: %s", dwfl_errmsg (-1));
      return;
    }

  printf ("%d", (int) sample->pid);
  Dwfl_Stop_Reason stop = dwfl_perf_sample_stop_reason (dwfl);
  if (stop != DWFL_STOP_COMPLETE)
    printf (";[%s]", dwfl_stop_reason_str (stop));

  while (depth-- > 0)
    {
      /* A return address can lie past the end of the calling function.  */
      Dwarf_Addr address = pcs[depth] - !details[depth].activation;
      const char *name = function_name (dwfl, address);
      print_frame (name != NULL ? name : "[unknown]");
    }
  puts (" 1");
}

void
print_counters (Dwfl_Process_Tracker *tracker)
{
  Dwfl_Tracker_Counters counters = { .size = sizeof counters };
  if (dwfl_process_tracker_counters (tracker, &counters) == 0)
    fprintf (stderr,
	     "%" PRIu64 " files opened, %" PRIu64 " times reused, %" PRIu64
	     " rules compiled\n",
	     counters.files_opened, counters.file_hits,
	     counters.rules_compiled);
}
