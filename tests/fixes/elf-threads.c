/* Test that threads can take and drop references to one Elf.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>
#include ELFUTILS_HEADER (elf)

static void *
take_and_drop (void *elf)
{
  for (int i = 0; i < 1000000; i++)
    {
      assert (elf_begin (-1, ELF_C_READ, elf) == elf);
      assert (elf_end (elf) > 0);
    }
  return NULL;
}

int
main (void)
{
  elf_version (EV_CURRENT);
  int fd = open ("/proc/self/exe", O_RDONLY);
  Elf *elf = elf_begin (fd, ELF_C_READ, NULL);
  assert (elf != NULL && elf_cntl (elf, ELF_C_FDDONE) == 0);
  close (fd);

  pthread_t other;
  assert (pthread_create (&other, NULL, take_and_drop, elf) == 0);
  take_and_drop (elf);
  assert (pthread_join (other, NULL) == 0);
  assert (elf_end (elf) == 0);
  return 0;
}
