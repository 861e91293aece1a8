/* The parts of a report.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_SECTIONS_H
#define PROFILE_SECTIONS_H 1

#include "heat.h"

/* Each starts with an empty line, or prints nothing if it has nothing to say.
   WHOLE is the running weight of all entries.  */

void report_commands (FILE *out, const struct profile *profile,
		      uint64_t whole);
void report_processes (FILE *out, const struct profile *profile,
		       uint64_t whole);

/* The hottest functions, their callers and their lines.  */
void report_functions (FILE *out, const struct profile *profile,
		       uint64_t whole);

/* These are for a wall-clock profile.  */
void report_states (FILE *out, const struct profile *profile);
void report_waits (FILE *out, const struct profile *profile);

/* What is different in PROFILE from BASE.  */
void report_changes (FILE *out, const struct profile *profile,
		     const struct profile *base);

#endif /* sections.h */
