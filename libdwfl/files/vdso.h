/* Find the vDSO of a process, which has no file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _VDSO_H
#define _VDSO_H 1

#include "files/file-view.h"

#define VDSO_NAME "[vdso]"

/* Get the vDSO that process PID has at [START, END).  */
extern Dwfl_Error __libdwfl_vdso (struct elftab *elftab, pid_t pid,
				  GElf_Addr start, GElf_Addr end,
				  struct dwfl_shared_file **filep)
    internal_function;

#endif /* vdso.h */
