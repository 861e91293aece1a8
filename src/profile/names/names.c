/* From the addresses of a stack to functions.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include <system.h>
#include "../runtimes/runtime.h"
#include "locate.h"
#include "names.h"

#define RECENT_BITS 16

/* Past this many, locations that need not be kept are dropped.  */
#define MAX_LOCATIONS (1 << 17)
/* Likewise after so many new files, as most of the old ones will be gone.  */
#define MAX_NEW_FILES 1024

/* The outermost frames are the C library's start-up code.  Nobody needs its
   debug symbols for those.  */
#define START_UP_FRAMES 3

/* In one "space", an address always means the same.  None is 0.  */
#define KERNEL_SPACE 1
#define UNKNOWN_SPACE 2
#define FILE_SPACES 3 /* Their addresses are offsets.  */
#define JIT_SPACES (UINT64_C (1) << 63)

/* So many frames are fetched from the cache side by side.  */
#define BATCH 64

#define SEVERAL UINT32_MAX

/* An entry of the direct-mapped cache that answers for nearly all frames.  */
struct recent
{
  uint64_t space;
  uint64_t address;
  uint32_t location;
  uint32_t frame; /* That of the location's only call, or SEVERAL.  */
  uint32_t gap;
};

void
names_init (struct names *names, const struct writer_setup *setup,
	    enum names_lifetime lifetime)
{
  *names = (struct names){
    .setup = setup,
    .lifetime = lifetime,
    .files.value_size = sizeof (struct code_file),
    .symbols.value_size = sizeof (struct symbol_texts),
    .segments.value_size = sizeof (uint64_t),
    .locations.value_size = sizeof (struct location),
    .recent = xcalloc (1 << RECENT_BITS, sizeof (struct recent)),
  };
  names_add_text (names, "");
}

static void
drop_functions (struct names *names)
{
  for (uint32_t i = 0; i < names->files.count; i++)
    {
      const struct code_file *file = intern_value (&names->files, i);
      if (file->nameless != 0)
	count_file (&names->setup->gaps->stripped_files,
		    names_text (names, file->path), file->nameless);
    }
  intern_clear (&names->files);
  memset (names->file_cache, 0, sizeof names->file_cache);
  intern_clear (&names->texts);
  intern_clear (&names->symbols);
  intern_clear (&names->functions);
}

static void
drop_locations (struct names *names)
{
  intern_clear (&names->locations);
  names->call_count = names->new_files = 0;
  memset (names->recent, 0, sizeof (struct recent) << RECENT_BITS);
}

void
names_forget (struct names *names)
{
  drop_locations (names);
  drop_functions (names);
  intern_clear (&names->segments);
  names->answers.count = 0;
  names_add_text (names, "");
}

/* Keep memory level, by dropping what can be looked up again.  */
static void
trim (struct names *names)
{
  if (names->locations.count <= MAX_LOCATIONS
      && names->new_files <= MAX_NEW_FILES)
    return;
  if (names->lifetime == KEEP_NOTHING)
    names_forget (names);
  else if (names->lifetime == KEEP_FUNCTIONS)
    drop_locations (names);
}

void
names_end (struct names *names)
{
  if (names->patient)
    jit_settle (names->setup->jit);
  drop_functions (names);
  intern_clear (&names->segments);
  intern_clear (&names->locations);
  free (names->calls);
  free (names->recent);
  free (names->answers.at);
  kernel_end (&names->kernel);
}

/* Return the frame for call number INDEX of LOCATION.  */
static uint32_t
frame_of (const struct names *names, const struct location *location,
	  size_t index)
{
  size_t call = location->first_call + index;
  return (names->lifetime == KEEP_LOCATIONS ? call
					    : names->calls[call].function);
}

static struct recent *
recent_slot (const struct names *names, uint64_t space, uint64_t address)
{
  uint64_t hash = (address + (space << 20)) * UINT64_C (0x9e3779b97f4a7c15);
  return &names->recent[hash >> (64 - RECENT_BITS)];
}

static struct recent *
remember (const struct names *names, uint64_t space, uint64_t address,
	  uint32_t id)
{
  const struct location *location = names_location (names, id);
  uint32_t frame = frame_of (names, location, 0);
  struct recent *slot = recent_slot (names, space, address);
  *slot = (struct recent){ space, address, id,
			   location->call_count == 1 ? frame : SEVERAL,
			   location->gap };
  return slot;
}

static bool
holds (const struct recent *slot, uint64_t space, uint64_t address)
{
  return slot->space == space && slot->address == address;
}

struct place
{
  uint64_t space;
  uint64_t address;
};

/* Return the place of ADDRESS in the process of STACK, and set MAPPING to the
   one that has it, or to be empty.  It is the last one found for this stack,
   and often has ADDRESS already.  */
static inline struct place
place_of (const struct stack *stack, Dwarf_Addr address,
	  Dwfl_Mapping_Info *mapping)
{
  if (address < mapping->start || address >= mapping->end)
    {
      if (stack->dwfl == NULL
	  || dwfl_mapping_info (stack->dwfl, address, mapping) != 0
	  || address < mapping->start)
	mapping->end = mapping->file_id = 0;
      else if (mapping->module == NULL && mapping->file_id != 0
	       && jit_memory (mapping->name))
	mapping->file_id = 0;
    }
  if (mapping->file_id == 0)
    return (struct place){ UNKNOWN_SPACE, address };
  return (struct place){ FILE_SPACES + mapping->file_id,
			 address - mapping->start + mapping->offset };
}

