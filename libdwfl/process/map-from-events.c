/* Learn a process's map from events, which leave nothing to be filled in.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "process/map-source.h"

static Dwfl_Error
fill_at (struct dwfl_tracked *tracked __attribute__ ((unused)),
	 Dwarf_Addr addr __attribute__ ((unused)))
{
  return DWFL_E_NOERROR;
}

static Dwfl_Error
fill (struct dwfl_tracked *tracked, Dwarf_Addr start,
      Dwarf_Addr end __attribute__ ((unused)))
{
  return fill_at (tracked, start);
}

const struct map_source __libdwfl_map_from_events = {
  .complete = true, .fill = fill, .fill_at = fill_at, .fill_next = fill_at
};
