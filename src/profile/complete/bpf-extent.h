/* The part of the BPF program that finds out what to copy.
   SPDX-License-Identifier: GPL-2.0-or-later  */

#ifndef PROFILE_BPF_EXTENT_H
#define PROFILE_BPF_EXTENT_H 1

#include "bpf-assembler.h"

/* Add code that needs BUFFER, TASK, SP and PROCESS.  It leaves the main part
   in SP and SIZE, and the others in PART_SP and PART_SIZE.  */
void assemble_extent (struct assembler *a);

#endif /* bpf-extent.h */
