/* Go up to each limit of the library, and past it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "synthetic.h"
#include <endian.h>
#include <fcntl.h>
#include <sys/resource.h>

#define GIB (UINT64_C (1) << 30)

static bool
error_has (const char *words)
{
  return strstr (dwfl_errmsg (-1), words) != NULL;
}

static void
processes (size_t option, pid_t limit)
{
  const Dwfl_Tracker_Options options
      = { .size = sizeof options, .max_processes = option };
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  CHECK (dwfl_process_tracker_configure (tracker, &options) == 0);
  for (pid_t pid = 1; pid <= limit; pid++)
    CHECK (dwfl_process_tracker_report_exec (tracker, pid) == 0);

  CHECK (dwfl_process_tracker_report_fork (tracker, 1, limit + 1, limit + 1)
	 == -1);
  CHECK (error_has ("limit on processes"));
  CHECK (dwfl_begin_with_tracker (tracker) == NULL);
  CHECK (dwfl_process_tracker_report_exec (tracker, 1) == 0);
  CHECK (dwfl_process_tracker_report_exit (tracker, 1, 1) == 0);
  CHECK (dwfl_process_tracker_report_exec (tracker, limit + 1) == 0);
  dwfl_process_tracker_end (tracker);
}

static void
mappings (size_t option, size_t limit, const char *path)
{
  const Dwfl_Tracker_Options options
      = { .size = sizeof options, .max_mappings = option };
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  CHECK (dwfl_process_tracker_configure (tracker, &options) == 0);
  Dwfl *dwfl = load_by_event (tracker, UNUSED_PID, path);

  Dwfl_Mapping jit = { .size = sizeof jit, .flags = DWFL_MAPPING_EXEC };
  for (size_t count = 2; count <= limit + 1; count++)
    {
      jit.start = GIB + count * 0x2000;
      jit.end = jit.start + 0x1000;
      CHECK (dwfl_process_tracker_report_mmap (tracker, UNUSED_PID, &jit)
	     == -(count > limit));
    }
  CHECK (error_has ("limit on mappings") && probe (dwfl, LOADED_PC, 0));

  /* A hole that there is no room for must not stay mapped.  */
  CHECK (dwfl_process_tracker_report_munmap (tracker, UNUSED_PID, LOADED_PC,
					     LOADED_PC + 1)
	 == -1);
  CHECK (probe_frames (dwfl, LOADED_PC, 0) == ABSENT);
  CHECK (dwfl_process_tracker_report_mmap (tracker, UNUSED_PID, &jit) == 0);
  dwfl_process_tracker_end (tracker);
}

static void
depth (const char *path)
{
  enum
  {
    LIMIT = 65536
  };
  static uint64_t stack[LIMIT + 1][2];
  static Dwarf_Addr pcs[LIMIT + 1];
  for (size_t i = 0; i < LIMIT; i++)
    stack[i][1] = htole64 (LOADED_PC);

  Dwfl_Process_Tracker *tracker = new_tracker (0);
  Dwfl *dwfl = load_by_event (tracker, UNUSED_PID, path);
  const Dwarf_Word regs[] = { 0, GIB, LOADED_PC };
  for (size_t less = 0; less < 2; less++)
    {
      const Dwfl_Perf_Sample sample = x86_64_sample (
	  regs, stack + less, sizeof stack - less * sizeof *stack);
      CHECK (dwfl_perf_sample_getpcs (dwfl, &sample, pcs, NULL, LIMIT + 1)
	     == LIMIT);
      CHECK (dwfl_perf_sample_stop_reason (dwfl)
	     == (less ? DWFL_STOP_COMPLETE : DWFL_STOP_TOO_DEEP));
    }
  dwfl_process_tracker_end (tracker);
}

static void
poke (int fd, off_t offset, uint64_t value, size_t size)
{
  value = htole64 (value);
  CHECK (pwrite (fd, &value, size, offset) == (ssize_t) size);
}

/* Let each section of a sparse file in turn claim a gigabyte: as its size, as
   its size when decompressed, and for the first as the number of sections.  */
