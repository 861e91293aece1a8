/* Read the map and the threads of a process from /proc.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _PROC_MAPS_H
#define _PROC_MAPS_H 1

#include "process/tracked.h"

/* Replace the map and the threads of TRACKED with what /proc shows.  */
extern Dwfl_Error __libdwfl_read_proc (struct dwfl_tracked *tracked)
    internal_function;

/* Report each line of TEXT, which is in the format of /proc/PID/maps and is
   overwritten.  */
extern Dwfl_Error __libdwfl_report_maps (struct dwfl_tracked *tracked,
					 char *text) internal_function;

#endif /* proc-maps.h */
