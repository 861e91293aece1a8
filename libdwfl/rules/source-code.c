/* Unwind rules from reading the instructions.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "rules/rule-source.h"

/* A program's entry code is no longer than this.  */
#define ENTRY_CODE_SIZE 128

/* Entry code often has no CFI, and is then known by where it is.  */
static bool
in_entry_code (struct rule_compiler *c, GElf_Addr addr)
{
  GElf_Addr entry = c->mod->shared->ehdr.e_entry;
  if (entry == 0 || addr - entry >= ENTRY_CODE_SIZE)
    return false;

  /* Old linkers gave libraries the start of their code as an entry.  That is
     an ordinary function, whose return the back end finds.  */
  Ebl_Frame_Rule rule;
  struct cfi_row row;
  for (GElf_Addr at = entry; at <= addr; at += 4)
    if (find_row (c, at, false, &row) && !row.rule.outermost)
      return false;
  return (!c->arch->code_reader->frame_rule (&c->code.code, entry, true, &rule)
	  || rule.outermost);
}

bool
__libdwfl_code_source (struct rule_compiler *c, GElf_Addr pc, bool activation)
{
  Ebl_Frame_Rule read;
  if (!activation && __libdwfl_is_coroutine_base (c, pc))
    set_outermost (c, true);
  else if (c->arch->code_reader->frame_rule (&c->code.code, pc, activation,
					     &read)
	   && (read.outermost || !has_expression (&read)))
    {
      __libdwfl_set_rule (c, &read, DWFL_UNWOUND_EBL);
      if (!read.outermost
	  && !(activation
	       && c->arch->code_reader->after_clone (&c->code.code, pc)))
	c->rule->packed = __libdwfl_pack_rule (c->arch, c->rule);
    }
  else if (in_entry_code (c, pc - !activation))
    set_outermost (c, false);
  else
    return false;
  return true;
}
