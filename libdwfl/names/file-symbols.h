/* The symbols of a shared file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FILE_SYMBOLS_H
#define _FILE_SYMBOLS_H 1

#include "files/shared-file.h"
#include "names/symbol-lookup.h"

struct file_symbols
{
  bool made;
  Dwfl_Error error; /* Why there are no symbols.  */

  /* A module of the file, at the file's own addresses, so that the symbol
     tables are chosen and read by the same code as in any module.  */
  Dwfl_Module *mod;
  struct file_image *image, *debug; /* What it reads; DEBUG may be NULL.  */
  struct symbol_index index;
};

/* With FILE's lock held, return its symbols if they have been indexed.  */
extern const struct file_symbols *
__libdwfl_known_symbols (const struct dwfl_shared_file *file)
    internal_function;

/* Fill in FOUND with the symbol at ADDR in MOD, which has its shared file.  */
extern Dwfl_Error __libdwfl_file_symbol (Dwfl_Module *mod, GElf_Addr addr,
					 bool adjust_st_value,
					 struct found_symbol *found)
    internal_function;

/* Return the image that MOD reads if it is that of a struct file_symbols, and
   otherwise NULL.  */
extern struct file_image *__libdwfl_symbols_image (Dwfl_Module *mod)
    internal_function;

#endif /* file-symbols.h */
