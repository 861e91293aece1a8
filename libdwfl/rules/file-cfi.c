/* Load the call frame information of a shared file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/debug-file.h"
#include "rules/file-cfi.h"

struct file_cfi
{
  bool tried_eh, tried_debug;
  Dwarf_CFI *eh;
  Dwarf_CFI *debug; /* It ends with its Dwarf.  */
  struct stand_in stand_in;
};

static void
destroy (void *part)
{
  struct file_cfi *cfi = part;
  INTUSE (dwarf_cfi_end) (cfi->eh);
  if (cfi->debug != NULL)
    INTUSE (dwarf_end) (cfi->debug->dbg);
}

static const struct file_part_kind file_cfi_kind
    = { .size = sizeof (struct file_cfi), .destroy = destroy };

/* Without section headers, .eh_frame is known only to be in the segment of its
   header.  */
static Dwfl_Error
copy_by_segments (struct dwfl_shared_file *file, GElf_Off *end)
{
  GElf_Phdr phdr;
  for (int i = 0; gelf_getphdr (file->contents.image.elf, i, &phdr) != NULL;
       i++)
    if (phdr.p_type == PT_GNU_EH_FRAME)
      {
	const GElf_Phdr *load = shared_file_load (file, phdr.p_vaddr, 0);
	if (load == NULL)
	  return DWFL_E_BADELF;
	*end = load->p_offset + load->p_filesz;
	return (__libdwfl_image_copy_range (&file->contents.image,
					    phdr.p_offset, phdr.p_filesz)
		    ?: __libdwfl_image_copy_range (&file->contents.image,
						   load->p_offset,
						   load->p_filesz));
      }
  return DWFL_E_NOERROR;
}

/* Copy in each section that dwarf_getcfi_elf may pick.  */
static Dwfl_Error
copy_by_sections (struct file_image *image, bool *found)
{
  size_t shstrndx;
  Dwfl_Error error = DWFL_E_NOERROR;
  if (elf_getshdrstrndx (image->elf, &shstrndx) != 0)
    return DWFL_E_BADELF;
  for (Elf_Scn *scn = NULL; error == DWFL_E_NOERROR
			    && (scn = elf_nextscn (image->elf, scn)) != NULL;)
    {
      GElf_Shdr shdr;
      const char *name
	  = (gelf_getshdr (scn, &shdr) == NULL
		 ? NULL
		 : elf_strptr (image->elf, shstrndx, shdr.sh_name));
      if (name != NULL && startswith (name, ".eh_frame"))
	{
	  *found |= strcmp (name, ".eh_frame") == 0;
	  error = __libdwfl_image_copy_section (image, scn);
	}
    }
  return error;
}

static Dwfl_Error
load_eh_frame (struct dwfl_shared_file *file, Dwarf_CFI **cfip)
{
  struct file_image *image = &file->contents.image;
  bool has_section = false;
  GElf_Off end = 0;
  Dwfl_Error error = copy_by_sections (image, &has_section);
  if (error == DWFL_E_NOERROR && !has_section)
    error = copy_by_segments (file, &end);
  if (error != DWFL_E_NOERROR)
    return error;

  errno = 0;
  Dwarf_CFI *cfi = INTUSE (dwarf_getcfi_elf) (image->elf);
  if (cfi == NULL)
    return transient_errno ();

  *cfip = cfi;
  if (has_section)
    return DWFL_E_NOERROR;

  /* libdw takes the data to reach the end of the file.  */
  Elf_Data *data = &cfi->data->d;
  GElf_Off start = (char *) data->d_buf - image->bytes;
  data->d_size = start < end ? MIN (data->d_size, end - start) : 0;
  return __libdwfl_image_copy_range (image, start, data->d_size);
}

/* Get the contents of IMAGE's .debug_frame, if it has one.  */
static Dwfl_Error
debug_frame_data (struct file_image *image, Elf_Data **datap)
{
  GElf_Shdr shdr;
  Elf_Scn *scn = __libdwfl_image_section (image, ".debug_frame", &shdr);
  bool gnu = scn == NULL;
  if (gnu)
    scn = __libdwfl_image_section (image, ".zdebug_frame", &shdr);
  if (scn == NULL)
    return DWFL_E_NOERROR;
  Dwfl_Error error = __libdwfl_image_copy_section (image, scn);
  if (error != DWFL_E_NOERROR)
    return error;

  int result = 0;
  errno = 0;
  if (shdr.sh_flags & SHF_COMPRESSED)
    result = elf_compress (scn, 0, 0);
  else if (gnu && dwelf_scn_gnu_compressed_size (scn) >= 0)
    result = elf_compress_gnu (scn, 0, 0);

  if (result >= 0)
    *datap = elf_getdata (scn, NULL);
  return *datap == NULL ? transient_errno () : DWFL_E_NOERROR;
}

