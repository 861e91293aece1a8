/* An ELF file as the code readers see it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef IMAGE_H
#define IMAGE_H 1

#include <libdw.h>
#include "eblcode.h"

typedef struct
{
  Ebl_Code code;
  const Ebl_Code_Reader *reader;
  GElf_Half machine;
  Elf *elf;
  Dwarf_CFI *cfi;
  /* The executable segment.  */
  GElf_Phdr text;
  const uint8_t *bytes;
  /* CODE does not know of the CFI in this range, at first all of it.  */
  GElf_Addr hide_start;
  GElf_Addr hide_end;
} Image;

/* Exits on failure.  IMAGE must stay where it is.  */
extern void image_open (Image *image, const char *path);
extern void image_close (Image *image);

/* The rule that the file's CFI gives, hidden or not.  */
extern bool image_cfi (Image *image, GElf_Addr addr, Ebl_Frame_Rule *rule);

/* The length of the instruction at ADDR, or 0.  */
extern size_t image_insn_length (Image *image, GElf_Addr addr);

typedef enum
{
  INSN_OTHER,
  INSN_PADDING,
  INSN_CALL,
} Insn_Kind;

extern Insn_Kind image_insn_kind (Image *image, GElf_Addr addr);

extern void print_rule (const Ebl_Frame_Rule *rule);

#endif /* image.h */
