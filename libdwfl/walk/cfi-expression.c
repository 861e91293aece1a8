/* Evaluate the DWARF expressions of call frame information.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "dwarf.h"
#include "walk/cfi-expression.h"

/* This works on the encoded bytes.  The evaluator in frame_unwind.c needs them
   decoded into the file's tree, under its lock, and allocates as it goes.  */

#define MAX_DEPTH 64
#define MAX_STEPS 4096

struct machine
{
  const unsigned char *start, *pc, *end;
  unsigned int bits; /* In a word.  */
  bool bad;	     /* Set by any fault; the values are then meaningless.  */
  size_t depth;
  Dwarf_Word stack[MAX_DEPTH];
};

static Dwarf_Sword
sign_extend (Dwarf_Word val, unsigned int bits)
{
  return (Dwarf_Sword) (val << (64 - bits)) >> (64 - bits);
}

static Dwarf_Word
low_bits (Dwarf_Word val, unsigned int bits)
{
  return bits < 64 ? val & ((UINT64_C (1) << bits) - 1) : val;
}

static void
push (struct machine *m, Dwarf_Word val)
{
  m->bad |= m->depth == MAX_DEPTH;
  if (!m->bad)
    m->stack[m->depth++] = low_bits (val, m->bits);
}

static Dwarf_Word
pick (struct machine *m, size_t index)
{
  m->bad |= index >= m->depth;
  return m->bad ? 0 : m->stack[m->depth - 1 - index];
}

static Dwarf_Word
pop (struct machine *m)
{
  Dwarf_Word val = pick (m, 0);
  m->depth -= !m->bad;
  return val;
}

static Dwarf_Word
fixed (struct machine *m, size_t size)
{
  m->bad |= (size_t) (m->end - m->pc) < size;
  Dwarf_Word val = 0;
  for (size_t i = 0; i < size && !m->bad; i++)
    val |= (Dwarf_Word) *m->pc++ << (8 * i);
  return val;
}

static Dwarf_Word
leb128 (struct machine *m, bool is_signed)
{
  m->bad |= m->pc >= m->end;
  if (m->bad)
    return 0;
  return (is_signed ? (Dwarf_Word) __libdw_get_sleb128 (&m->pc, m->end)
		    : __libdw_get_uleb128 (&m->pc, m->end));
}

static Dwarf_Word
binary (struct machine *m, unsigned int op, Dwarf_Word a, Dwarf_Word b)
{
  Dwarf_Sword sa = sign_extend (a, m->bits), sb = sign_extend (b, m->bits);
  switch (op)
    {
    case DW_OP_and:
      return a & b;
    case DW_OP_or:
      return a | b;
    case DW_OP_xor:
      return a ^ b;
    case DW_OP_plus:
      return a + b;
    case DW_OP_minus:
      return a - b;
    case DW_OP_mul:
      return a * b;
    case DW_OP_div:
    case DW_OP_mod:
      if (b == 0)
	break;
      return op == DW_OP_mod ? a % b : sb == -1 ? -a : (Dwarf_Word) (sa / sb);
    case DW_OP_shl:
      return b < 64 ? a << b : 0;
    case DW_OP_shr:
      return b < 64 ? a >> b : 0;
    case DW_OP_shra:
      return sa >> (b < 64 ? b : 63);
    case DW_OP_eq:
      return a == b;
    case DW_OP_ne:
      return a != b;
    case DW_OP_lt:
      return sa < sb;
    case DW_OP_le:
      return sa <= sb;
    case DW_OP_gt:
      return sa > sb;
    case DW_OP_ge:
      return sa >= sb;
    }
  m->bad = true;
  return 0;
}

static void
branch (struct machine *m, bool taken)
{
  Dwarf_Sword distance = sign_extend (fixed (m, 2), 16);
  m->bad
      |= taken && (distance < m->start - m->pc || distance > m->end - m->pc);
  if (taken && !m->bad)
    m->pc += distance;
}

