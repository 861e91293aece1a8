/* Read a packed rule straight from call frame information.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

/* A first pass over a large program spends most of its time on new addresses.
   libdw's interpreter allocates, and keeps every register, which are then to
   be converted and compared.  This one follows only what a packed rule holds,
   through the few instructions that compilers use for ordinary functions, and
   leaves all else to that.  */

#include <dwarf.h>
#include <system.h>
#include "rules/cfi-packed.h"
#include "rules/cfi-row.h"
#include "memory-access.h"

#define MAX_REMEMBERED 4
/* No larger ones are of use, and the product of these cannot overflow.  */
#define MAX_OPERAND 0x7fff

/* The state before the row at START.  */
struct reader
{
  const Ebl_Perf_Arch *arch;
  const struct dwarf_cie *cie;
  const uint8_t *next, *end;
  GElf_Addr start;
  struct plain_rule rule, initial;
  /* The slot that fp has had within the frame, or 0.  See drop_popped.  */
  int32_t pushed;
  uint32_t rows_since; /* How many have had it below the frame.  */
  uint32_t remembered;
  struct plain_rule stack[MAX_REMEMBERED];
};

/* A generated function can have thousands of rows.  So a file with many
   addresses keeps the state at the first row that starts in each block of
   such code, to read on from there.  */
#define BLOCK 512
#define MARKS 256
#define MARKS_FROM 256
#define LONG_PROGRAM 512

struct packed_marks
{
  size_t reads; /* Until there are marks.  */
  struct reader *marks;
};

static void
destroy (void *part)
{
  free (((struct packed_marks *) part)->marks);
}

static const struct file_part_kind packed_marks_kind
    = { .size = sizeof (struct packed_marks), .destroy = destroy };

/* Get the slot of REGNO in the CIE.  Returns false if it has another rule than
   a slot, or than keeping its value.  */
static bool
initial_slot (const Dwarf_Frame *frame, Dwarf_Word regno, int32_t *slot)
{
  struct dwarf_frame_register reg = frame_column (frame, regno);
  bool near = reg.value < 0 && reg.value >= -MAX_OPERAND;
  *slot = reg.rule == reg_offset && near ? reg.value : 0;
  return (*slot < 0 || reg.rule == reg_unspecified
	  || reg.rule == reg_same_value);
}

static bool
begin (struct reader *r, const Ebl_Perf_Arch *arch,
       const struct dwarf_fde *fde)
{
  /* libdw works out the CIE's state when it runs the first of its FDEs.  */
  const struct dwarf_cie *cie = fde->cie;
  const Dwarf_Frame *frame = cie->initial_state;
  if (frame == NULL || frame->cfa_rule != cfa_offset || cie->signal_frame
      || cie->return_address_register != arch->ra
      || cie->data_alignment_factor >= 0
      || cie->data_alignment_factor < -MAX_OPERAND
      || frame->cfa_val_reg > MAX_OPERAND
      || frame->cfa_val_offset > MAX_OPERAND)
    return false;

  struct dwarf_frame_register sp = frame_column (frame, arch->sp);
  if ((sp.rule != reg_unspecified
       && (sp.rule != reg_val_offset || sp.value != 0))
      || !initial_slot (frame, arch->ra, &r->initial.pc_slot)
      || !initial_slot (frame, arch->fp, &r->initial.fp_slot))
    return false;

  r->initial.cfa_reg = frame->cfa_val_reg;
  r->initial.cfa_offset = frame->cfa_val_offset;
  r->rule = r->initial;
  r->arch = arch;
  r->cie = cie;
  r->next = fde->instructions;
  r->end = fde->instructions_end;
  r->start = fde->start;
  r->pushed = 0;
  r->rows_since = 0;
  r->remembered = 0;
  return true;
}

static inline bool
operand (struct reader *r, int32_t *result)
{
  Dwarf_Word value;
  get_uleb128 (value, r->next, r->end);
  *result = value & MAX_OPERAND;
  return value <= MAX_OPERAND;
}

/* Give the return address PC_SLOT if it is in REGNO, and so for fp.  */
static inline bool
set_slot (struct reader *r, unsigned int regno, int32_t pc_slot,
	  int32_t fp_slot)
{
  r->rule.pc_slot = regno == r->arch->ra ? pc_slot : r->rule.pc_slot;
  r->rule.fp_slot = regno == r->arch->fp ? fp_slot : r->rule.fp_slot;
  /* source-cfi.c has a case for the functions that save register 0.  */
  return regno != 0 && regno != r->arch->sp && regno < EBL_RULE_MAX_REGS;
}

