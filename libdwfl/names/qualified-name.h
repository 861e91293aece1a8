/* Name a C++ function that has no linkage name by the scopes around it.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _QUALIFIED_NAME_H
#define _QUALIFIED_NAME_H 1

#include "files/shared-file.h"

/* With FILE's lock held, return NAME, that of the function DIE in FILE's
   DWARF, with its namespaces, classes and functions before it.  That lasts as
   long as FILE.  Returns NULL for lack of memory.  */
extern const char *__libdwfl_qualified_name (struct dwfl_shared_file *file,
					     Dwarf_Die *die, const char *name)
    internal_function;

#endif /* qualified-name.h */
