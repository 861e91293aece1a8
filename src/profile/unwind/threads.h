/* The threads of a recording: their names, and whose they are.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_THREADS_H
#define PROFILE_THREADS_H 1

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* The kernel keeps 15 bytes of a name, but Sysprof gives more.  */
#define COMM_SIZE 64

/* What we know of a process beside its Dwfl.  */
struct process
{
  bool mapped;	    /* The source has told us mappings of it...  */
  bool from_birth;  /* ...and all of them, since its exec.  */
  bool in_exec;	    /* No sample has shown it past its last exec.  */
  bool lingering;   /* Its main thread has ended, and perhaps all others.  */
  bool stale;	    /* Its map should be read from /proc before use.  */
  uint32_t losses;  /* How many times events were lost before that read.  */
  int64_t read_at;  /* When that was, on the monotonic clock...  */
  int64_t patience; /* ...and how long a bad stack will not cause another.  */
  char *command_line;	  /* Or NULL.  */
  bool command_line_read; /* That has been tried for a sample.  */

  uint64_t samples;
  uint64_t incomplete;
  size_t max_depth;
};

struct thread
{
  pid_t tid;
  bool exited;
  bool doubtful;	  /* No exit may ever be reported for it.  */
  char comm[COMM_SIZE];	  /* Empty if it has no name of its own.  */
  struct thread *leader;  /* Its main thread, which may be itself.  */
  struct process process; /* Used in a leader.  */

  unsigned int others; /* How many other threads it leads.  */
  /* The table has one, as has each of those threads and each queue.  */
  unsigned int references;
  struct thread *next;
};

/* The last few threads of some kind, the oldest of which makes way.  */
struct thread_queue
{
  struct thread **slots;
  size_t next;
};

struct threads
{
  /* Called with ARG for a main thread that the table forgets by itself, and
     for any main thread just before it is freed.  */
  void (*forgotten) (void *arg, struct thread *leader);
  void (*freed) (void *arg, struct thread *leader);
  void *arg;

  /* The rest starts as zero.  */
  struct thread **buckets;
  size_t n_buckets;
  size_t count;
  struct thread_queue exited;
  struct thread_queue doubtful;
};

struct thread *threads_find (const struct threads *threads, pid_t tid);

/* Return a new thread TID of PID, in place of any that had its ID.  */
struct thread *threads_add (struct threads *threads, pid_t pid, pid_t tid);

/* Forget THREAD after a while, as its last samples may still come.  */
void threads_exit (struct threads *threads, struct thread *thread);

/* Forget THREAD after a long while, unless it is confirmed.  */
void threads_doubt (struct threads *threads, struct thread *thread);

/* Keep THREAD until its exit, if there is room.  */
void threads_confirm (struct threads *threads, struct thread *thread);

/* Forget the threads for which GONE returns true.  */
void threads_sweep (struct threads *threads,
		    bool (*gone) (void *arg, const struct thread *thread));

void threads_free (struct threads *threads);

#endif /* threads.h */
