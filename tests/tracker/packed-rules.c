/* Compare the packed rules that are read straight from CFI with whole ones.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include "compare-rules.h"

/* Each address is tried in a file with up to so many.  */
#define MAX_ADDRESSES 200000
/* A prime, by which to go back and forth through the code.  */
#define STRIDE UINT64_C (2654435761)

static void
compare_file (const char *path, Dwfl_Module *mod, Ebl *ebl,
	      const GElf_Phdr *text)
{
  /* So few that several blockes of the code compete for each slot.  */
  size_t bytes = 0;
  struct rule_ranges *ranges
      = __libdwfl_ranges_new (text->p_filesz / 8, SIZE_MAX, &bytes);
  CHECK (ranges != NULL);

  size_t packable = 0, read = 0, from_ranges = 0;
  for (uint64_t i = 0; i < 2 * MIN (text->p_filesz, MAX_ADDRESSES); i++)
    {
      GElf_Addr addr = text->p_vaddr + i / 2 * STRIDE % text->p_filesz;
      bool activation = i % 2;
      uint32_t packed = range_probe (ranges->slots, ranges->mask, addr);
      from_ranges += packed != 0;
      if (packed == 0)
	{
	  struct packed_range range = __libdwfl_cfi_packed (
	      mod, ebl_perf_arch (ebl), addr, activation);
	  if ((packed = range.packed) != 0)
	    __libdwfl_ranges_add (ranges, addr, range.start,
				  range.start + range.size, packed);
	}

      /* Without CFI the code would be read, which takes long.  */
      struct cfi_row row;
      union rule_buffer whole = { .rule.packed = 0 };
      CHECK (__libdwfl_cfi_row (mod, DWFL_UNWOUND_EH_CFI, ebl, addr,
				activation, &row)
	     == 0);
      if (row.source != DWFL_UNWOUND_NONE)
	CHECK (__libdwfl_compile_rule (
		   mod, ebl, addr + !activation,
		   activation ? LOOKUP_ACTIVATION : LOOKUP_RETURN, &whole)
	       == 0);
      if (packed != 0 && packed != whole.rule.packed)
	{
	  printf ("%s: %#" PRIx32 ", not %#" PRIx32 ", for %s at %#" PRIx64
		  "\n",
		  path, packed, whole.rule.packed,
		  activation ? "an activation" : "a call", addr);
	  exit (1);
	}
      packable += whole.rule.packed != 0;
      read += packed != 0;
    }

  printf ("%s: %zu of %zu packed rules were read, and agree\n", path, read,
	  packable);
  CHECK (packable > 10000 && read > packable * 9 / 10);
  CHECK (from_ranges > read / 20);
  free (ranges);
}
