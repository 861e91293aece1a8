/* Find the separate debug file of a shared file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <fcntl.h>
#include <system.h>
#include "files/debug-file.h"
#include "files/file-download.h"
#include "files/file-view.h"
#include "files/proc-paths.h"

/* The standard callbacks block on a FIFO, know nothing of containers and may
   use the network.  So in their place we search the same paths ourselves.  */
struct debug_file
{
  struct file_image image; /* With no Elf unless one was found.  */
  bool looked;
  bool asked_servers;
};

static void
destroy (void *part)
{
  __libdwfl_image_close (&((struct debug_file *) part)->image);
}

static size_t
held_bytes (const void *part)
{
  return ((const struct debug_file *) part)->image.copied_bytes;
}

static const struct file_part_kind debug_file_kind
    = { sizeof (struct debug_file), destroy, held_bytes };

struct search
{
  struct dwfl_shared_file *file;
  struct file_image *found;
  const char *debuglink; /* Or NULL.  */
  GElf_Word crc;
  const char *root;
  Dwfl_Error error; /* Only ever a transient one.  */
};

bool internal_function
__libdwfl_build_id_path (char *buffer, size_t size, const char *dir,
			 const unsigned char *id, size_t len,
			 const char *suffix)
{
  if (len < 2 || len > size
      || strlen (dir) + sizeof "/.build-id//" + 2 * len + strlen (suffix)
	     > size)
    return false;

  char *p = stpcpy (stpcpy (buffer, dir), "/.build-id/");
  for (size_t i = 0; i < len; i++)
    {
      *p++ = "0123456789abcdef"[id[i] >> 4];
      *p++ = "0123456789abcdef"[id[i] & 15];
      if (i == 0)
	*p++ = '/';
    }
  strcpy (p, suffix);
  return true;
}

static bool
has_crc (int fd, const struct stat *st, GElf_Word crc)
{
  if ((uint64_t) st->st_size > file_allowance (st))
    return false;

  unsigned char buffer[8192];
  uint32_t sum = 0;
  ssize_t n;
  for (off_t at = 0; at < st->st_size; at += n)
    {
      n = pread_retry (fd, buffer, sizeof buffer, at);
      if (n <= 0)
	return false;
      sum = __libdwfl_crc32 (sum, buffer, n);
    }
  return sum == crc;
}

/* Take FD, which this closes, as the debug file if it is that, or if it is
   TRUSTED to be.  Return true if the search is over.  */
static bool
try_fd (struct search *search, int fd, const char *path, bool trusted)
{
  struct dwfl_shared_file *file = search->file;
  struct file_image image;
  Dwfl_Error error = __libdwfl_image_open (&image, fd, path);
  bool right = (error == DWFL_E_NOERROR
		&& (trusted
		    || (!same_inode (&image.st, &file->contents.image.st)
			&& (file->build_id_len > 0
				? image_has_build_id (&image, file->build_id,
						      file->build_id_len)
				: has_crc (fd, &image.st, search->crc)))));
  close (fd);

  if (right)
    *search->found = image;
  else
    __libdwfl_image_close (&image);
  if (transient_error (error))
    search->error = error;
  return right || search->error != DWFL_E_NOERROR;
}

static bool
try_path (struct search *search, const char *path)
{
  struct stat st;
  int fd = __libdwfl_open_regular (search->root, path, &st);
  if (fd >= 0)
    {
      char full[SHARED_PATH_MAX];
      snprintf (full, sizeof full, "%s%s", search->root ?: "", path);
      return try_fd (search, fd, full, false);
    }
  search->error = transient_errno ();
  return search->error != DWFL_E_NOERROR;
}

static bool
try_build_id (struct search *search, const char *dir, const char *suffix)
{
  char path[SHARED_PATH_MAX];
  return (__libdwfl_build_id_path (path, sizeof path, dir,
				   search->file->build_id,
				   search->file->build_id_len, suffix)
	  && try_path (search, path));
}

/* Try the debug link in the directory made of the first A_LEN bytes of A and
   the first B_LEN of B.  */
static bool
try_link (struct search *search, const char *a, int a_len, const char *b,
	  int b_len)
{
  char path[SHARED_PATH_MAX];
  int n = snprintf (path, sizeof path, "%.*s/%.*s/%s%s", a_len, a, b_len, b,
		    search->debuglink ?: xbasename (search->file->name),
		    search->debuglink != NULL ? "" : ".debug");
  return (size_t) n < sizeof path && try_path (search, path);
}

/* Search PLACES, which is a debuginfo_path, for the file at MAIN_PATH.  */
static bool
try_places (struct search *search, const char *places, const char *main_path)
{
  int dir_len = MAX (xbasename (main_path) - main_path - 1, 0);
  if (main_path[0] != '/' && dir_len == 0)
    {
      main_path = ".";
      dir_len = 1;
    }

  for (const char *place = places, *end;; place = end + 1)
    {
      place += strspn (place, "+-");
      end = strchrnul (place, ':');
      int len = end - place;
      if (*place != '/')
	{
	  if (try_link (search, main_path, dir_len, place, len))
	    return true;
	}
      else
	{
	  char dir[SHARED_PATH_MAX];
	  snprintf (dir, sizeof dir, "%.*s", len, place);
	  if (try_build_id (search, dir, ".debug"))
	    return true;
	  /* Under PLACE, try the file's directory and each tail of it.  */
	  for (int i = 0; i <= dir_len; i++)
	    if (main_path[i] == '/'
		&& try_link (search, place, len, main_path + i, dir_len - i))
	      return true;
	}
      if (*end == '\0')
	return false;
    }
}

