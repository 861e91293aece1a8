/* Naming functions from the file of a kernel module.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_KERNEL_MODULE_H
#define PROFILE_KERNEL_MODULE_H 1

#include "../common/event.h"
#include "../common/kernel-modules.h"

/* This starts zeroed.  */
struct module_file
{
  bool sought;
  Dwfl *dwfl;
  Dwfl_Module *module; /* NULL unless it was found.  */
  GElf_Shdr text;
};

/* Return the function at ADDRESS in MODULE and set *OFFSET, or return NULL.
   FILE is MODULE's own.  */
const char *module_file_find (struct module_file *file,
			      const struct kernel_module *module,
			      uint64_t address, uint64_t *offset);

void module_file_end (struct module_file *file);

#endif /* kernel-module.h */
