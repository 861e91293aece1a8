/* Walk the frames of a perf sample.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _SAMPLE_WALK_H
#define _SAMPLE_WALK_H 1

#include "walk/sample-format.h"

/* Note that WALK has ended for REASON, and set the error that goes with it. */
extern void __libdwfl_walk_end (struct sample_walk *walk,
				Dwfl_Stop_Reason reason) internal_function;

/* Bring WALK's state to frame DEPTH.  Returns false with the error set.  */
extern bool __libdwfl_walk_catch_up (struct sample_walk *walk, size_t depth)
    internal_function;

/* Whether frame DEPTH, at an address with RULE, may be shown.  */
extern Dwfl_Stop_Reason __libdwfl_walk_admit (struct sample_walk *walk,
					      const struct dwfl_rule *rule,
					      size_t depth) internal_function;

/* Whether PC, to which a rule from code has led, follows a call.  *PACKED is
   its packed rule or 0, and may be filled in.  */
extern bool __libdwfl_walk_may_return (struct sample_walk *walk, Dwarf_Addr pc,
				       uint32_t *packed) internal_function;

/* Bring WALK's state from frame DEPTH, which has RULE, to its caller.  */
extern Dwfl_Stop_Reason __libdwfl_walk_step (struct sample_walk *walk,
					     const struct dwfl_rule *rule,
					     size_t depth) internal_function;

/* What the two public calls do with each frame.  It returns WALK_ON, or why
   not.  */
typedef Dwfl_Stop_Reason walk_visitor (void *arg, size_t depth, Dwarf_Addr pc,
				       Dwarf_Addr sp,
				       Dwfl_Unwound_Source source,
				       bool activation);

/* The mapping that the walk is in, for as long as it stays there.  */
struct walk_cursor
{
  Dwarf_Addr start;
  Dwarf_Addr size;
  Dwarf_Addr origin;
  const uint64_t *slots;
  const uint64_t *ranges;
  uint32_t shift;
  uint32_t range_mask;
};

static inline __attribute__ ((always_inline)) struct walk_cursor
cursor_of (const struct dwfl_mapping *mapping, bool activation)
{
  static const uint64_t empty[3];
  const struct rule_table *table = mapping->tables.by_address[activation];
  const struct rule_ranges *ranges = mapping->tables.ranges;
  return (
      struct walk_cursor){ .start = mapping->start,
			   .size = mapping->end - mapping->start,
			   .origin = mapping->origin,
			   .slots = table != NULL ? table->slots : empty,
			   .shift = table != NULL ? table->shift : 31,
			   .ranges = ranges != NULL ? ranges->slots : empty,
			   .range_mask = ranges != NULL ? ranges->mask : 0 };
}

/* Return the packed rule for PC if its file's tables have it, and otherwise 0.
   CURSOR is that of the last call, or empty, and is of one kind of table.  */
static inline __attribute__ ((always_inline)) uint32_t
walk_probe (const struct dwfl_tracked *tracked, Dwarf_Addr pc, bool activation,
	    struct walk_cursor *cursor)
{
  Dwarf_Addr at = pc - !activation;
  if (unlikely (at - cursor->start >= cursor->size))
    {
      const struct dwfl_mapping *mapping = map_find (tracked, at);
      if (unlikely (mapping == NULL))
	return 0;
      *cursor = cursor_of (mapping, activation);
    }
  uint32_t key = rule_key (pc - cursor->origin, frame_lookup (activation));
  return (range_probe (cursor->ranges, cursor->range_mask, at - cursor->origin)
	      ?: rule_probe (cursor->slots, cursor->shift, key));
}

/* Each frame's place depends on the last one's, so without this the walk would
   wait for one line of the copy after another.  A prefetch cannot fault.  */
static inline __attribute__ ((always_inline)) void
prefetch_stack (const unsigned char *stack, size_t offset)
{
  uintptr_t at = (uintptr_t) stack + offset;
  __builtin_prefetch ((void *) (at + 64));
  __builtin_prefetch ((void *) (at + 128));
  __builtin_prefetch ((void *) (at + 192));
  __builtin_prefetch ((void *) (at + 256));
}

