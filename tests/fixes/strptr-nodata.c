/* Test elf_strptr on a string table that has a size but no data.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <assert.h>
#include <fcntl.h>
#include <unistd.h>
#include ELFUTILS_HEADER (elf)

int
main (void)
{
  elf_version (EV_CURRENT);
  int fd = open ("/dev/null", O_WRONLY);
  Elf *elf = elf_begin (fd, ELF_C_WRITE, NULL);
  Elf64_Ehdr *ehdr = elf64_newehdr (elf);
  Elf_Scn *scn = elf_newscn (elf);
  Elf64_Shdr *shdr = elf64_getshdr (scn);
  assert (ehdr != NULL && shdr != NULL);
  shdr->sh_type = SHT_STRTAB;
  shdr->sh_size = 4;
  assert (elf_strptr (elf, 1, 1) == NULL);

  Elf_Data *data = elf_newdata (scn);
  assert (data != NULL);
  data->d_size = 4;
  assert (elf_strptr (elf, 1, 1) == NULL);

  char strings[] = "\0ab";
  data->d_buf = strings;
  assert (elf_strptr (elf, 1, 1) == strings + 1);

  elf_end (elf);
  close (fd);
  return 0;
}
