/* What differs between the releases of elfutils that this applies to.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _BASE_COMPAT_H
#define _BASE_COMPAT_H 1

#include "cfi.h"

/* In 0.196, a build for thread safety finds FDEs under a lock.  */
#ifdef mutex_lock
# define lock_cfi(cfi) mutex_lock ((cfi)->lock)
# define unlock_cfi(cfi) mutex_unlock ((cfi)->lock)
#else
# define lock_cfi(cfi) ((void) 0)
# define unlock_cfi(cfi) ((void) 0)
#endif

#endif /* base-compat.h */
