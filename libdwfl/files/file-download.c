/* Ask debuginfod servers for a shared file, or for its debug file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <time.h>
#include <system.h>
#include "files/elftab.h"
#include "files/file-download.h"
#include "files/open-regular.h"

/* Open KIND of FILE in the cache that is BELOW the directory that the
   environment's VARIABLE names.  */
static int
open_in_cache (const struct dwfl_shared_file *file, const char *kind,
	       const char *variable, const char *below)
{
  char path[SHARED_PATH_MAX];
  const char *directory = getenv (variable) ?: "";
  if (*directory == '\0'
      || (strlen (directory) + strlen (below) + 2 * file->build_id_len
	      + strlen (kind) + sizeof "//"
	  > sizeof path))
    return -1;

  char *end = path + sprintf (path, "%s%s/", directory, below);
  for (size_t i = 0; i < file->build_id_len; i++)
    end += sprintf (end, "%02x", file->build_id[i]);
  sprintf (end, "/%s", kind);
  struct stat st;
  return __libdwfl_open_regular (NULL, path, &st);
}

/* libdebuginfod cannot be asked for its cache alone, so look where
   debuginfod-client-config(7) says that it is.  */
static int
open_cached (const struct dwfl_shared_file *file, bool debug)
{
  const char *kind = debug ? "debuginfo" : "executable";
  if (*(getenv ("DEBUGINFOD_CACHE_PATH") ?: "") != '\0')
    return open_in_cache (file, kind, "DEBUGINFOD_CACHE_PATH", "");
  int fd = open_in_cache (file, kind, "HOME", "/.debuginfod_client_cache");
  if (fd < 0)
    fd = open_in_cache (file, kind, "XDG_CACHE_HOME", "/debuginfod_client");
  if (fd < 0)
    fd = open_in_cache (file, kind, "HOME", "/.cache/debuginfod_client");
  return fd;
}

#ifdef ENABLE_LIBDEBUGINFOD
/* After the only server has failed to answer, leave it alone this many
   seconds, so that each file does not wait for the same timeout.  Of several
   we cannot tell which it was, and the others may have the next file.  */
# define DEBUGINFOD_PAUSE 300

static bool
is_one_word (const char *urls)
{
  urls = strchrnul (urls + strspn (urls, " "), ' ');
  return urls[strspn (urls, " ")] == '\0';
}

static int
ask_servers (struct dwfl_shared_file *file, Dwfl *dwfl, bool debug,
	     const char *urls)
{
  int64_t *down_until = &file->common->debuginfod_down_until;
  if (time (NULL) < __atomic_load_n (down_until, __ATOMIC_RELAXED))
    return -1;

  /* A client holds descriptors, so keep none that the caller did not make.  */
  bool had_client = dwfl->debuginfod != NULL;
  int fd = (debug ? __libdwfl_debuginfod_find_debuginfo
		  : __libdwfl_debuginfod_find_executable) (
      dwfl, file->build_id, file->build_id_len);
  if (!had_client)
    {
      __libdwfl_debuginfod_end (dwfl->debuginfod);
      dwfl->debuginfod = NULL;
    }

  if ((fd == -ETIME || fd == -ETIMEDOUT || fd == -ECONNREFUSED
       || fd == -EHOSTUNREACH || fd == -ECONNRESET)
      && is_one_word (urls))
    __atomic_store_n (down_until, time (NULL) + DEBUGINFOD_PAUSE,
		      __ATOMIC_RELAXED);
  return fd;
}
#else
# define ask_servers(file, dwfl, debug, urls) ((void) (dwfl), -1)
#endif

int internal_function
__libdwfl_file_download (struct dwfl_shared_file *file, Dwfl *dwfl, bool debug)
{
  const char *urls = getenv ("DEBUGINFOD_URLS") ?: "";
  if (file->build_id_len == 0 || *urls == '\0')
    return -1;

  const struct tracker_common *common = file->common;
  int fd = open_cached (file, debug);
  if (fd < 0 && common->downloader != NULL)
    fd = common->downloader (file->name, file->build_id, file->build_id_len,
			     debug, common->downloader_arg);
  else if (fd < 0)
    fd = ask_servers (file, dwfl, debug, urls);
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
