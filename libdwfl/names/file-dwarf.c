/* Open a shared file's DWARF, and the files that it refers to.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "nomem.h"
#include "files/debug-file.h"
#include "files/open-regular.h"
#include "names/file-dwarf.h"

/* How libdw marks a link that it has not yet tried to follow, or, for whole
   files and line tables, has tried in vain.  */
#define MARK ((void *) -1)

/* Whether finding scopes and lines can touch the section called NAME.  */
static bool
is_read (const char *name)
{
  static const char unread[][16]
      = { ".debug_loc", ".debug_mac", ".debug_frame",
	  ".debug_pub", ".debug_gnu", ".debug_names" };
  if (!startswith (name, ".debug_"))
    return (startswith (name, ".zdebug_")
	    || startswith (name, ".gnu.debuglto_")
	    || startswith (name, ".gnu_debugaltlink"));
  for (size_t i = 0; i < sizeof unread / sizeof unread[0]; i++)
    if (startswith (name, unread[i]))
      return false;
  return true;
}

/* libdw starts by decompressing all sections that it knows, and leaves out
   those for which it has no memory.  So do that first for the ones needed.  */
static Dwfl_Error
prepare_section (struct file_image *image, Elf_Scn *scn, const char *name,
		 bool compressed)
{
  bool read = is_read (name);
  if (!read && !(compressed && startswith (name, ".debug_")))
    return DWFL_E_NOERROR;
  Dwfl_Error error = __libdwfl_image_copy_section (image, scn);
  if (error != DWFL_E_NOERROR || !read)
    return error;

  errno = 0;
  if (compressed
	  ? elf_compress (scn, 0, 0) < 0
	  : startswith (name, ".zdebug_") && elf_compress_gnu (scn, 0, 0) < 0)
    return transient_errno ();
  return DWFL_E_NOERROR;
}

static bool
has_dies (const struct file_image *image)
{
  GElf_Shdr shdr;
  return (__libdwfl_image_section (image, ".debug_info", &shdr) != NULL
	  || __libdwfl_image_section (image, ".zdebug_info", &shdr) != NULL);
}

/* Set *DWARF to that of IMAGE, if there is any.  It keeps the bytes alive.  */
static Dwfl_Error
begin_image (struct file_image *image, Dwarf **dwarf)
{
  size_t shstrndx;
  if (elf_getshdrstrndx (image->elf, &shstrndx) != 0)
    return DWFL_E_NOERROR;
  for (Elf_Scn *scn = NULL; (scn = elf_nextscn (image->elf, scn)) != NULL;)
    {
      GElf_Shdr shdr;
      const char *name = NULL;
      if (gelf_getshdr (scn, &shdr) != NULL)
	name = elf_strptr (image->elf, shstrndx, shdr.sh_name);
      Dwfl_Error error = DWFL_E_NOERROR;
      if (name != NULL)
	error = prepare_section (image, scn, name,
				 (shdr.sh_flags & SHF_COMPRESSED) != 0);
      if (error != DWFL_E_NOERROR)
	return transient_error (error) ? error : DWFL_E_NOERROR;
    }

  *dwarf = INTUSE (dwarf_begin_elf) (image->elf, DWARF_C_READ, NULL);
  if (*dwarf == NULL)
    return (INTUSE (dwarf_errno) () == DWARF_E_NOMEM ? DWFL_E_NOMEM
						     : DWFL_E_NOERROR);
  (*dwarf)->free_elf = elf_begin (-1, ELF_C_READ, image->elf) != NULL;
  (*dwarf)->oom_handler = NULL;
  (*dwarf)->alt_dwarf = MARK;
  (*dwarf)->dwp_dwarf = MARK;
  return DWFL_E_NOERROR;
}

/* A search for a file that DWARF refers to.  */
struct search
{
  struct dwfl_shared_file *file;
  const void *build_id; /* What it must have, if the length is not 0.  */
  size_t build_id_len;
  Dwarf *found;
  Dwfl_Error error; /* Only ever a transient one.  */
};

