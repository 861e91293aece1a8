/* Choosing the list of symbols that holds for a recording's kernel.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_KERNEL_H
#define PROFILE_KERNEL_H 1

#include "../common/writer.h"

/* This starts zeroed.  Each list is opened when it is first needed.  */
struct kernel
{
  bool started;
  struct kallsyms *saved;
  struct kallsyms *running;
  struct module_file *files; /* For the first N_FILES modules.  */
  size_t n_files;
};

/* Return the function at ADDRESS in the kernel of SETUP and set *OFFSET, or
   return NULL.  The name is valid until the next call.  */
const char *kernel_find (struct kernel *kernel,
			 const struct writer_setup *setup, uint64_t address,
			 uint64_t *offset);

/* Return the module that SETUP lists at ADDRESS, or NULL.  */
const struct kernel_module *kernel_module_at (const struct writer_setup *setup,
					      uint64_t address);

void kernel_end (struct kernel *kernel);

#endif /* kernel.h */
