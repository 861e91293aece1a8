/* Running out of memory without losing the profile.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_MEMORY_H
#define PROFILE_MEMORY_H 1

#include <stdbool.h>
#include <stddef.h>

/* Some memory is held in reserve.  The first time that xmalloc or its like
   fails, it frees that and tries again.  The run then ends early, and has
   enough to write what it has gathered.  Any thread may make these calls.  */

/* Make the reserve at least SIZE bytes more than what any run needs.  */
void memory_reserve (size_t size);

/* Free the reserve for good, as the output is about to be written.  */
void memory_release (void);

/* After a call into a library has failed, take note if errno blames a lack of
   memory, and return whether it does.  */
bool memory_check_errno (void);

/* Return whether memory has run out.  */
bool memory_exhausted (void);

#endif /* memory.h */
