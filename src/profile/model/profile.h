/* The profile: all that a format which sums up a run gets to see.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H 1

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include "../common/kinds.h"

/* A profile is read-only.  Its parts refer to each other by their indexes,
   which stay the same when it is saved and read back.  Some frames and
   functions may be in no stack.  Strings have been through printable, and are
   empty if unknown, never NULL.  Times are in nanoseconds from its start.  */

#define NO_INDEX UINT32_MAX

/* How much a format needs.  Each includes those before it.  What it does not
   ask for may be there all the same.  */
enum profile_detail
{
  /* Functions, and the names of threads.  A frame is then a whole function, a
     thread stands for all of its name, and there is one process.  */
  DETAIL_FUNCTIONS,
  DETAIL_ADDRESSES, /* All but the samples' times.  */
  DETAIL_TIMES,
};

struct profile_function
{
  /* Code with no symbol is called after its file and its start, as in
     "postgres+0x1234", or failing that as in PLAIN_NAME.  */
  const char *name;
  const char *plain_name; /* NAME, but "[postgres]" for all such code.  */
  const char *file;	  /* The path of the ELF file, or as in "[vdso]".  */
  enum function_kind kind;
};

/* One of the calls that are active at an address.  */
struct profile_frame
{
  uint32_t function;
  uint32_t line;      /* Or 0.  */
  const char *source; /* The source file.  */
  const char *symbol; /* The mangled name.  */
  uint32_t location;  /* NO_INDEX for DETAIL_FUNCTIONS.  */
};

/* An address of code.  Its frames are adjacent, innermost first.  */
struct profile_location
{
  uint64_t address; /* In a mapping, this is an offset in its file.  */
  uint32_t mapping; /* Or NO_INDEX.  */
  uint32_t first_frame, frame_count;
};

/* A part of a file that was mapped, in however many processes.  */
struct profile_mapping
{
  const char *file;
  const char *build_id; /* In hexadecimal.  */
  uint64_t start;	/* In the first of those processes.  */
  uint64_t offset, size;
};

/* Read its frames with stack_frame.  */
struct profile_stack
{
  const uint32_t *callers;
  uint32_t leaf;
  uint32_t depth; /* It may be 0.  */
  /* So many of the outermost frames are not from the sample's own stack copy,
     but were inferred.  */
  uint32_t inferred;
  /* If so, the outermost frame is a FUNCTION_STOP that is named for why.  */
  bool incomplete;
};

struct profile_process
{
  pid_t pid;	       /* Or 0.  */
  uint32_t parent;     /* An earlier process, or NO_INDEX.  */
  const char *name;    /* The last one of its main thread.  */
  const char *command; /* Its last command line, or failing that its name.  */
  /* Its life, as far as that lies within the profile.  One that has no
     thread is there as an ancestor of others.  */
  uint64_t start, end;
  /* Its wall time.  Unlike those two, this counts what it is known to have
     lived before the first sample of a recording or after the last.  */
  uint64_t lifetime;
};

/* A thread that is renamed, as by exec, becomes another with the same ID.  */
struct profile_thread
{
  uint32_t process;
  pid_t tid; /* Or 0.  */
  const char *name;
};

struct profile_sum
{
  uint64_t samples;
  uint64_t events; /* The sum of their periods.  */
};

/* All samples that have the same thread, stack and state.  */
struct profile_entry
{
  uint32_t thread, stack;
  enum thread_state state;
  struct profile_sum sum;
};

/* One sample, or those of an entry within one step of the resolution.  In a
   wall-clock profile it stands for the EVENTS nanoseconds from TIME on.  */
struct profile_sample
{
  uint64_t time;
  uint64_t events;
  uint32_t samples;
  uint32_t entry;
};

/* What was sampled on.  */
struct profile_event
{
  const char *name;   /* As in "cpu-clock".  */
  const char *unit;   /* "nanoseconds", "count", or another profiler's.  */
  bool nanoseconds;   /* That is the unit.  */
  bool timelike;      /* It is a clock, or counts cycles.  */
  bool wall;	      /* Time off the CPU is counted too, in nanoseconds.  */
  uint64_t period;    /* The fixed or nominal one, or 0.  */
  uint64_t frequency; /* The samples a second that were asked for, or 0.  */
};

struct profile
{
  const char *title; /* The command or input that was profiled.  */
  /* What the profile lacks and what to do about it, as the summary says it:
     lines that each end in a newline.  Those on a stop reason start with its
     frame's name and a space.  */
  const char *advice;
  struct profile_event event;
  enum weight weight; /* As the user has asked.  */
  bool inlines;	      /* Inlined calls are expanded.  */
  /* Unless NULL, source text is wanted.  Unless empty, this is where to look
     for files that have moved.  */
  const char *sources;

  int64_t date; /* Of its start, in nanoseconds since the epoch, or 0.  */
  uint64_t duration;
  /* How far apart the samples may be that are merged into the first of them.
     It is 1 until they get too many, and 0 if there are no times.  */
  uint64_t resolution;

  struct profile_sum total;
  uint64_t incomplete, inferred; /* Samples.  */
  uint64_t lost;		 /* Records.  */

  struct profile_function *functions;
  struct profile_frame *frames;
  struct profile_location *locations;
  struct profile_mapping *mappings;
  struct profile_stack *stacks;
  struct profile_process *processes;
  struct profile_thread *threads;
  struct profile_entry *entries;
  struct profile_sample *samples; /* In time order.  */
  size_t n_functions, n_frames, n_locations, n_mappings, n_stacks;
  size_t n_processes, n_threads, n_entries, n_samples;
};

/* Return frame number INDEX of STACK, where 0 is the innermost.  */
static inline uint32_t
stack_frame (const struct profile_stack *stack, size_t index)
{
  return index == 0 ? stack->leaf : stack->callers[index - 1];
}

/* Likewise for that frame's function.  */
static inline uint32_t
stack_function (const struct profile *profile,
		const struct profile_stack *stack, size_t index)
{
  return profile->frames[stack_frame (stack, index)].function;
}

/* Return "_[k]" for the kernel's functions, "_[i]" for inlined ones, or "". */
static inline const char *
function_suffix (const struct profile_function *function)
{
  return (function->kind == FUNCTION_KERNEL    ? "_[k]"
	  : function->kind == FUNCTION_INLINED ? "_[i]"
					       : "");
}

/* Return whether PROFILE's stacks are weighed by events, not by samples.  */
static inline bool
profile_by_events (const struct profile *profile)
{
  return profile->weight != WEIGHT_SAMPLES;
}

static inline uint64_t
profile_weight (const struct profile *profile, const struct profile_sum *sum)
{
  return profile_by_events (profile) ? sum->events : sum->samples;
}

#endif /* profile.h */
