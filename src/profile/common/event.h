/* What every source of samples delivers, whatever its own format.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_EVENT_H
#define PROFILE_EVENT_H 1

#include <stdbool.h>
#include <stdint.h>
#include ELFUTILS_HEADER (dwfl)
#include "kinds.h"

/* One of the things that a recording samples on, such as "cpu-clock".  */
struct counter
{
  const char *name;
  unsigned int index; /* From 0, in the recording's order.  */
  bool nanoseconds;   /* Its periods are times, not counts.  */
  bool timelike;      /* It is a clock, or counts cycles.  */
  bool user_only;     /* It does not count in the kernel.  */
  bool switches;      /* It counts the times that a thread leaves its CPU.  */
  uint64_t period;    /* The fixed or nominal period, or 0.  */
  uint64_t frequency; /* The samples a second that were asked for, or 0.  */
};

#define MAX_BUILD_ID_SIZE 64

/* In a call chain, these say whose the addresses after them are.  Sysprof
   has taken them over from perf.  */
#define CONTEXT_KERNEL ((uint64_t) -128)
#define CONTEXT_USER ((uint64_t) -512)
#define CONTEXT_USER_DEFERRED ((uint64_t) -640)
#define CONTEXT_LOWEST ((uint64_t) -4095)

/* In a kernel chain, this stands for frames that were not sampled.  */
#define SOMEWHERE_IN_KERNEL 0

/* The memory from a sample's stack pointer up, as it was a little later.  */
struct late_copy
{
  void *stack; /* It may be overwritten.  */
  size_t size;
  uint64_t time; /* By when it was read, on the clock of the events.  */
  bool prompt;	 /* The thread had not run since the sample.  */
};

/* What the BPF program has put in place of a sample's own stack copy.  */
struct deep_copy
{
  uint32_t process; /* Its key for a hint.  */
  uint32_t size;    /* How much it tried to copy, or 0 if it knew the end.  */
  Dwfl_Other_Stacks *others; /* Or NULL.  */
  bool no_room; /* So the sample has less than the program would give it.  */
};

struct sample
{
  const struct counter *counter;
  uint64_t period;
  /* With --wall, the writers get samples that say that the thread spent the
     PERIOD nanoseconds up to the event's time in STATE, which may be hours.
     Otherwise it is always running.  */
  enum thread_state state;
  /* From a source, a waiting sample is one that was read from a blocked
     thread.  This says that the thread may have run meanwhile.  */
  bool woke;
  /* Registers and stack copy.  USER.n_regs is 0 if there are none.  */
  Dwfl_Perf_Sample user;
  /* For the completer of a live run.  Zero unless that has set them.  */
  struct late_copy late;
  struct deep_copy deep;
  /* Chains that came unwound, innermost first and without context markers.
     USER_CHAIN is used only where the stack copy ends, or there is none.  */
  const uint64_t *kernel_chain;
  size_t kernel_depth;
  const uint64_t *user_chain;
  size_t user_depth;
  /* USER_CHAIN is from the CPU's record of branches, so it has the addresses
     of calls and not those that they return to.  */
  bool call_sites;
  /* No chain was recorded, so the chains hold only the sampled address.  */
  bool address_only;
  /* For a precise event, the user instruction that had just run, or else 0. */
  uint64_t retired;
  /* The recording leaves out the user's frames, if there are any.  */
  bool user_omitted;
  /* The stack copy ended at memory that could not be read.  */
  bool short_copy;
  /* Unless it is a main thread, no event will say that its thread has ended.
   */
  bool endless;
};

enum event_type
{
  EVENT_SAMPLE,
  EVENT_MMAP,
  EVENT_COMM,
  EVENT_FORK,
  EVENT_EXIT,
  EVENT_LOST,
  EVENT_SWITCH,
  EVENT_TICK,  /* Only tells how far time has come.  */
  EVENT_OTHER, /* Has meaning only in the source's own format.  */
};

/* An event and all that it points to last only while it is handled.  */
struct event
{
  enum event_type type;
  pid_t pid;
  pid_t tid;
  int cpu;	 /* Or -1.  */
  uint64_t time; /* In nanoseconds, on the source's clock.  */
  /* A frame of a Sysprof stream that a capture takes as it is, or NULL.  */
  const void *frame;
  size_t frame_size;
  bool maybe_lingers; /* Other threads may go on unseen after EVENT_EXIT.  */
  union
  {
    struct sample sample;
    Dwfl_Mapping mmap;
    struct
    {
      const char *name;
      const char *command_line; /* Or NULL.  */
      bool exec;
      bool maybe_exec; /* The source cannot tell.  */
      bool found; /* The thread ran before sampling began, and still does.  */
    } comm;
    struct
    {
      pid_t pid;
      pid_t tid;
      /* The source cannot tell the child, or the parent, from a thread.  */
      bool maybe_threads;
    } parent;		       /* Of EVENT_FORK.  */
    enum thread_state entered; /* By EVENT_SWITCH.  */
    struct
    {
      uint64_t lost;	 /* How many records.  */
      bool only_samples; /* So the maps are still right.  */
    };
  };
};

/* Return whether EVENT leaves threads and mappings as they are.  */
static inline bool
event_is_frequent (const struct event *event)
{
  return (event->type == EVENT_SAMPLE || event->type == EVENT_SWITCH
	  || event->type == EVENT_TICK);
}

#endif /* event.h */
