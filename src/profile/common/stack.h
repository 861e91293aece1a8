/* An unwound sample, as the writers get it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_STACK_H
#define PROFILE_STACK_H 1

#include "event.h"

struct stack
{
  const struct event *event; /* An EVENT_SAMPLE, with its kernel chain.  */
  const char *comm;	     /* The thread's name; any bytes, never NULL.  */
  const char *process_comm;  /* Likewise for its main thread.  */
  const char *command_line;  /* Its words with spaces between, or NULL.  */
  Dwfl *dwfl;		     /* The process now; NULL if nothing is known.  */

  /* The user frames, innermost first.  A pc that is not an activation is a
     return address, so its function is the one that holds pc - 1.  */
  const Dwarf_Addr *pcs;
  const Dwfl_Frame_Detail *details;
  size_t depth;

  /* Never DWFL_STOP_ERROR or DWFL_STOP_CALLBACK.  */
  Dwfl_Stop_Reason stop;
  /* How many of the outermost frames did not come from this sample's own
     stack copy, but were inferred.  */
  size_t inferred;
};

/* Return an address within the code of STACK's frame number INDEX.  */
static inline Dwarf_Addr
stack_address (const struct stack *stack, size_t index)
{
  return stack->pcs[index] - !stack->details[index].activation;
}

/* Describe in *INFO the mapping of STACK's frame number INDEX, if any.  */
static inline bool
stack_mapping (const struct stack *stack, size_t index,
	       Dwfl_Mapping_Info *info)
{
  Dwarf_Addr address = stack_address (stack, index);
  *info = (Dwfl_Mapping_Info){ .size = sizeof *info };
  return (stack->dwfl != NULL
	  && dwfl_mapping_info (stack->dwfl, address, info) == 0
	  && info->start <= address);
}

#endif /* stack.h */
