/* Test that each back end can be opened by its machine alone.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <assert.h>
#include ELFUTILS_HEADER (ebl)

int
main (void)
{
  for (GElf_Half machine = 0; machine < EM_NUM; machine++)
    {
      Ebl *ebl = ebl_openbackend_machine (machine);
      assert (ebl != NULL);
      assert (machine != EM_RISCV || ebl_frame_nregs (ebl) > 0);
      ebl_closebackend (ebl);
    }
  return 0;
}
