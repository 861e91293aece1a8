/* The 32-bit form of the commonest unwind rules.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _RULE_PACKED_H
#define _RULE_PACKED_H 1

#include "libdwflP.h"
#include "eblperf.h"

/* Nearly every rule is, for W the word size:

     CFA = (sp or fp) + W * CFA_WORDS	   pc = [CFA - W * PC_WORDS]
     sp = CFA				   fp = fp or [CFA - W * FP_WORDS]

   and nothing else is needed to find all further frames of that kind.  Such a
   rule is "packed" into 32 bits.  FP_WORDS is never below PC_WORDS.  */
#define PACKED_STEP 0x1u
#define PACKED_FROM_FP 0x2u
#define PACKED_SAVES_FP 0x4u
#define PACKED_DEBUG_FRAME 0x8u
/* It was read from code, so it counts only where it leads to the end of a
   call. One for a return address also shows that address to be such an end. */
#define PACKED_FROM_CODE 0x10u
#define PACKED_CFA_WORDS(packed) (((packed) >> 5) & 0x7ff)
#define PACKED_PC_WORDS(packed) (((packed) >> 16) & 0xff)
#define PACKED_FP_WORDS(packed) ((packed) >> 24)
/* Without PACKED_STEP, this stands for a plain RULE_OUTERMOST, and 0 for the
   need to see the whole rule.  */
#define PACKED_OUTERMOST 0x2u

/* The same in bytes.  A slot is an offset from the CFA, or 0 for none.  */
struct plain_rule
{
  int32_t cfa_reg;
  int32_t cfa_offset;
  int32_t pc_slot;
  int32_t fp_slot;
};

/* Return how many words OFFSET is, if that is a whole number in [1, MAX].  */
static inline uint32_t
packed_words (const Ebl_Perf_Arch *arch, int64_t offset, uint32_t max)
{
  if (offset <= 0 || (offset & (arch->word_size - 1)) != 0)
    return 0;
  offset >>= arch->word_size == 8 ? 3 : 2;
  return offset <= max ? offset : 0;
}

/* Return RULE packed, or 0 if it does not fit.  */
static inline uint32_t
rule_pack (const Ebl_Perf_Arch *arch, const struct plain_rule *rule)
{
  uint32_t cfa_words = packed_words (arch, rule->cfa_offset, 0x7ff);
  uint32_t pc_words = packed_words (arch, -(int64_t) rule->pc_slot, 0xff);
  uint32_t fp_words
      = packed_words (arch, -(int64_t) (rule->fp_slot ?: rule->pc_slot), 0xff);
  if ((rule->cfa_reg != arch->sp && rule->cfa_reg != arch->fp)
      || cfa_words == 0 || pc_words == 0 || fp_words < pc_words)
    return 0;
  return (PACKED_STEP | (rule->cfa_reg == arch->fp ? PACKED_FROM_FP : 0)
	  | (rule->fp_slot != 0 ? PACKED_SAVES_FP : 0) | cfa_words << 5
	  | pc_words << 16 | fp_words << 24);
}

/* PACKED also holds for the SIZE bytes at START, which may be none, whether
   they are interrupted or are calls.  */
struct packed_range
{
  GElf_Addr start;
  uint32_t size;
  uint32_t packed;
};

#endif /* rule-packed.h */
