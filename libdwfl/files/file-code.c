/* Read a shared file's machine code.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/file-code.h"

#define NBLOCKS(code) (sizeof (code)->blocks / sizeof (code)->blocks[0])

static const struct code_block *
block_at (struct file_code *code, GElf_Addr addr)
{
  for (size_t i = 0; i < NBLOCKS (code); i++)
    if (addr - code->blocks[i].start < code->blocks[i].size)
      return &code->blocks[i];

  const GElf_Phdr *load = shared_file_load (code->file, addr, PF_X);
  if (load == NULL)
    return NULL;
  struct code_block *block
      = &code->blocks[code->next_block++ % NBLOCKS (code)];
  GElf_Xword into = (addr - load->p_vaddr) & -(GElf_Xword) sizeof block->bytes;
  block->start = load->p_vaddr + into;
  block->size = MIN (sizeof block->bytes, load->p_filesz - into);

  Dwfl_Error error
      = __libdwfl_image_read (&code->file->contents.image, block->bytes,
			      load->p_offset + into, block->size);
  if (error == DWFL_E_NOERROR)
    return block;
  code->error = error;
  block->size = 0;
  return NULL;
}

static size_t
read_code (void *arg, GElf_Addr addr, void *buf, size_t len)
{
  size_t done = 0;
  const struct code_block *block;
  while (done < len && (block = block_at (arg, addr + done)) != NULL)
    {
      size_t into = addr + done - block->start;
      size_t n = MIN (len - done, block->size - into);
      memcpy (buf + done, block->bytes + into, n);
      done += n;
    }
  return done;
}

static bool
no_cfi (void *arg __attribute__ ((unused)),
	GElf_Addr addr __attribute__ ((unused)),
	Ebl_Frame_Rule *rule __attribute__ ((unused)))
{
  return false;
}

void internal_function
__libdwfl_file_code (struct file_code *code, struct dwfl_shared_file *file)
{
  code->code = (Ebl_Code){ read_code, no_cfi, code };
  code->file = file;
  code->error = DWFL_E_NOERROR;
  code->next_block = 0;
  for (size_t i = 0; i < NBLOCKS (code); i++)
    code->blocks[i].start = code->blocks[i].size = 0;
}
