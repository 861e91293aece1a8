/* What one part of a program does with libdw must not harm another.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "synthetic.h"
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>

/* A file is shared only once its times would show another write.  */
#define SETTLE_MICROSECONDS 50000

static Dwfl *kept;

static Dwfl *
ordinary (const char *path)
{
  return load_as_module (dwfl_begin (&stock_callbacks), path);
}

/* Whether the function is at PC, when asked often enough for an index.  */
static bool
is_named (Dwfl *dwfl, Dwarf_Addr pc)
{
  int found = 0;
  for (int i = 0; i < 8; i++)
    found += dwfl_module_addrname (dwfl_addrmodule (dwfl, LOADED_PC), pc)
	     != NULL;
  CHECK (found == 0 || found == 8);
  return found != 0;
}

static void
end_kept (void)
{
  dwfl_end (kept);
  kept = NULL;
}

/* The program's handlers of fork were there before the cache was first used.
 */
static void
in_fork_handler (const char *path)
{
  CHECK (pthread_atfork (NULL, NULL, end_kept) == 0);
  kept = ordinary (path);
  CHECK (is_named (kept, LOADED_PC));

  int status;
  if (fork () == 0)
    {
      alarm (60);
      _exit (!is_named (ordinary (path), LOADED_PC));
    }
  CHECK (wait (&status) > 0 && status == 0);
  end_kept ();
}

/* Return the symbol table of DWFL's module, and in *NDX the function's index.
 */
static Elf_Data *
function_symbol (Dwfl *dwfl, int *ndx, GElf_Sym *sym, GElf_Shdr *shdr)
{
  Dwarf_Addr bias;
  Elf *elf = dwfl_module_getelf (dwfl_addrmodule (dwfl, LOADED_PC), &bias);
  Elf_Scn *scn = NULL;
  do
    CHECK (gelf_getshdr (scn = elf_nextscn (elf, scn), shdr) != NULL);
  while (shdr->sh_type != SHT_SYMTAB);

  Elf_Data *data = elf_getdata (scn, NULL);
  for (*ndx = 0;
       gelf_getsym (data, *ndx, sym) != NULL && sym->st_size != TEXT_SIZE;)
    ++*ndx;
  return data;
}

static void
edited_symbol (const char *path)
{
  Dwfl *editor = ordinary (path);
  int ndx;
  GElf_Sym sym;
  GElf_Shdr shdr;
  Elf_Data *data = function_symbol (editor, &ndx, &sym, &shdr);
  sym.st_value += TEXT_SIZE / 2;
  CHECK (gelf_update_sym (data, ndx, &sym) != 0
	 && !is_named (editor, LOADED_PC));

  Dwfl *other = ordinary (path);
  CHECK (is_named (other, LOADED_PC) && !is_named (editor, LOADED_PC));
  dwfl_end (other);
  dwfl_end (editor);
}

/* Writing to a page that is dirty already moves none of the file's times.  */
static void
written_through_mapping (const char *path)
{
  size_t size;
  unsigned char *bytes
      = library_bytes (&(struct library){ .variant = 1 }, &size);
  int fd = open (path, O_RDWR);
  unsigned char *map
      = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  CHECK (map != MAP_FAILED);
  for (size_t i = 0; i < size; i++)
    ((volatile unsigned char *) map)[i] = map[i];
  usleep (SETTLE_MICROSECONDS);

  Dwfl *dwfl = ordinary (path);
  int ndx;
  GElf_Sym sym;
  GElf_Shdr shdr;
  function_symbol (dwfl, &ndx, &sym, &shdr);
  CHECK (is_named (dwfl, LOADED_PC));
  dwfl_end (dwfl);

  /* The next build has another build ID, and its function starts earlier.  */
  ((Elf64_Sym *) (void *) (bytes + shdr.sh_offset))[ndx].st_value -= 16;
  memcpy (map, bytes, size);
  dwfl = ordinary (path);
  CHECK (is_named (dwfl, LOAD_BASE + TEXT_OFFSET - 8));
  dwfl_end (dwfl);
  munmap (map, size);
  close (fd);
  free (bytes);
}

int
main (void)
{
  char *paths[3];
  for (unsigned int i = 0; i < 3; i++)
    write_library (paths[i] = path_here ("plain", i),
		   &(struct library){ .variant = 0 });
  usleep (SETTLE_MICROSECONDS);

  in_fork_handler (paths[0]);
  edited_symbol (paths[1]);
  written_through_mapping (paths[2]);
  for (unsigned int i = 0; i < 3; i++)
    free (paths[i]);
  return 0;
}
