/* Name the function and the inlined calls at an address.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "files/module-file.h"
#include "names/function-name.h"
#include "names/inlined-calls.h"
#include "process/tracked.h"
#include "rules/file-cfi.h"

const char *
dwfl_module_addrfunction (Dwfl_Module *mod, GElf_Addr address,
			  GElf_Off *offset)
{
  Dwfl_Error error = DWFL_E_NOERROR;
  if (module_tracker (mod) != NULL
      && (error = __libdwfl_module_bind (mod)) == DWFL_E_NOERROR)
    return __libdwfl_function_name (mod, address, offset);

  if (transient_error (error))
    {
      __libdwfl_seterrno (error);
      return NULL;
    }

  GElf_Sym sym;
  return INTUSE (dwfl_module_addrinfo) (mod, address, offset, &sym, NULL, NULL,
					NULL);
}

/* Returns 0 if MOD is of a tracked Dwfl and has its file, or else -1.  */
static int
bind_tracked (Dwfl_Module *mod)
{
  if (mod == NULL)
    return -1;
  return tracker_result (module_tracker (mod) != NULL
			     ? __libdwfl_module_bind (mod)
			     : DWFL_E_INVALID_ARGUMENT);
}

int
dwfl_module_addrstart (Dwfl_Module *mod, GElf_Addr address, GElf_Addr *start)
{
  if (bind_tracked (mod) != 0)
    return -1;

  struct dwarf_fde buffer, *fde;
  Dwarf_CFI *cfi;
  shared_file_lock (mod->shared);
  Dwfl_Error error
      = __libdwfl_file_fde (mod, DWFL_UNWOUND_EH_CFI,
			    address - module_bias (mod), &buffer, &cfi, &fde);
  if (fde != NULL)
    *start = fde->start;
  shared_file_unlock (mod->shared);
  return tracker_result (error) ?: fde == NULL;
}

static ssize_t
inlined_calls (Dwfl_Module *mod, GElf_Addr address, bool scoped,
	       Dwfl_Source_Frame *frames, size_t max)
{
  return bind_tracked (mod)
	     ?: __libdwfl_inlined_calls (mod, address, scoped, frames, max);
}

ssize_t
dwfl_module_addrinlines (Dwfl_Module *mod, GElf_Addr address,
			 Dwfl_Source_Frame *frames, size_t max)
{
  return inlined_calls (mod, address, false, frames, max);
}

ssize_t
dwfl_module_addrinlines_scoped (Dwfl_Module *mod, GElf_Addr address,
				Dwfl_Source_Frame *frames, size_t max)
{
  return inlined_calls (mod, address, true, frames, max);
}
