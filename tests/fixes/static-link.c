/* A program links with libdw.a and libelf.a, without libeu.a, which is not
   installed.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <assert.h>
#include <stdlib.h>
#include <unistd.h>
#include ELFUTILS_HEADER (dwfl)

int
main (void)
{
  static const Dwfl_Callbacks callbacks
      = { .find_elf = dwfl_linux_proc_find_elf,
	  .find_debuginfo = dwfl_build_id_find_debuginfo };
  Dwfl *dwfl = dwfl_begin (&callbacks);
  assert (dwfl_linux_proc_report (dwfl, getpid ()) == 0);
  assert (dwfl_report_end (dwfl, NULL, NULL) == 0);

  Dwarf_Addr here = (uintptr_t) __builtin_return_address (0), bias;
  Dwfl_Module *mod = dwfl_addrmodule (dwfl, here);
  Dwarf_CFI *cfi = dwfl_module_eh_cfi (mod, &bias);
  Dwarf_Frame *frame;
  /* The FDE goes into a search tree.  Some machines have none for libc.  */
  if (cfi != NULL && dwarf_cfi_addrframe (cfi, here - 1 - bias, &frame) == 0)
    free (frame);
  assert (dwfl_module_getsymtab (mod) > 0);

  dwfl_end (dwfl);
  return 0;
}
