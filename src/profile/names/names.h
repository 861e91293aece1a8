/* From the addresses of a stack to functions.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_NAMES_H
#define PROFILE_NAMES_H 1

#include "table.h"

void names_init (struct names *names, const struct writer_setup *setup,
		 enum names_lifetime lifetime);
void names_end (struct names *names);

/* Append to IDS the locations of STACK, innermost first, the kernel's too.  */
void names_locations (struct names *names, const struct stack *stack,
		      struct ids *ids);

/* Append to IDS the frames of STACK, innermost first, and if it is incomplete
   one that says why.  A frame is the index of a call for KEEP_LOCATIONS, and
   otherwise a function.  Returns how many of them were inferred.  */
size_t names_frames (struct names *names, const struct stack *stack,
		     struct ids *ids);

/* After the last stack, look up the functions that have waited for a name.  */
void names_settle (struct names *names);

/* Return FUNCTION, or the one that has then taken its place.  */
const struct function *names_settled (const struct names *names,
				      uint32_t function);

/* Drop all that has been named, and count what had no name.  */
void names_forget (struct names *names);

/* Return the name of the thread of STACK, which may hold any bytes.  */
static inline const char *
thread_name (const struct stack *stack)
{
  return stack->comm[0] != '\0' ? stack->comm : "[unknown]";
}

#endif /* names.h */
