/* Find the Go runtime's table of functions in a shared file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/file-go.h"

/* Which word of a "moduledata" is the address of its code.  */
#define MODULE_TEXT 22

struct file_go
{
  bool looked;
  struct go_table table; /* With no bytes if there is none.  */
};

static const struct file_part_kind file_go_kind
    = { .size = sizeof (struct file_go) };

/* Return the section that holds IMAGE's table, if it is a Go program.  */
static Elf_Scn *
table_section (const struct file_image *image, GElf_Shdr *shdr)
{
  if (__libdwfl_image_section (image, ".go.buildinfo", shdr) == NULL)
    return NULL;
  /* In a PIE, the system's linker merges it with other data.  */
  return (__libdwfl_image_section (image, ".gopclntab", shdr)
	      ?: __libdwfl_image_section (image, ".data.rel.ro.gopclntab", shdr)
	      ?: __libdwfl_image_section (image, ".data.rel.ro", shdr));
}

/* Since Go 1.26 the address of the code is not in TABLE, which is at ADDR, but
   in the runtime's "moduledata".  That starts with ADDR.  */
static Dwfl_Error
read_module (struct file_image *image, GElf_Addr addr, struct go_table *table)
{
  unsigned char module[(MODULE_TEXT + 1) * sizeof (uint64_t)];
  GElf_Shdr shdr;
  if (__libdwfl_image_section (image, ".go.module", &shdr) == NULL)
    return DWFL_E_NOERROR;
  Dwfl_Error error
      = __libdwfl_image_read (image, module, shdr.sh_offset, sizeof module);
  if (error == DWFL_E_NOERROR && go_load (module, table->word) == addr)
    table->text = go_load (module + MODULE_TEXT * table->word, table->word);
  return error;
}

static Dwfl_Error
find_table (struct dwfl_shared_file *file, struct go_table *table)
{
  struct file_image *image = &file->contents.image;
  GElf_Shdr shdr;
  if (table_section (image, &shdr) == NULL || shdr.sh_offset > image->size
      || shdr.sh_size > image->size - shdr.sh_offset)
    return DWFL_E_NOERROR;
  Dwfl_Error error
      = __libdwfl_image_copy_range (image, shdr.sh_offset, shdr.sh_size);
  if (error != DWFL_E_NOERROR)
    return error;

  const unsigned char *bytes = (unsigned char *) image->bytes + shdr.sh_offset;
  size_t at = 0;
  while (!__libdwfl_go_table (table, bytes + at, shdr.sh_size - at))
    if ((at += 4) >= shdr.sh_size)
      return DWFL_E_NOERROR;

  if (table->text == 0)
    error = read_module (image, shdr.sh_addr + at, table);
  /* In a PIE, lld leaves addresses to the dynamic linker.  */
  if (table->text == 0 || shared_file_load (file, table->text, PF_X) == NULL)
    table->bytes = NULL;
  return error;
}

Dwfl_Error internal_function
__libdwfl_file_go_function (struct dwfl_shared_file *file, GElf_Addr addr,
			    struct go_function *function)
{
  *function = (struct go_function){ .frame_size = -1 };
  struct file_go *go = __libdwfl_file_part (file, &file_go_kind);
  if (go == NULL)
    return DWFL_E_NOMEM;

  if (!go->looked)
    {
      struct go_table table = { .bytes = NULL };
      Dwfl_Error error = find_table (file, &table);
      if (transient_error (error))
	return error;
      *go = (struct file_go){ true, table };
    }

  if (go->table.bytes != NULL)
    *function = __libdwfl_go_lookup (&go->table, addr);
  return DWFL_E_NOERROR;
}
