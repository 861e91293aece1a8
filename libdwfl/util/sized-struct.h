/* Copy the public structures that start with their size.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _SIZED_STRUCT_H
#define _SIZED_STRUCT_H 1

#include "libdwflP.h"

/* The offset just past MEMBER of TYPE.  */
#define END_OF(type, member)                                                  \
 (offsetof (type, member) + sizeof ((type *) 0)->member)

/* A caller need not clear the padding at the end of a structure, and its size
   does not say whether a member lies there.  So a member that is added must
   start at or after the size of each released version.  Those with padding
   have an assertion of this beside the call that reads them.  */

/* Copy the caller's structure FROM into our version of it, TO, of SIZE bytes.
   FROM must have at least the first REQUIRED.  Members that the caller lacks
   become zero; those that we lack must be zero.  */
extern Dwfl_Error __libdwfl_sized_in (void *to, size_t size, size_t required,
				      const void *from) internal_function;

/* The other way: fill the caller's TO from FROM, of SIZE bytes.  */
extern Dwfl_Error __libdwfl_sized_out (void *to, const void *from, size_t size,
				       size_t required) internal_function;

#endif /* sized-struct.h */
