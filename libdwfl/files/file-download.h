/* Ask debuginfod servers for a shared file, or for its debug file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _FILE_DOWNLOAD_H
#define _FILE_DOWNLOAD_H 1

#include "files/shared-file.h"

/* Ask the debuginfod servers for the program or the debug file with FILE's
   build ID, on behalf of DWFL.  Returns a descriptor or -1.  */
extern int __libdwfl_file_download (struct dwfl_shared_file *file, Dwfl *dwfl,
				    bool debug) internal_function;

/* Store in *FOUNDP what the servers have for the MISSING file, or NULL.  They
   are asked once, and the answer lasts as long as MISSING.  Only a transient
   error is returned.  */
extern Dwfl_Error __libdwfl_download_missing (struct dwfl_shared_file *missing,
					      Dwfl *dwfl,
					      struct dwfl_shared_file **foundp)
    internal_function;

#endif /* file-download.h */
