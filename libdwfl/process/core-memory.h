/* Read the memory of a process straight from its mapped core file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _CORE_MEMORY_H
#define _CORE_MEMORY_H 1

#include "libdwflP.h"

/* Store in *RESULT the word at ADDR in CORE, that of DWFL's process, and move
   WINDOW there.  Returns false if it is not simply there in the mapping.  */
extern bool __libdwfl_core_word (Dwfl *dwfl, Elf *core,
				 struct core_window *window, Dwarf_Addr addr,
				 Dwarf_Word *result) internal_function;

#endif /* core-memory.h */
