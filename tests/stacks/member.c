/* Run libraries from inside another file, as Android's loader does.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "burn.h"
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>

#define ROOM (1 << 16)

static FUNCTION void
call (void (*entry) (void))
{
  PAD (72);
  BURN entry ();
}

/* usage: member FILE OFFSET...  */
int
main (int argc, char **argv)
{
  int fd = open (argv[1], O_RDONLY);
  for (int i = 2; i < argc; i++)
    {
      long start = atol (argv[i]);
      char *base = mmap (NULL, ROOM, PROT_READ, MAP_PRIVATE, fd, start);
      MUST (base != MAP_FAILED);
      ElfW (Ehdr) *ehdr = (void *) base;
      ElfW (Phdr) *code = (void *) (base + ehdr->e_phoff);
      while (code->p_type != PT_LOAD || !(code->p_flags & PF_X))
	code++;
      size_t skip = code->p_offset % 4096;
      MUST (mmap (base + code->p_vaddr - skip, skip + code->p_filesz,
		  PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, fd,
		  start + code->p_offset - skip)
	    != MAP_FAILED);
      call ((void (*) (void)) (base + ehdr->e_entry));
    }
  return 0;
}
