/* Find the file that a process has mapped, and never another.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <inttypes.h>
#include <system.h>
#include "files/debug-file.h"
#include "files/mapping-archive.h"
#include "files/mapping-file.h"
#include "files/mapping-identity.h"
#include "files/module-file.h"
#include "files/proc-paths.h"
#include "files/vdso.h"

struct search
{
  Dwfl *dwfl;
  struct elftab *elftab;
  pid_t task;
  const Dwfl_Mapping *mapping;
  struct wanted wanted;

  struct dwfl_shared_file *file;
  bool not_elf;	    /* The mapped file was found, but is no ELF file.  */
  Dwfl_Error error; /* Only ever a transient one.  */
};

/* What speaks for a file in some place, besides a build ID.  */
enum evidence
{
  BY_INODE,    /* It is where the process had it, if the inode agrees.  */
  BY_IDENTITY, /* Likewise, but only if its device and generation do too.  */
  BY_PLACE,    /* The caller says that it is there.  */
  BY_BUILD_ID, /* Nothing else.  */
};

/* All the try_* functions return true when the search is over.  */

static bool
try_fd (struct search *search, int fd, const char *path,
	enum evidence evidence)
{
  struct wanted *wanted = &search->wanted;
  struct stat st;
  if (fstat (fd, &st) != 0)
    return false;
  if (evidence == BY_IDENTITY)
    evidence = (__libdwfl_is_recorded_inode (wanted, fd, &st) ? BY_INODE
							      : BY_BUILD_ID);
  bool same = (evidence == BY_PLACE
	       || (evidence == BY_INODE
		   && __libdwfl_is_mapped_file (wanted, fd, &st)));
  if (!same && wanted->build_id_len == 0)
    return false;

  struct dwfl_shared_file *file = NULL;
  Dwfl_Error error
      = __libdwfl_elftab_open (search->elftab, wanted->name, fd, path, &file);
  if (error == DWFL_E_BADELF)
    error = __libdwfl_archive_member (search->elftab, wanted->name, fd,
				      search->mapping, &file);
  if (transient_error (error))
    search->error = error;
  search->not_elf = (error == DWFL_E_BADELF && same && evidence == BY_INODE
		     && wanted->build_id_len == 0 && st.st_size > 0
		     && wanted->identity.inode != 0);
  if (file == NULL)
    return search->not_elf || search->error != DWFL_E_NOERROR;

  if (same && evidence == BY_INODE)
    same = !__libdwfl_may_be_overwritten (wanted, &file->contents.image, &st);
  if (wanted->build_id_len > 0)
    {
      bool has_id = image_has_build_id (
	  &file->contents.image, wanted->build_id, wanted->build_id_len);
      /* If this is what a late build ID was read from, and yet not what was
	 mapped, that build ID says nothing.  */
      if (has_id && !same && evidence == BY_INODE && wanted->late
	  && nanoseconds (&st.st_ctim) <= wanted->build_id_time)
	wanted->build_id_len = 0;
      same = has_id && wanted->build_id_len > 0;
    }

  if (same)
    search->file = file;
  else
    __libdwfl_file_unref (file);
  return same;
}

static bool
try_path (struct search *search, const char *root, const char *path,
	  enum evidence evidence)
{
  struct stat st;
  int fd = __libdwfl_open_regular (root, path, &st);
  if (fd < 0)
    {
      search->error = transient_errno ();
      return search->error != DWFL_E_NOERROR;
    }

  char full[SHARED_PATH_MAX];
  snprintf (full, sizeof full, "%s%s", root ?: "", path);

  /* Prefer a path that outlasts the process.  */
  struct stat ours;
  const char *name = search->wanted.name;
  bool plain = (startswith (full, "/proc/") && stat (name, &ours) == 0
		&& same_inode (&ours, &st));
  bool over = try_fd (search, fd, plain ? name : full, evidence);
  close (fd);
  return over;
}

/* A deleted file or a memfd may still be open in the process.  */
static bool
try_descriptors (struct search *search, pid_t pid)
{
  char path[PROC_LINK_SIZE];
  int length = snprintf (path, sizeof path, "/proc/%d/fd/", (int) pid);
  DIR *dir = opendir (path);
  if (dir == NULL)
    {
      search->error = transient_errno ();
      return search->error != DWFL_E_NOERROR;
    }

  /* Compare names, since stat can block on what else may be open.  */
  bool over = false;
  for (struct dirent *entry; !over && (entry = readdir (dir)) != NULL;)
    {
      strcpy (path + length, entry->d_name);
      if (links_to (path, search->wanted.name))
	over = try_path (search, NULL, path, BY_INODE);
    }
  closedir (dir);
  return over;
}

