/* Find the Go runtime's table of functions in a shared file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FILE_GO_H
#define _FILE_GO_H 1

#include "files/go-table.h"
#include "files/shared-file.h"

/* With FILE's lock held, look up ADDR in its table, if it has one.  Only
   transient errors are returned.  */
extern Dwfl_Error __libdwfl_file_go_function (struct dwfl_shared_file *file,
					      GElf_Addr addr,
					      struct go_function *function)
    internal_function;

#endif /* file-go.h */