static void
try_in_root (struct search *search, const char *root, const char *path)
{
  if (search->found != NULL || search->error != DWFL_E_NOERROR)
    return;

  struct stat st;
  struct file_image image;
  int fd = __libdwfl_open_regular (root, path, &st);
  Dwfl_Error error = (fd < 0 ? DWFL_E (ERRNO, errno)
			     : __libdwfl_image_open (&image, fd, NULL));
  if (fd >= 0)
    close (fd);
  if (fd >= 0 && error == DWFL_E_NOERROR)
    {
      if (search->build_id_len == 0
	  || image_has_build_id (&image, search->build_id,
				 search->build_id_len))
	error = begin_image (&image, &search->found);
      if (search->found != NULL)
	search->file->contents.part_bytes += image.copied_bytes;
      __libdwfl_image_close (&image);
    }
  if (transient_error (error))
    search->error = error;
}

/* Try NAME with SUFFIX.  If it is relative, it is so to the first DIR_LEN
   bytes of DIR.  */
static void
try_name (struct search *search, const char *dir, size_t dir_len,
	  const char *name, const char *suffix)
{
  char path[SHARED_PATH_MAX];
  bool relative = name[0] != '/' && dir_len > 0;
  if (dir_len >= sizeof path
      || (size_t) snprintf (path, sizeof path, "%.*s%s%s%s",
			    relative ? (int) dir_len : 0, dir,
			    relative ? "/" : "", name, suffix)
	     >= sizeof path)
    return;

  const char *sysroot = search->file->common->options.sysroot;
  if (sysroot != NULL)
    try_in_root (search, sysroot, path);
  try_in_root (search, NULL, path);
}

static void
try_beside (struct search *search, const char *path, const char *name)
{
  try_name (search, path, xbasename (path) - path, name, "");
}

static Dwfl_Error
open_alt (struct file_dwarf *dwarf, struct dwfl_shared_file *file)
{
  struct search search = { .file = file };
  const char *name;
  ssize_t len = INTUSE (dwelf_dwarf_gnu_debugaltlink) (dwarf->dwarf, &name,
						       &search.build_id);
  if (len <= 0)
    return DWFL_E_NOERROR;
  search.build_id_len = len;

  char path[SHARED_PATH_MAX];
  if (__libdwfl_build_id_path (path, sizeof path, "/usr/lib/debug",
			       search.build_id, len, ".debug"))
    try_name (&search, "", 0, path, "");
  try_beside (&search, dwarf->path, name);
  if (search.found != NULL)
    dwarf->dwarf->alt_dwarf = dwarf->alt = search.found;
  return search.error;
}

Dwfl_Error internal_function
__libdwfl_dwarf_open (struct file_dwarf *dwarf, Dwfl_Module *mod)
{
  struct dwfl_shared_file *file = mod->shared;
  struct file_image *image = &file->contents.image;
  if (!has_dies (image))
    {
      Dwfl_Error error = __libdwfl_file_debug (mod, true, &image);
      if (error != DWFL_E_NOERROR || image == NULL || !has_dies (image))
	return error;
    }

  /* A path through /proc may have died with its process.  */
  dwarf->path = (image->path != NULL && !startswith (image->path, "/proc/")
		     ? image->path
		     : file->name);
  Dwfl_Error error = begin_image (image, &dwarf->dwarf);
  return dwarf->dwarf != NULL ? open_alt (dwarf, file) : error;
}

void internal_function
__libdwfl_dwarf_close (struct file_dwarf *dwarf)
{
  INTUSE (dwarf_end) (dwarf->dwarf);
  INTUSE (dwarf_end) (dwarf->alt);
  INTUSE (dwarf_end) (dwarf->package);
}

