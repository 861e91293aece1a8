/* The kernel's modules, as a recording lists them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_KERNEL_MODULES_H
#define PROFILE_KERNEL_MODULES_H 1

#include <stddef.h>
#include <stdint.h>

struct kernel_module
{
  uint64_t start; /* Of its code.  */
  uint64_t end;
  char *name; /* A path, or "[NAME]" if the recorder found no file.  */
  unsigned char build_id[20];
  size_t build_id_len;
};

struct kernel_modules
{
  struct kernel_module *list;
  size_t count;
};

#endif /* kernel-modules.h */