/* Look up ADDRESS, whose place is not cached.  MAPPING is as above.  */
static struct recent *
find_user (struct names *names, const struct stack *stack, Dwarf_Addr address,
	   Dwfl_Mapping_Info *mapping)
{
  struct place place = place_of (stack, address, mapping);
  if (place.space != UNKNOWN_SPACE)
    return remember (names, place.space, place.address,
		     locate_in_file (names, mapping, address));

  /* Generated code changes while the mappings do not.  */
  uint64_t space = JIT_SPACES
		   + jit_refresh (names->setup->jit, stack->event,
				  dwfl_map_generation (stack->dwfl));
  struct recent *slot = recent_slot (names, space, address);
  if (holds (slot, space, address))
    return slot;
  return remember (names, space, address,
		   locate_in_memory (names, stack->event,
				     mapping->end != 0 ? mapping : NULL,
				     address));
}

static inline void
push (const struct names *names, const struct recent *found, bool frames,
      struct ids *ids)
{
  if (!frames)
    ids_push (ids, found->location);
  else if (found->frame != SEVERAL)
    ids_push (ids, found->frame);
  else
    {
      const struct location *location
	  = names_location (names, found->location);
      for (size_t i = 0; i < location->call_count; i++)
	ids_push (ids, frame_of (names, location, i));
    }
}

/* Count STACK, once, as one that has GAP.  */
static void
count_gap (struct names *names, const struct stack *stack, uint32_t gap)
{
  struct gaps *gaps = names->setup->gaps;
  if (names->second)
    return;
  if (gap >= GAP_FILES)
    {
      struct code_file *file = intern_value (&names->files, gap - GAP_FILES);
      file->nameless += file->last_nameless != names->stacks;
      file->last_nameless = names->stacks;
    }
  else if (names->last_generated != names->stacks)
    {
      gaps->nameless[runtime_of_process (gaps, stack->dwfl)]++;
      names->last_generated = names->stacks;
    }
}

/* Returns how many of the IDS are inferred.  */
static size_t
name_stack (struct names *names, const struct stack *stack, bool frames,
	    struct ids *ids)
{
  trim (names);
  names->stacks++;

  const struct sample *sample = &stack->event->sample;
  for (size_t i = 0; i < sample->kernel_depth; i++)
    {
      uint64_t address = sample->kernel_chain[i] - (i > 0);
      struct recent *slot = recent_slot (names, KERNEL_SPACE, address);
      if (!holds (slot, KERNEL_SPACE, address))
	remember (names, KERNEL_SPACE, address,
		  locate_in_kernel (names, address));
      push (names, slot, frames, ids);
    }

  Dwfl_Mapping_Info mapping = { .size = sizeof mapping };
  Dwfl_Mapping_Info ahead = mapping;
  struct place places[BATCH];
  size_t start_up = stack->stop == DWFL_STOP_COMPLETE ? START_UP_FRAMES : 0;
  uint32_t last_gap = GAP_NONE;
  size_t own_depth = stack->depth - stack->inferred;
  size_t own = ids->count;
  for (size_t i = 0; i < stack->depth; i++)
    {
      for (size_t j = i; i % BATCH == 0 && j < MIN (i + BATCH, stack->depth);
	   j++)
	{
	  struct place *next = &places[j - i];
	  *next = place_of (
	      stack, stack->pcs[j] - !stack->details[j].activation, &ahead);
	  __builtin_prefetch (recent_slot (names, next->space, next->address));
	}

      struct place place = places[i % BATCH];
      struct recent *slot = recent_slot (names, place.space, place.address);
      if (!holds (slot, place.space, place.address))
	slot = find_user (names, stack,
			  stack->pcs[i] - !stack->details[i].activation,
			  &mapping);
      push (names, slot, frames, ids);
      own = i < own_depth ? ids->count : own;
      if (slot->gap != GAP_NONE && slot->gap != last_gap
	  && (i == 0 || i + start_up < stack->depth))
	count_gap (names, stack, last_gap = slot->gap);
    }
  return ids->count - own;
}

void
names_locations (struct names *names, const struct stack *stack,
		 struct ids *ids)
{
  name_stack (names, stack, false, ids);
}

size_t
names_frames (struct names *names, const struct stack *stack, struct ids *ids)
{
  size_t inferred = name_stack (names, stack, true, ids);
  if (stack->stop != DWFL_STOP_COMPLETE)
    {
      uint32_t stop = locate_stop (names, stack->stop);
      ids_push (ids, frame_of (names, names_location (names, stop), 0));
    }
  return inferred;
}

void
names_settle (struct names *names)
{
  if (names->patient)
    jit_settle (names->setup->jit);
}

const struct function *
names_settled (const struct names *names, uint32_t function)
{
  uint32_t ticket = names_function (names, function)->ticket;
  return names_function (names, ticket != 0 ? names->answers.at[ticket - 1]
					    : function);
}