static void
search_locally (struct search *search, const Dwfl *dwfl)
{
  struct dwfl_shared_file *file = search->file;
  const Dwfl_Tracker_Options *options = &file->common->options;
  char **configured = file->common->callbacks->debuginfo_path;
  const char *places
      = (configured != NULL ? *configured : NULL) ?: DEFAULT_DEBUGINFO_PATH;
  if (file->build_id_len == 0 && search->debuglink == NULL)
    return;

  /* Whatever is found is checked, so no place can give a wrong file.  */
  if (try_places (search, places, file->name)
      || (file->contents.image.path != NULL
	  && strcmp (file->contents.image.path, file->name) != 0
	  && !startswith (file->contents.image.path, "/proc/")
	  && try_places (search, places, file->contents.image.path))
      || (options->build_id_cache != NULL
	  && try_build_id (search, options->build_id_cache, "/debug")))
    return;

  for (const char *dir = options->search_path, *end; dir != NULL;
       dir = *end == ':' ? end + 1 : NULL)
    {
      end = strchrnul (dir, ':');
      if (end > dir && try_link (search, dir, end - dir, "", 0))
	return;
    }

  char root[PROC_ROOT_SIZE];
  pid_t pid = live_pid (dwfl);
  const char *roots[] = { options->sysroot ?: dwfl->sysroot,
			  pid > 0 ? proc_root (root, pid) : NULL };
  for (size_t i = 0; i < sizeof roots / sizeof roots[0]; i++)
    if ((search->root = roots[i]) != NULL
	&& try_places (search, places, file->name))
      return;
}

static void
ask_callback (struct search *search, Dwfl_Module *mod)
{
  __libdwfl_getelf (mod);
  if (mod->main.elf == NULL)
    {
      if (transient_error (mod->elferr))
	search->error = mod->elferr;
      return;
    }

  /* The callback is asked once for a module, so it may have answered.  */
  if (mod->debug.elf != NULL)
    {
      if (mod->debug.elf == mod->main.elf || mod->debug.fd < 0)
	return;
      int fd = fcntl (mod->debug.fd, F_DUPFD_CLOEXEC, 0);
      if (fd >= 0)
	try_fd (search, fd, mod->debug.name, true);
      else
	search->error = transient_errno ();
      return;
    }

  char *path = NULL;
  const Dwfl_Callbacks *callbacks = mod->dwfl->callbacks;
  errno = 0;
  int fd = callbacks->find_debuginfo (MODCB_ARGS (mod), mod->main.name,
				      search->debuglink, search->crc, &path);
  if (fd < 0)
    search->error = transient_errno ();

  /* The standard callbacks leave their Elf in the module.  */
  elf_end (mod->debug.elf);
  mod->debug.elf = NULL;
  mod->debug.valid = false;

  struct stat st;
  if (fd < 0 && path != NULL)
    {
      fd = __libdwfl_open_regular (NULL, path, &st);
      search->error = fd < 0 ? transient_errno () : DWFL_E_NOERROR;
    }
  if (fd >= 0)
    try_fd (search, fd, path, true);
  free (path);
}

static Dwfl_Error
find_debug (Dwfl_Module *mod, bool remote, struct debug_file *debug)
{
  struct dwfl_shared_file *file = mod->shared;
  const Dwfl_Callbacks *callbacks = mod->dwfl->callbacks;
  if (debug->image.elf != NULL || callbacks->find_debuginfo == NULL)
    return DWFL_E_NOERROR;
  bool standard
      = (callbacks->find_debuginfo == dwfl_standard_find_debuginfo
	 || callbacks->find_debuginfo == dwfl_build_id_find_debuginfo);

  struct search search = { .file = file, .found = &debug->image };
  if (!debug->looked)
    {
      GElf_Shdr shdr;
      Elf_Scn *scn = __libdwfl_image_section (&file->contents.image,
					      ".gnu_debuglink", &shdr);
      Dwfl_Error error
	  = __libdwfl_image_copy_section (&file->contents.image, scn);
      if (transient_error (error))
	return error;
      if (scn != NULL && error == DWFL_E_NOERROR)
	search.debuglink = INTUSE (dwelf_elf_gnu_debuglink) (
	    file->contents.image.elf, &search.crc);

      /* Set first, since a callback may well ask for a symbol.  */
      debug->looked = true;
      if (standard)
	search_locally (&search, mod->dwfl);
      else
	ask_callback (&search, mod);
      debug->looked = search.error == DWFL_E_NOERROR;
    }

  if (standard && remote && debug->looked && debug->image.elf == NULL
      && !debug->asked_servers)
    {
      int fd = __libdwfl_file_download (file, mod->dwfl, true);
      if (fd >= 0)
	try_fd (&search, fd, NULL, false);
      debug->asked_servers = search.error == DWFL_E_NOERROR;
    }
  return search.error;
}

Dwfl_Error internal_function
__libdwfl_file_debug (Dwfl_Module *mod, bool remote,
		      struct file_image **imagep)
{
  struct debug_file *debug
      = __libdwfl_file_part (mod->shared, &debug_file_kind);
  Dwfl_Error error
      = debug != NULL ? find_debug (mod, remote, debug) : DWFL_E_NOMEM;
  *imagep = debug != NULL && debug->image.elf != NULL ? &debug->image : NULL;
  return error;
}
