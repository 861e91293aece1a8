/* Telling which language runtime a process has, and talking to it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <libeu.h>
#include <system.h>
#include "runtime.h"

static const struct runtime other_runtime = {
  .live_helps = true,
  .callers_advice
  = N_ ("Have its compiler write a jitdump or keep frame pointers, if it has "
	"such an\noption."),
  .names_advice
  = N_ ("Have its compiler write /tmp/perf-PID.map or a jitdump, if it has "
	"such an\noption."),
};

const struct runtime *const runtimes[N_RUNTIMES]
    = { &other_runtime,	  &hotspot_runtime, &v8_runtime,    &dotnet_runtime,
	&cpython_runtime, &beam_runtime,    &luajit_runtime };

unsigned int
runtime_of_file (const char *path)
{
  for (unsigned int i = 0; i < N_RUNTIMES; i++)
    for (const char *const *file = runtimes[i]->files; *file != NULL; file++)
      if (fnmatch (*file, xbasename (path), 0) == 0)
	return i;
  return 0;
}

static unsigned int
find_runtime (Dwfl *dwfl)
{
  unsigned int found = 0;
  Dwfl_Mapping_Info info = { .size = sizeof info };
  while ((found == 0 || runtimes[found]->hosts_others)
	 && dwfl_mapping_info (dwfl, info.end, &info) == 0)
    if (info.name != NULL)
      found = runtime_of_file (info.name) ?: found;
  return found;
}

unsigned int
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

bool
runtime_read (struct runtime_process *process, uint64_t address, void *buffer,
	      size_t size)
{
  if (process->pid == 0 || address != (uintptr_t) address)
    return false;
  struct iovec to = { buffer, size };
  struct iovec from = { (void *) (uintptr_t) address, size };
  ssize_t got = process_vm_readv (process->pid, &to, 1, &from, 1, 0);
  if (got < 0 && errno == ESRCH)
    got = process_vm_readv (process->tid, &to, 1, &from, 1, 0);
  if (got < 0 && errno != EFAULT)
    process->pid = 0;
  return got == (ssize_t) size;
}

void
runtimes_publish (void)
{
  for (unsigned int i = 0; i < N_RUNTIMES; i++)
    {
      const struct runtime_setting *setting = &runtimes[i]->setting;
      if (setting->variable == NULL)
	continue;
      const char *own = getenv (setting->variable) ?: "";
      if (own[0] != '\0' && !setting->list)
	continue;
      char *value = xasprintf ("%s%s%s", setting->value,
			       own[0] != '\0' ? " " : "", own);
      setenv (setting->variable, value, 1);
      free (value);
    }
}
