/* Where a profile lacks callers or names, counted so as to advise on it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <system.h>
#include "gaps.h"

/* The advice names only the first few, so this need not be exact.  */
#define MAX_FILES_COUNTED 1024

void
count_file (struct intern *files, const char *path, uint64_t count)
{
  files->value_size = sizeof (uint64_t);
  uint64_t *total = intern_find (files, path, strlen (path));
  if (total == NULL && files->count < MAX_FILES_COUNTED)
    total = intern_value (files, intern (files, path, strlen (path), NULL));
  if (total != NULL)
    *total += count;
}
