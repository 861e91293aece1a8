/* A module's symbols, sorted by address.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _SYMBOL_INDEX_H
#define _SYMBOL_INDEX_H 1

#include "libdwflP.h"

struct symbol_entry
{
  GElf_Addr value; /* Without the bias.  */
  /* The highest end of this symbol and of those before it in its run.  */
  GElf_Addr max_end;
  int ndx;	 /* For __libdwfl_getsym.  */
  bool is_label; /* It has no size.  */
};

/* Symbols sorted by value, and those of one value by NDX.  */
struct symbol_run
{
  struct symbol_entry *entries;
  size_t count;
  /* The values from the first one up are divided into BUCKETS of 1 << SHIFT.
     This has the index of the first entry in or above each, and then COUNT. */
  uint32_t *firsts;
  size_t buckets;
  int shift;
};

/* This points into no file, and so serves every module with the same symbol
   tables, wherever that is loaded.  */
struct symbol_index
{
  /* By whether they are local, and by whether they stay where they are when
     the file is loaded elsewhere.  */
  struct symbol_run runs[2][2];
  struct symbol_entry *entries; /* Of all runs, malloc'd with their FIRSTS.  */
  size_t bytes;
};

static inline bool
symbol_index_has_locals (const struct symbol_index *index)
{
  return index->runs[true][false].count > 0;
}

/* Whether the symbols of a file with EHDR can be indexed.  Those of some
   machines have function descriptors or tags in their values.  */
static inline bool
symbol_index_suits (const GElf_Ehdr *ehdr)
{
  return (ehdr->e_type != ET_REL && ehdr->e_machine != EM_PPC64
	  && ehdr->e_machine != EM_ARM && ehdr->e_machine != EM_IA_64);
}

/* Whether a symbol with these, from __libdwfl_getsym, ignores the bias.  */
static inline bool
symbol_is_fixed (const GElf_Sym *sym, GElf_Word shndx)
{
  return (sym->st_shndx == SHN_ABS || sym->st_shndx == SHN_COMMON
	  || shndx == (GElf_Word) -1);
}

/* Fill in the zeroed INDEX from the symbols of MOD.  */
extern Dwfl_Error __libdwfl_index_symbols (struct symbol_index *index,
					   Dwfl_Module *mod) internal_function;

#endif /* symbol-index.h */
