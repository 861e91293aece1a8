/* Test which modules of a tracker share an Elf.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "check.h"
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include ELFUTILS_HEADER (dwelf)

/* The script has made, from one library: a.so, link.so (a hard link to it),
   and copy.so.  */

static int
count_descriptors (void)
{
  DIR *dir = opendir ("/proc/self/fd");
  CHECK (dir != NULL);
  int count = 0;
  while (readdir (dir) != NULL)
    count++;
  closedir (dir);
  return count;
}

/* In a new Dwfl, get the Elf of a module NAME with USERDATA.  */
static Elf *
module_elf (Dwfl_Process_Tracker *tracker, const char *name, void *userdata,
	    Dwfl **dwflp)
{
  static Dwarf_Addr base = 0x10000000;
  base += 0x1000000;
  Dwfl *dwfl = *dwflp = dwfl_begin_with_tracker (tracker);
  CHECK (dwfl != NULL);
  Dwfl_Module *mod = dwfl_report_module (dwfl, name, base, base + 0x100000);
  CHECK (dwfl_report_end (dwfl, NULL, NULL) == 0);
  CHECK (dwfl_module_gettracker (mod) == tracker);

  void **slot;
  dwfl_module_info (mod, &slot, NULL, NULL, NULL, NULL, NULL, NULL);
  *slot = userdata;
  Dwarf_Addr bias;
  Elf *elf = dwfl_module_getelf (mod, &bias);
  CHECK (elf != NULL && bias == base);
  return elf;
}

static void
test_standard_callback (const char *path)
{
  int descriptors = count_descriptors ();
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  Dwfl *first, *second;
  Elf *elf = module_elf (tracker, path, NULL, &first);
  CHECK (module_elf (tracker, path, NULL, &second) == elf);
  CHECK (count_descriptors () == descriptors);

  /* The cache outlives the Dwfls.  */
  dwfl_end (first);
  dwfl_end (second);
  CHECK (counters_of (tracker).idle_files == 1);
  CHECK (module_elf (tracker, path, NULL, &first) == elf);
  CHECK (counters_of (tracker).files_opened == 1);

  /* Another inode under the same name is another file.  */
  CHECK (rename (path, "aside.so") == 0 && link ("copy.so", path) == 0);
  CHECK (module_elf (tracker, path, NULL, &second) != elf);
  CHECK (counters_of (tracker).files == 2);
  CHECK (rename ("aside.so", path) == 0);
  CHECK (module_elf (tracker, path, NULL, &second) == elf);

  /* So is the same inode once it is written to.  */
  const struct timespec times[2] = { { 0, UTIME_OMIT }, { 1000000, 1 } };
  CHECK (utimensat (AT_FDCWD, path, times, 0) == 0);
  CHECK (module_elf (tracker, path, NULL, &second) != elf);
  dwfl_process_tracker_end (tracker);
}

static int opens;

/* The module's userdata is the path at which its file is.  */
static int
custom_find_elf (Dwfl_Module *mod, void **userdata, const char *name,
		 Dwarf_Addr base __attribute__ ((unused)), char **file_name,
		 Elf **elfp)
{
  Dwfl_Process_Tracker *tracker = dwfl_module_gettracker (mod);
  *file_name = strdup (*userdata);
  int fd = -1;
  int result = dwfl_process_tracker_find_cached_elf (tracker, name, file_name,
						     elfp, &fd);
  CHECK (result >= 0 && fd == -1 && strcmp (*file_name, *userdata) == 0);
  if (result == 1)
    {
      opens++;
      fd = open (*file_name, O_RDONLY);
      *elfp = dwelf_elf_begin (fd);
      CHECK (dwfl_process_tracker_cache_elf (tracker, name, *file_name, *elfp,
					     fd));
      CHECK (close (fd) == 0);
    }
  return -1;
}

