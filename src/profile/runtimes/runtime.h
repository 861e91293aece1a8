/* What is particular to each language runtime that generates code.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_RUNTIME_H
#define PROFILE_RUNTIME_H 1

#include <sys/param.h>
#include "../common/gaps.h"
#include "../common/stack.h"

/* A process that runs now.  */
struct runtime_process
{
  Dwfl *dwfl;
  pid_t pid;   /* 0 while its memory cannot be read.  */
  pid_t tid;   /* A thread that may have outlived the main one.  */
  void *state; /* The runtime's own, and malloc'd.  */
};

/* What makes a runtime publish the names of its code.  */
struct runtime_setting
{
  const char *variable;
  const char *value;
  bool list; /* The variable holds options, of which later ones win.  */
};

/* Any member may be zero.  */
struct runtime
{
  const char *files[6]; /* Patterns for the names of its mapped files.  */
  /* It generates little code itself, but may load another runtime.  */
  bool hosts_others;
  /* Some code in its files is generated too, and has no unwind tables.  */
  bool built_in_code;
  struct runtime_setting setting;

  /* For the summary: how to get the callers of its code, and the names.  */
  const char *callers_advice;
  const char *names_advice;
  bool live_helps; /* Reading its memory gives the callers too.  */

  /* What it adds to the addresses of the source lines in its jitdump.  */
  unsigned int line_bias;
  /* Return the malloc'd source file that a function's NAME shows, or NULL.  */
  char *(*source_file) (const char *name);

  /* Set the range, name and frame of CODE to those of the function at ADDRESS,
     or zero them if there is none.  Returns false if the memory of PROCESS
     does not tell.  The name lasts until the next call.  */
  bool (*locate) (struct runtime_process *process, Dwarf_Addr address,
		  Dwfl_Code *code);

  /* Add to CODE what follows from its name, which is not NULL.  It may be cut
   * down to a part that holds ADDRESS.  */
  void (*describe) (GElf_Half machine, Dwarf_Addr address, Dwfl_Code *code);

  /* STACK ends in generated code.  Return the least size above AFTER that the
     last frame looks to have, or 0.  A wrong one must not lead as far up the
     stack as MAX_FRAME.  */
  uint32_t (*frame_size) (const struct stack *stack, uint32_t after);
  uint32_t max_frame;
};

extern const struct runtime beam_runtime, cpython_runtime, dotnet_runtime,
    hotspot_runtime, luajit_runtime, v8_runtime;

/* All of them, by their numbers.  Number 0 stands for any other.  */
extern const struct runtime *const runtimes[N_RUNTIMES];

/* Return the number of the runtime that the file at PATH belongs to.  */
unsigned int runtime_of_file (const char *path);

/* Likewise for the one that the process DWFL has mapped.  */
unsigned int runtime_of_process (struct gaps *gaps, Dwfl *dwfl);

/* Copy SIZE bytes at ADDRESS in PROCESS to BUFFER, if they can be had.  */
bool runtime_read (struct runtime_process *process, uint64_t address,
		   void *buffer, size_t size);

/* Make CODE only its part within [START, END).  */
static inline void
clip_code (Dwfl_Code *code, Dwarf_Addr start, Dwarf_Addr end)
{
  if (start <= code->start && end >= code->end)
    return;
  code->whole = code->whole ?: code->start;
  if (start > code->start && code->bytes != NULL)
    code->bytes = (const char *) code->bytes + (start - code->start);
  code->start = MAX (code->start, start);
  code->end = MIN (code->end, end);
}

/* Add the settings of all runtimes to the environment.  */
void runtimes_publish (void);

#endif /* runtime.h */
