/* Put a reported mapping into the map of its process.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _MAP_REPORT_H
#define _MAP_REPORT_H 1

#include "process/process-map.h"

extern Dwfl_Error __libdwfl_map_report (struct dwfl_tracked *tracked,
					const Dwfl_Mapping *mapping)
    internal_function;

/* Try debuginfod, if that is allowed, for the missing file of MAPPING.  The
   map may change.  */
extern Dwfl_Error __libdwfl_map_fetch (struct dwfl_tracked *tracked,
				       const struct dwfl_mapping *mapping)
    internal_function;

#endif /* map-report.h */
