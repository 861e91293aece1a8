/* Read the registers of a Linux perf sample.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <string.h>
#include <libeblP.h>
#include "eblperf.h"

const Ebl_Perf_Arch *
ebl_perf_arch (Ebl *ebl)
{
  return ebl->data != ELFDATA2MSB ? ebl->perf_arch : NULL;
}

uint64_t
ebl_perf_regs_mask (Ebl *ebl)
{
  return ebl->perf_arch != NULL ? ebl->perf_arch->preferred_mask : 0;
}

bool
ebl_perf_sample_layout (Ebl *ebl, uint64_t mask, uint32_t n_regs,
			Ebl_Perf_Layout *layout)
{
  const Ebl_Perf_Arch *arch = ebl->perf_arch;
  *layout = (Ebl_Perf_Layout){ .pc = -1, .sp = -1, .fp = -1 };

  int index = 0;
  for (; mask != 0; mask &= mask - 1, index++)
    {
      int bit = __builtin_ctzll (mask);
      int regno = bit < arch->nbits ? (uint8_t) arch->regnos[bit] : -1;
      if (bit == arch->pc_bit)
	layout->pc = index;
      else if (regno == arch->sp)
	layout->sp = index;
      else if (regno == arch->fp)
	layout->fp = index;
    }
  return (uint32_t) index == n_regs && layout->pc >= 0 && layout->sp >= 0;
}

void
ebl_perf_sample_registers (Ebl *ebl, const Dwarf_Word *sample, uint64_t mask,
			   Dwarf_Word regs[EBL_PERF_MAX_REGS],
			   uint64_t known[EBL_PERF_MAX_REGS / 64])
{
  const Ebl_Perf_Arch *arch = ebl->perf_arch;
  /* A 64-bit kernel can leave junk above a 32-bit task's registers.  */
  Dwarf_Word word_mask = arch->word_size == 4 ? UINT32_MAX : UINT64_MAX;

  memset (known, 0, EBL_PERF_MAX_REGS / 8);
  for (; mask != 0; mask &= mask - 1, sample++)
    {
      int bit = __builtin_ctzll (mask);
      if (bit >= arch->nbits || arch->regnos[bit] < 0)
	continue;
      unsigned int regno = (uint8_t) arch->regnos[bit];
      regs[regno] = *sample & word_mask;
      known[regno / 64] |= UINT64_C (1) << regno % 64;
    }
}
