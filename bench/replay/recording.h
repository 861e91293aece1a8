/* A perf.data file of an x86_64 machine, loaded for being replayed.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef BENCH_RECORDING_H
#define BENCH_RECORDING_H 1

#include <stddef.h>
#include "common/event.h"

/* DWARF's register numbers.  */
enum
{
  DWARF_FP = 6,
  DWARF_SP = 7,
  DWARF_PC = 16,
  DWARF_REGS = 17,
};

struct section
{
  const unsigned char *data;
  uint64_t address;
  uint64_t size;
};

/* A mapped ELF file.  Its addresses are those in the file.  */
struct file
{
  struct file *next;
  const char *name;
  const char *path;
  Elf *elf;
  uint64_t low;
  uint64_t high;
  uint64_t entry;
  uint64_t text_shift; /* From a file offset of code to its address.  */
  struct section eh_frame;
  struct section eh_frame_hdr;
};

struct module
{
  const struct file *file;
  uint64_t bias;
};

/* A process between two execs.  One with samples has a PID to itself and
   outlasts the recording, so that its samples can be unwound again.  */
struct space
{
  pid_t pid;
  bool sampled;
  struct module *modules;
  size_t nmodules;

  size_t nreported; /* How many modules the peer has been told of.  */
  void *peer;	    /* The peer's own.  */
};

/* An event, with the PIDs that were recorded.  */
struct step
{
  struct event event;
  struct space *space;
  const struct space *parent; /* Of a fork.  */
  size_t nmodules;	      /* How many SPACE had by then.  */
  Dwarf_Word *regs;	      /* Of a sample, by DWARF's numbers.  */
};

struct recording
{
  struct step *steps;
  size_t nsteps;
  size_t nsamples;
  size_t nsampled_spaces;
};

/* Load PATH or exit.  Its spaces get PIDs from FIRST_PID up.  */
struct recording recording_load (const char *path, pid_t first_pid);

/* Return the file that was mapped as NAME, or NULL.  */
const struct file *file_get (const char *name);

/* Return the module of SPACE that holds ADDRESS, or NULL.  */
static inline const struct module *
space_module (const struct space *space, uint64_t address)
{
  for (size_t i = space->nmodules; i-- > 0;)
    {
      const struct module *module = &space->modules[i];
      if (address - module->bias >= module->file->low
	  && address - module->bias < module->file->high)
	return module;
    }
  return NULL;
}

/* Read the word at ADDRESS from the stack copy of the sample STEP.  */
static inline bool
step_read (const struct step *step, uint64_t address, uint64_t *word)
{
  const Dwfl_Perf_Sample *sample = &step->event.sample.user;
  uint64_t offset = address - step->regs[DWARF_SP];
  if (offset >= sample->stack_size || sample->stack_size - offset < 8)
    return false;
  __builtin_memcpy (word, (const char *) sample->stack + offset, 8);
  return true;
}

#endif /* recording.h */
