/* perf's names for events.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <string.h>
#include <libeu.h>
#include "event-name.h"

char *
event_name_without_pmu (const char *name)
{
  /* What has a hyphen is an event with terms, as in "cpu-clock/freq=99/".  */
  const char *event = name + strcspn (name, "/-");
  const char *end = *event == '/' ? strchr (++event, '/') : NULL;
  if (end == NULL || end == event)
    return xstrdup (name);
  return xasprintf ("%.*s%s%s", (int) (end - event), event,
		    end[1] != '\0' ? ":" : "", end + 1);
}
