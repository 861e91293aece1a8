/* Sample a command with perf_event_open.  Nothing here is about unwinding.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef SAMPLER_H
#define SAMPLER_H 1

#include <elfutils/libdwfl.h>
#include <linux/perf_event.h>

#ifndef DWFL_PROCESS_TRACKER
# error "this libdw has no process tracker"
#endif

/* The kernel's records, as perf_event_open(2) describes them.  */
union record
{
  struct perf_event_header header;
  struct
  {
    struct perf_event_header header;
    pid_t pid, tid;
    uint64_t start, length, offset;
    uint32_t major, minor;
    uint64_t inode, generation;
    uint32_t prot, flags;
    char name[4096];
  } mmap2;
  struct
  {
    struct perf_event_header header;
    pid_t pid, tid;
  } comm;
  struct
  {
    struct perf_event_header header;
    pid_t pid, parent, tid, parent_tid;
  } task; /* For a fork or an exit.  */
  uint64_t words[65536 / 8];
};

struct sampler_callbacks
{
  /* SAMPLE is ready for dwfl_perf_sample_getpcs.  */
  void (*sample) (const Dwfl_Perf_Sample *sample, void *arg);
  /* Any record that is not a sample.  */
  void (*event) (const union record *record, void *arg);
};

/* Run COMMAND, and deliver the records of it and its descendants in time
   order until it ends.  Returns its exit status; exits with 2 on error.  */
extern int sample_command (char **command,
			   const struct sampler_callbacks *callbacks,
			   void *arg);

#endif /* sampler.h */
