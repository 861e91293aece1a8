/* Go on reading DWARF after memory has run out.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _NOMEM_H
#define _NOMEM_H 1

#include "libdwP.h"

/* In a Dwarf whose oom_handler is NULL, libdw_alloc can return NULL.  The code
   that reads units, abbreviations and line tables then fails with
   DWARF_E_NOMEM.  Address range tables, locations, macros and CFI must not be
   read from such a Dwarf.  */

/* Return how often this thread has set DWARF_E_NOMEM.  dwarf_errno will not
   do, as many functions replace the error or go on after it.  */
extern unsigned int __libdw_nomem_count (void) internal_function;

/* Report a failed allocation for DBG to its handler, or else as an error.  */
static inline void
__libdw_nomem (Dwarf *dbg)
{
  if (dbg->oom_handler != NULL)
    dbg->oom_handler ();
  __libdw_seterrno (DWARF_E_NOMEM);
}

#endif /* nomem.h */
