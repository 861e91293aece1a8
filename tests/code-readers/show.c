/* Print what the code readers find in a file, with its CFI hidden.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "image.h"
#include "system.h"

/* usage: show labels|plt|slots FILE

   labels: the rule at each symbol at_*, and at ret_* as a return address.
   plt:    the rule at each instruction of the PLTs, but for their padding.
   slots:  the slot of each PLT entry.  */

static void
show_rule (Image *image, GElf_Addr pc, bool activation)
{
  Ebl_Frame_Rule rule;
  if (image->reader->frame_rule (&image->code, pc, activation, &rule))
    print_rule (&rule);
  else
    printf ("unknown");
  printf ("\n");
}

static void
show_labels (Image *image, Elf_Scn *scn, const GElf_Shdr *shdr)
{
  GElf_Sym sym;
  for (int i = 0; gelf_getsym (elf_getdata (scn, NULL), i, &sym) != NULL; i++)
    {
      const char *name = elf_strptr (image->elf, shdr->sh_link, sym.st_name);
      if (startswith (name, "at_") || startswith (name, "ret_"))
	{
	  printf ("%s: ", name);
	  show_rule (image, sym.st_value, name[0] == 'a');
	}
    }
}

static void
show_plt (Image *image, const GElf_Shdr *shdr)
{
  size_t length;
  for (GElf_Addr pc = shdr->sh_addr;
       pc < shdr->sh_addr + shdr->sh_size
       && (length = image_insn_length (image, pc)) != 0;
       pc += length)
    if (image_insn_kind (image, pc) != INSN_PADDING)
      show_rule (image, pc, true);
}

static void
show_slots (Image *image, const GElf_Shdr *shdr, GElf_Addr got)
{
  GElf_Addr slot;
  for (GElf_Addr offset = 0; offset < shdr->sh_size; offset += 8)
    if (image->reader->plt_slot (&image->code, shdr->sh_addr + offset, got,
				 &slot))
      printf ("%" PRIx64 "\n", slot);
}

static GElf_Addr
find_got (Image *image)
{
  GElf_Shdr shdr;
  GElf_Dyn dyn;
  for (Elf_Scn *scn = NULL; (scn = elf_nextscn (image->elf, scn)) != NULL;)
    if (gelf_getshdr (scn, &shdr) != NULL && shdr.sh_type == SHT_DYNAMIC)
      for (int i = 0; gelf_getdyn (elf_getdata (scn, NULL), i, &dyn) != NULL;
	   i++)
	if (dyn.d_tag == DT_PLTGOT)
	  return dyn.d_un.d_ptr;
  return 0;
}

int
main (int argc, char **argv)
{
  if (argc != 3)
    error (EXIT_FAILURE, 0, "wrong arguments");
  Image image;
  image_open (&image, argv[2]);
  size_t names;
  elf_getshdrstrndx (image.elf, &names);
  for (Elf_Scn *scn = NULL; (scn = elf_nextscn (image.elf, scn)) != NULL;)
    {
      GElf_Shdr shdr;
      gelf_getshdr (scn, &shdr);
      bool plt
	  = ((shdr.sh_flags & SHF_EXECINSTR)
	     && strstr (elf_strptr (image.elf, names, shdr.sh_name), "plt")
		    != NULL);
      if (shdr.sh_type == SHT_SYMTAB && strcmp (argv[1], "labels") == 0)
	show_labels (&image, scn, &shdr);
      else if (plt && strcmp (argv[1], "plt") == 0)
	show_plt (&image, &shdr);
      else if (plt && strcmp (argv[1], "slots") == 0)
	show_slots (&image, &shdr, find_got (&image));
    }
  image_close (&image);
  return EXIT_SUCCESS;
}
