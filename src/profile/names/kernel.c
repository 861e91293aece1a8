/* Choosing the list of symbols that holds for a recording's kernel.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include "../common/clock.h"
#include "../common/hex.h"
#include "kallsyms.h"
#include "kernel-module.h"
#include "kernel.h"

#define BUILD_ID_SIZE 20

static bool
read_build_id (char hex[2 * BUILD_ID_SIZE + 1])
{
  static const struct
  {
    GElf_Nhdr header;
    char name[sizeof "GNU"];
  } start = { { sizeof "GNU", BUILD_ID_SIZE, NT_GNU_BUILD_ID }, "GNU" };

  FILE *file = fopen ("/sys/kernel/notes", "re");
  if (file == NULL)
    return false;
  unsigned char notes[4096];
  size_t size = fread (notes, 1, sizeof notes, file);
  fclose (file);

  const unsigned char *note = NULL;
  if (size > BUILD_ID_SIZE)
    note = memmem (notes, size - BUILD_ID_SIZE, &start, sizeof start);
  if (note != NULL)
    hex_string (hex, note + sizeof start, BUILD_ID_SIZE);
  return note != NULL;
}

/* The kernel takes longer to print its symbols than we do to unwind a short
   recording, so prefer the copy in perf's build ID cache.  That may be from
   any boot, with other modules.  */
static struct kallsyms *
open_saved (const char *anchor, uint64_t anchor_address)
{
  const char *home = getenv ("HOME");
  char id[2 * BUILD_ID_SIZE + 1];
  if (anchor == NULL || home == NULL || !read_build_id (id))
    return NULL;

  char *path = xasprintf ("%s/.debug/[kernel.kallsyms]/%s/kallsyms", home, id);
  struct kallsyms *saved = kallsyms_new (path, anchor, anchor_address, false);
  free (path);
  return saved;
}

static bool
since_boot (int64_t wall_time)
{
  return wall_time >= clock_ns (CLOCK_REALTIME) - clock_ns (CLOCK_BOOTTIME);
}

static const char *
find_listed (struct kernel *kernel, const struct writer_setup *setup,
	     uint64_t address, uint64_t *offset)
{
  /* A kernel lies elsewhere in each boot, so a recording from another boot
     needs an anchor.  */
  uint64_t anchor_address = setup->kernel_anchor_address;
  const char *anchor = anchor_address != 0 ? setup->kernel_anchor : NULL;
  if (address == SOMEWHERE_IN_KERNEL || !setup->this_kernel
      || (anchor == NULL && !setup->live && !since_boot (setup->start_time)))
    return NULL;

  if (setup->kernel_namer != NULL)
    return kallsyms_function (
	setup->kernel_namer->find (setup->kernel_namer, address, offset));
  if (!kernel->started)
    kernel->saved = open_saved (anchor, anchor_address);
  kernel->started = true;
  const char *name = NULL;
  if (kernel->saved != NULL)
    name = kallsyms_find (kernel->saved, address, offset);
  if (name != NULL)
    return name;

  if (kernel->running == NULL)
    kernel->running
	= kallsyms_new ("/proc/kallsyms", anchor, anchor_address, true);
  return kallsyms_find (kernel->running, address, offset);
}

const struct kernel_module *
kernel_module_at (const struct writer_setup *setup, uint64_t address)
{
  /* The recorded size includes a module's data, which lies elsewhere since
     Linux 6.4.  So the ranges can overlap, and the nearest start decides.  */
  const struct kernel_modules *modules = setup->kernel_modules;
  const struct kernel_module *best = NULL;
  for (size_t i = 0; modules != NULL && i < modules->count; i++)
    {
      const struct kernel_module *module = &modules->list[i];
      if (module->start <= address && address < module->end
	  && (best == NULL || module->start >= best->start))
	best = module;
    }
  return best;
}

const char *
kernel_find (struct kernel *kernel, const struct writer_setup *setup,
	     uint64_t address, uint64_t *offset)
{
  const struct kernel_module *module = kernel_module_at (setup, address);
  if (module == NULL)
    return find_listed (kernel, setup, address, offset);

  size_t count = setup->kernel_modules->count;
  if (kernel->n_files < count)
    kernel->files = xrealloc (kernel->files, count * sizeof *kernel->files);
  while (kernel->n_files < count)
    kernel->files[kernel->n_files++] = (struct module_file){ 0 };
  struct module_file *file
      = &kernel->files[module - setup->kernel_modules->list];
  const char *name = module_file_find (file, module, address, offset);

  /* Modules are loaded in another order in each boot.  */
  if (name == NULL && (setup->live || since_boot (setup->start_time)))
    name = find_listed (kernel, setup, address, offset);
  return name;
}

void
kernel_end (struct kernel *kernel)
{
  for (size_t i = 0; i < kernel->n_files; i++)
    module_file_end (&kernel->files[i]);
  free (kernel->files);
  kallsyms_free (kernel->saved);
  kallsyms_free (kernel->running);
}
