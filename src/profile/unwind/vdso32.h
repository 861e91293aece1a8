/* The running kernel's vDSO for 32-bit x86 processes.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_VDSO32_H
#define PROFILE_VDSO32_H 1

#include <stddef.h>

/* Return a descriptor of a file that holds that image, which is SIZE bytes
   long, or -1.  This starts a process.  */
int vdso32_open (size_t size);

#endif /* vdso32.h */
