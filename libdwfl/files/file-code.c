/* Read a shared file's machine code.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/file-code.h"

/* Code is not copied into the image, where it would stay: a rule is made only
   once, and a large program would fill the memory.  But each read takes system
   calls, so a file keeps the blocks that were read last.  */
#define BLOCK_SIZE 4096
#define MAX_BLOCKS 1024

struct code_block
{
  GElf_Addr start;
  size_t size;
  unsigned char bytes[BLOCK_SIZE];
};

struct code_blocks
{
  size_t count;
  struct code_block **slots; /* By address.  */
};

static void
destroy (void *part)
{
  struct code_blocks *blocks = part;
  for (size_t i = 0; i < blocks->count; i++)
    free (blocks->slots[i]);
  free (blocks->slots);
}

static const struct file_part_kind code_blocks_kind
    = { .size = sizeof (struct code_blocks), .destroy = destroy };

/* Return the block in FILE's slot for ADDR, or NULL for lack of memory.  */
static struct code_block *
block_for (struct dwfl_shared_file *file, GElf_Addr addr)
{
  struct code_blocks *blocks = __libdwfl_file_part (file, &code_blocks_kind);
  if (blocks == NULL)
    return NULL;
  if (blocks->count == 0)
    {
      uint32_t count
	  = MIN (file->contents.image.size / BLOCK_SIZE + 1, MAX_BLOCKS);
      if ((blocks->slots = calloc (count, sizeof (void *))) == NULL)
	return NULL;
      blocks->count = count;
      file->contents.part_bytes += count * sizeof (void *);
    }

  struct code_block **slot = &blocks->slots[addr / BLOCK_SIZE % blocks->count];
  if (*slot == NULL && (*slot = malloc (sizeof **slot)) != NULL)
    {
      (*slot)->start = (*slot)->size = 0;
      file->contents.part_bytes += sizeof **slot;
    }
  return *slot;
}

static const struct code_block *
block_at (struct file_code *code, GElf_Addr addr)
{
  const GElf_Phdr *load = shared_file_load (code->file, addr, PF_X);
  if (load == NULL)
    return NULL;
  struct code_block *block = block_for (code->file, addr);
  if (block == NULL)
    {
      code->error = DWFL_E_NOMEM;
      return NULL;
    }
  if (addr - block->start < block->size)
    return block;

  block->start = MAX (addr - addr % BLOCK_SIZE, load->p_vaddr);
  GElf_Xword into = block->start - load->p_vaddr;
  block->size
      = MIN (BLOCK_SIZE - block->start % BLOCK_SIZE, load->p_filesz - into);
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
  code->code
      = (Ebl_Code){ .read = read_code, .cfi_rule = no_cfi, .arg = code };
  code->file = file;
  code->error = DWFL_E_NOERROR;
}
