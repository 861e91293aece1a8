/* Compare the rules read from code with the CFI that it came with.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "image.h"
#include "system.h"
#include "code_insn.h"

/* usage: compare-cfi all|own|calls STRIDE COVERAGE ERRORS FILE...

   In every STRIDEth function, ask for the rule at each instruction and each
   return address, with all CFI hidden or only the function's own.  Fail if
   either kind has an answer in under COVERAGE percent of the cases, or if
   over ERRORS in a million answers contradict the CFI.  "calls" is "all" for
   CFI that holds only at calls.  */

typedef struct
{
  bool skip;
  uint64_t asked;
  uint64_t answered;
  uint64_t other_base; /* Answers that cannot be compared.  */
  uint64_t wrong;
} Score;

static bool
same_location (const Ebl_Reg_Rule *a, const Ebl_Reg_Rule *b)
{
  return a->how == b->how && a->base == b->base && a->offset == b->offset;
}

/* Around a save or a restore, the register and its slot are both right.  */
static bool
slots_differ (const Ebl_Reg_Rule *a, const Ebl_Reg_Rule *b)
{
  return (a->how == EBL_RULE_AT_CFA && b->how == EBL_RULE_AT_CFA
	  && a->offset != b->offset);
}

/* Whether OURS takes the frame pointer to be at a frame record where CFI,
   which goes by another register, has none.  */
static bool
invents_record (const Ebl_Frame_Rule *ours, const Ebl_Frame_Rule *cfi)
{
  bool found[2] = { false, false };
  const Ebl_Frame_Rule *rules[] = { ours, cfi };
  for (int i = 0; i < 2; i++)
    for (const Ebl_Reg_Rule *reg = rules[i]->regs;
	 reg < rules[i]->regs + rules[i]->nregs; reg++)
      found[i] |= (reg->regno == ours->cfa.base && reg->how == EBL_RULE_AT_CFA
		   && reg->offset == -ours->cfa.offset);
  return ours->cfa.base != cfi->cfa.base && found[0] && !found[1];
}

static bool
contradicts (const Ebl_Frame_Rule *ours, const Ebl_Frame_Rule *cfi)
{
  if (ours->outermost || cfi->outermost || ours->signal || cfi->signal)
    return ours->outermost != cfi->outermost || ours->signal != cfi->signal;
  if ((ours->cfa.base == cfi->cfa.base
       && !same_location (&ours->cfa, &cfi->cfa))
      || slots_differ (&ours->pc, &cfi->pc) || invents_record (ours, cfi))
    return true;
  for (unsigned int i = 0; i < ours->nregs; i++)
    for (unsigned int j = 0; j < cfi->nregs; j++)
      if (ours->regs[i].regno == cfi->regs[j].regno
	  && slots_differ (&ours->regs[i], &cfi->regs[j]))
	return true;
  return false;
}

static void
compare (Image *image, GElf_Addr pc, bool activation, Score *score)
{
  Ebl_Frame_Rule cfi;
  Ebl_Frame_Rule ours;
  if (score->skip || !image_cfi (image, pc - !activation, &cfi)
      || cfi.cfa.how == EBL_RULE_EXPR)
    return;
  score->asked++;
  if (!image->reader->frame_rule (&image->code, pc, activation, &ours))
    return;
  score->answered++;
  if (!contradicts (&ours, &cfi))
    {
      score->other_base += !cfi.outermost && ours.cfa.base != cfi.cfa.base;
      return;
    }
  score->wrong++;
  printf ("%" PRIx64 "%s: ", pc, activation ? "" : " (return)");
  print_rule (&ours);
  printf (", not ");
  print_rule (&cfi);
  printf ("\n");
}

static void
compare_function (Image *image, GElf_Addr pc, GElf_Addr end, Score *scores)
{
  Ebl_Frame_Rule rule;
  size_t length;
  /* The CFI of a signal's return path starts before its code.  */
  while (pc < end && image_cfi (image, pc, &rule) && !rule.signal
	 && (length = image_insn_length (image, pc)) != 0)
    {
      GElf_Addr target;
      Insn_Kind kind = image_insn_kind (image, pc);
      if (kind != INSN_PADDING)
	compare (image, pc, true, &scores[0]);
      pc += length;
      if (kind != INSN_CALL)
	continue;
      if (image->reader->call_before (&image->code, pc, &target)
	  == EBL_CALL_NONE)
	error (EXIT_FAILURE, 0, "no call found before %" PRIx64, pc);
      compare (image, pc, false, &scores[1]);
    }
}

/* The functions are listed in .eh_frame_hdr, as pairs of offsets from it.  */
static void
compare_file (const char *path, bool own, size_t stride, Score *scores)
{
  Image image;
  image_open (&image, path);
  GElf_Phdr phdr;
  for (int i = 0;; i++)
    if (gelf_getphdr (image.elf, i, &phdr) == NULL)
      error (EXIT_FAILURE, 0, "%s has no .eh_frame_hdr", path);
    else if (phdr.p_type == PT_GNU_EH_FRAME)
      break;
  const uint8_t *hdr
      = (const uint8_t *) elf_rawfile (image.elf, NULL) + phdr.p_offset;
  size_t count = code_le32 (hdr + 8);
  for (size_t i = 0; i < count; i += stride)
    {
      const uint8_t *entry = hdr + 12 + 8 * i;
      GElf_Addr start = phdr.p_vaddr + (int32_t) code_le32 (entry);
      GElf_Addr end
	  = (i + 1 < count ? phdr.p_vaddr + (int32_t) code_le32 (entry + 8)
			   : UINT64_MAX);
      if (own)
	{
	  image.hide_start = start;
	  image.hide_end = end;
	}
      compare_function (&image, start, end, scores);
    }
  image_close (&image);
}

int
main (int argc, char **argv)
{
  if (argc < 6)
    error (EXIT_FAILURE, 0, "too few arguments");
  bool own = strcmp (argv[1], "own") == 0;
  size_t stride = strtoul (argv[2], NULL, 10);
  uint64_t coverage = strtoul (argv[3], NULL, 10);
  uint64_t errors = strtoul (argv[4], NULL, 10);
  Score scores[2] = { { .skip = strcmp (argv[1], "calls") == 0 } };
  for (int i = 5; i < argc; i++)
    compare_file (argv[i], own, stride, scores);

  bool good = true;
  for (int i = scores[0].skip; i < 2; i++)
    {
      Score *score = &scores[i];
      printf ("%s: %" PRIu64 " %s, %.1f%% answered, %" PRIu64
	      " by another register, %" PRIu64 " wrong\n",
	      argv[5], score->asked, i == 0 ? "instructions" : "calls",
	      100.0 * score->answered / MAX (score->asked, 1),
	      score->other_base, score->wrong);
      good &= (score->asked > 0
	       && score->answered * 100 >= score->asked * coverage);
    }
  good &= ((scores[0].wrong + scores[1].wrong) * 1000000
	   <= (scores[0].answered + scores[1].answered) * errors);
  return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