/* Return the CFI of DATA, FILE's .debug_frame, or NULL for lack of memory.  */
static Dwarf_CFI *
begin_debug_frame (struct dwfl_shared_file *file, struct file_cfi *own,
		   Elf_Data *data)
{
  /* dwarf_begin_elf would need every debug section of a file copied in, and
     would decompress them all.  */
  own->stand_in = (struct stand_in) STAND_IN (".debug_frame");
  Elf *elf = elf_memory ((char *) &own->stand_in, sizeof own->stand_in);
  Dwarf *dwarf = elf != NULL
		     ? INTUSE (dwarf_begin_elf) (elf, DWARF_C_READ, NULL)
		     : NULL;
  if (dwarf == NULL)
    {
      elf_end (elf);
      return NULL;
    }

  dwarf->free_elf = true;
  dwarf->oom_handler = NULL;
  dwarf->sectiondata[IDX_debug_frame] = data;
  dwarf->other_byte_order = file->ehdr.e_ident[EI_DATA] != HOST_ELFDATA;

  /* dwarf_getcfi cannot fail, so see to it that its memory is there.  */
  if (libdw_typed_alloc (dwarf, Dwarf_CFI) == NULL)
    {
      INTUSE (dwarf_end) (dwarf);
      return NULL;
    }
  libdw_typed_unalloc (dwarf, Dwarf_CFI);

  Dwarf_CFI *cfi = INTUSE (dwarf_getcfi) (dwarf);
  cfi->e_ident = file->ehdr.e_ident;
  cfi->e_machine = file->ehdr.e_machine;
  file->contents.part_bytes += data->d_size;
  return cfi;
}

static Dwfl_Error
load_debug_frame (Dwfl_Module *mod, struct file_cfi *own)
{
  struct dwfl_shared_file *file = mod->shared;
  struct file_image *debug = NULL;
  Elf_Data *data = NULL;
  Dwfl_Error error = debug_frame_data (&file->contents.image, &data);
  if (error == DWFL_E_NOERROR && data == NULL)
    error = __libdwfl_file_debug (
	mod, tracker_flag (file->common, DWFL_TRACKER_DEBUGINFOD), &debug);
  if (error == DWFL_E_NOERROR && debug != NULL)
    error = debug_frame_data (debug, &data);
  if (data == NULL || data->d_buf == NULL || own->debug != NULL)
    return error;

  own->debug = begin_debug_frame (file, own, data);
  return own->debug != NULL ? DWFL_E_NOERROR : DWFL_E_NOMEM;
}

/* Store in *CFIP the file's CFI from SOURCE, or NULL if it has none.  */
static Dwfl_Error
get_cfi (Dwfl_Module *mod, Dwfl_Unwound_Source source, Dwarf_CFI **cfip)
{
  struct dwfl_shared_file *file = mod->shared;
  struct file_cfi *own = __libdwfl_file_part (file, &file_cfi_kind);
  if (own == NULL)
    return DWFL_E_NOMEM;

  bool eh = source == DWFL_UNWOUND_EH_CFI;
  bool *tried = eh ? &own->tried_eh : &own->tried_debug;
  Dwarf_CFI **slot = eh ? &own->eh : &own->debug;
  if (!*tried)
    {
      Dwfl_Error error
	  = eh ? load_eh_frame (file, slot) : load_debug_frame (mod, own);
      if (error != DWFL_E_NOERROR && eh)
	{
	  INTUSE (dwarf_cfi_end) (*slot);
	  *slot = NULL;
	}
      if (transient_error (error) || (eh && error == DWFL_E_FILE_CHANGED))
	return error;
      *tried = true;
    }

  /* Left to open it, libdw would go on without the ABI's rules on failure.  */
  *cfip = *slot;
  if (*cfip != NULL && (*cfip)->ebl == NULL
      && ((*cfip)->ebl = ebl_openbackend (file->contents.image.elf)) == NULL)
    return DWFL_E_NOMEM;
  return DWFL_E_NOERROR;
}

Dwfl_Error internal_function
__libdwfl_file_fde (Dwfl_Module *mod, Dwfl_Unwound_Source source,
		    GElf_Addr addr, struct dwarf_fde *buffer, Dwarf_CFI **cfip,
		    struct dwarf_fde **fdep)
{
  *fdep = NULL;
  Dwfl_Error error = get_cfi (mod, source, cfip);
  if (error != DWFL_E_NOERROR || *cfip == NULL)
    return error;

  errno = 0;
  struct dwarf_fde *fde = __libdw_peek_fde (*cfip, addr, buffer);
  if (errno == ENOMEM)
    {
      /* A linear search would go on after the entry that it has lost.  */
      (*cfip)->next_offset = 0;
      if (fde == NULL)
	return DWFL_E_NOMEM;
    }
  /* Linkers move the FDEs of code that they discard to address 0.  */
  if (fde != NULL && addr >= fde->start && addr < fde->end
      && (fde->start != 0 || source != DWFL_UNWOUND_DWARF_CFI))
    *fdep = fde;
  return DWFL_E_NOERROR;
}
