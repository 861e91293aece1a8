/* Making sure that /proc numbers processes as we do.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <errno.h>
#include <sched.h>
#include <sys/mount.h>

#include "own-proc.h"
#include "tasks.h"

int
use_own_proc (void)
{
  if (proc_is_ours ())
    return 0;
  /* As a slave, the old /proc does not pass our mount on to its peers.    */
  if (unshare (CLONE_NEWNS) != 0
      || mount (NULL, "/proc", NULL, MS_SLAVE, NULL) != 0
      || mount ("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC,
		NULL)
	     != 0)
    return errno;
  return 0;
}