static void
test_custom_callback (void)
{
  static const Dwfl_Callbacks callbacks = { .find_elf = custom_find_elf };
  Dwfl_Process_Tracker *tracker = dwfl_process_tracker_begin (&callbacks);
  Dwfl *dwfl;
  Elf *elf = module_elf (tracker, "/lib/x.so", "a.so", &dwfl);
  dwfl_end (dwfl);
  CHECK (module_elf (tracker, "/lib/x.so", "link.so", &dwfl) == elf);
  CHECK (opens == 1);
  CHECK (module_elf (tracker, "/lib/x.so", "copy.so", &dwfl) != elf);
  CHECK (module_elf (tracker, "/lib/y.so", "a.so", &dwfl) != elf);
  CHECK (opens == 3);

  /* A descriptor counts for more than a path, and stays open.  */
  Elf *found = NULL;
  char *file_name = (char *) "copy.so";
  int fd = open ("link.so", O_RDONLY);
  CHECK (dwfl_process_tracker_find_cached_elf (tracker, "/lib/x.so",
					       &file_name, &found, &fd)
	 == 0);
  CHECK (found == elf && close (fd) == 0);
  Elf *other;
  CHECK (dwfl_process_tracker_find_cached_elf (tracker, "/lib/x.so", NULL,
					       &other, &fd)
	 == -1);
  CHECK (dwfl_process_tracker_find_cached_elf (tracker, "/lib/x.so", NULL,
					       &other, NULL)
	 == 1);
  CHECK (!dwfl_process_tracker_cache_elf (tracker, "/lib/z.so", "absent", elf,
					  -1));

  /* The caller's reference outlives the tracker.  */
  dwfl_process_tracker_end (tracker);
  GElf_Ehdr ehdr;
  CHECK (gelf_getehdr (found, &ehdr) != NULL && ehdr.e_type == ET_DYN);
  CHECK (elf_end (found) == 0);
}

/* Reading changes the Elf of a file with compressed sections, or with a
   table that only its segment shows.  */
static void
test_unshareable (const char *path)
{
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  Dwfl *first, *second;
  CHECK (module_elf (tracker, path, NULL, &first)
	 != module_elf (tracker, path, NULL, &second));
  CHECK (counters_of (tracker).files_opened == 1);
  dwfl_process_tracker_end (tracker);
}

static Elf *
libc_elf (Dwfl_Process_Tracker *tracker, pid_t pid)
{
  Dwarf_Addr bias;
  CHECK (dwfl_process_tracker_report_proc (tracker, pid) == 0);
  Dwfl *dwfl = dwfl_of (tracker, pid);
  return dwfl_module_getelf (dwfl_addrmodule (dwfl, (uintptr_t) stdout),
			     &bias);
}

static void
test_two_processes (void)
{
  int done[2];
  CHECK (pipe (done) == 0);
  pid_t child = fork ();
  close (done[child == 0]);
  if (child == 0)
    _exit (read (done[0], done, 1) != 0);

  Dwfl_Process_Tracker *tracker = new_tracker (0);
  Elf *elf = libc_elf (tracker, getpid ());
  CHECK (elf != NULL && libc_elf (tracker, child) == elf);
  dwfl_process_tracker_end (tracker);
  close (done[1]);
}

int
main (int argc, char **argv)
{
  CHECK (argc == 4);
  test_custom_callback ();
  test_standard_callback (argv[1]);
  test_unshareable (argv[2]);
  test_unshareable (argv[3]);
  test_two_processes ();

  Dwfl *dwfl = dwfl_begin (&tracker_callbacks);
  Dwfl_Module *mod = dwfl_report_module (dwfl, argv[1], 0x10000, 0x20000);
  Dwarf_Addr bias;
  CHECK (dwfl_module_gettracker (mod) == NULL);
  CHECK (dwfl_module_getelf (mod, &bias) != NULL);
  dwfl_end (dwfl);
  return 0;
}
