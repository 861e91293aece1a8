/* Where a profile lacks callers or names, counted so as to advise on it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <fnmatch.h>
#include <system.h>
#include "gaps.h"

/* The advice names only the first few, so this need not be exact.  */
#define MAX_FILES_COUNTED 1024

enum runtime
runtime_of_file (const char *path)
{
  static const struct
  {
    const char *pattern;
    enum runtime runtime;
  } files[] = {
    { "libjvm.so*", RUNTIME_JAVA },
    { "node", RUNTIME_NODE },
    { "nodejs", RUNTIME_NODE },
    { "node[-0-9 ]*", RUNTIME_NODE },
    { "libnode.so*", RUNTIME_NODE },
    { "libcoreclr.so*", RUNTIME_DOTNET },
    { "python", RUNTIME_PYTHON },
    { "python[0-9]*", RUNTIME_PYTHON },
    { "libpython[0-9]*", RUNTIME_PYTHON },
  };
  for (size_t i = 0; i < sizeof files / sizeof *files; i++)
    if (fnmatch (files[i].pattern, xbasename (path), 0) == 0)
      return files[i].runtime;
  return RUNTIME_OTHER;
}

static enum runtime
find_runtime (Dwfl *dwfl)
{
  /* Python hosts the others, and they generate far more code than it.  */
  enum runtime found = RUNTIME_OTHER;
  Dwfl_Mapping_Info info = { .size = sizeof info };
  while ((found == RUNTIME_OTHER || found == RUNTIME_PYTHON)
	 && dwfl_mapping_info (dwfl, info.end, &info) == 0)
    if (info.name != NULL)
      found = runtime_of_file (info.name) ?: found;
  return found;
}

enum runtime
runtime_of_process (struct gaps *gaps, Dwfl *dwfl)
{
  uint64_t generation = dwfl_map_generation (dwfl) + 1;
  size_t slot = generation % RUNTIME_CACHE_SIZE;
  if (gaps->cache[slot].generation != generation)
    {
      gaps->cache[slot].generation = generation;
      gaps->cache[slot].runtime = find_runtime (dwfl);
    }
  return gaps->cache[slot].runtime;
}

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
