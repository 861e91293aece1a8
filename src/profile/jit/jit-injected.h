/* The files that perf inject --jit makes, one for each function.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_JIT_INJECTED_H
#define PROFILE_JIT_INJECTED_H 1

#include ELFUTILS_HEADER (dwfl)

struct jit_injected
{
  int fd;
  Elf *elf;
  Dwarf *dwarf;
  GElf_Addr text; /* The function's address in the file.  */
};

/* Return whether NAME, which may be NULL, is that of such a file.  */
bool jit_is_injected (const char *name);

/* Begin FILE on FD, which may be -1 and is now ours.  Fill in CODE for its
   function, which is at ENTRY, if it has one.  */
bool jit_injected_begin (struct jit_injected *file, int fd, Dwarf_Addr entry,
			 Dwfl_Code *code);

/* Return the source file of the byte at OFFSET in the function and set *LINE,
   or return NULL.  */
const char *jit_injected_line (struct jit_injected *file, uint64_t offset,
			       uint32_t *line);

/* Free FILE, whether it had a function or not, and all that it has given.  */
void jit_injected_end (struct jit_injected *file);

#endif /* jit-injected.h */
