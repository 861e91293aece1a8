/* The main program of a test that compares the rules in each file it is given.
   SPDX-License-Identifier: GPL-3.0-or-later  */

/* No public call shows a rule, so such a test is linked with the library's
   objects.  */

#ifndef COMPARE_RULES_H
#define COMPARE_RULES_H 1

#include <system.h>
#include "files/module-file.h"
#include "rules/cfi-packed.h"
#include "rules/cfi-row.h"
#include "rules/rule-compile.h"
#include "rules/rule-ranges.h"
#include "check.h"

/* The test defines this.  MOD is the file at PATH, and TEXT its code.  */
static void compare_file (const char *path, Dwfl_Module *mod, Ebl *ebl,
			  const GElf_Phdr *text);

static void
open_and_compare (const char *path)
{
  Dwfl_Process_Tracker *tracker = new_tracker (DWFL_TRACKER_REPLAY);
  Dwfl *dwfl = dwfl_begin_with_tracker (tracker);
  Dwfl_Module *mod = dwfl_report_elf (dwfl, path, path, -1, 0, true);
  CHECK (mod != NULL && dwfl_report_end (dwfl, NULL, NULL) == 0);
  CHECK (__libdwfl_module_bind (mod) == DWFL_E_NOERROR);
  Ebl *ebl = ebl_openbackend_machine (mod->shared->ehdr.e_machine);
  const GElf_Phdr *text = mod->shared->loads;
  while (!(text->p_flags & PF_X))
    text++;

  compare_file (path, mod, ebl, text);
  ebl_closebackend (ebl);
  dwfl_process_tracker_end (tracker);
}

int
main (int argc, char **argv)
{
  CHECK (argc > 1);
  setvbuf (stdout, NULL, _IOLBF, 0);
  for (int i = 1; i < argc; i++)
    open_and_compare (argv[i]);
  return 0;
}

#endif /* compare-rules.h */