static bool
try_process (struct search *search, pid_t pid)
{
  const Dwfl_Mapping *mapping = search->mapping;
  char path[3 * PROC_ROOT_SIZE];
  const char *name = search->wanted.name;
  if (try_path (search, proc_root (path, pid), name, BY_INODE))
    return true;
  const char *inside = path_from_root (path, name);
  if (inside != name && try_path (search, path, inside, BY_INODE))
    return true;

  /* The process may have moved on, so these need something to check.  */
  if (mapping->inode == 0 && mapping->build_id_len == 0)
    return false;
  snprintf (path, sizeof path, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
	    (int) pid, mapping->start, mapping->end);
  if (try_path (search, NULL, path, BY_INODE))
    return true;
  snprintf (path, sizeof path, "/proc/%d/exe", (int) pid);
  return (try_path (search, NULL, path, BY_INODE)
	  || (is_deleted_name (name) && try_descriptors (search, pid)));
}

/* Try where the user has put another machine's files.  */
static bool
try_given_places (struct search *search)
{
  const Dwfl_Tracker_Options *options = &search->elftab->common->options;
  char name[SHARED_PATH_MAX];
  snprintf (name, sizeof name, "%s", search->wanted.name);
  bool deleted = is_deleted_name (name);
  if (deleted)
    name[strlen (name) - strlen (DELETED_SUFFIX)] = '\0';

  /* What has the name of a deleted file is its successor, as a rule.  */
  enum evidence evidence = deleted ? BY_BUILD_ID : BY_PLACE;
  if ((deleted && try_path (search, NULL, name, BY_BUILD_ID))
      || (options->sysroot != NULL
	  && try_path (search, options->sysroot, name, evidence)))
    return true;

  for (const char *dir = options->search_path, *end; dir != NULL;
       dir = *end == ':' ? end + 1 : NULL)
    {
      char path[SHARED_PATH_MAX];
      end = strchrnul (dir, ':');
      int n = snprintf (path, sizeof path, "%.*s/%s", (int) (end - dir), dir,
			xbasename (name));
      if (end > dir && (size_t) n < sizeof path
	  && try_path (search, NULL, path, evidence))
	return true;
    }
  return false;
}

static bool
try_build_id (struct search *search, const char *root, const char *dir,
	      const char *suffix)
{
  char path[SHARED_PATH_MAX];
  return (dir != NULL
	  && __libdwfl_build_id_path (path, sizeof path, dir,
				      search->wanted.build_id,
				      search->wanted.build_id_len, suffix)
	  && try_path (search, root, path, BY_BUILD_ID));
}

static bool
try_build_id_places (struct search *search)
{
  const Dwfl_Tracker_Options *options = &search->elftab->common->options;
  static const char in_cache[][6] = { "/elf", "/vdso", "" };
  for (size_t i = 0; i < sizeof in_cache / sizeof in_cache[0]; i++)
    if (try_build_id (search, NULL, options->build_id_cache, in_cache[i]))
      return true;

  static const char system[][15] = { "/usr/lib", "/usr/lib/debug" };
  for (size_t i = 0; i < sizeof system / sizeof system[0]; i++)
    if (try_build_id (search, NULL, system[i], "")
	|| (options->sysroot != NULL
	    && try_build_id (search, options->sysroot, system[i], "")))
      return true;
  return false;
}

/* Make a module for MAPPING that is not in its Dwfl's list.  */
static Dwfl_Module *
loose_module (const struct search *search, const Dwfl_Mapping *mapping)
{
  const struct wanted *wanted = &search->wanted;
  Dwfl_Module *mod = __libdwfl_module_new (
      search->dwfl, wanted->name,
      mapping->start - MIN (mapping->offset, mapping->start), mapping->end);
  if (mod == NULL || wanted->build_id_len == 0
      || INTUSE (dwfl_module_report_build_id) (mod, wanted->build_id,
					       wanted->build_id_len, 0)
	     == 0)
    return mod;
  __libdwfl_module_free (mod);
  return NULL;
}

/* A custom find_elf may know places that we do not.  It is given a module that
   lasts only for the question.  */
