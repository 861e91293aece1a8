/* Tell what a tracked process has mapped.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "process/map-source.h"
#include "util/sized-struct.h"

int
dwfl_mapping_info (Dwfl *dwfl, Dwarf_Addr address, Dwfl_Mapping_Info *info)
{
  if (dwfl == NULL)
    return -1;

  struct dwfl_tracked *tracked = dwfl->tracked;
  if (tracked == NULL)
    return tracker_result (DWFL_E_INVALID_ARGUMENT);

  if (tracker_result (tracked->source->fill_next (tracked, address)) != 0)
    return -1;

  size_t i = map_search (tracked, address);
  if (i == tracked->mappings.count)
    return 1;

  const struct dwfl_mapping *mapping = &tracked->mappings.items[i];
  Dwfl_Mapping_Info result = { .start = mapping->start,
			       .end = mapping->end,
			       .offset = mapping->offset,
			       .bias = mapping->bias,
			       .inode = mapping->inode };
  const struct dwfl_shared_file *file = mapping->file;
  if (file != NULL)
    {
      result.name = file->name;
      result.path = file->contents.image.path;
      result.module = mapping->module;
      result.file_id = file->id;
      result.build_id = file->build_id;
      result.build_id_len = file->build_id_len;
    }
  else if (mapping->module != NULL)
    result.name = mapping->module->name;
  return tracker_result (__libdwfl_sized_out (
      info, &result, sizeof result, END_OF (Dwfl_Mapping_Info, end)));
}

uint64_t
dwfl_map_generation (Dwfl *dwfl)
{
  return dwfl != NULL && dwfl->tracked != NULL ? dwfl->tracked->generation : 0;
}
