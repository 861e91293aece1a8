/* Telling the tracker of the generated code that it meets.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_JIT_FINDER_H
#define PROFILE_JIT_FINDER_H 1

#include "../common/writer.h"
#include "jit-file.h"
#include "jit-process.h"

struct jit_finder
{
  const struct writer_setup *setup;
  struct jit_places places;
};

/* Read the memory of PROCESS, which runs, from SAMPLE on.  */
void jit_use_memory (struct jit_process *process, const struct event *sample);

/* Do the work of a Dwfl_Code_Finder for SAMPLE, which is of PROCESS.  */
void jit_find_code (const struct jit_finder *finder,
		    struct jit_process *process, const struct event *sample,
		    Dwfl *dwfl, Dwarf_Addr address, const Dwfl_Code *known);

/* Before SAMPLE, have DWFL doubt or forget its code if it is time to.  */
void jit_age_code (struct jit_process *process, const struct event *sample,
		   Dwfl *dwfl);

/* Return the malloc'd name of the source file at ADDRESS and set *LINE, or
   return NULL.  */
char *jit_find_line (const struct jit_finder *finder,
		     struct jit_process *process, Dwfl *dwfl,
		     Dwarf_Addr address, uint32_t *line);

#endif /* jit-finder.h */
