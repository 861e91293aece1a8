/* The kernel's symbols that a Sysprof capture needs.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_SYSPROF_KERNEL_H
#define PROFILE_SYSPROF_KERNEL_H 1

#include "../common/intern.h"
#include "../common/writer.h"
#include "capture.h"

/* Write, as the file /proc/kallsyms, the symbols that hold the kernel
   ADDRESSES, whose keys are of type uint64_t.  */
void sysprof_kernel_symbols (struct capture *capture,
			     const struct writer_setup *setup,
			     const struct intern *addresses, uint64_t time);

#endif /* sysprof-kernel.h */
