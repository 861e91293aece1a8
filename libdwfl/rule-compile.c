/* Work out the unwind rule for an address in a file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "file-cfi.h"
#include "file-code.h"
#include "go-table.h"
#include "rule-cache.h"

/* A program's entry code is no longer than this.  */
#define ENTRY_CODE_SIZE 128
/* The epilogue of a function that enters a handler is shorter than this.  */
#define EPILOGUE_SIZE 64

struct compiler
{
  struct file_code code; /* First, as its callbacks get its address.  */
  Dwfl_Module *mod;
  Ebl *ebl;
  const Ebl_Perf_Arch *arch;
  struct dwfl_rule *rule;
};

/* Errors are gathered in the code's, since the back end cannot pass them on.
 */
static bool
find_row (struct compiler *c, GElf_Addr addr, bool activation,
	  struct cfi_row *row)
{
  Dwfl_Error error = __libdwfl_cfi_row (c->mod, c->ebl, addr, activation, row);
  if (error != DWFL_E_NOERROR)
    c->code.error = error;
  return error == DWFL_E_NOERROR && row->source != DWFL_UNWOUND_NONE;
}

static bool
has_expression (const Ebl_Frame_Rule *rule)
{
  bool found
      = rule->cfa.how >= EBL_RULE_AT_EXPR || rule->pc.how >= EBL_RULE_AT_EXPR;
  for (size_t i = 0; i < rule->nregs; i++)
    found |= rule->regs[i].how >= EBL_RULE_AT_EXPR;
  return found;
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

static uint32_t
pack (const Ebl_Perf_Arch *arch, const struct dwfl_rule *rule)
{
  /* What is read from code has to be checked at each use.  */
  if (rule->signal || rule->source == DWFL_UNWOUND_EBL
      || rule->cfa.how != EBL_RULE_REG || rule->pc.how != EBL_RULE_AT_CFA)
    return 0;

  struct plain_rule plain
      = { rule->cfa.base, rule->cfa.offset, rule->pc.offset, 0 };
  for (const Ebl_Reg_Rule *reg = rule->regs; reg < rule->regs + rule->nregs;
       reg++)
    if (reg->regno == arch->fp && reg->how == EBL_RULE_AT_CFA
	&& reg->offset != 0)
      plain.fp_slot = reg->offset;
    else if (reg->regno == arch->fp || reg->regno == arch->sp)
      return 0;

  uint32_t packed = rule_pack (arch, &plain);
  if (packed != 0 && rule->source == DWFL_UNWOUND_DWARF_CFI)
    packed |= PACKED_DEBUG_FRAME;
  return packed;
}

static void
set_outermost (struct compiler *c, bool entered)
{
  c->rule->kind = RULE_OUTERMOST;
  c->rule->entered = entered;
  c->rule->packed = entered ? 0 : PACKED_OUTERMOST;
}

static void
set_rule (struct compiler *c, const Ebl_Frame_Rule *from,
	  Dwfl_Unwound_Source source)
{
  struct dwfl_rule *rule = c->rule;
  rule->source = source;
  if (from->outermost)
    {
      set_outermost (c, false);
      return;
    }

  rule->kind = RULE_STEP;
  rule->signal = from->signal;
  rule->cfa = from->cfa;
  rule->pc = from->pc;
  rule->nregs = from->nregs;
  memcpy (rule->regs, from->regs, from->nregs * sizeof *from->regs);
  rule->packed = pack (c->arch, rule);
}

static bool
follows_call (struct compiler *c, GElf_Addr addr)
{
  GElf_Addr target;
  return (c->arch->code_reader->call_before (&c->code.code, addr, &target)
	  != EBL_CALL_NONE);
}

/* makecontext, and coroutine libraries like it, make a function "return" to
   the start of one that never called it, and that has no caller itself.  */
static bool
is_coroutine_base (struct compiler *c, GElf_Addr addr)
{
  struct cfi_row row;
  return (find_row (c, addr, false, &row) && row.function_start == addr
	  && !row.rule.signal && !follows_call (c, addr)
	  && c->code.error == DWFL_E_NOERROR);
}

/* Entry code often has no CFI, and is then known by where it is.  */
static bool
in_entry_code (struct compiler *c, GElf_Addr addr)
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

/* The CFI of _start may deny a caller only after its first instruction.  */
static bool
starts_program (struct compiler *c, GElf_Addr pc, const struct cfi_row *row)
{
  struct cfi_row last;
  return (pc == c->mod->shared->ehdr.e_entry
	  && find_row (c, row->function_end - 1, false, &last)
	  && last.rule.outermost);
}

/* Only a function that can return to an exception's handler saves register 0,
   in which it passes the exception.  */
static bool
saves_first_register (const Ebl_Frame_Rule *rule)
{
  return !rule->signal && rule->nregs > 0 && rule->regs[0].regno == 0;
}

static bool
enters_handler (struct compiler *c, GElf_Addr pc, bool activation,
		const struct cfi_row *row)
{
  /* In its epilogue, the register may have been restored.  */
  struct cfi_row earlier;
  return ((saves_first_register (&row->rule)
	   || (activation && pc - row->function_start >= EPILOGUE_SIZE
	       && find_row (c, pc - EPILOGUE_SIZE, false, &earlier)
	       && earlier.usable && saves_first_register (&earlier.rule)))
	  && c->arch->code_reader->enters_handler (&c->code.code, pc));
}

static void
compile_frame (struct compiler *c, GElf_Addr pc, bool activation)
{
  const Ebl_Code_Reader *reader = c->arch->code_reader;
  GElf_Addr at = pc - !activation;
  Ebl_Frame_Rule read;
  struct cfi_row row;
  bool found = find_row (c, at, activation, &row);

  if (!activation && (!found || (row.function_end == pc && !row.rule.signal))
      && is_coroutine_base (c, pc))
    set_outermost (c, true);
  else if (found && activation && starts_program (c, pc, &row))
    set_outermost (c, false);
  else if (found && row.usable && row.rule.signal && row.rule.nregs < 4
	   && reader->frame_rule (&c->code.code, pc, activation, &read)
	   && read.signal)
    /* Such CFI leads to a frame record, and skips who was interrupted.  */
    set_rule (c, &read, DWFL_UNWOUND_EBL);
  else if (found && row.usable && !enters_handler (c, pc, activation, &row))
    {
      set_rule (c, &row.rule, row.source);
      if (!row.rule.outermost && has_expression (&row.rule))
	{
	  c->rule->section = row.section;
	  c->rule->section_size = MIN (row.section_size, (size_t) INT32_MAX);
	}
    }
  else if (found)
    c->rule->kind = RULE_DEAD_END;
  else if (reader->frame_rule (&c->code.code, pc, activation, &read)
	   && (read.outermost || !has_expression (&read)))
    set_rule (c, &read, DWFL_UNWOUND_EBL);
  else if (in_entry_code (c, at))
    set_outermost (c, false);
  else
    c->rule->kind = RULE_UNKNOWN;
}

/* Go's CFI is made from its runtime's table, but leaves out which functions
   are outermost and which switch stacks, and so leads on to stale words.  Use
   the table itself, and return whether it covers PC.  No function ends in a
   call, so a return address will do as it is.  */
static bool
compile_go_frame (struct compiler *c, GElf_Addr pc, bool activation)
{
  struct go_function function;
  c->code.error = __libdwfl_file_go_function (c->mod->shared, pc, &function);
  if (function.frame_size < 0)
    return c->code.error != DWFL_E_NOERROR;

  Ebl_Frame_Rule rule;
  if ((function.flags & GO_ASSEMBLY) && function.frame_size == 0
      && c->arch->code_reader->frame_rule (&c->code.code, pc, activation,
					   &rule)
      && rule.signal)
    set_rule (c, &rule, DWFL_UNWOUND_EBL);
  else if (__libdwfl_go_rule (c->arch, &function, &rule))
    set_rule (c, &rule, DWFL_UNWOUND_DWARF_CFI);
  else
    c->rule->kind = RULE_DEAD_END;
  return true;
}

static bool
in_plt (struct compiler *c, GElf_Addr addr)
{
  GElf_Addr slot;
  return c->arch->code_reader->plt_slot (&c->code.code, addr, 0, &slot);
}

static enum rule_kind
classify_call (struct compiler *c, GElf_Addr addr)
{
  GElf_Addr target;
  struct cfi_row row;
  switch (c->arch->code_reader->call_before (&c->code.code, addr, &target))
    {
    case EBL_CALL_NONE:
      return RULE_NO_CALL;
    case EBL_CALL_DIRECT:
      if (find_row (c, target, true, &row) && !in_plt (c, target))
	return RULE_CALLS_CFI;
      FALLTHROUGH;
    default:
      return RULE_CALLS_OTHER;
    }
}

Dwfl_Error internal_function
__libdwfl_compile_rule (Dwfl_Module *mod, Ebl *ebl, GElf_Addr addr,
			enum rule_lookup lookup, union rule_buffer *buffer)
{
  struct compiler c;
  __libdwfl_file_code (&c.code, mod->shared);
  c.code.code.cfi_rule = cfi_rule_for_reader;
  c.mod = mod;
  c.ebl = ebl;
  c.arch = ebl_perf_arch (ebl);
  /* Rules are compared as bytes.  */
  c.rule = memset (&buffer->rule, 0, sizeof buffer->rule);

  bool activation = lookup == LOOKUP_ACTIVATION;
  if (shared_file_load (mod->shared, addr - !activation, PF_X) == NULL)
    c.rule->kind = RULE_NOT_CODE;
  else if (lookup == LOOKUP_CALL)
    c.rule->kind = classify_call (&c, addr);
  else if (!compile_go_frame (&c, addr, activation))
    compile_frame (&c, addr, activation);

  if (transient_error (c.code.error))
    return c.code.error;
  /* CFI that was pinned in time is still right when the code is lost.  */
  if (c.code.error != DWFL_E_NOERROR
      && (c.rule->source == DWFL_UNWOUND_NONE
	  || c.rule->source == DWFL_UNWOUND_EBL))
    *c.rule = (struct dwfl_rule){ .kind = RULE_MISSING_FILE };
  return DWFL_E_NOERROR;
}
