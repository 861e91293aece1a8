/* Name the function and the inlined calls at an address.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "files/module-file.h"
#include "names/function-name.h"
#include "names/inlined-calls.h"
#include "process/tracked.h"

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

static ssize_t
inlined_calls (Dwfl_Module *mod, GElf_Addr address, bool scoped,
	       Dwfl_Source_Frame *frames, size_t max)
{
  if (mod == NULL)
    return -1;

  Dwfl_Error error = module_tracker (mod) != NULL ? __libdwfl_module_bind (mod)
						  : DWFL_E_INVALID_ARGUMENT;
  return tracker_result (error)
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