/* Carry out OPCODE, which does not end the row.  */
static inline bool
change_rule (struct reader *r, uint8_t opcode)
{
  int32_t value;
  if (opcode >= DW_CFA_restore)
    return set_slot (r, opcode - DW_CFA_restore, r->initial.pc_slot,
		     r->initial.fp_slot);
  if (opcode >= DW_CFA_offset)
    {
      if (!operand (r, &value) || value == 0)
	return false;
      int32_t slot = value * r->cie->data_alignment_factor;
      return set_slot (r, opcode - DW_CFA_offset, slot, slot);
    }

  if (opcode == DW_CFA_def_cfa_offset)
    return operand (r, &r->rule.cfa_offset);
  else if (opcode == DW_CFA_def_cfa)
    return operand (r, &r->rule.cfa_reg) && operand (r, &r->rule.cfa_offset);
  else if (opcode == DW_CFA_remember_state && r->remembered < MAX_REMEMBERED)
    r->stack[r->remembered++] = r->rule;
  else if (opcode == DW_CFA_restore_state && r->remembered > 0)
    r->rule = r->stack[--r->remembered];
  else if (opcode == DW_CFA_def_cfa_register)
    return operand (r, &r->rule.cfa_reg);
  else if (opcode == DW_CFA_GNU_args_size)
    return operand (r, &value);
  else if (opcode == DW_CFA_AARCH64_negate_ra_state)
    return r->arch->machine_64 == EM_AARCH64; /* Its pc_mask sees to that.  */
  else
    return opcode == DW_CFA_nop;
  return true;
}

/* Read on to the end of a row, and store its length, or -1 for the last.  */
static inline bool
read_row (struct reader *r, Dwarf_Word *length)
{
  while (r->next < r->end)
    {
      uint8_t opcode = *r->next++;
      Dwarf_Word delta = 0;
      if (opcode >= DW_CFA_advance_loc && opcode < DW_CFA_offset)
	delta = opcode - DW_CFA_advance_loc;
      else if (opcode >= DW_CFA_advance_loc1 && opcode <= DW_CFA_advance_loc4)
	{
	  /* Only little-endian files get rules.  */
	  ptrdiff_t size = 1 << (opcode - DW_CFA_advance_loc1);
	  if (r->end - r->next < size)
	    return false;
	  for (ptrdiff_t i = 0; i < size; i++)
	    delta |= (Dwarf_Word) *r->next++ << 8 * i;
	}
      else if (change_rule (r, opcode))
	continue;
      else
	return false;
      *length = delta * r->cie->code_alignment_factor;
      return true;
    }
  *length = -1;
  return true;
}

static inline bool
fp_below_sp (const struct reader *r)
{
  return (r->rule.cfa_reg == r->arch->sp
	  && r->rule.cfa_offset + r->rule.fp_slot < 0);
}

/* Note where the row that was just read has fp.  */
static inline void
follow_fp (struct reader *r)
{
  if (!fp_below_sp (r))
    {
      r->pushed = r->rule.fp_slot;
      r->rows_since = 0;
    }
  else if (r->rule.fp_slot != r->pushed || ++r->rows_since >= EPILOGUE_ROWS)
    r->pushed = 0;
}

/* Read up to the end of the row that has ADDR, and store its length.  MARKS
   may be NULL.  */
static bool
find_row (struct reader *r, GElf_Addr addr, struct reader *marks,
	  Dwarf_Word *length)
{
  for (GElf_Addr back = 0; marks != NULL && back < 2; back++)
    {
      const struct reader *mark = &marks[(addr / BLOCK - back) % MARKS];
      if (mark->end == r->end && mark->start > r->start && mark->start <= addr)
	*r = *mark;
    }

  while (read_row (r, length))
    {
      if (*length > addr - r->start)
	return true;
      if (*length != 0)
	follow_fp (r);
      r->start += *length;
      if (marks != NULL && r->start % BLOCK < *length)
	marks[r->start / BLOCK % MARKS] = *r;
    }
  return false;
}

/* Return FILE's marks, or NULL while they are not worth their size.  */
static struct reader *
get_marks (struct dwfl_shared_file *file)
{
  struct packed_marks *own = __libdwfl_file_part (file, &packed_marks_kind);
  if (own == NULL)
    return NULL;
  if (own->marks == NULL && ++own->reads >= MARKS_FROM
      && (own->marks = calloc (MARKS, sizeof *own->marks)) != NULL)
    file->contents.part_bytes += MARKS * sizeof *own->marks;
  return own->marks;
}

struct packed_range
__libdwfl_cfi_packed (Dwfl_Module *mod, const Ebl_Perf_Arch *arch,
		      GElf_Addr addr, bool activation)
{
  struct dwfl_shared_file *file = mod->shared;
  const struct packed_range none = { .packed = 0 };
  const GElf_Addr entry = file->ehdr.e_entry;
  struct reader *marks = get_marks (file);
  Dwarf_CFI *cfi;
  struct dwarf_fde buffer, *fde;
  struct reader r;
  Dwarf_Word length;
  /* source-cfi.c has cases for a program's start, and for a call at a
     function's end.  */
  if (addr == entry || shared_file_load (file, addr, PF_X) == NULL
      || (__libdwfl_file_fde (mod, DWFL_UNWOUND_EH_CFI, addr, &buffer, &cfi,
			      &fde)
	  != DWFL_E_NOERROR)
      || fde == NULL || (!activation && addr == fde->end - 1)
      || !begin (&r, arch, fde)
      || !find_row (&r, addr, r.end - r.next < LONG_PROGRAM ? NULL : marks,
		    &length))
    return none;

  if (fp_below_sp (&r))
    {
      if (activation && r.rule.fp_slot == r.pushed)
	r.rule.fp_slot = 0;
      return (struct packed_range){ .packed = rule_pack (arch, &r.rule) };
    }

  /* Leave out the bytes that are singled out above.  */
  length = MIN (length, fde->end - 1 - r.start);
  return (struct packed_range){ r.start, entry - r.start < length ? 0 : length,
				rule_pack (arch, &r.rule) };
}
