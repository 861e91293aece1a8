/* Tell the errors that may pass from those that last.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _ERRORS_H
#define _ERRORS_H 1

#include "libelfP.h"
#include "libdwflP.h"

/* Whether ERROR says that we lack memory or descriptors, and so says nothing
   of the file.  It must not be remembered as a property of that.  */
static inline bool
transient_error (Dwfl_Error error)
{
  return (error == DWFL_E_NOMEM || error == DWFL_E (ERRNO, ENOMEM)
	  || error == DWFL_E (ERRNO, EMFILE) || error == DWFL_E (ERRNO, ENFILE)
	  || error == DWFL_E (LIBELF, ELF_E_NOMEM));
}

/* Return errno as an error if that is a transient one.  Callbacks tell of such
   failures only so, and parts of libdw and libelf quietly go on after them. */
static inline Dwfl_Error
transient_errno (void)
{
  Dwfl_Error error = DWFL_E (ERRNO, errno);
  return transient_error (error) ? error : DWFL_E_NOERROR;
}

/* Set ERROR unless there is none, and return 0 or -1 accordingly.  */
static inline int
tracker_result (Dwfl_Error error)
{
  if (error == DWFL_E_NOERROR)
    return 0;
  __libdwfl_seterrno (error);
  return -1;
}

#endif /* errors.h */