static bool
try_callback (struct search *search)
{
  const Dwfl_Mapping *mapping = search->mapping;
  const Dwfl_Callbacks *callbacks = search->elftab->common->callbacks;
  if (callbacks->find_elf == NULL
      || callbacks->find_elf == dwfl_process_tracker_find_elf
      || callbacks->find_elf == dwfl_linux_proc_find_elf)
    return false;

  Dwfl_Module *mod = loose_module (search, mapping);
  if (mod == NULL)
    {
      search->error = DWFL_E_NOMEM;
      return true;
    }

  Dwfl_Error error = __libdwfl_module_bind (mod);
  if (transient_error (error))
    search->error = error;
  else if (error == DWFL_E_NOERROR
	   && __libdwfl_file_may_be_wanted (&search->wanted, mod->shared))
    search->file = __libdwfl_file_ref (mod->shared);
  __libdwfl_module_free (mod);
  return search->file != NULL || search->error != DWFL_E_NOERROR;
}

static bool
try_vdso (struct search *search)
{
  const Dwfl_Mapping *mapping = search->mapping;
  struct dwfl_shared_file *file = NULL;
  const struct wanted *wanted = &search->wanted;
  Dwfl_Error error = __libdwfl_vdso (search->elftab, search->dwfl->view->pid,
				     mapping->start, mapping->end, &file);
  if (transient_error (error))
    search->error = error;
  else if (file != NULL
	   && (wanted->build_id_len == 0 || wanted->late
	       || image_has_build_id (&file->contents.image, wanted->build_id,
				      wanted->build_id_len)))
    search->file = file;
  else
    __libdwfl_file_unref (file);
  return search->file != NULL || search->error != DWFL_E_NOERROR;
}

static bool
try_own_places (struct search *search)
{
  const Dwfl_Mapping *mapping = search->mapping;
  if (strcmp (search->wanted.name, VDSO_NAME) == 0)
    return try_vdso (search);

  pid_t pid = search->task;
  if (pid > 0 && try_process (search, pid))
    return true;

  /* What looks like another machine may have been a container on ours.  */
  if (search->wanted.other_machine)
    return try_path (search, NULL, search->wanted.name, BY_IDENTITY);

  /* What a container lacks is not our file of that name.  */
  bool elsewhere = pid > 0 && mapping->inode == 0 && foreign_mounts (pid);
  return try_path (search, NULL, search->wanted.name,
		   elsewhere ? BY_BUILD_ID : BY_INODE);
}

static bool
try_everywhere (struct search *search)
{
  const Dwfl_Mapping *mapping = search->mapping;
  /* With nothing to check a file against, the user's word counts first.  */
  bool blind = mapping->inode == 0 && mapping->build_id_len == 0;
  return ((blind && try_given_places (search)) || try_own_places (search)
	  || ((mapping->flags & DWFL_MAPPING_SPARE_FD)
	      && try_fd (search, mapping->fd, NULL, BY_INODE))
	  || (!blind && try_given_places (search))
	  || try_build_id_places (search) || try_callback (search));
}

Dwfl_Error internal_function
__libdwfl_mapping_file (Dwfl *dwfl, pid_t task, const Dwfl_Mapping *mapping,
			struct dwfl_shared_file **filep)
{
  struct search search = { .dwfl = dwfl,
			   .elftab = dwfl->view->elftab,
			   .task = task,
			   .mapping = mapping };
  __libdwfl_want (&search.wanted, dwfl, mapping);

  bool over = (((mapping->flags & DWFL_MAPPING_FD)
		&& try_fd (&search, mapping->fd, mapping->path, BY_PLACE))
	       || (mapping->path != NULL
		   && try_path (&search, NULL, mapping->path, BY_PLACE)));
  /* Without an inode, another mapping of this name can be of another file.  */
  bool memorable = !over || mapping->inode != 0;
  if (!over)
    {
      *filep = __libdwfl_recall_file (&search.wanted, dwfl);
      if (*filep != NULL)
	return DWFL_E_NOERROR;
      over = try_everywhere (&search);
    }

  *filep = search.file;
  if (search.file != NULL && memorable)
    __libdwfl_elftab_record (search.file, &search.wanted.identity);
  if (over)
    return search.error;
  *filep = __libdwfl_missing_file (&search.wanted, search.elftab);
  return *filep != NULL ? DWFL_E_NOERROR : DWFL_E_NOMEM;
}
