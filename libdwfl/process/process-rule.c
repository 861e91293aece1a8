/* The unwind rule at an address in a process.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "files/module-file.h"
#include "process/code-rule.h"
#include "process/map-report.h"
#include "process/process-rule.h"

/* Return the mapping whose file has the answer to LOOKUP for ADDR.  If there
   is none, return NULL with the answer in *RULEP, or NULL there after an
   error.  */
static struct dwfl_mapping *
find_mapping (struct dwfl_tracked *tracked, Ebl *ebl, Dwarf_Addr addr,
	      enum rule_lookup lookup, const struct dwfl_rule **rulep)
{
  static const struct dwfl_rule unmapped = { .kind = RULE_UNMAPPED };
  static const struct dwfl_rule unlisted = { .kind = RULE_UNLISTED };
  static const struct dwfl_rule unknown = { .kind = RULE_UNKNOWN };
  static const struct dwfl_rule missing = { .kind = RULE_MISSING_FILE };

  Dwarf_Addr at = lookup_address (addr, lookup);
  struct dwfl_mapping *mapping;
  Dwfl_Error error = map_resolve (tracked, at, &mapping);
  if (error == DWFL_E_NOERROR && mapping != NULL && mapping->file != NULL
      && mapping->file->missing)
    {
      error = __libdwfl_map_fetch (tracked, mapping);
      mapping = map_find (tracked, at);
    }

  /* Rules are in one machine's registers, and shared by all who ask.  */
  const struct dwfl_shared_file *file;
  *rulep = NULL;
  if (error != DWFL_E_NOERROR)
    __libdwfl_seterrno (error);
  else if (mapping == NULL)
    *rulep = __libdwfl_code_rule (tracked, ebl, addr, lookup,
				  tracked->source->complete ? &unmapped
							    : &unlisted);
  else if ((file = mapping->file) == NULL)
    *rulep = (mapping->module == NULL
		  ? __libdwfl_code_rule (tracked, ebl, addr, lookup, &unknown)
		  : &missing);
  else if (file->missing || file->ehdr.e_machine != ebl_get_elfmachine (ebl)
	   || file->ehdr.e_ident[EI_DATA] != ELFDATA2LSB)
    *rulep = &missing;
  else
    return mapping;
  return NULL;
}

const struct dwfl_rule *internal_function
__libdwfl_rule (struct dwfl_tracked *tracked, Ebl *ebl, Dwarf_Addr addr,
		enum rule_lookup lookup)
{
  const struct dwfl_rule *rule;
  const struct dwfl_mapping *mapping
      = find_mapping (tracked, ebl, addr, lookup, &rule);
  if (mapping == NULL)
    return rule;

  struct rule_query query = { .mod = mapping->module,
			      .ebl = ebl,
			      .addr = addr - mapping->bias,
			      .lookup = lookup };
  return __libdwfl_file_rule (&query);
}

uint32_t internal_function
__libdwfl_packed_rule (struct dwfl_tracked *tracked, Ebl *ebl, Dwarf_Addr addr,
		       bool activation, const struct dwfl_rule **rulep)
{
  enum rule_lookup lookup = frame_lookup (activation);
  struct dwfl_mapping *mapping
      = find_mapping (tracked, ebl, addr, lookup, rulep);
  if (mapping == NULL)
    return 0;

  struct rule_query query = { .mod = mapping->module,
			      .ebl = ebl,
			      .addr = addr - mapping->bias,
			      .lookup = lookup };
  struct packed_tables tables = mapping->tables;
  uint32_t packed = __libdwfl_file_packed_rule (&query, &tables, rulep);

  /* Let walks in the mapping look in the tables themselves, if no address in
     it can be taken for another.  */
  GElf_Addr origin = mapping->bias + mapping->file->low;
  if (mapping->start >= origin && mapping->end - origin <= RULE_MAX_OFFSET)
    {
      mapping->tables = tables;
      mapping->origin = origin;
    }
  return packed;
}

void internal_function
__libdwfl_forget_tables (struct dwfl_tracked *tracked)
{
  for (size_t i = 0; i < tracked->mappings.count; i++)
    tracked->mappings.items[i].tables
	= (struct packed_tables){ .ranges = NULL };
}

GElf_Half internal_function
__libdwfl_files_machine (struct dwfl_tracked *tracked)
{
  Dwfl *dwfl = tracked->dwfl;
  if (tracked->machine == EM_NONE && dwfl->process != NULL)
    tracked->machine = ebl_get_elfmachine (dwfl->process->ebl);
  for (Dwfl_Module *mod = dwfl->modulelist;
       mod != NULL && tracked->machine == EM_NONE; mod = mod->next)
    if (__libdwfl_module_bind (mod) == DWFL_E_NOERROR)
      tracked->machine = mod->shared->ehdr.e_machine;
  return tracked->machine;
}
