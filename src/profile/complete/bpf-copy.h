/* Having the kernel copy the whole stack with each sample.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_BPF_COPY_H
#define PROFILE_BPF_COPY_H 1

#include "completer.h"

/* Load the program, for FREQUENCY samples a second on each of the CPUs below
   N_CPUS.  On failure, return NULL with errno set, and with *STEP set to what
   failed.  The calls below take only a completer from here, and any result
   is 0 or an errno.  */
struct completer *bpf_copy_new (size_t n_cpus, uint64_t frequency,
				const char **step);

/* Have the program write to the ring of CPU's samples through the
   PERF_COUNT_SW_BPF_OUTPUT event NOTES, and wake its reader through WAKEUPS.
   Their records must have at most five fields before the raw data, and none
   after.  The caller may then close both.  */
int bpf_copy_connect (struct completer *completer, int cpu, int notes,
		      int wakeups);

/* Run the program for each sample of EVENT and of its heirs.  */
int bpf_copy_attach (struct completer *completer, int event);

/* From now on keep one sample in FACTOR, a power of two, at random.  */
void bpf_copy_thin (struct completer *completer, unsigned int factor);

/* Return how many samples were lost that their events have not counted.  */
uint64_t bpf_copy_dropped (struct completer *completer);

#endif /* bpf-copy.h */
