/* The cached rows of CFI of an ordinary Dwfl's modules.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _CLASSIC_RULES_H
#define _CLASSIC_RULES_H 1

#include "files/table-cache.h"
#include "rules/rule-table.h"

/* The data of a module's table for one section.  */
struct classic_rules
{
  struct rule_table *by_address; /* Read without the table's lock.  */
  struct chain_table rules;
  GElf_Half machine; /* Set before BY_ADDRESS is.  */
};

/* Return the row for ADDR in CFI, one of MOD's, as __libdwfl_literal_rule
   gives it for NREGS registers.  Returns NULL if it is for libdw to say what
   is there.  This sets no error.  */
extern const struct dwfl_rule *
__libdwfl_classic_rule (Dwfl_Module *mod, Dwarf_CFI *cfi, Dwarf_Addr addr,
			size_t nregs) internal_function;

/* Return the key of ADDR, an address in MOD's CFI, or 0 if it has none.  */
static inline uint32_t
classic_key (const Dwfl_Module *mod, Dwarf_Addr addr)
{
  Dwarf_Addr offset = addr - mod->main.vaddr;
  return offset < UINT32_MAX ? offset + 1 : 0;
}

/* Return what MOD's table in SLOT, if it has one of MACHINE, has for ADDR.  */
static inline const struct dwfl_rule *
known_classic_rule (const Dwfl_Module *mod, int slot, GElf_Half machine,
		    Dwarf_Addr addr)
{
  const struct cached_table *table = module_table (mod, slot);
  if (unlikely (table == NULL))
    return NULL;

  const struct classic_rules *own = (const struct classic_rules *) table->data;
  const struct dwfl_rule *rule
      = table_rule (__atomic_load_n (&own->by_address, __ATOMIC_ACQUIRE),
		    classic_key (mod, addr));
  return rule != NULL && own->machine == machine ? rule : NULL;
}

#endif /* classic-rules.h */
