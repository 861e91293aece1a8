/* Find the inlined calls, files and lines at an address.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _INLINED_CALLS_H
#define _INLINED_CALLS_H 1

#include "libdwflP.h"

/* Do as dwfl_module_addrinlines, or its SCOPED form, for MOD that has its
 * shared file.  */
extern ssize_t __libdwfl_inlined_calls (Dwfl_Module *mod, GElf_Addr address,
					bool scoped, Dwfl_Source_Frame *frames,
					size_t max) internal_function;

#endif /* inlined-calls.h */
