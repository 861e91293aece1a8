/* Ask the classic API many questions, and print all that can be seen of the
   answers.  Nothing here may need more than unpatched elfutils has.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef ASK_H
#define ASK_H 1

#include <config.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <system.h>
#include ELFUTILS_HEADER (dwfl)

#define REQUIRE(condition)                                                    \
 do                                                                           \
  if (!(condition))                                                           \
   error_exit (0, "%s:%d: %s (%s)", __FILE__, __LINE__, #condition,           \
	       dwfl_errmsg (-1));                                             \
 while (0)

/* What is asked of one file is asked in this many Dwfls, one after the other.
   Each has the file at another address, and gets it in another way.  */
#define DWFLS 3

struct settings
{
  FILE *out;
  size_t limit; /* Of addresses in a file, or 0.  */
  bool brief;	/* As in perf, each question gets a Dwfl of its own.  */
  const char *elf_file;	  /* What find_elf gives in place of the module's.  */
  const char *debug_file; /* Likewise.  "none" is not found.  */
  Dwarf_Word signature;	  /* Bits that AArch64 sets in return addresses.  */

  /* If not 0, copies of the file that lie so far apart come and go, between
     stacks and between frames.  */
  Dwarf_Addr spacing;
};

extern __thread struct settings settings;

#define say(...) fprintf (settings.out, __VA_ARGS__)

/* Addresses, as offsets from the start of a module.  */
struct offsets
{
  Dwarf_Addr *at;
  size_t count;
  size_t allocated;
};

/* A file, as it is seen before the questions start.  */
struct subject
{
  const char *path;
  Dwfl *dwfl;
  Dwfl_Module *mod;
  Dwarf_Addr low;
  Dwarf_Addr high;
  Elf *elf;
  Dwarf_Addr bias;
  struct offsets offsets;
};

/* modules.c  */

/* Return a Dwfl whose callbacks print their arguments and results.  */
Dwfl *begin_dwfl (bool for_core);

void subject_begin (struct subject *subject, const char *path);
void subject_add (struct subject *subject, Dwarf_Addr address);
void subject_end (struct subject *subject);

/* In each of DWFLS new Dwfls, call ASK for the offsets that were added, as far
   as the limit allows.  N counts the calls in a round.  Then end SUBJECT.  */
struct question
{
  const struct subject *subject;
  Dwfl *dwfl;
  Dwfl_Module *mod;
  Dwarf_Addr low;
  Dwarf_Addr address;
  int round;
  size_t n;
  bool first; /* In this Dwfl.  */
};
void subject_ask (struct subject *subject,
		  void (*ask) (const struct question *));

/* names.c  */

void print_addrinfo (Dwfl_Module *mod, Dwarf_Addr address);
void ask_symbols (const char *path);
void ask_lines (const char *path);

/* stacks.c  */

/* How a frame callback behaves.  Any combination must get the same frames.  */
enum
{
  WALK_REGISTERS = 1,
  WALK_ACTIVATION = 2,
  WALK_LATE_REGISTERS = 4, /* Only from the third frame on.  */
  WALK_STYLES = 8,
  WALK_NAMES = 8,
};

/* AT_FRAME, unless it is NULL, is called with the number of each frame.  */
void print_stack (Dwfl *dwfl, pid_t tid, unsigned style, size_t max_frames,
		  void (*at_frame) (size_t));
void ask_core (const char *core, const char *program);
void ask_process (pid_t pid);

/* rows.c  */

void ask_rows (const char *path);

/* Print what the CFI for OFFSET in the module PATH reads.  */
void print_inputs (const char *path, Dwarf_Addr offset);

/* handles.c  */

/* Overwrite the CFI of PATH in memory, through each kind of handle.  */
void scribble (const char *path);

/* Take a reference to the Elf of PATH's Dwarf, to outlive the Dwfl.  Then
   print a hash of its sections, and end it.  */
void hold_elf (const char *path);
void release_elf (void);

#endif /* ask.h */
