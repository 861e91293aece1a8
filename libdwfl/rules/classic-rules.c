/* The cached rows of CFI of an ordinary Dwfl's modules.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "base-compat.h"
#include "rules/cfi-row.h"
#include "rules/classic-rules.h"

/* So many addresses are cached for one section.  */
#define MAX_ADDRESSES (1 << 20)

static void
destroy (void *data)
{
  struct classic_rules *own = data;
  __libdwfl_table_free (own->by_address);
  __libdwfl_chain_clear (&own->rules, free);
}

static const struct table_kind classic_rules_kind
    = { sizeof (struct classic_rules), destroy };

static struct cached_table *
attach (Dwfl_Module *mod, int slot, const Dwarf_CFI *cfi)
{
  /* The rows of a relocatable file depend on where its sections are put.  */
  if (mod->e_type == ET_REL || !__libdwfl_caching_allowed ())
    return NULL;

  const struct table_origin origin
      = { .file = slot == CACHED_EH_FRAME ? &mod->main : &mod->debug,
	  .pieces = { { cfi->data->d.d_buf, cfi->data->d.d_size },
		      { cfi->search_table, cfi->search_table_entries } } };
  return __libdwfl_table_attach (mod, slot, &classic_rules_kind, &origin);
}

/* Read the row for ADDR, and add it to TABLE under KEY.  */
static const struct dwfl_rule *
compile (struct cached_table *table, uint32_t key, Dwarf_CFI *cfi,
	 Dwarf_Addr addr, size_t nregs)
{
  /* Where there is no row, libdw is asked again for its error.  */
  int saved_error = INTUSE (dwarf_errno) ();
  struct dwarf_fde fde_buffer;
  lock_cfi (cfi);
  struct dwarf_fde *fde = __libdw_peek_fde (cfi, addr, &fde_buffer);
  unlock_cfi (cfi);
  __libdw_seterrno (saved_error);
  Dwarf_Frame *frame;
  if (fde == NULL
      || __libdw_frame_at_address (cfi, fde, addr, &frame) != DWARF_E_NOERROR)
    return NULL;

  /* Rules are compared as bytes.  */
  union rule_buffer buffer;
  memset (&buffer.rule, 0, sizeof buffer.rule);
  static const struct dwfl_rule unknown = { .kind = RULE_UNKNOWN };
  bool literal = __libdwfl_literal_rule (frame, nregs, &buffer.rule);
  free (frame);

  struct classic_rules *own = (struct classic_rules *) table->data;
  if (!try_lock (&table->locked))
    return NULL;
  size_t bytes = 0;
  if (own->by_address == NULL)
    own->machine = cfi->e_machine;
  const struct dwfl_rule *rule = table_rule (own->by_address, key);
  if (rule == NULL
      && (own->by_address == NULL || own->by_address->count < MAX_ADDRESSES))
    {
      rule = literal
		 ? __libdwfl_rule_intern (&own->rules, &buffer.rule, &bytes)
		 : &unknown;
      if (rule != NULL)
	__libdwfl_table_add (&own->by_address, key, 0, rule, &bytes);
    }
  end_lock (&table->locked);
  __libdwfl_table_grown (table, bytes);
  return rule;
}

const struct dwfl_rule *internal_function
__libdwfl_classic_rule (Dwfl_Module *mod, Dwarf_CFI *cfi, Dwarf_Addr addr,
			size_t nregs)
{
  int slot = CFI_IS_EH (cfi) ? CACHED_EH_FRAME : CACHED_DEBUG_FRAME;
  struct cached_table *table
      = module_table (mod, slot) ?: attach (mod, slot, cfi);
  uint32_t key = classic_key (mod, addr);
  if (table == NULL || key == 0)
    return NULL;

  const struct dwfl_rule *rule
      = known_classic_rule (mod, slot, cfi->e_machine, addr)
	    ?: compile (table, key, cfi, addr, nregs);
  return rule != NULL && rule->kind != RULE_UNKNOWN ? rule : NULL;
}
