/* The unwind rule at an address in a process.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _PROCESS_RULE_H
#define _PROCESS_RULE_H 1

#include "process/code-set.h"
#include "process/map-source.h"

/* This is all that a walk asks of a process.  */

/* Answer LOOKUP for ADDR in TRACKED's process, whose samples EBL reads.  This
   can change the map.  Returns NULL with the error set if memory or
   descriptors are lacking.  */
extern const struct dwfl_rule *__libdwfl_rule (struct dwfl_tracked *tracked,
					       Ebl *ebl, Dwarf_Addr addr,
					       enum rule_lookup lookup)
    internal_function;

/* Likewise, but return just the packed rule, and note the file's tables of
   those in the mapping.  If that is 0, *RULEP is the whole rule, or NULL.  */
extern uint32_t __libdwfl_packed_rule (struct dwfl_tracked *tracked, Ebl *ebl,
				       Dwarf_Addr addr, bool activation,
				       const struct dwfl_rule **rulep)
    internal_function;

/* Forget the tables that are noted in the mappings.  */
extern void __libdwfl_forget_tables (struct dwfl_tracked *tracked)
    internal_function;

/* Return the machine of TRACKED's files, or EM_NONE.  */
extern GElf_Half __libdwfl_files_machine (struct dwfl_tracked *tracked)
    internal_function;

/* Whether there can be code at ADDR, as far as is known already.  */
static inline bool
may_be_code (const struct dwfl_tracked *tracked, Dwarf_Addr addr)
{
  return (!tracked->source->complete || map_find (tracked, addr) != NULL
	  || __libdwfl_code_known (tracked, addr) != NULL);
}

/* Whether the code at ADDR, which has been asked about, is a file's.  */
static inline bool
is_file_code (const struct dwfl_tracked *tracked, Dwarf_Addr addr)
{
  const struct dwfl_mapping *mapping = map_find (tracked, addr);
  return mapping != NULL && mapping->file != NULL;
}

#endif /* process-rule.h */
