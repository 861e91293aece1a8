/* The texts, functions and locations that stacks are made of.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_TABLE_H
#define PROFILE_TABLE_H 1

#include "../common/intern.h"
#include "../common/writer.h"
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
struct location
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
  bool keep_locations;
  bool patient; /* Set this to have a use for names_settle.  */

  struct intern texts;
  struct intern symbols;   /* From a raw symbol to its texts.  */
  struct intern functions; /* The keys are struct function.  */
  struct intern segments;  /* From struct segment to its first address.  */
  struct intern locations; /* The values are struct location.  */
  struct call *calls;
  size_t call_count, call_room;

  struct recent *recent;
  uint64_t last_file_id; /* Of the newest location in a file, or 0.  */
  uint32_t last_file;	 /* A text: that file's path.  */
  struct kernel kernel;
  struct jit jit;
  struct ids answers; /* The function for each ticket, from ticket 1.  */
};

/* Return the text for RAW, which may hold any bytes.  */
uint32_t names_add_text (struct names *names, const char *raw);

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

static inline const struct location *
names_location (const struct names *names, uint32_t location)
{
  return intern_value (&names->locations, location);
}

static inline const struct call *
names_calls (const struct names *names, const struct location *location)
{
  return &names->calls[location->first_call];
}

/* Return "_[k]" for the kernel's functions, "_[i]" for inlined ones, or "". */
static inline const char *
function_suffix (const struct function *function)
{
  return (function->kind == FUNCTION_KERNEL    ? "_[k]"
	  : function->kind == FUNCTION_INLINED ? "_[i]"
					       : "");
}

#endif /* table.h */