static void
false_sizes (const char *path)
{
  for (size_t n = 0; n < 16; n++)
    {
      Elf64_Ehdr ehdr;
      Elf64_Shdr shdr;
      write_library (path, &(struct library){ .large = true });
      int fd = open (path, O_RDWR);
      CHECK (fd >= 0 && read (fd, &ehdr, sizeof ehdr) == sizeof ehdr);
      off_t at = le64toh (ehdr.e_shoff) + n / 2 * sizeof shdr;
      CHECK (pread (fd, &shdr, sizeof shdr, at) == sizeof shdr);
      if (n < 2)
	poke (fd, offsetof (Elf64_Ehdr, e_shnum), 0, 2);
      poke (fd, at + offsetof (Elf64_Shdr, sh_size),
	    n == 0  ? GIB / sizeof shdr
	    : n % 2 ? 2 << 20
		    : GIB,
	    8);
      if (n % 2 && n > 1)
	{
	  off_t data = le64toh (shdr.sh_offset);
	  poke (fd, at + offsetof (Elf64_Shdr, sh_flags), SHF_COMPRESSED, 8);
	  poke (fd, data, ELFCOMPRESS_ZLIB, 8);
	  poke (fd, data + offsetof (Elf64_Chdr, ch_size), GIB, 8);
	}
      CHECK (ftruncate (fd, 2 * GIB) == 0 && close (fd) == 0);

      Dwfl_Process_Tracker *tracker = new_tracker (0);
      Dwfl *dwfl = load_by_event (tracker, UNUSED_PID, path);
      CHECK (probe_frames (dwfl, LOADED_PC, 0) != WRONG);
      CHECK (probe_name (dwfl, LOADED_PC, 0) != WRONG);
      dwfl_process_tracker_end (tracker);
    }
}

/* Its CRC would take a minute to find.  */
static void
sparse_debug_file (const char *path)
{
  write_library (
      path, &(struct library){ .no_build_id = true, .debuglink = "sparse" });
  write_library ("sparse", &(struct library){ .variant = 1 });
  CHECK (truncate ("sparse", sizeof (size_t) == 4 ? GIB : 60 * GIB) == 0);
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  CHECK (probe (load_by_event (tracker, UNUSED_PID, path), LOADED_PC, 0));
  dwfl_process_tracker_end (tracker);
}

/* Whether PATH, a build of link.c, has a name for its static function.  */
static bool
has_local_symbols (const char *path)
{
  static const Dwfl_Callbacks callbacks
      = { .find_elf = dwfl_process_tracker_find_elf };
  Dwfl_Process_Tracker *tracker = dwfl_process_tracker_begin (&callbacks);
  Dwfl *dwfl = load_as_module (dwfl_begin_with_tracker (tracker), path);
  Dwfl_Module *mod = dwfl_addrmodule (dwfl, LOAD_BASE);
  bool found = false, exported = false;
  for (Dwarf_Addr at = LOAD_BASE; at < LOAD_BASE + 0x2000; at++)
    {
      const char *name = dwfl_module_addrname (mod, at) ?: "";
      found |= strncmp (name, "link_", 5) == 0;
      exported |= strcmp (name, "enter") == 0;
    }
  CHECK (exported);
  dwfl_process_tracker_end (tracker);
  return found;
}

/* usage: limits [MINI BOMB | most-processes]
   MINI has its symbols in .gnu_debugdata, and BOMB far more than those.  */
int
main (int argc, char **argv)
{
  if (argc == 2)
    {
      processes (0, 1 << 20);
      return 0;
    }

  char *path = path_here ("lib", 0);
  write_library (path, &(struct library){ .variant = 0 });
  processes (100, 100);
  mappings (10, 10, path);
  depth (path);
  false_sizes (path);
  sparse_debug_file (path);

  /* Not a limit on the address space, which a sanitizer would exceed.  */
  struct rusage usage;
  CHECK (getrusage (RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss < 128 << 10);

  mappings (0, 1 << 18, path);
  CHECK (argc < 3
	 || (has_local_symbols (argv[1]) && !has_local_symbols (argv[2])));
  free (path);
  return 0;
}
