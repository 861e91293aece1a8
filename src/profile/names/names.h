/* From the addresses of a stack to functions.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_NAMES_H
#define PROFILE_NAMES_H 1

#include "../output/writer.h"
#include "intern.h"
#include "jit.h"
#include "kernel.h"

/* Everything here has a number, and refers to other things by theirs.  A
   "text" is a string that has been through printable.  Text 0 is empty.  */

enum function_kind
{
  FUNCTION_USER,
  FUNCTION_INLINED,
  FUNCTION_JIT,
  FUNCTION_KERNEL,
  FUNCTION_STOP, /* No function, but why a stack is incomplete.  */
};

struct function
{
  uint32_t name; /* A text; for code with no name, such as "[libfoo.so]".  */
  uint32_t file; /* A text: the path of the ELF file, or as in "[vdso]".  */
  uint32_t kind;
  /* Not 0 if this stands in for JIT code that may yet get a name.  */
  uint32_t ticket;
};

/* A part of a file that is mapped, in however many processes.  */
struct segment
{
  uint32_t file;     /* A text.  */
  uint32_t build_id; /* A text, in hexadecimal.  */
  uint64_t offset;
  uint64_t size;
};

/* One of the calls that are active at an address.  */
struct call
{
  uint32_t function;
  uint32_t symbol; /* A text: the mangled name, or 0 if there is none.  */
  uint32_t source; /* A text: the source file, if known.  */
  uint32_t line;
};

#define NO_SEGMENT UINT32_MAX

/* A distinct address of code.  */
struct place
{
  uint64_t address; /* In a segment, this is an offset in its file.  */
  uint64_t offset;  /* From the start of the symbol.  */
  uint32_t segment;
  /* Innermost first: those inlined, and then the function itself.  */
  uint32_t call_count;
  size_t first_call;
};

struct names
{
  const struct writer_setup *setup;
  bool keep_places;
  bool patient; /* Set this to have a use for names_settle.  */

  struct intern texts;
  struct intern symbols;   /* From a raw symbol to its texts.  */
  struct intern functions; /* The keys are struct function.  */
  struct intern segments;  /* From struct segment to its first address.  */
  struct intern places;	   /* The values are struct place.  */
  struct call *calls;
  size_t call_count, call_room;

  struct recent *recent;
  uint64_t last_file_id; /* Of the newest place in a file, or 0.  */
  uint32_t last_file;	 /* A text: that file's path.  */
  struct kernel kernel;
  struct jit jit;
  struct ids answers; /* The function for each ticket, from ticket 1.  */
};

/* Unless KEEP_PLACES, a place lasts only until the next stack is named.  */
void names_init (struct names *names, const struct writer_setup *setup,
		 bool keep_places);
void names_end (struct names *names);

/* Follow EVENT, which is no sample.  */
void names_event (struct names *names, const struct event *event);

/* Append to IDS the places of STACK, innermost first, the kernel's too.  */
void names_places (struct names *names, const struct stack *stack,
		   struct ids *ids);

/* Likewise for the functions of those places' calls.  */
void names_functions (struct names *names, const struct stack *stack,
		      struct ids *ids);

/* After the last stack, give their names to the functions that have waited for
   one.  Returns NULL if none have, or else a malloc'd array with the function
   that replaces each.  The calls of the places are replaced already.  */
uint32_t *names_settle (struct names *names);

/* Return the place that stands for REASON, which is not completeness.  */
uint32_t names_stop (struct names *names, Dwfl_Stop_Reason reason);

/* Return the text for RAW, which may hold any bytes.  */
uint32_t names_add_text (struct names *names, const char *raw);

/* Return the text for the thread name of STACK.  */
uint32_t names_comm (struct names *names, const struct stack *stack);

static inline const char *
names_text (const struct names *names, uint32_t text)
{
  return intern_key (&names->texts, text);
}

static inline const struct function *
names_function (const struct names *names, uint32_t function)
{
  return intern_key (&names->functions, function);
}

static inline const struct place *
names_place (const struct names *names, uint32_t place)
{
  return intern_value (&names->places, place);
}

static inline const struct call *
names_calls (const struct names *names, const struct place *place)
{
  return &names->calls[place->first_call];
}

/* Return "_[k]" for the kernel's functions, "_[i]" for inlined ones, or "". */
static inline const char *
function_suffix (const struct function *function)
{
  return (function->kind == FUNCTION_KERNEL    ? "_[k]"
	  : function->kind == FUNCTION_INLINED ? "_[i]"
					       : "");
}

#endif /* names.h */
