/* perf's names for events.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_EVENT_NAME_H
#define PROFILE_EVENT_NAME_H 1

/* Return NAME, malloc'd, without the PMU that perf may have put first:
   "cpu_core/cycles/u" becomes "cycles:u".  */
char *event_name_without_pmu (const char *name);

#endif /* event-name.h */
