/* Which registers a sample needs, and why its walk has stopped.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "process/tracked.h"

uint64_t
dwfl_perf_sample_preferred_regs_mask (GElf_Half machine)
{
  Ebl *ebl = ebl_openbackend_machine (machine);
  if (ebl == NULL)
    {
      __libdwfl_seterrno (DWFL_E_NOMEM);
      return 0;
    }
  uint64_t mask = ebl_perf_regs_mask (ebl);
  ebl_closebackend (ebl);
  return mask;
}

Dwfl_Stop_Reason
dwfl_perf_sample_stop_reason (Dwfl *dwfl)
{
  return dwfl != NULL && dwfl->tracked != NULL ? dwfl->tracked->stop
					       : DWFL_STOP_ERROR;
}

const char *
dwfl_stop_reason_str (Dwfl_Stop_Reason reason)
{
  static const char names[][16] = {
    [DWFL_STOP_ERROR] = "error",
    [DWFL_STOP_COMPLETE] = "complete",
    [DWFL_STOP_TRUNCATED] = "truncated",
    [DWFL_STOP_NO_UNWIND_INFO] = "no unwind info",
    [DWFL_STOP_MISSING_FILE] = "missing file",
    [DWFL_STOP_BAD_FRAME] = "bad frame",
    [DWFL_STOP_TOO_DEEP] = "too deep",
    [DWFL_STOP_CALLBACK] = "stopped",
  };
  return (size_t) reason < sizeof names / sizeof names[0] ? names[reason]
							  : "unknown";
}
