/* Print what dwfl_module_addrinlines says of each address.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: inlines FILE [BEFORE [AFTER]] < ADDRESSES

   FILE is mapped in two processes, and both are asked.  The shell commands
   BEFORE and AFTER are run around the first look-up.  */

#include <config.h>

#include <assert.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include ELFUTILS_HEADER (dwfl)

#define MAX_FRAMES 64

static const Dwfl_Callbacks callbacks = {
  .find_elf = dwfl_process_tracker_find_elf,
  .find_debuginfo = dwfl_standard_find_debuginfo,
};

/* Map the code of PATH in process PID, and describe that in INFO.  */
static void
load (Dwfl_Process_Tracker *tracker, pid_t pid, const char *path,
      Dwfl_Mapping_Info *info)
{
  int fd = open (path, O_RDONLY);
  Elf *elf = elf_begin (fd, ELF_C_READ, NULL);
  GElf_Phdr phdr = { 0 };
  for (int i = 0; gelf_getphdr (elf, i, &phdr) != NULL; i++)
    if (phdr.p_type == PT_LOAD && (phdr.p_flags & PF_X) != 0)
      break;
  elf_end (elf);
  close (fd);

  Dwarf_Addr start = ((Dwarf_Addr) pid << 28) + phdr.p_vaddr;
  Dwfl_Mapping mapping = {
    .size = sizeof mapping,
    .flags = DWFL_MAPPING_EXEC,
    .start = start & -4096,
    .end = (start + phdr.p_memsz + 4095) & -4096,
    .offset = phdr.p_offset & -4096,
    .name = path,
  };
  *info = (Dwfl_Mapping_Info){ .size = sizeof *info };
  dwfl_process_tracker_report_mmap (tracker, pid, &mapping);
  dwfl_mapping_info (dwfl_process_tracker_find_pid (tracker, pid, NULL, NULL),
		     start, info);
  assert (info->module != NULL);
}

static void
show (const Dwfl_Mapping_Info maps[2], GElf_Addr address)
{
  Dwfl_Source_Frame frames[MAX_FRAMES], other;
  ssize_t count = dwfl_module_addrinlines (
      maps[0].module, maps[0].bias + address, frames, MAX_FRAMES);
  assert (count >= 0 && count <= MAX_FRAMES);

  /* The processes get the very same strings, as they share the DWARF.  */
  ssize_t again = dwfl_module_addrinlines (maps[1].module,
					   maps[1].bias + address, &other, 1);
  assert (again == count);
  assert (count == 0 || other.file == frames[0].file);

  for (ssize_t i = 0; i < count; i++)
    printf ("%" PRIx64 " %s %s:%d\n", address,
	    i + 1 < count ? frames[i].function ?: "??" : "-",
	    basename (frames[i].file ?: "??"), frames[i].line);
}

static void
run (const char *command)
{
  int status = system (command); /* NOLINT(cert-env33-c) */
  assert (status == 0);
}

int
main (int argc, char **argv)
{
  Dwfl_Process_Tracker *tracker = dwfl_process_tracker_begin (&callbacks);
  Dwfl_Tracker_Options options
      = { .size = sizeof options, .flags = DWFL_TRACKER_REPLAY };
  dwfl_process_tracker_configure (tracker, &options);
  elf_version (EV_CURRENT);

  Dwfl_Mapping_Info maps[2];
  load (tracker, 1, argv[1], &maps[0]);
  load (tracker, 2, argv[1], &maps[1]);

  if (argc > 2)
    run (argv[2]);
  char line[64];
  for (int n = 0; fgets (line, sizeof line, stdin) != NULL; n++)
    {
      show (maps, strtoull (line, NULL, 16));
      if (n == 0 && argc > 3)
	run (argv[3]);
    }
  dwfl_process_tracker_end (tracker);
  return 0;
}
