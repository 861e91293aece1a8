/* Open the file of a module of which only the name is known.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _MODULE_PATH_H
#define _MODULE_PATH_H 1

#include "files/elftab.h"

/* Find or add the file called NAME that is at PATH, inside ROOT unless that is
   NULL.  */
extern Dwfl_Error __libdwfl_open_shared (struct elftab *elftab,
					 const char *name, const char *root,
					 const char *path,
					 struct dwfl_shared_file **filep)
    internal_function;

/* Give MOD the file that its process knows as NAME.  */
extern Dwfl_Error __libdwfl_open_module (Dwfl_Module *mod, const char *name)
    internal_function;

#endif /* module-path.h */
