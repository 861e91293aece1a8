/* Begin and end a tracker and its Dwfls, and find those.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "process/tracker.h"

Dwfl_Process_Tracker *
dwfl_process_tracker_begin (const Dwfl_Callbacks *callbacks)
{
  if (elf_version (EV_CURRENT) == EV_NONE)
    {
      __libdwfl_seterrno (DWFL_E_LIBELF);
      return NULL;
    }
  return __libdwfl_tracker_new (callbacks);
}

void
dwfl_process_tracker_end (Dwfl_Process_Tracker *tracker)
{
  if (tracker != NULL)
    __libdwfl_tracker_free (tracker);
}

Dwfl *
dwfl_begin_with_tracker (Dwfl_Process_Tracker *tracker)
{
  return tracker != NULL ? __libdwfl_tracked_new (tracker) : NULL;
}

Dwfl_Process_Tracker *
dwfl_module_gettracker (Dwfl_Module *mod)
{
  return module_tracker (mod);
}

Dwfl *
dwfl_process_tracker_find_pid (Dwfl_Process_Tracker *tracker, pid_t pid,
			       Dwfl *(*create) (Dwfl_Process_Tracker *, pid_t,
						void *),
			       void *arg)
{
  if (tracker == NULL)
    return NULL;

  struct dwfl_tracked *tracked = find_process (tracker, pid);
  if (tracked != NULL)
    return tracked->dwfl;

  if (create == NULL)
    {
      /* A call that is given the result reports this.  */
      __libdwfl_seterrno (DWFL_E (ERRNO, ESRCH));
      return NULL;
    }

  Dwfl *dwfl = create (tracker, pid, arg);
  if (dwfl == NULL)
    return NULL;

  /* One from dwfl_begin becomes ours as well.  */
  Dwfl_Error error = DWFL_E_NOERROR;
  if (dwfl->tracked == NULL)
    error = __libdwfl_track (tracker, dwfl);
  else if (dwfl->tracked->tracker != tracker)
    {
      __libdwfl_seterrno (DWFL_E_INVALID_ARGUMENT);
      return NULL;
    }
  if (error == DWFL_E_NOERROR)
    error = set_process_id (dwfl->tracked, pid);
  if (error == DWFL_E_NOERROR)
    return dwfl;

  dwfl_end (dwfl);
  __libdwfl_seterrno (error);
  return NULL;
}
