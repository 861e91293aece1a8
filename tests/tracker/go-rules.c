/* Compare the rules from the Go runtime's table with the file's .debug_frame.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include "compare-rules.h"
#include "files/file-go.h"

/* A multiple of the size of an instruction, where that is fixed.  */
#define STRIDE 12

static bool
same (const Ebl_Reg_Rule *a, const Ebl_Reg_Rule *b)
{
  return a->how == b->how && a->base == b->base && a->offset == b->offset;
}

/* Return the rule at the start of the function NAME, until the next call.  */
static const struct dwfl_rule *
rule_of (Dwfl_Module *mod, Ebl *ebl, const GElf_Phdr *text, const char *name)
{
  struct go_function function = { .name = NULL };
  for (GElf_Addr at = 0;
       function.name == NULL || strcmp (function.name, name) != 0; at += 4)
    CHECK (at < text->p_filesz
	   && __libdwfl_file_go_function (mod->shared, text->p_vaddr + at,
					  &function)
		  == 0);

  static union rule_buffer buffer;
  CHECK (__libdwfl_compile_rule (mod, ebl, function.start, LOOKUP_ACTIVATION,
				 &buffer)
	 == 0);
  return &buffer.rule;
}

static void
compare_file (const char *path, Dwfl_Module *mod, Ebl *ebl,
	      const GElf_Phdr *text)
{
  size_t rows = 0, agree = 0, dead_ends = 0;
  for (GElf_Addr at = 0; at < text->p_filesz; at += STRIDE)
    {
      GElf_Addr addr = text->p_vaddr + at;
      struct cfi_row row;
      CHECK (__libdwfl_cfi_row (mod, DWFL_UNWOUND_DWARF_CFI, ebl, addr, true,
				&row)
	     == 0);
      if (row.source != DWFL_UNWOUND_DWARF_CFI || row.rule.outermost)
	continue;
      rows++;

      struct go_function function;
      union rule_buffer buffer;
      CHECK (__libdwfl_file_go_function (mod->shared, addr, &function) == 0);
      CHECK (function.name != NULL && function.start == row.function_start);
      CHECK (
	  __libdwfl_compile_rule (mod, ebl, addr, LOOKUP_ACTIVATION, &buffer)
	  == 0);
      dead_ends += (buffer.rule.kind == RULE_DEAD_END
		    && (function.flags & GO_WRITES_SP));
      /* Code can be read only from where an instruction starts.  */
      if (buffer.rule.kind != RULE_STEP || buffer.rule.signal
	  || buffer.rule.source == DWFL_UNWOUND_EBL)
	continue;
      CHECK (same (&buffer.rule.cfa, &row.rule.cfa)
	     && same (&buffer.rule.pc, &row.rule.pc));
      agree++;
    }

  printf ("%s: %zu of %zu rules step, and agree\n", path, agree, rows);
  CHECK (rows > 10000 && agree > rows * 97 / 100);
  CHECK (rule_of (mod, ebl, text, "runtime.goexit")->kind == RULE_OUTERMOST);
  CHECK (dead_ends > 10);
  CHECK (rule_of (mod, ebl, text, "runtime.sigtramp")->kind == RULE_STEP);

  /* Before this made-up call, AArch64's link register is pushed.  */
  const Ebl_Perf_Arch *arch = ebl_perf_arch (ebl);
  const struct dwfl_rule *rule = rule_of (mod, ebl, text, "runtime.sigpanic");
  CHECK (rule->signal && rule->nregs == arch->link_register);
  CHECK (rule->cfa.offset == (arch->link_register ? 16 : arch->word_size));
}
