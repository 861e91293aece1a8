/* The registers of a frame, and the memory that a step reads.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FRAME_STATE_H
#define _FRAME_STATE_H 1

#include <endian.h>
#include "libdwflP.h"
#include "eblperf.h"

struct frame_state
{
  Dwarf_Addr pc;
  bool activation; /* PC is not a return address.  */
  /* The stack pointer is only a lower bound, as after following a frame record
     that need not be at the top of its frame.  */
  bool sp_inexact;
  uint64_t known[EBL_PERF_MAX_REGS / 64];
  Dwarf_Word regs[EBL_PERF_MAX_REGS];
};

/* Where a step gets its words from: a copy of the stack, or else a process. */
struct step_memory
{
  const Ebl_Perf_Arch *arch;
  const unsigned char *stack;
  Dwarf_Addr base;
  size_t size;
  Dwfl_Process *process;
};

/* How a step, or a part of one, came out.  */
enum step_result
{
  STEP_OK,
  STEP_END,	    /* The return address is 0.  */
  STEP_PAST_COPY,   /* It needs memory above the copy, or another stack.  */
  STEP_BELOW_COPY,  /* It needs memory below the sampled stack pointer.  */
  STEP_UNKNOWN_REG, /* It needs a register whose value is lost.  */
  STEP_INVALID,
};

static inline bool
state_get (const struct frame_state *state, unsigned int regno,
	   Dwarf_Word *val)
{
  if (regno >= EBL_PERF_MAX_REGS
      || !((state->known[regno / 64] >> regno % 64) & 1))
    return false;
  *val = state->regs[regno];
  return true;
}

static inline void
state_set (struct frame_state *state, unsigned int regno, Dwarf_Word val)
{
  state->regs[regno] = val;
  state->known[regno / 64] |= UINT64_C (1) << regno % 64;
}

static inline Dwarf_Word
word_mask (const Ebl_Perf_Arch *arch)
{
  return arch->word_size == 4 ? UINT32_MAX : UINT64_MAX;
}

static inline Dwarf_Word
load_word (const unsigned char *p, size_t word_size)
{
  uint64_t word;
  uint32_t half;
  if (word_size == 4)
    return le32toh (*(uint32_t *) memcpy (&half, p, 4));
  return le64toh (*(uint64_t *) memcpy (&word, p, 8));
}

static inline enum step_result
step_read (const struct step_memory *memory, Dwarf_Addr addr, Dwarf_Word *val)
{
  size_t word_size = memory->arch->word_size;
  addr &= word_mask (memory->arch);
  Dwfl_Process *process = memory->process;
  if (process != NULL)
    return (process->callbacks->memory_read (process->dwfl, addr, val,
					     process->callbacks_arg)
		? STEP_OK
		: STEP_PAST_COPY);

  if (addr < memory->base)
    return STEP_BELOW_COPY;
  if (memory->size < word_size
      || addr - memory->base > memory->size - word_size)
    return STEP_PAST_COPY;
  *val = load_word (memory->stack + (addr - memory->base), word_size);
  return STEP_OK;
}

#endif /* frame-state.h */
