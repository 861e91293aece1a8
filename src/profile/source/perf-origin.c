/* Whether a perf recording comes from this machine and this kernel.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/utsname.h>
#include <system.h>
#include "perf-origin.h"

/* Return the machine that uname calls ARCH.  */
static GElf_Half
machine_named (const char *arch)
{
  static const struct
  {
    const char *pattern;
    GElf_Half machine;
  } machines[] = {
    { "", EM_NONE },	{ "x86_64", EM_X86_64 },   { "amd64", EM_X86_64 },
    { "i?86", EM_386 }, { "aarch64", EM_AARCH64 }, { "arm64", EM_AARCH64 },
  };
  for (size_t i = 0; i < sizeof machines / sizeof machines[0]; i++)
    if (fnmatch (machines[i].pattern, arch, 0) == 0)
      return machines[i].machine;
  /* No back end has this number, so none misreads the registers.  */
  return EM_NUM;
}

GElf_Half
perf_origin_machine (const struct perf_header *header)
{
  return machine_named (header->arch);
}

static bool
differs (const char *recorded, const char *here)
{
  return recorded[0] != '\0' && strcmp (recorded, here) != 0;
}

/* Two builds of a kernel can have one release string.  */
static bool
kernel_build_differs (const struct perf_header *header)
{
  const struct perf_build_id *id
      = perf_build_ids_find (&header->build_ids, "[kernel.kallsyms]");
  int fd = id == NULL ? -1 : open ("/sys/kernel/notes", O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return false;
  char notes[4096];
  ssize_t size = read (fd, notes, sizeof notes);
  close (fd);
  return size > 0 && memmem (notes, size, id->bits, id->length) == NULL;
}

void
perf_origin_judge (const struct perf_header *header, struct source *source)
{
  struct utsname here = { .sysname = "" };
  uname (&here);

  bool other_release = differs (header->release, here.release);
  bool other_machine;
  if (header->hostname[0] != '\0')
    other_machine = differs (header->hostname, here.nodename);
  else
    other_machine = other_release || differs (header->arch, here.machine);

  /* A file that lost its end is most likely looked at where that happened,
     but a stream without features is from a perf older than any kernel that
     we are likely to run on.  */
  bool other_kernel = (other_machine || other_release
		       || (header->pipe_form && header->release[0] == '\0')
		       || kernel_build_differs (header));

  source->setup.this_machine = !other_machine;
  source->setup.this_kernel = !other_kernel;
  if (other_machine)
    source->tracker_flags |= DWFL_TRACKER_OTHER_MACHINE;
  if (other_kernel)
    source->tracker_flags |= DWFL_TRACKER_OTHER_KERNEL;
}
