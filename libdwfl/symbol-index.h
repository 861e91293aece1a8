/* A shared file's symbols, sorted by address.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _SYMBOL_INDEX_H
#define _SYMBOL_INDEX_H 1

#include "shared-file.h"

struct symbol_entry
{
  GElf_Addr value;
  /* The highest end of this symbol and of those before it in its run.  */
  GElf_Addr reach;
  int ndx; /* For __libdwfl_getsym.  */
};

/* Symbols sorted by value, and those of one value by NDX.  */
struct symbol_run
{
  struct symbol_entry *entries;
  size_t count;
};

struct symbol_index
{
  struct file_part part;
  /* A module of the file, at the file's own addresses, so that the symbol
     tables are chosen and read by the same code as in any module.  */
  Dwfl_Module *mod;
  Dwfl_Error error; /* Why there are no symbols.  */

  /* By whether they are local, and by whether they stay where they are when
     the file is loaded elsewhere.  */
  struct symbol_run runs[2][2];
  struct symbol_entry *entries;
};

/* Whether a symbol with these, from __libdwfl_getsym, ignores the bias.  */
static inline bool
symbol_is_fixed (const GElf_Sym *sym, GElf_Word shndx)
{
  return (sym->st_shndx == SHN_ABS || sym->st_shndx == SHN_COMMON
	  || shndx == (GElf_Word) -1);
}

/* With the lock of MOD's file held, make sure that it has its index.  */
extern Dwfl_Error __libdwfl_symbol_index (Dwfl_Module *mod) internal_function;

/* Return what MOD, which has its file, adds to the addresses in that.  */
static inline GElf_Addr
module_bias (const Dwfl_Module *mod)
{
  return mod->main.elf != NULL ? mod->main_bias
			       : mod->low_addr - mod->shared->low;
}

#endif /* symbol-index.h */
