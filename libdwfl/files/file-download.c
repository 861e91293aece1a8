/* Ask debuginfod servers for a shared file, or for its debug file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <time.h>
#include <system.h>
#include "files/elftab.h"
#include "files/file-download.h"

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
  int64_t *down_until = &file->common->debuginfod_down_until;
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

/* The part of a missing file.  */
struct download
{
  bool asked; /* Set last, so whoever sees it may read FOUND unlocked.  */
  struct dwfl_shared_file *found;
};

static void
destroy (void *part)
{
  __libdwfl_file_unref (((struct download *) part)->found);
}

static const struct file_part_kind download_kind
    = { .size = sizeof (struct download), .destroy = destroy };

Dwfl_Error internal_function
__libdwfl_download_missing (struct dwfl_shared_file *missing, Dwfl *dwfl,
			    struct dwfl_shared_file **foundp)
{
  *foundp = NULL;
  struct download *download = __libdwfl_file_part (missing, &download_kind);
  if (download == NULL)
    return DWFL_E_NOMEM;

  if (!__atomic_load_n (&download->asked, __ATOMIC_ACQUIRE))
    {
      Dwfl_Error error = DWFL_E_NOERROR;
      shared_file_lock (missing);
      int fd = download->asked
		   ? -1
		   : __libdwfl_file_download (missing, dwfl, false);
      if (fd >= 0)
	{
	  error = __libdwfl_elftab_open (missing->elftab, missing->name, fd,
					 NULL, &download->found);
	  close (fd);
	}
      if (!transient_error (error))
	__atomic_store_n (&download->asked, true, __ATOMIC_RELEASE);
      shared_file_unlock (missing);
      if (transient_error (error))
	return error;
    }

  if (download->found != NULL
      && image_has_build_id (&download->found->contents.image,
			     missing->build_id, missing->build_id_len))
    *foundp = download->found;
  return DWFL_E_NOERROR;
}
