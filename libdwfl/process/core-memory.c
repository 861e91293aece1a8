/* Read the memory of a process straight from its mapped core file.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "files/file-image.h"
#include "files/table-cache.h"
#include "process/core-memory.h"

/* core_memory_read searches the segments for each word, and has libelf
   allocate a chunk for it that lasts as long as the core.  */

/* Move WINDOW to the first segment that has ADDR, less what earlier ones have.
 */
static void
move_window (struct core_window *window, Dwfl *dwfl, Elf *core,
	     Dwarf_Addr addr)
{
  *window = (struct core_window){ .segment_align = dwfl->segment_align };
  size_t phnum;
  if (!__libdwfl_caching_allowed () || core->map_address == NULL
      || elf_getident (core, NULL)[EI_DATA] != HOST_ELFDATA
      || elf_getphdrnum (core, &phnum) != 0)
    return;

  Dwarf_Addr low = 0, high = (Dwarf_Addr) -1;
  for (size_t i = 0; i < phnum; i++)
    {
      GElf_Phdr phdr;
      if (gelf_getphdr (core, i, &phdr) == NULL || phdr.p_type != PT_LOAD)
	continue;

      GElf_Addr start = __libdwfl_segment_start (dwfl, phdr.p_vaddr);
      GElf_Addr end
	  = __libdwfl_segment_end (dwfl, phdr.p_vaddr + phdr.p_memsz);
      if (addr < start)
	high = MIN (high, start);
      else if (addr >= end)
	low = MAX (low, end);
      else
	{
	  if (phdr.p_offset >= core->maximum_size
	      || addr - start >= core->maximum_size - phdr.p_offset)
	    return;
	  window->start = MAX (low, start);
	  window->end = MIN (
	      high,
	      start + MIN (end - start, core->maximum_size - phdr.p_offset));
	  window->bytes
	      = ((const char *) core->map_address + core->start_offset
		 + phdr.p_offset + (window->start - start));
	  return;
	}
    }
}

bool internal_function
__libdwfl_core_word (Dwfl *dwfl, Elf *core, struct core_window *window,
		     Dwarf_Addr addr, Dwarf_Word *result)
{
  if (addr < window->start || addr >= window->end
      || window->segment_align != dwfl->segment_align)
    move_window (window, dwfl, core, addr);

  uint32_t half;
  size_t size = ebl_get_elfclass (dwfl->process->ebl) == ELFCLASS64
		    ? sizeof *result
		    : sizeof half;
  if (window->bytes == NULL || window->end - addr < size)
    return false;

  const char *bytes = window->bytes + (addr - window->start);
  if (size == sizeof half)
    *result = *(uint32_t *) memcpy (&half, bytes, sizeof half);
  else
    memcpy (result, bytes, sizeof *result);
  return true;
}
