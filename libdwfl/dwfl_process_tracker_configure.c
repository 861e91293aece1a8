/* A tracker's options and counters.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "trackerP.h"

#define KNOWN_FLAGS (DWFL_TRACKER_DEBUGINFOD * 2 - 1)

/* Replace *STRING with a copy, or with NULL if it is empty.  */
static bool
own_string (const char **string)
{
  bool empty = *string == NULL || **string == '\0';
  *string = empty ? NULL : strdup (*string);
  return empty || *string != NULL;
}

int
dwfl_process_tracker_configure (Dwfl_Process_Tracker *tracker,
				const Dwfl_Tracker_Options *options)
{
  Dwfl_Tracker_Options given;
  if (__libdwfl_sized_in (&given, sizeof given, options) != DWFL_E_NOERROR
      || given.flags > KNOWN_FLAGS)
    return tracker_result (DWFL_E_INVALID_ARGUMENT);

  if (given.flags & DWFL_TRACKER_OTHER_MACHINE)
    given.flags |= DWFL_TRACKER_REPLAY | DWFL_TRACKER_OTHER_KERNEL;
  if (given.flags & DWFL_TRACKER_REPLAY)
    given.flags |= DWFL_TRACKER_NO_AUTO_MAPS;
  given.max_idle_files = given.max_idle_files ?: 256;
  given.max_idle_bytes = given.max_idle_bytes ?: 32 << 20;
  given.max_rules = given.max_rules ?: 1 << 20;
  given.max_processes = given.max_processes ?: 1 << 20;
  given.max_mappings = given.max_mappings ?: 1 << 18;

  bool ok = own_string (&given.sysroot);
  ok &= own_string (&given.search_path);
  ok &= own_string (&given.build_id_cache);

  const Dwfl_Tracker_Options unused = ok ? tracker->options : given;
  if (ok)
    tracker->options = given;
  free ((char *) unused.sysroot);
  free ((char *) unused.search_path);
  free ((char *) unused.build_id_cache);
  return tracker_result (ok ? DWFL_E_NOERROR : DWFL_E_NOMEM);
}
INTDEF (dwfl_process_tracker_configure)

int
dwfl_process_tracker_counters (Dwfl_Process_Tracker *tracker,
			       Dwfl_Tracker_Counters *counters)
{
#define READ(name)                                                            \
 .name = __atomic_load_n (&tracker->counters.name, __ATOMIC_RELAXED)
  const Dwfl_Tracker_Counters now = {
    READ (processes),	   READ (files),	 READ (idle_files),
    READ (files_opened),   READ (files_evicted), READ (file_hits),
    READ (rules_compiled), READ (maps_read),
  };
#undef READ
  return tracker_result (__libdwfl_sized_out (counters, &now, sizeof now));
}
