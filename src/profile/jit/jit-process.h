/* What is known of the generated code of one process.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_JIT_PROCESS_H
#define PROFILE_JIT_PROCESS_H 1

#include "../runtimes/runtime.h"
#include "jit-dump.h"
#include "jit-reader.h"

#define MAX_REGIONS 1024

struct region
{
  uint64_t start, end;
};

struct jit_process
{
  struct jit_process *next;
  unsigned int references; /* The list has one, as has each child.  */
  pid_t pid;
  uint64_t birth; /* On the clock of the events, or 0.  */
  bool ended;

  int fd;
  bool looked;
  uint64_t look_time;
  uint64_t seen_until; /* The last look was made after this time.  */
  int64_t born;	       /* The date of BIRTH, once a map is found, or 0.  */
  struct jit_reader reader;

  /* The functions in its jitdump, and the files that perf has made of one.  */
  struct jit_dump *dump;
  struct jit_map *saved;
  uint64_t dump_time; /* Of the last look at it.  */
  bool searched;      /* For the running process, and a jitdump of that.  */

  uint64_t updates; /* Of the names, wherever they come from.  */

  /* For the finder.  */
  unsigned int runtime;
  struct runtime_process running;
  uint64_t check_time; /* When what it has read was last put in doubt.  */
  size_t reported;     /* How many bytes the tracker may hold.  */

  /* VERSION holds while the mappings are in this GENERATION, and the UPDATES
     of this process and its ancestors have this sum.  */
  uint64_t version, generation, updates_seen;

  /* Where it has had room for code, oldest first.  With MAX_REGIONS of them,
     that may be anywhere.  */
  struct region *regions;
  size_t n_regions;

  /* A fork leaves it the code in so many of its PARENT's regions, but not
     the map that names that.  */
  struct jit_process *parent;
  size_t inherited;
  unsigned int ancestors;

  struct intern questions; /* From an address to a struct question.  */
  size_t answered;	   /* So many, as far as the jitdump goes.  */
  bool warned;
};

/* Return whether the first COUNT regions of PROCESS hold all of REGION.  */
static inline bool
has_region (const struct jit_process *process, size_t count,
	    struct region region)
{
  if (count == MAX_REGIONS)
    return true;
  while (count-- > 0)
    if (process->regions[count].start <= region.start
	&& region.end <= process->regions[count].end)
      return true;
  return false;
}

/* Return the nearest ancestor from which PROCESS may have its code at ADDRESS,
   or NULL.  */
static inline struct jit_process *
giver (const struct jit_process *process, uint64_t address)
{
  /* What was running before we looked may have code anywhere.  */
  struct region byte = { address, address + 1 };
  for (; process->parent != NULL; process = process->parent)
    if (process->parent->birth == 0
	|| has_region (process->parent, process->inherited, byte))
      return process->parent;
  return NULL;
}

/* Return the function at ADDRESS in *PROCESS, or NULL.  *PROCESS becomes the
   one in whose files that is.  */
static inline const struct jit_range *
find_range (struct jit_process **process, uint64_t address)
{
  for (struct jit_process *p = *process; p != NULL; p = giver (p, address))
    {
      const struct jit_range *range
	  = (jit_map_find (p->saved, address)
		 ?: jit_map_find (p->reader.map, address));
      /* A parent goes on compiling after a fork.  */
      if (range != NULL
	  && (p == *process || range->records.time <= (*process)->birth))
	{
	  *process = p;
	  return range;
	}
    }
  return NULL;
}

/* Return whether RANGE, of PROCESS, has its code in a file, and is not from a
   perf map.  */
static inline bool
is_saved (const struct jit_process *process, const struct jit_range *range)
{
  return range == jit_map_find (process->saved, range->start);
}

/* Return whether RANGE, of PROCESS, has for its name the path of a file that
   perf inject has made.  */
static inline bool
is_injected (const struct jit_process *process, const struct jit_range *range)
{
  return range->records.load == 0 && is_saved (process, range);
}

#endif /* jit-process.h */
