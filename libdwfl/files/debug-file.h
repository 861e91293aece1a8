/* Find the separate debug file of a shared file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _DEBUG_FILE_H
#define _DEBUG_FILE_H 1

#include "files/shared-file.h"

/* With the lock of MOD's file held, store in *IMAGEP its separate debug file,
   or NULL.  That is looked for once, and also on debuginfod servers if REMOTE.
   It lasts as long as the file.  Only a transient error is returned.  */
extern Dwfl_Error __libdwfl_file_debug (Dwfl_Module *mod, bool remote,
					struct file_image **imagep)
    internal_function;

/* Print "DIR/.build-id/xx/yyyySUFFIX" into BUFFER, if that fits.  */
extern bool __libdwfl_build_id_path (char *buffer, size_t size,
				     const char *dir, const unsigned char *id,
				     size_t len, const char *suffix)
    internal_function;

#endif /* debug-file.h */
