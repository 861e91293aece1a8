/* The texts, functions and locations that stacks are made of.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_TABLE_H
#define PROFILE_TABLE_H 1

#include "../common/intern.h"
#include "../common/writer.h"
#include "../jit/jit.h"
#include "kernel.h"

/* Everything here has a number, and refers to other things by theirs.  A
   "text" is a string that has been through printable.  Text 0 is empty.  */

struct function
{
  uint32_t name; /* A text; for code with no name, such as "[libfoo.so]".  */
  uint32_t file; /* A text: the path of the ELF file, or as in "[vdso]".  */
  uint32_t kind;
  /* Not 0 if this stands in for JIT code that may yet get a name.  */
  uint32_t ticket;
  /* A text such as "libfoo.so+0x1230" for code with no name, or 0.  */
  uint32_t by_start;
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

/* A file that has sampled code.  */
struct code_file
{
  uint32_t path; /* A text.  */
  /* How many stacks had a frame in it with no name, and the last of them.  */
  uint64_t nameless, last_nameless;
};

/* Why a location has no name, where the user can do something about that.  */
enum
{
  GAP_NONE,
  GAP_GENERATED,
  GAP_FILES, /* Plus the number of a stripped file.  */
};

/* How long what was found for a stack is of use.  */
enum names_lifetime
{
  KEEP_NOTHING,	  /* Until the next stack is named.  */
  KEEP_FUNCTIONS, /* And texts.  */
  KEEP_LOCATIONS,
};

#define FILE_CACHE_SIZE 64

/* A distinct address of code.  */
struct location
{
  uint64_t address; /* In a segment, this is an offset in its file.  */
  uint64_t offset;  /* From the start of the symbol.  */
  uint32_t segment;
  /* Innermost first: those inlined, and then the function itself.  */
  uint32_t call_count;
  uint32_t first_call;
  uint32_t gap;
};

struct names
{
  const struct writer_setup *setup;
  enum names_lifetime lifetime;
  bool patient; /* Set this to have a use for names_settle.  */
  bool second;	/* Set this if another counts the gaps of the same stacks.  */

  struct intern texts;
  struct intern symbols;   /* From a raw symbol to its texts.  */
  struct intern functions; /* The keys are struct function.  */
  struct intern files;	   /* The values are struct code_file.  */
  struct intern segments;  /* From struct segment to its first address.  */
  struct intern locations; /* The values are struct location.  */
  struct call *calls;
  size_t call_count, call_room;

  struct recent *recent;
  struct
  {
    uint64_t id; /* The tracker's, or 0.  */
    uint32_t file;
  } file_cache[FILE_CACHE_SIZE];
  uint64_t newest_file_id;
  size_t new_files; /* Since the locations were last dropped.  */
  /* How many stacks were named, and the last with GAP_GENERATED.  */
  uint64_t stacks, last_generated;
  struct kernel kernel;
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

#endif /* table.h */
