/* The cached symbol indexes of an ordinary Dwfl's modules.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _CLASSIC_SYMBOLS_H
#define _CLASSIC_SYMBOLS_H 1

#include "names/symbol-lookup.h"

/* Fill in FOUND, and leave the error, as the linear search for ADDR in MOD
   would.  MOD has its symbol table.  Returns false to leave it to that.  */
extern bool __libdwfl_classic_symbol (Dwfl_Module *mod, GElf_Addr addr,
				      bool adjust_st_value,
				      struct found_symbol *found)
    internal_function;

#endif /* classic-symbols.h */
