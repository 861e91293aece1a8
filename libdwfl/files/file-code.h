/* Read a shared file's machine code.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FILE_CODE_H
#define _FILE_CODE_H 1

#include "eblcode.h"
#include "files/shared-file.h"

/* For as long as the file's lock is held.  */
struct file_code
{
  Ebl_Code code; /* Its ARG is this structure.  */
  struct dwfl_shared_file *file;
  Dwfl_Error error; /* Of any read so far.  */
};

/* Set up CODE for FILE, as if that had no CFI.  */
extern void __libdwfl_file_code (struct file_code *code,
				 struct dwfl_shared_file *file)
    internal_function;

#endif /* file-code.h */
