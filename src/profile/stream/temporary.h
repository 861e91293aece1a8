/* Files for what does not fit in memory.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_TEMPORARY_H
#define PROFILE_TEMPORARY_H 1

/* Return a new file without a name, or -1 with errno set.  */
int temporary_file (void);

#endif /* temporary.h */
