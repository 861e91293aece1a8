/* From the addresses of a stack to functions.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_NAMES_H
#define PROFILE_NAMES_H 1

#include "table.h"

void names_init (struct names *names, const struct writer_setup *setup,
		 enum names_lifetime lifetime);
void names_end (struct names *names);

/* Follow EVENT, which is no sample.  */
void names_event (struct names *names, const struct event *event);

/* Append to IDS the locations of STACK, innermost first, the kernel's too.  */
void names_locations (struct names *names, const struct stack *stack,
		      struct ids *ids);

/* Likewise for the functions of those locations' calls.  */
void names_functions (struct names *names, const struct stack *stack,
		      struct ids *ids);

/* After the last stack, give their names to the functions that have waited for
   one.  Returns NULL if none have, or else a malloc'd array with the function
   that replaces each.  The calls of the locations are replaced already.  */
uint32_t *names_settle (struct names *names);

/* Return the location that stands for REASON, which is not completeness.  */
uint32_t names_stop (struct names *names, Dwfl_Stop_Reason reason);

/* Return the text for the thread name of STACK.  */
uint32_t names_comm (struct names *names, const struct stack *stack);

#endif /* names.h */
