/* Ask debuginfod servers for a shared file, or for its debug file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <time.h>
#include <system.h>
#include "shared-file.h"

/* After a server has failed to answer, leave it alone this many seconds, so
   that each file does not wait for the same timeout.  */
#define DEBUGINFOD_PAUSE 300

int internal_function
__libdwfl_file_download (struct dwfl_shared_file *file
			 __attribute__ ((unused)),
			 Dwfl *dwfl __attribute__ ((unused)),
			 bool debug __attribute__ ((unused)))
{
  int fd = -1;
#ifdef ENABLE_LIBDEBUGINFOD
  int64_t *down_until = &file->tracker->debuginfod_down_until;
  if (file->build_id_len == 0 || *(getenv ("DEBUGINFOD_URLS") ?: "") == '\0'
      || time (NULL) < __atomic_load_n (down_until, __ATOMIC_RELAXED))
    return -1;

  /* A client holds descriptors, so keep none that the caller did not make.  */
  bool had_client = dwfl->debuginfod != NULL;
  fd = (debug ? __libdwfl_debuginfod_find_debuginfo
	      : __libdwfl_debuginfod_find_executable) (dwfl, file->build_id,
						       file->build_id_len);
  if (!had_client)
    {
      __libdwfl_debuginfod_end (dwfl->debuginfod);
      dwfl->debuginfod = NULL;
    }

  if (fd == -ETIME || fd == -ETIMEDOUT || fd == -ECONNREFUSED
      || fd == -EHOSTUNREACH || fd == -ECONNRESET)
    __atomic_store_n (down_until, time (NULL) + DEBUGINFOD_PAUSE,
		      __ATOMIC_RELAXED);
#endif
  return MAX (fd, -1);
}
