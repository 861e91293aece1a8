/* The unwind rule at an address in generated code.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "process/code-rule.h"
#include "rules/rule-generated.h"

/* The finder may end any range during a read, so this refers to none.  */
struct code_view
{
  struct dwfl_tracked *tracked;
  /* What is stated of a frame holds only within its function, which begins
     here.  Other code is read wherever it leads, and has 0.  */
  Dwarf_Addr function;
};

static size_t
read_code (void *arg, GElf_Addr addr, void *buf, size_t len)
{
  const struct code_view *view = arg;
  size_t done = 0;
  while (done < len)
    {
      const struct code_range *range
	  = __libdwfl_code_find (view->tracked, addr, true);
      if (range == NULL || range->code.bytes == NULL
	  || (view->function != 0
	      && (range->code.whole ?: range->code.start) != view->function))
	break;
      size_t n = MIN (len - done, range->code.end - addr);
      memcpy (buf + done, range->code.bytes + (addr - range->code.start), n);
      done += n;
      addr += n;
    }
  return done;
}

static const struct dwfl_rule *
compile (struct dwfl_tracked *tracked, Ebl *ebl, const Dwfl_Code *code,
	 Dwarf_Addr addr, enum rule_lookup lookup)
{
  struct code_view view = { tracked, 0 };
  if (code->frame != DWFL_CODE_UNKNOWN)
    view.function = code->whole ?: code->start;

  union rule_buffer buffer;
  Ebl_Code reader = { .read = read_code, .arg = &view };
  const struct dwfl_rule *rule = NULL;
  size_t bytes = 0;
  if (__libdwfl_generated_rule (code, reader, ebl, addr, lookup, &buffer))
    rule = __libdwfl_rule_intern (&tracked->code->rules, &buffer.rule, &bytes);
  if (rule == NULL)
    __libdwfl_seterrno (DWFL_E_NOMEM);
  else
    tracker_count (tracked_common (tracked), rules_compiled, 1);
  return rule;
}

static uint32_t
key_in (const struct code_range *range, Dwarf_Addr addr,
	enum rule_lookup lookup)
{
  /* No key may be 0.  */
  Dwarf_Addr offset = addr - range->code.start + 1;
  return offset <= RULE_MAX_OFFSET ? rule_key (offset, lookup) : 0;
}

const struct dwfl_rule *internal_function
__libdwfl_code_rule (struct dwfl_tracked *tracked, Ebl *ebl, Dwarf_Addr addr,
		     enum rule_lookup lookup,
		     const struct dwfl_rule *otherwise)
{
  if (lookup == LOOKUP_FRAME_POINTER)
    return otherwise;
  Dwarf_Addr at = lookup_address (addr, lookup);
  if (tracked->code != NULL)
    tracked->code->turn++;
  struct code_range *range = __libdwfl_code_find (tracked, at, false);
  if (range == NULL)
    return otherwise;
  const struct dwfl_rule *rule
      = table_rule (range->rules, key_in (range, addr, lookup));
  if (rule != NULL)
    return rule;

  /* Code that has not run before may not have been there before.  */
  if ((range = __libdwfl_code_find (tracked, at, true)) == NULL)
    return otherwise;
  Dwfl_Code code = range->code;
  rule = compile (tracked, ebl, &code, addr, lookup);

  size_t bytes = 0;
  range = __libdwfl_code_known (tracked, at);
  if (rule != NULL && range != NULL && key_in (range, addr, lookup) != 0)
    __libdwfl_table_add (&range->rules, key_in (range, addr, lookup), 0, rule,
			 &bytes);
  return rule;
}
