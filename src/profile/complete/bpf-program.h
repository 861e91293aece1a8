/* The BPF program that copies the stack in use at each sample.
   SPDX-License-Identifier: GPL-2.0-or-later  */

#ifndef PROFILE_BPF_PROGRAM_H
#define PROFILE_BPF_PROGRAM_H 1

#include "bpf-layout.h"

/* Write the program to CODE, and return its length.  */
size_t assemble_program (const struct program_setup *setup,
			 struct bpf_insn code[MAX_PROGRAM]);

#endif /* bpf-program.h */
