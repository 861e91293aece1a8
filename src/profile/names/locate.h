/* Finding out what is at an address.  Each address is looked up once.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LOCATE_H
#define PROFILE_LOCATE_H 1

#include "table.h"

/* The value of each key of names.symbols.  */
struct symbol_texts
{
  uint32_t symbol;
  uint32_t name;
};

/* These return the location of ADDRESS, which lies within an instruction.
   MAPPING holds ADDRESS, or is NULL if nothing is known to.  */
uint32_t locate_in_file (struct names *names, const Dwfl_Mapping_Info *mapping,
			 Dwarf_Addr address);
uint32_t locate_in_memory (struct names *names, const struct event *sample,
			   const Dwfl_Mapping_Info *mapping,
			   Dwarf_Addr address);
uint32_t locate_in_kernel (struct names *names, uint64_t address);

/* Return the location that stands for REASON.  */
uint32_t locate_stop (struct names *names, Dwfl_Stop_Reason reason);

#endif /* locate.h */