/* Most of a stack is as it was in the last sample.  Looking a rule up by its
   address would have each frame wait for two loads, one after the other. Taken
   from the last stack, a rule is known before the address is, which then only
   has to confirm it, so the CPU can run ahead through many frames.

   Return the packed rule for the return address PC, or 0.  SP only says where
   to look, from *NEXT on.  */
static inline __attribute__ ((always_inline)) uint32_t
from_last_stack (const struct last_frame **next, const struct last_frame *end,
		 Dwarf_Addr pc, uint32_t sp)
{
  while (*next < end && (int32_t) ((*next)->sp - sp) < 0)
    ++*next;
  return *next < end && (*next)->pc == pc ? (*next)++->packed : 0;
}

/* This is the loop that the speed of everything depends on.  It is expanded
   for each WORD size and each VISIT, so that those cost nothing.  */
static inline __attribute__ ((always_inline)) Dwfl_Stop_Reason
walk_words (struct sample_walk *walk, const size_t word, walk_visitor *visit,
	    void *arg, size_t max, struct last_frame *frames, size_t *count)
{
  struct dwfl_tracked *tracked = walk->tracked;
  const Ebl_Perf_Arch *arch = walk->memory.arch;
  const Ebl_Perf_Layout *layout = &tracked->format.layout;
  const Dwarf_Word mask = word == 4 ? UINT32_MAX : UINT64_MAX;
  const Dwarf_Addr pc_mask = word == 4 ? UINT32_MAX : arch->pc_mask;
  const unsigned char *const stack = walk->memory.stack;
  const Dwarf_Addr base = walk->memory.base;
  const size_t size = walk->memory.size;

  /* An unknown fp is 0, from which no packed rule gets anywhere.  */
  Dwarf_Addr pc = walk->regs[layout->pc] & mask;
  Dwarf_Addr sp = base;
  Dwarf_Addr fp = layout->fp >= 0 ? walk->regs[layout->fp] & mask : 0;
  bool activation = true;
  Dwfl_Unwound_Source source = DWFL_UNWOUND_INITIAL_FRAME;
  struct walk_cursor cursor = { .size = 0 };
  const struct last_frame *old = tracked->last_stack.frames;
  const struct last_frame *const old_end = old + tracked->last_stack.count;
  Dwfl_Stop_Reason stop;

  /* This slot is the least likely to be in the cache, so start on it.  */
  uint32_t packed = walk_probe (tracked, pc, true, &cursor);
  cursor.size = 0;
  __builtin_prefetch (stack);
  prefetch_stack (stack, 0);
  for (const struct last_frame *frame = old; frame < old_end; frame++)
    {
      /* Its return address is probably in the same place again.  */
      uint32_t offset = frame->sp - base - word;
      __builtin_prefetch (
	  (void *) ((uintptr_t) stack + (offset < size ? offset : 0)));
    }

  for (size_t depth = 0;; depth++)
    {
      const struct dwfl_rule *rule = NULL;
      bool shown_as_activation = activation;
      if (unlikely (packed == 0))
	{
	  cursor.size = 0;
	  const struct dwfl_rule *whole;
	  packed = __libdwfl_packed_rule (tracked, walk->ebl, pc, activation,
					  &whole);
	  if (packed == 0)
	    {
	      if ((rule = whole) == NULL)
		return DWFL_STOP_ERROR;
	      shown_as_activation |= rule->signal || rule->entered;
	      if ((stop = __libdwfl_walk_admit (walk, rule, depth)) != WALK_ON)
		return stop;
	    }
	}

      if (!activation && *count < LAST_STACK_FRAMES)
	frames[(*count)++] = (struct last_frame){ pc, sp, packed };

      if (unlikely (depth == max))
	return DWFL_STOP_TOO_DEEP;
      stop = visit (arg, depth, pc, sp, source, shown_as_activation);
      if (unlikely (stop != WALK_ON))
	return stop;

      if (likely (packed & PACKED_STEP))
	{
	  /* From here on, addresses are offsets into the copy.  */
	  Dwarf_Addr from = packed & PACKED_FROM_FP ? fp : sp;
	  Dwarf_Addr cfa = from - base + word * PACKED_CFA_WORDS (packed);
	  Dwarf_Addr pc_at = cfa - word * PACKED_PC_WORDS (packed);
	  Dwarf_Addr fp_at = cfa - word * PACKED_FP_WORDS (packed);
	  bool sound = from >= sp && !walk->state.sp_inexact;
	  if (likely (sound && cfa <= size && fp_at < cfa))
	    {
	      prefetch_stack (stack, cfa);
	      Dwarf_Addr saved_fp = load_word (stack + fp_at, word);
	      Dwarf_Addr next_pc = load_word (stack + pc_at, word) & pc_mask;
	      uint32_t next
		  = (from_last_stack (&old, old_end, next_pc, base + cfa)
			 ?: walk_probe (tracked, next_pc, false, &cursor));
	      source = (packed & PACKED_DEBUG_FRAME ? DWFL_UNWOUND_DWARF_CFI
						    : DWFL_UNWOUND_EH_CFI);
	      if (unlikely (packed & PACKED_FROM_CODE))
		{
		  source = DWFL_UNWOUND_EBL;
		  if (!(next & PACKED_FROM_CODE))
		    {
		      cursor.size = 0;
		      uint32_t found = next;
		      sound
			  = __libdwfl_walk_may_return (walk, next_pc, &found);
		      next = found;
		    }
		}
	      else if (unlikely (next_pc == 0))
		return DWFL_STOP_COMPLETE;

	      if (likely (sound))
		{
		  pc = next_pc;
		  fp = packed & PACKED_SAVES_FP ? saved_fp : fp;
		  sp = base + cfa;
		  activation = false;
		  packed = next;
		  continue;
		}
	    }
	  if (sound && pc_at >= size && pc_at < cfa)
	    return DWFL_STOP_TRUNCATED;
	}
      else if (packed == PACKED_OUTERMOST)
	return DWFL_STOP_COMPLETE;

      cursor.size = 0;
      if (rule == NULL
	  && (rule = __libdwfl_rule (tracked, walk->ebl, pc,
				     frame_lookup (activation)))
		 == NULL)
	return DWFL_STOP_ERROR;
      if ((stop = __libdwfl_walk_step (walk, rule, depth)) != WALK_ON)
	return stop;

      pc = walk->state.pc;
      sp = walk->state.regs[arch->sp];
      fp = 0;
      state_get (&walk->state, arch->fp, &fp);
      activation = walk->state.activation;
      source = rule->kind == RULE_STEP ? rule->source : DWFL_UNWOUND_EBL;
      packed = 0;
    }
}

/* Show at most MAX frames to VISIT, and return why there were no more.  */
static inline __attribute__ ((always_inline)) Dwfl_Stop_Reason
walk_frames (struct sample_walk *walk, walk_visitor *visit, void *arg,
	     size_t max)
{
  struct last_stack *kept = &walk->tracked->last_stack;
  if (unlikely (kept->generation != walk->tracked->generation))
    {
      kept->generation = walk->tracked->generation;
      kept->count = 0;
    }

  struct last_frame frames[LAST_STACK_FRAMES];
  size_t count = 0;
  Dwfl_Stop_Reason stop
      = (walk->memory.arch->word_size == 8
	     ? walk_words (walk, 8, visit, arg, max, frames, &count)
	     : walk_words (walk, 4, visit, arg, max, frames, &count));
  memcpy (kept->frames, frames, count * sizeof *frames);
  kept->count = count;
  __libdwfl_walk_end (walk, stop);
  return stop;
}

#endif /* sample-walk.h */
