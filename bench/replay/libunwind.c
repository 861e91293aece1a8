/* The peer that is libunwind, with an address space and its cache for each
   process.  Unlike perf's, these accessors never read a file.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <libunwind.h>
#include <system.h>
#include "peer.h"

/* The default is 128.  */
#define CACHE_ENTRIES 1024

/* In the usual .eh_frame_hdr: the number of entries, and the first.  */
#define HDR_COUNT 8
#define HDR_TABLE 12

/* Exported for remote unwinders, but in no header.  */
extern int UNW_OBJ (dwarf_search_unwind_table) (unw_addr_space_t, unw_word_t,
						unw_dyn_info_t *,
						unw_proc_info_t *, int,
						void *);

struct context
{
  const struct step *step;
  const struct module *module; /* The one whose CFI is being read.  */
};

static int
find_proc_info (unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *info,
		int need_unwind_info, void *arg)
{
  struct context *context = arg;
  const struct module *module = space_module (context->step->space, pc);
  if (module == NULL || module->file->eh_frame_hdr.size < HDR_TABLE)
    return -UNW_ENOINFO;
  context->module = module;

  const struct section *hdr = &module->file->eh_frame_hdr;
  uint32_t count;
  memcpy (&count, hdr->data + HDR_COUNT, sizeof count);
  unw_dyn_info_t table = {
    .start_ip = module->bias + module->file->low,
    .end_ip = module->bias + module->file->high,
    .format = UNW_INFO_FORMAT_REMOTE_TABLE,
    .u.rti = { .segbase = module->bias + hdr->address,
	       .table_len = count,
	       .table_data = module->bias + hdr->address + HDR_TABLE },
  };
  return UNW_OBJ (dwarf_search_unwind_table) (space, pc, &table, info,
					      need_unwind_info, arg);
}

static bool
module_read (const struct module *module, uint64_t address, unw_word_t *word)
{
  if (module == NULL)
    return false;
  const struct section *sections[]
      = { &module->file->eh_frame_hdr, &module->file->eh_frame };
  for (size_t i = 0; i < 2; i++)
    {
      /* Reads are aligned, so one may start just before its section.  */
      int64_t offset = address - module->bias - sections[i]->address;
      if (offset > -8 && offset < (int64_t) sections[i]->size)
	{
	  memcpy (word, sections[i]->data + offset, sizeof *word);
	  return true;
	}
    }
  return false;
}

static int
access_mem (unw_addr_space_t space __attribute__ ((unused)),
	    unw_word_t address, unw_word_t *word, int write, void *arg)
{
  struct context *context = arg;
  if (write)
    return -UNW_EINVAL;
  if (step_read (context->step, address, word)
      || module_read (context->module, address, word))
    return 0;

  /* The address of a personality routine lies in data, and is not needed.  */
  const struct module *module = space_module (context->step->space, address);
  if (!module_read (module, address, word))
    *word = 0;
  return module != NULL ? 0 : -UNW_EINVAL;
}

static int
access_reg (unw_addr_space_t space __attribute__ ((unused)),
	    unw_regnum_t regno, unw_word_t *word, int write, void *arg)
{
  struct context *context = arg;
  if (write || regno >= DWARF_REGS)
    return -UNW_EBADREG;
  *word = context->step->regs[regno];
  return 0;
}

static int
no_dynamic_info (unw_addr_space_t space __attribute__ ((unused)),
		 unw_word_t *list __attribute__ ((unused)),
		 void *arg __attribute__ ((unused)))
{
  return -UNW_ENOINFO;
}

static void
put_unwind_info (unw_addr_space_t space __attribute__ ((unused)),
		 unw_proc_info_t *info __attribute__ ((unused)),
		 void *arg __attribute__ ((unused)))
{
}

void
peer_begin (const char *variant __attribute__ ((unused)))
{
}

void
peer_event (const struct step *step __attribute__ ((unused)))
{
}

void
peer_modules (struct space *space,
	      const struct module *modules __attribute__ ((unused)),
	      size_t count __attribute__ ((unused)))
{
  static unw_accessors_t accessors
      = { .find_proc_info = find_proc_info,
	  .put_unwind_info = put_unwind_info,
	  .get_dyn_info_list_addr = no_dynamic_info,
	  .access_mem = access_mem,
	  .access_reg = access_reg };
  if (space->peer != NULL)
    return;
  space->peer = unw_create_addr_space (&accessors, 0);
  if (space->peer == NULL
      || unw_set_caching_policy (space->peer, UNW_CACHE_GLOBAL) != 0
      || unw_set_cache_size (space->peer, CACHE_ENTRIES, 0) != 0)
    error_exit (0, "cannot make an address space");
}

void
peer_unwind (const struct step *step, struct stack *stack)
{
  struct context context = { .step = step };
  unw_cursor_t cursor;
  if (unw_init_remote (&cursor, step->space->peer, &context) != 0)
    return;
  do
    unw_get_reg (&cursor, UNW_REG_IP, &stack->pcs[stack->depth++]);
  while (stack->depth < MAX_DEPTH && unw_step (&cursor) > 0);
}

void
peer_exit (struct space *space)
{
  unw_destroy_addr_space (space->peer);
}
