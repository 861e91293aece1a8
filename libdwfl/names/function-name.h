/* Name the function at an address, PLT entries included.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FUNCTION_NAME_H
#define _FUNCTION_NAME_H 1

#include "libdwflP.h"

/* Do as dwfl_module_addrfunction, for MOD that has its shared file.  */
extern const char *
__libdwfl_function_name (Dwfl_Module *mod, GElf_Addr address, GElf_Off *offset)
    internal_function;

#endif /* function-name.h */
