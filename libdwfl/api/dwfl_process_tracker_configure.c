/* A tracker's options and counters.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "process/tracker.h"
#include "util/sized-struct.h"

#define KNOWN_FLAGS (DWFL_TRACKER_DEBUGINFOD * 2 - 1)

int
dwfl_process_tracker_configure (Dwfl_Process_Tracker *tracker,
				const Dwfl_Tracker_Options *options)
{
  if (tracker == NULL)
    return -1;

  Dwfl_Tracker_Options given;
  if (__libdwfl_sized_in (&given, sizeof given,
			  END_OF (Dwfl_Tracker_Options, flags), options)
	  != DWFL_E_NOERROR
      || given.flags > KNOWN_FLAGS)
    return tracker_result (DWFL_E_INVALID_ARGUMENT);

  return tracker_result (__libdwfl_tracker_configure (tracker, given));
}

int
dwfl_process_tracker_set_downloader (Dwfl_Process_Tracker *tracker,
				     Dwfl_Downloader *downloader, void *arg)
{
  if (tracker == NULL)
    return -1;

  tracker->common.downloader = downloader;
  tracker->common.downloader_arg = arg;
  return 0;
}

int
dwfl_process_tracker_counters (Dwfl_Process_Tracker *tracker,
			       Dwfl_Tracker_Counters *counters)
{
  if (tracker == NULL)
    return -1;

#define READ(name)                                                            \
 .name = __atomic_load_n (&tracker->common.counters.name, __ATOMIC_RELAXED)
  const Dwfl_Tracker_Counters now = {
    READ (processes),	   READ (files),	 READ (idle_files),
    READ (files_opened),   READ (files_evicted), READ (file_hits),
    READ (rules_compiled), READ (maps_read),
  };
#undef READ
  return tracker_result (__libdwfl_sized_out (
      counters, &now, sizeof now, END_OF (Dwfl_Tracker_Counters, processes)));
}
