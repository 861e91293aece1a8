/* Test that a look-up which has run out of memory works the next time.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include ELFUTILS_HEADER (dwfl)
#include "failing-allocator.h"

/* There are enough modules for the tables to grow twice.  */
static bool
find_modules (Dwfl *dwfl, int nth)
{
  Dwfl_Module *mods[20];
  for (Dwarf_Addr i = 0; i < 20; i++)
    mods[i] = dwfl_report_module (dwfl, "module", 32 * i, 32 * i + 16);
  dwfl_report_end (dwfl, NULL, NULL);

  countdown = nth;
  Dwfl_Module *first = dwfl_addrmodule (dwfl, 0);
  bool failed = stop_failing ();
  assert (first == (failed ? NULL : mods[0]));
  for (Dwarf_Addr i = 0; i < 20; i++)
    assert (mods[i] != NULL && dwfl_addrmodule (dwfl, 32 * i) == mods[i]);
  return failed;
}

static bool
find_section (Dwfl *dwfl, int nth)
{
  Dwfl_Module *mod
      = dwfl_report_elf (dwfl, "self", "/proc/self/exe", -1, 0, true);
  dwfl_report_end (dwfl, NULL, NULL);
  Dwarf_Addr bias;
  GElf_Ehdr ehdr;
  assert (gelf_getehdr (dwfl_module_getelf (mod, &bias), &ehdr) != NULL);
  /* These remember their errors, so have them done.  */
  dwfl_module_getsymtab (mod);
  dwfl_module_getdwarf (mod, &bias);

  Dwarf_Addr address = ehdr.e_entry;
  countdown = nth;
  dwfl_module_address_section (mod, &address, &bias);
  bool failed = stop_failing ();

  GElf_Shdr shdr;
  address = ehdr.e_entry;
  Elf_Scn *scn = dwfl_module_address_section (mod, &address, &bias);
  assert (gelf_getshdr (scn, &shdr) != NULL);
  assert (shdr.sh_addr + address == ehdr.e_entry);
  return failed;
}

static bool
report_maps (Dwfl *dwfl, int nth)
{
  char maps[] = "1000-2000 r-xp 00000000 08:01 1 /one\n"
		"3000-4000 r-xp 00000000 08:01 2 /two\n";
  FILE *file = fmemopen (maps, strlen (maps), "r");
  assert (file != NULL);

  countdown = nth;
  int result = dwfl_linux_proc_maps_report (dwfl, file);
  bool failed = stop_failing ();
  assert ((result != 0) == failed);
  fclose (file);
  return failed;
}

static void
sweep (bool (*test) (Dwfl *dwfl, int nth))
{
  static const Dwfl_Callbacks callbacks
      = { .find_debuginfo = dwfl_standard_find_debuginfo };
  int nth = 0;
  for (bool failed = true; failed;)
    {
      Dwfl *dwfl = dwfl_begin (&callbacks);
      assert (dwfl != NULL);
      failed = test (dwfl, ++nth);
      dwfl_end (dwfl);
    }
  assert (nth > 2);
}

int
main (void)
{
  sweep (find_modules);
  sweep (find_section);
  sweep (report_maps);
  return 0;
}
