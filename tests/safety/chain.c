/* A real stack that runs through libraries of every kind.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "chain.h"
#include <dlfcn.h>
#include "../tracker/snapshot.h"

static char *beside = (char *) "";

const Dwfl_Callbacks chain_callbacks
    = { .find_elf = dwfl_process_tracker_find_elf,
	.find_debuginfo = dwfl_standard_find_debuginfo,
	.debuginfo_path = &beside };

const Dwfl_Callbacks custom_chain_callbacks
    = { .find_elf = custom_find_elf,
	.find_debuginfo = dwfl_standard_find_debuginfo,
	.debuginfo_path = &beside };

static struct snapshot snapshot;
static struct chain the_chain;
static char **next_path;

static int
descend (void)
{
  if (*next_path == NULL)
    snapshot_take (&snapshot);
  else
    {
      void *library = dlopen (*next_path++, RTLD_NOW);
      CHECK (library != NULL);
      ((int (*) (int (*) (void))) dlsym (library, "enter")) (descend);
    }
  KEEP ();
  return 0;
}

static void
note_mappings (struct chain *chain, Dwfl *dwfl)
{
  Dwfl_Mapping_Info info = { .size = sizeof info };
  while (dwfl_mapping_info (dwfl, info.end, &info) == 0)
    {
      CHECK (chain->nmappings < MAX_CHAIN_MAPPINGS);
      Dwfl_Mapping *mapping = &chain->mappings[chain->nmappings++];
      *mapping = library_mapping (info.name ?: "", 0);
      mapping->name = strdup (mapping->name);
      CHECK (mapping->name != NULL);
      mapping->start = info.start;
      mapping->end = info.end;
      mapping->offset = info.offset;

      GElf_Off offset;
      if (strstr (mapping->name, "link_exported") != NULL)
	for (Dwarf_Addr at = info.start; at < info.end && chain->plt == 0;
	     at++)
	  if (strcmp (dwfl_module_addrfunction (info.module, at, &offset)
			  ?: "",
		      "link_exported@plt")
	      == 0)
	    chain->plt = at;
    }
  CHECK (chain->plt != 0);
}

static const char *
name_at (Dwfl *dwfl, Dwarf_Addr address)
{
  GElf_Off offset;
  return dwfl_module_addrfunction (dwfl_addrmodule (dwfl, address), address,
				   &offset);
}

const struct chain *
make_chain (char **paths)
{
  struct chain *chain = &the_chain;
  next_path = paths;
  descend ();
  chain->sample = (Dwfl_Perf_Sample) SNAPSHOT_SAMPLE (&snapshot, 0);

  Dwfl_Process_Tracker *tracker
      = dwfl_process_tracker_begin (&chain_callbacks);
  CHECK (dwfl_process_tracker_report_proc (tracker, getpid ()) == 0);
  Dwfl *dwfl = dwfl_of (tracker, getpid ());
  note_mappings (chain, dwfl);
  chain->count = dwfl_perf_sample_getpcs (dwfl, &chain->sample, chain->pcs,
					  chain->details, MAX_CHAIN_FRAMES);
  CHECK (dwfl_perf_sample_stop_reason (dwfl) == DWFL_STOP_COMPLETE);

  /* Each library must be there, in order, and be unwound by its CFI.  */
  for (size_t n = chain->count; n-- > 0;)
    {
      chain->names[n]
	  = strdup (name_at (dwfl, chain_address (chain, n)) ?: "");
      CHECK (chain->names[n] != NULL);
      chain->in_link[n] = strncmp (chain->names[n], "link_", 5) == 0;
      if (chain->in_link[n])
	CHECK (*paths != NULL && strstr (*paths++, chain->names[n]) != NULL
	       && chain->details[n + 1].source != DWFL_UNWOUND_EBL);
    }
  CHECK (*paths == NULL);
  dwfl_process_tracker_end (tracker);
  return chain;
}

enum outcome
chain_frames (const struct chain *chain, Dwfl *dwfl)
{
  Dwarf_Addr pcs[MAX_CHAIN_FRAMES];
  Dwfl_Frame_Detail details[MAX_CHAIN_FRAMES];
  ssize_t count = dwfl_perf_sample_getpcs (dwfl, &chain->sample, pcs, details,
					   MAX_CHAIN_FRAMES);
  if (count < 0)
    return dwfl_errno () != 0 ? ABSENT : WRONG;
  if ((size_t) count != chain->count
      || dwfl_perf_sample_stop_reason (dwfl) != DWFL_STOP_COMPLETE)
    return WRONG;
  for (size_t n = 0; n < chain->count; n++)
    if (pcs[n] != chain->pcs[n]
	|| details[n].source != chain->details[n].source)
      return WRONG;
  return RIGHT;
}

enum outcome
chain_name (const struct chain *chain, Dwfl *dwfl, size_t n)
{
  bool plt = n == chain->count;
  dwfl_errno ();
  const char *name
      = name_at (dwfl, plt ? chain->plt : chain_address (chain, n));
  if (strcmp (name ?: "", plt ? "link_exported@plt" : chain->names[n]) == 0)
    return RIGHT;
  return name == NULL && dwfl_errno () != 0 ? ABSENT : WRONG;
}

enum outcome
chain_inlines (const struct chain *chain, Dwfl *dwfl, size_t n,
	       enum outcome partial)
{
  Dwarf_Addr address = chain_address (chain, n);
  Dwfl_Source_Frame frames[2];
  dwfl_errno ();
  ssize_t count = dwfl_module_addrinlines (dwfl_addrmodule (dwfl, address),
					   address, frames, 2);
  if (count < 0 || count > 2)
    return count < 0 && dwfl_errno () != 0 ? ABSENT : WRONG;

  const char *functions[] = { "call_next", chain->names[n] };
  bool whole = count == 2;
  for (int i = 0; i < count; i++)
    {
      const Dwfl_Source_Frame *frame = &frames[i];
      if (strcmp (frame->function ?: functions[i], functions[i]) != 0
	  || strstr (frame->file ?: "/link.c", "/link.c") == NULL
	  || (frame->line != 0 && frame->line != 100 * (i + 1)))
	return WRONG;
      whole &= frame->function != NULL && frame->file != NULL;
      whole &= frame->line != 0;
    }
  return whole ? RIGHT : partial;
}
