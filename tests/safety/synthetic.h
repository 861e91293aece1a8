/* Libraries and samples that are made up, so that every answer is known.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef SYNTHETIC_H
#define SYNTHETIC_H 1

#include "../tracker/check.h"

/* A library is for x86_64, on any host.  It has one executable segment, at the
   same offset in the file as in memory, which one function fills.  */
#define TEXT_OFFSET 0x1000
#define TEXT_SIZE 0x4000

struct library
{
  /* The function is called "fVARIANT", and its frame has a size that differs
     from that of the variants next to it.  */
  unsigned int variant;
  /* Too large to be read whole, with each table in pages of its own.  */
  bool large;
  bool no_build_id;
  const char *debuglink;

  /* In place of the function's own CFI program and code, if not NULL.  */
  const void *cfi, *code;
  size_t cfi_size, code_size;
  bool signal_frame;
  GElf_Half machine;
};

/* Return the malloc'd contents of LIBRARY.  */
extern unsigned char *library_bytes (const struct library *library,
				     size_t *size);

/* Write LIBRARY to PATH, over whatever is there, and return its inode.  */
extern ino_t write_library (const char *path, const struct library *library);

/* Return the malloc'd path of the file "NAME-NUMBER" in the current
   directory.  */
extern char *path_here (const char *name, unsigned int number);

/* Return the mapping of the code of the library at PATH, loaded at BASE.  */
extern Dwfl_Mapping library_mapping (const char *path, Dwarf_Addr base);

enum outcome
{
  RIGHT,
  ABSENT, /* Nothing was told, and an error said so.  */
  WRONG,
};

/* Unwind and name PC in DWFL, which is in the function of VARIANT.  */
extern enum outcome probe_frames (Dwfl *dwfl, Dwarf_Addr pc,
				  unsigned int variant);
extern enum outcome probe_name (Dwfl *dwfl, Dwarf_Addr pc,
				unsigned int variant);

/* Whether both are right.  */
extern bool probe (Dwfl *dwfl, Dwarf_Addr pc, unsigned int variant);

/* Return a sample of x86_64 with only REGS, which are bp, sp and pc.  */
extern Dwfl_Perf_Sample x86_64_sample (const Dwarf_Word regs[3],
				       const void *stack, size_t size);

/* The same numbers from the same *STATE, on any host.  */
static inline uint32_t
next_random (uint64_t *state)
{
  *state = *state * UINT64_C (6364136223846793005) + 1442695040888963407;
  return *state >> 33;
}

/* Where the tests load a library, and an address in its function.  */
#define LOAD_BASE 0x400000
#define LOADED_PC (LOAD_BASE + TEXT_OFFSET + 0x123)

/* Report that PID has loaded the library at PATH, and return its Dwfl.  */
extern Dwfl *load_by_event (Dwfl_Process_Tracker *tracker, pid_t pid,
			    const char *path);

/* Give DWFL that library as its one module, the classic way.  */
extern Dwfl *load_as_module (Dwfl *dwfl, const char *path);

/* A find_elf callback as a profiler would write it.  */
extern int custom_find_elf (Dwfl_Module *mod, void **userdata,
			    const char *name, Dwarf_Addr base,
			    char **file_name, Elf **elfp);

/* Return how many descriptors are open.  */
extern size_t count_descriptors (void);

/* No process has a PID this high.  */
#define UNUSED_PID 5000000

/* How often the tracker has refused a file from custom_find_elf, which goes on
   all the same.  */
extern size_t files_not_cached;

#endif /* synthetic.h */
