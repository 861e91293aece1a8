/* Internal definitions of Dwfl_Process_Tracker.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _TRACKERP_H
#define _TRACKERP_H 1

#include <pthread.h>
#include <sys/queue.h>
#include "libdwflP.h"
#include "eblperf.h"
#include "chain-table.h"

/* The locks are pthread's own, since those of locks.h do nothing in a default
   build.  A file's lock may be held while any of the tracker's is taken;
   nothing is taken, and no callback made, under those.  */

/* Threads that work on different PIDs should seldom meet at a lock.  */
#define DWFLTAB_SHARDS 32

struct dwfltab_shard
{
  pthread_mutex_t lock;
  struct chain_table table; /* Of struct dwfl_tracked, by PID.  */
  char cache_line_gap[64];
};

struct Dwfl_Process_Tracker
{
  const Dwfl_Callbacks *callbacks;
  /* With the defaults and the implied flags filled in; owns its strings.  */
  Dwfl_Tracker_Options options;

  /* These change only by atomic operations, which order nothing.  */
  Dwfl_Tracker_Counters counters;
  uint64_t last_id;		 /* For files and map generations.  */
  int64_t debuginfod_down_until; /* In seconds since the epoch.  */

  pthread_mutex_t lock; /* For the next two.  */
  LIST_HEAD (, dwfl_tracked) dwfls;
  Ebl *backends[4]; /* For samples, opened as needed.  */

  pthread_mutex_t elftab_lock;
  struct chain_table elftab; /* Of struct dwfl_shared_file, by name.  */
  void (*free_file) (void *);
  TAILQ_HEAD (, dwfl_shared_file) idle; /* Longest unused first.  */
  size_t idle_bytes;

  struct dwfltab_shard dwfltab[DWFLTAB_SHARDS];
};

/* A range of executable memory, of one of three kinds:

   - with MODULE and that module's file in FILE;
   - with a missing FILE, to which it then holds a reference of its own;
   - anonymous, with neither.

   A classic module whose file was not found has mappings with no FILE.

   A module that events made, or overlapped, lives as long as its mappings.
   Other modules get mappings over their whole extent when they are needed. */
struct dwfl_mapping
{
  Dwarf_Addr start;
  Dwarf_Addr end;
  /* The unwinder's note of the file's tables of packed rules, for return
     addresses, for activations and for spans, or NULL, and of the address that
     their keys count from.  See rule-cache.h.  */
  const struct rule_table *tables[2];
  const struct rule_spans *spans;
  Dwarf_Addr origin;
  Dwarf_Addr bias;
  struct dwfl_shared_file *file;
  Dwfl_Module *module;
  Dwarf_Off offset;
  uint64_t inode;
};

/* How to read samples of one shape.  */
struct sample_format
{
  uint64_t regs_mask;
  uint32_t n_regs;
  uint32_t abi;
  GElf_Half machine;
  Ebl *ebl;
  const Ebl_Perf_Arch *arch; /* NULL until there has been a sample.  */
  Ebl_Perf_Layout layout;
};

/* The return addresses of the last sample, innermost first, with their packed
   rules.  They hold for the map of GENERATION.  See sample-walk.h.  */
#define TRAIL_FRAMES 40

struct sample_trail
{
  uint64_t generation;
  size_t count;
  struct trail_frame
  {
    Dwarf_Addr pc;
    uint32_t sp; /* Its low half.  */
    uint32_t packed;
  } frames[TRAIL_FRAMES];
};

/* What a Dwfl has besides when it is tracked.  Only the thread that is
   working on the process touches it, the two links aside.  */
struct dwfl_tracked
{
  struct chain_link link; /* In the dwfltab, if PID is not 0.  */
  LIST_ENTRY (dwfl_tracked) all;
  Dwfl_Process_Tracker *tracker;
  Dwfl *dwfl;
  pid_t pid;

  /* The tracker was made only to unwind samples of an untracked Dwfl.  */
  bool own_tracker;
  bool in_block;    /* It is freed with its Dwfl.  */
  bool listed;	    /* It is the Dwfl that the dwfltab has for PID.  */
  bool by_events;   /* Memory outside MAPPINGS is not executable.  */
  bool leader_gone; /* Only THREADS are left.  */
  bool found_dead;  /* By the last sweep.  */

  GElf_Half machine;	       /* Of its files, or EM_NONE.  */
  int stop;		       /* A Dwfl_Stop_Reason.  */
  struct sample_format format; /* Of the last sample.  */

  /* Executable memory, sorted and disjoint.  See process-map.h.  */
  struct dwfl_mapping *mappings;
  size_t nmappings;
  size_t mappings_room;
  size_t mappings_front; /* Room that is allocated before them.  */
  uint64_t generation;
  Dwfl_Module **list_end; /* See process-map.c.  */

  pid_t *threads; /* Sorted; without the leader.  */
  size_t nthreads;
  size_t threads_room;

  struct dwfl_mapping few[6]; /* MAPPINGS, while they fit.  */
  struct sample_trail trail;
};

/* Among many processes, nothing of the next sample's is in the CPU's cache.
   So dwfl_begin_with_tracker puts all that a walk needs in one block, which
   can be fetched without following a pointer.  */
struct tracked_block
{
  Dwfl dwfl;
  struct dwfl_tracked tracked;
};

#define tracker_count(tracker, counter, n)                                    \
 ((void) __atomic_fetch_add (&(tracker)->counters.counter, (n),               \
			     __ATOMIC_RELAXED))

static inline uint64_t
tracker_new_id (Dwfl_Process_Tracker *tracker)
{
  return __atomic_add_fetch (&tracker->last_id, 1, __ATOMIC_RELAXED);
}

static inline bool
tracker_flag (const Dwfl_Process_Tracker *tracker, uint64_t flag)
{
  return (tracker->options.flags & flag) != 0;
}

/* Return the PID under which /proc has TRACKED's process, or 0.  */
static inline pid_t
tracked_live_pid (const struct dwfl_tracked *tracked)
{
  return tracker_flag (tracked->tracker, DWFL_TRACKER_REPLAY) ? 0
							      : tracked->pid;
}

/* Set ERROR unless there is none, and return 0 or -1 accordingly.  */
static inline int
tracker_result (Dwfl_Error error)
{
  if (error == DWFL_E_NOERROR)
    return 0;
  __libdwfl_seterrno (error);
  return -1;
}

/* Make DWFL one of TRACKER's.  */
extern Dwfl_Error __libdwfl_track (Dwfl_Process_Tracker *tracker, Dwfl *dwfl)
    internal_function;

/* Copy the caller's size-tagged structure FROM into our version of it, TO, of
   SIZE bytes.  Members that the caller lacks become zero; those that we lack
   must be zero.  */
extern Dwfl_Error __libdwfl_sized_in (void *to, size_t size, const void *from)
    internal_function;

/* The other way: fill the caller's TO from FROM, of SIZE bytes.  */
extern Dwfl_Error __libdwfl_sized_out (void *to, const void *from, size_t size)
    internal_function;

INTDECL (dwfl_process_tracker_begin)
INTDECL (dwfl_process_tracker_end)
INTDECL (dwfl_process_tracker_configure)
INTDECL (dwfl_begin_with_tracker)
INTDECL (dwfl_module_gettracker)

#endif /* trackerP.h */