/* Carry out OP, which needs neither registers nor memory.  */
static void
compute (struct machine *m, unsigned int op)
{
  Dwarf_Word a, b, c;
  switch (op)
    {
    case DW_OP_nop:
      break;
    case DW_OP_lit0 ... DW_OP_lit31:
      push (m, op - DW_OP_lit0);
      break;
    case DW_OP_const1u ... DW_OP_const8s:
      /* They come in pairs, unsigned and signed, of doubling size.  */
      a = 1 << (op - DW_OP_const1u) / 2;
      b = fixed (m, a);
      push (m, (op - DW_OP_const1u) % 2 ? (Dwarf_Word) sign_extend (b, 8 * a)
					: b);
      break;
    case DW_OP_constu:
    case DW_OP_consts:
      push (m, leb128 (m, op == DW_OP_consts));
      break;
    case DW_OP_dup:
    case DW_OP_over:
    case DW_OP_pick:
      push (m, pick (m, op == DW_OP_pick ? fixed (m, 1) : op == DW_OP_over));
      break;
    case DW_OP_drop:
      pop (m);
      break;
    case DW_OP_swap:
      a = pop (m), b = pop (m);
      push (m, a), push (m, b);
      break;
    case DW_OP_rot:
      a = pop (m), b = pop (m), c = pop (m);
      push (m, a), push (m, c), push (m, b);
      break;
    case DW_OP_abs:
      a = pop (m);
      push (m, sign_extend (a, m->bits) < 0 ? -a : a);
      break;
    case DW_OP_neg:
      push (m, -pop (m));
      break;
    case DW_OP_not:
      push (m, ~pop (m));
      break;
    case DW_OP_plus_uconst:
      a = leb128 (m, false);
      push (m, pop (m) + a);
      break;
    case DW_OP_skip:
    case DW_OP_bra:
      branch (m, op == DW_OP_skip || pop (m) != 0);
      break;
    default:
      b = pop (m), a = pop (m);
      push (m, binary (m, op, a, b));
    }
}

enum step_result internal_function
__libdwfl_cfi_expression (const struct dwfl_rule *rule, int32_t offset,
			  Dwarf_Addr bias, const struct step_memory *memory,
			  const struct frame_state *state,
			  const Dwarf_Addr *cfa, Dwarf_Word *result)
{
  if ((uint32_t) offset >= rule->section_size)
    return STEP_INVALID;

  struct machine m;
  m.pc = rule->section + offset;
  m.end = rule->section + rule->section_size;
  m.bits = memory->arch->word_size * 8;
  m.bad = false;
  m.depth = 0;
  Dwarf_Word length = leb128 (&m, false);
  if (m.bad || length > (size_t) (m.end - m.pc))
    return STEP_INVALID;
  m.start = m.pc;
  m.end = m.pc + length;
  if (cfa != NULL)
    push (&m, *cfa);

  for (int steps = 0; m.pc < m.end && !m.bad; m.bad |= ++steps > MAX_STEPS)
    {
      unsigned int op = *m.pc++;
      Dwarf_Word val;
      bool based
	  = (op >= DW_OP_breg0 && op <= DW_OP_breg31) || op == DW_OP_bregx;
      if (based || (op >= DW_OP_reg0 && op <= DW_OP_reg31) || op == DW_OP_regx)
	{
	  Dwarf_Word regno = (op >= DW_OP_regx ? leb128 (&m, false)
			      : based	       ? op - DW_OP_breg0
					       : op - DW_OP_reg0);
	  if (regno >= EBL_PERF_MAX_REGS || !state_get (state, regno, &val))
	    return STEP_UNKNOWN_REG;
	  push (&m, val + (based ? leb128 (&m, true) : 0));
	}
      else if (op == DW_OP_deref || op == DW_OP_deref_size)
	{
	  Dwarf_Word bits = op == DW_OP_deref ? m.bits : 8 * fixed (&m, 1);
	  Dwarf_Addr addr = pop (&m);
	  if (m.bad || bits > m.bits)
	    return STEP_INVALID;
	  enum step_result outcome = step_read (memory, addr, &val);
	  if (outcome != STEP_OK)
	    return outcome;
	  push (&m, low_bits (val, bits));
	}
      else if (op == DW_OP_addr)
	push (&m, fixed (&m, m.bits / 8) + bias);
      else
	compute (&m, op);
    }

  *result = pop (&m);
  return m.bad ? STEP_INVALID : STEP_OK;
}
