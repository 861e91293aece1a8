/* Tell a tracked process of its generated code, and ask about that.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "process/code-set.h"
#include "process/tracker.h"
#include "util/sized-struct.h"

/* No frame, function or unwind table is this large.  */
#define MAX_SIZE (1 << 28)

/* Return what DWFL has for being tracked, or NULL with the error set.  */
static struct dwfl_tracked *
get_tracked (Dwfl *dwfl)
{
  if (dwfl == NULL)
    return NULL;
  if (dwfl->tracked != NULL && !dwfl->tracked->own_tracker)
    return dwfl->tracked;
  __libdwfl_seterrno (DWFL_E_INVALID_ARGUMENT);
  return NULL;
}

static bool
read_code (Dwfl_Code *to, const Dwfl_Code *from)
{
  return (__libdwfl_sized_in (to, sizeof *to, END_OF (Dwfl_Code, end), from)
	      == DWFL_E_NOERROR
	  && to->start < to->end && to->flags <= DWFL_CODE_PUSHES_RETURNS
	  && to->whole <= to->start
	  && (to->bytes == NULL || to->end - to->start <= MAX_SIZE)
	  && to->eh_frame_size <= (to->eh_frame != NULL ? MAX_SIZE : 0)
	  && to->frame <= DWFL_CODE_OPAQUE && to->frame_size <= MAX_SIZE
	  && to->saved_sp >= -MAX_SIZE && to->saved_sp <= MAX_SIZE);
}

int
dwfl_report_code (Dwfl *dwfl, const Dwfl_Code *code)
{
  struct dwfl_tracked *tracked = get_tracked (dwfl);
  if (tracked == NULL)
    return -1;

  Dwfl_Code report;
  return tracker_result (read_code (&report, code)
			     ? __libdwfl_code_add (tracked, &report)
			     : DWFL_E_INVALID_ARGUMENT);
}

int
dwfl_forget_code (Dwfl *dwfl, Dwarf_Addr start, Dwarf_Addr end)
{
  struct dwfl_tracked *tracked = get_tracked (dwfl);
  if (tracked == NULL)
    return -1;

  if (start >= end)
    return tracker_result (DWFL_E_INVALID_ARGUMENT);
  __libdwfl_code_remove (tracked, start, end);
  return 0;
}

int
dwfl_code_info (Dwfl *dwfl, Dwarf_Addr address, Dwfl_Code *info)
{
  struct dwfl_tracked *tracked = get_tracked (dwfl);
  if (tracked == NULL)
    return -1;

  const struct dwfl_mapping *mapping = map_find (tracked, address);
  const struct code_range *range
      = (mapping != NULL && mapping->file != NULL
	     ? NULL
	     : __libdwfl_code_find (tracked, address, false));
  if (range == NULL)
    return 1;
  return tracker_result (__libdwfl_sized_out (
      info, &range->code, sizeof range->code, END_OF (Dwfl_Code, end)));
}

int
dwfl_recheck_code (Dwfl *dwfl)
{
  struct dwfl_tracked *tracked = get_tracked (dwfl);
  if (tracked == NULL)
    return -1;

  if (tracked->code != NULL)
    tracked->code->trusted_turn = ++tracked->code->turn;
  return 0;
}

int
dwfl_process_tracker_set_code_finder (Dwfl_Process_Tracker *tracker,
				      Dwfl_Code_Finder *finder, void *arg)
{
  if (tracker == NULL)
    return -1;

  tracker->common.code_finder = finder;
  tracker->common.code_finder_arg = arg;
  return 0;
}