/* Make SPLIT, which may be NULL, the other half of SKELETON, if it is.  */
static Dwfl_Error
link_split (Dwarf_CU *skeleton, Dwarf_CU *split)
{
  if (split == NULL || split->unit_type != DW_UT_split_compile
      || split->unit_id8 != skeleton->unit_id8)
    return DWFL_E_NOERROR;
  if (eu_tsearch (split->dbg, &skeleton->dbg->split_tree, __libdw_finddbg_cb)
      == NULL)
    return DWFL_E_NOMEM;
  __libdw_link_skel_split (skeleton, split);
  return DWFL_E_NOERROR;
}

static Dwfl_Error
split_from_package (struct file_dwarf *dwarf, struct dwfl_shared_file *file,
		    Dwarf_CU *unit)
{
  if (!dwarf->looked_for_package)
    {
      struct search search = { .file = file };
      try_name (&search, "", 0, dwarf->path, ".dwp");
      try_name (&search, "", 0, file->name, ".dwp");
      if (search.error != DWFL_E_NOERROR)
	return search.error;
      dwarf->looked_for_package = true;
      if (search.found != NULL)
	dwarf->dwarf->dwp_dwarf = dwarf->package = search.found;
    }
  if (dwarf->package == NULL)
    return DWFL_E_NOERROR;
  unsigned int nomem_count = __libdw_nomem_count ();
  Dwarf_CU *split = __libdw_dwp_findcu_id (dwarf->package, unit->unit_id8);
  return (__libdw_nomem_count () != nomem_count ? DWFL_E_NOMEM
						: link_split (unit, split));
}

static const char *
unit_string (Dwarf_CU *unit, unsigned int name)
{
  Dwarf_Attribute attr;
  return INTUSE (dwarf_formstring) (
      INTUSE (dwarf_attr) (&CUDIE (unit), name, &attr));
}

static Dwfl_Error
split_from_dwo (struct file_dwarf *dwarf, struct dwfl_shared_file *file,
		Dwarf_CU *unit)
{
  const char *dir = unit_string (unit, DW_AT_comp_dir) ?: "";
  const char *name = (unit_string (unit, DW_AT_dwo_name)
			  ?: unit_string (unit, DW_AT_GNU_dwo_name));
  if (name == NULL)
    return DWFL_E_NOERROR;

  struct search search = { .file = file };
  try_name (&search, dir, strlen (dir), name, "");
  try_beside (&search, dwarf->path, xbasename (name));

  unsigned int nomem_count = __libdw_nomem_count ();
  Dwarf_CU *split = NULL;
  while (search.found != NULL && search.error == DWFL_E_NOERROR
	 && unit->split == MARK
	 && (INTUSE (dwarf_get_units) (search.found, split, &split, NULL, NULL,
				       NULL, NULL)
	     == 0))
    search.error = link_split (unit, split);
  if (unit->split == MARK)
    INTUSE (dwarf_end) (search.found);
  return __libdw_nomem_count () != nomem_count ? DWFL_E_NOMEM : search.error;
}

Dwfl_Error internal_function
__libdwfl_dwarf_split (struct file_dwarf *dwarf, struct dwfl_shared_file *file,
		       Dwarf_CU *unit)
{
  Dwfl_Error error = DWFL_E_NOERROR;
  if (unit->unit_type == DW_UT_skeleton && unit->split == MARK)
    {
      error = split_from_package (dwarf, file, unit);
      if (error == DWFL_E_NOERROR && unit->split == MARK)
	error = split_from_dwo (dwarf, file, unit);
    }
  if (error == DWFL_E_NOERROR && unit->split == MARK)
    unit->split = NULL;
  return error;
}

void internal_function
__libdwfl_dwarf_retry_lines (Dwarf_CU *unit)
{
  if (unit->lines == MARK)
    unit->lines = NULL;
  if (unit->files == MARK)
    unit->files = NULL;
}
