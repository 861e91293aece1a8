/* Give the code readers seeded random bytes and rules.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "eblcode.h"
#include "system.h"

#define ROUNDS 300
#define QUERIES 40
#define MAX_READS 20000

typedef struct
{
  uint64_t seed;
  GElf_Addr start;
  size_t size;
  uint8_t bytes[4096];
  unsigned int reads;
} Input;

static uint32_t
next (Input *input)
{
  input->seed = input->seed * UINT64_C (6364136223846793005) + 1;
  return input->seed >> 32;
}

static size_t
read_code (void *arg, GElf_Addr addr, void *buf, size_t len)
{
  Input *input = arg;
  if (++input->reads > MAX_READS)
    error (EXIT_FAILURE, 0, "the work is not bounded");
  GElf_Addr offset = addr - input->start;
  if (offset >= input->size)
    return 0;
  len = MIN (len, input->size - offset);
  memcpy (buf, input->bytes + offset, len);
  return len;
}

static Ebl_Reg_Rule
random_location (Input *input)
{
  uint32_t bits = next (input);
  return (Ebl_Reg_Rule){ bits & 63, (bits >> 6) % 7, (bits >> 10) % 40,
			 (int32_t) next (input) >> (bits >> 27) };
}

static bool
random_cfi (void *arg, GElf_Addr addr, Ebl_Frame_Rule *rule)
{
  if (addr % 13 != 0)
    return false;
  *rule = (Ebl_Frame_Rule){ .nregs = next (arg) % (EBL_RULE_MAX_REGS + 1) };
  rule->cfa = random_location (arg);
  rule->pc = random_location (arg);
  for (unsigned int i = 0; i < rule->nregs; i++)
    rule->regs[i] = random_location (arg);
  return true;
}

/* Plain noise soon meets an invalid instruction, so mix in ones that keep a
   walk going and move the stack.  */
static void
fill (Input *input, bool x86)
{
  static const uint32_t common[2][8] = {
    { 0xa9bf7bfd, 0xa8c17bfd, 0x910003fd, 0xd17fffff, 0x94000002, 0x54ffff81,
      0xb4000080, 0xd65f03c0 },
    { 0x53555657, 0x5f5e5d5b, 0x55e58948, 0x08ec8348, 0xd0ff9050, 0xf0750674,
      0x50505050, 0xc3c99090 },
  };
  unsigned int noise = next (input) % 16;
  unsigned int kinds = 1 + next (input) % 8;
  for (size_t i = 0; i < sizeof input->bytes; i += 4)
    {
      uint32_t word = next (input) % 16 < noise
			  ? next (input)
			  : common[x86][next (input) % kinds];
      for (unsigned int byte = 0; byte < 4; byte++)
	input->bytes[i + byte] = word >> 8 * byte;
    }
  input->size = 1 + next (input) % sizeof input->bytes;
  const GElf_Addr starts[] = { 0, 0x400000, 0xfffff800, -(GElf_Addr) 4096 };
  input->start = starts[next (input) % 4];
}

static bool
is_well_formed (const Ebl_Frame_Rule *rule)
{
  if (rule->outermost)
    return true;
  bool good
      = ((rule->cfa.how == EBL_RULE_REG || rule->cfa.how == EBL_RULE_AT_REG)
	 && rule->cfa.base < 32 && rule->pc.how != EBL_RULE_UNKNOWN
	 && rule->nregs <= 32);
  for (unsigned int i = 0; good && i < rule->nregs; i++)
    good = rule->regs[i].regno < 32 && rule->regs[i].base < 32
	   && rule->regs[i].how < EBL_RULE_AT_EXPR;
  return good;
}

static void
try_reader (const Ebl_Code_Reader *reader, Input *input)
{
  const Ebl_Code code
      = { .read = read_code, .cfi_rule = random_cfi, .arg = input };
  unsigned int answers = 0;
  for (unsigned int i = 0; i < ROUNDS * QUERIES; i++)
    {
      if (i % QUERIES == 0)
	fill (input, reader != &aarch64_code_reader);
      GElf_Addr pc = input->start - 8 + next (input) % (input->size + 16);
      if (i % 4 != 0)
	pc &= -4;
      GElf_Addr result;
      Ebl_Frame_Rule rule;
      input->reads = 0;
      reader->call_before (&code, pc, &result);
      reader->plt_slot (&code, pc, next (input), &result);
      if (!reader->frame_rule (&code, pc, next (input) % 2, &rule))
	continue;
      answers++;
      if (!is_well_formed (&rule))
	error (EXIT_FAILURE, 0, "query %u gave a malformed rule", i);
    }
  if (answers == 0)
    error (EXIT_FAILURE, 0, "no input led to a rule");
}

int
main (int argc, char **argv)
{
  Input input = { .seed = argc > 1 ? strtoull (argv[1], NULL, 0) : 1 };
  try_reader (&x86_64_code_reader, &input);
  try_reader (&i386_code_reader, &input);
  try_reader (&aarch64_code_reader, &input);
  return EXIT_SUCCESS;
}
