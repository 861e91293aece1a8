/* Making sure that /proc numbers processes as we do.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_OWN_PROC_H
#define PROFILE_LIVE_OWN_PROC_H 1

/* If /proc is not that of our PID namespace, mount the right one where only
   this process sees it.  Returns 0 or an errno.  There must be no other
   thread yet.  */
int use_own_proc (void);

#endif /* own-proc.h */
