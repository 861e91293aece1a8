/* Work out the unwind rule for an address in a file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "rules/cfi-packed.h"
#include "rules/rule-compile.h"
#include "rules/rule-source.h"

/* The sources, in the order in which they are asked.  */
static const struct
{
  rule_source *rule;

  /* A quicker way to just the packed rule, or NULL.  No earlier source may
     cover the addresses for which it has one.  */
  struct packed_range (*packed) (Dwfl_Module *mod, const Ebl_Perf_Arch *arch,
				 GElf_Addr addr, bool activation);
} sources[] = {
  { __libdwfl_go_source, NULL },
  { __libdwfl_eh_frame_source, __libdwfl_cfi_packed },
  { __libdwfl_debug_frame_source, NULL },
  { __libdwfl_code_source, NULL },
};

#define NSOURCES (sizeof sources / sizeof sources[0])

static void
compile_frame (struct rule_compiler *c, GElf_Addr pc, bool activation)
{
  c->rule->kind = RULE_UNKNOWN;
  for (size_t i = 0; i < NSOURCES && c->code.error == DWFL_E_NOERROR; i++)
    if (sources[i].rule (c, pc, activation))
      break;

  /* The C libraries for x86 end their CFI before the system call, and on
     AArch64 a function with no frame has no packed rule.  */
  if (activation && c->rule->packed == 0 && c->rule->kind != RULE_OUTERMOST
      && c->code.error == DWFL_E_NOERROR)
    c->rule->after_clone
	= c->arch->code_reader->after_clone (&c->code.code, pc);
}

struct packed_range internal_function
__libdwfl_compile_packed (Dwfl_Module *mod, const Ebl_Perf_Arch *arch,
			  GElf_Addr pc, bool activation)
{
  struct packed_range range = { .packed = 0 };
  for (size_t i = 0; i < NSOURCES && range.packed == 0; i++)
    if (sources[i].packed != NULL)
      range = sources[i].packed (mod, arch, pc - !activation, activation);
  return range;
}

static bool
cfi_rule_for_reader (void *arg, GElf_Addr addr, Ebl_Frame_Rule *rule)
{
  struct cfi_row row;
  if (!find_row (arg, addr, true, &row))
    return false;
  *rule = row.rule;
  if (!row.usable)
    *rule = (Ebl_Frame_Rule){ .cfa.how = EBL_RULE_UNKNOWN };
  return true;
}

static bool
in_plt (struct rule_compiler *c, GElf_Addr addr)
{
  GElf_Addr slot;
  return c->arch->code_reader->plt_slot (&c->code.code, addr, 0, &slot);
}

static enum rule_kind
classify_call (struct rule_compiler *c, GElf_Addr addr)
{
  GElf_Addr target, site;
  struct cfi_row row;
  switch (c->arch->code_reader->call_before (&c->code.code, addr, &target))
    {
    case EBL_CALL_NONE:
      return RULE_NO_CALL;
    case EBL_CALL_DIRECT:
      site = __libdwfl_go_switch_site (c, target);
      c->rule->pc.offset = site != 0 ? site - addr : 0;
      if (find_row (c, target, true, &row) && !in_plt (c, target))
	return RULE_CALLS_CFI;
      FALLTHROUGH;
    default:
      return RULE_CALLS_OTHER;
    }
}

static void
compile_frame_pointer (struct rule_compiler *c, GElf_Addr addr)
{
  const Ebl_Code_Reader *reader = c->arch->code_reader;
  struct cfi_row row;
  int32_t distance;
  bool known = (reader->fp_distance != NULL && find_row (c, addr, false, &row)
		&& reader->fp_distance (&c->code.code, row.function_start,
					row.function_end, addr, &distance));
  c->rule->kind = known ? RULE_ADJUST : RULE_DEAD_END;
  c->rule->cfa.offset = known ? distance : 0;
}

Dwfl_Error internal_function
__libdwfl_compile_rule (Dwfl_Module *mod, Ebl *ebl, GElf_Addr addr,
			enum rule_lookup lookup, union rule_buffer *buffer)
{
  struct rule_compiler c;
  __libdwfl_file_code (&c.code, mod->shared);
  c.code.code.cfi_rule = cfi_rule_for_reader;
  c.mod = mod;
  c.ebl = ebl;
  c.arch = ebl_perf_arch (ebl);
  /* Rules are compared as bytes.  */
  c.rule = memset (&buffer->rule, 0, sizeof buffer->rule);

  if (shared_file_load (mod->shared, lookup_address (addr, lookup), PF_X)
      == NULL)
    c.rule->kind = RULE_NOT_CODE;
  else if (lookup == LOOKUP_CALL)
    c.rule->kind = classify_call (&c, addr);
  else if (lookup == LOOKUP_RETIRED)
    __libdwfl_compile_retired (&c, addr);
  else if (lookup == LOOKUP_FRAME_POINTER)
    compile_frame_pointer (&c, addr);
  else
    compile_frame (&c, addr, lookup == LOOKUP_ACTIVATION);

  if (transient_error (c.code.error))
    return c.code.error;
  /* CFI that was copied in time is still right when the code is lost.  */
  if (c.code.error != DWFL_E_NOERROR
      && (c.rule->source == DWFL_UNWOUND_NONE
	  || c.rule->source == DWFL_UNWOUND_EBL))
    *c.rule = (struct dwfl_rule){ .kind = RULE_MISSING_FILE };
  return DWFL_E_NOERROR;
}
