/* Find the symbol at an address by an index.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _SYMBOL_LOOKUP_H
#define _SYMBOL_LOOKUP_H 1

#include "names/symbol-index.h"

struct symbol_query
{
  const struct symbol_index *index;
  Dwfl_Module *mod; /* One with the indexed symbols, loaded anywhere.  */
  GElf_Addr addr;
  GElf_Addr bias; /* That of the module which ADDR is in.  */
  bool adjust_st_value;

  /* The search fills these in.  */
  GElf_Addr min_label; /* The highest end of any symbol not above ADDR.  */
  bool tried_locals;
};

struct found_symbol
{
  const char *name; /* NULL for none.  */
  GElf_Sym sym;	    /* As in the file.  */
  GElf_Word shndx;
  Elf *elf;
  GElf_Addr value; /* These two are for the query's bias.  */
  GElf_Addr bias;
};

/* Fill in FOUND with what the linear search in dwfl_module_addrsym.c would
   find.  Returns false if it takes that search to tell.  */
extern bool __libdwfl_find_symbol (struct symbol_query *query,
				   struct found_symbol *found)
    internal_function;

#endif /* symbol-lookup.h */
