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
cursor_of (const struct dwfl_mapping *mapping)
{
  static const uint64_t empty[3];
  const struct rule_table *table = mapping->tables.by_address;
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
   CURSOR is that of the last call, or empty.  */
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
      *cursor = cursor_of (mapping);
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

/* All that packed rules need of a frame.  */
struct packed_frame
{
  size_t depth;
  Dwarf_Addr pc;
  Dwarf_Addr sp;
  Dwarf_Addr fp; /* If unknown, 0, from which no packed rule gets anywhere.  */
  Dwfl_Unwound_Source source;
  uint32_t packed;
};

/* Show the callers of FRAME to VISIT for as long as packed rules lead on, and
   move FRAME along.  If that leaves it with no rule, it is yet to be shown.

   This is the loop that the speed of everything depends on.  It is expanded
   for each WORD size and each VISIT, so that those cost nothing.  */
static inline __attribute__ ((always_inline)) Dwfl_Stop_Reason
walk_packed (struct sample_walk *walk, const size_t word, walk_visitor *visit,
	     void *arg, size_t max, struct packed_frame *frame)
{
  const Dwarf_Addr pc_mask
      = word == 4 ? UINT32_MAX : walk->memory.arch->pc_mask;
  const unsigned char *const stack = walk->memory.stack;
  const Dwarf_Addr base = walk->memory.base;
  const size_t size = walk->memory.size;
  struct walk_cursor cursor = { .size = 0 };
  size_t depth = frame->depth;
  uint32_t packed = frame->packed;

  /* These addresses are offsets into the copy.  */
  Dwarf_Addr sp = frame->sp - base;
  while (likely (packed & PACKED_STEP))
    {
      Dwarf_Addr cfa = sp;
      if (packed & PACKED_FROM_FP)
	{
	  if (unlikely (frame->fp < base + sp))
	    break;
	  cfa = frame->fp - base;
	}
      cfa += word * PACKED_CFA_WORDS (packed);
      Dwarf_Addr pc_at = cfa - word * PACKED_PC_WORDS (packed);
      Dwarf_Addr fp_at = cfa - word * PACKED_FP_WORDS (packed);
      if (unlikely (cfa > size || fp_at >= cfa))
	{
	  if (pc_at >= size && pc_at < cfa)
	    return DWFL_STOP_TRUNCATED;
	  break;
	}

      prefetch_stack (stack, cfa);
      Dwarf_Addr pc = load_word (stack + pc_at, word) & pc_mask;
      uint32_t next = walk_probe (walk->tracked, pc, false, &cursor);
      Dwfl_Unwound_Source source = DWFL_UNWOUND_EH_CFI;
      if (unlikely (packed & (PACKED_FROM_CODE | PACKED_DEBUG_FRAME)))
	{
	  source = (packed & PACKED_FROM_CODE ? DWFL_UNWOUND_EBL
					      : DWFL_UNWOUND_DWARF_CFI);
	  if (packed & ~next & PACKED_FROM_CODE)
	    {
	      uint32_t found = next;
	      if (!__libdwfl_walk_may_return (walk, pc, &found))
		break;
	      next = found;
	      cursor.size = 0;
	    }
	}

      Dwarf_Addr saved_fp = load_word (stack + fp_at, word);
      frame->fp = packed & PACKED_SAVES_FP ? saved_fp : frame->fp;
      frame->pc = pc;
      sp = cfa;
      packed = next;
      depth++;
      if (unlikely (packed == 0))
	{
	  if (pc == 0)
	    return DWFL_STOP_COMPLETE;
	  frame->source = source;
	  break;
	}

      if (unlikely (depth == max))
	return DWFL_STOP_TOO_DEEP;
      Dwfl_Stop_Reason stop = visit (arg, depth, pc, base + sp, source, false);
      if (unlikely (stop != WALK_ON))
	return stop;
    }
  frame->depth = depth;
  frame->sp = base + sp;
  frame->packed = packed;
  return packed == PACKED_OUTERMOST ? DWFL_STOP_COMPLETE : WALK_ON;
}

static inline __attribute__ ((always_inline)) Dwfl_Stop_Reason
walk_words (struct sample_walk *walk, const size_t word, walk_visitor *visit,
	    void *arg, size_t max)
{
  struct dwfl_tracked *tracked = walk->tracked;
  const Ebl_Perf_Arch *arch = walk->memory.arch;
  const Ebl_Perf_Layout *layout = &tracked->format.layout;
  const Dwarf_Word mask = word == 4 ? UINT32_MAX : UINT64_MAX;
  struct packed_frame frame
      = { .pc = walk->regs[layout->pc] & mask,
	  .sp = walk->memory.base,
	  .fp = layout->fp >= 0 ? walk->regs[layout->fp] & mask : 0,
	  .source = DWFL_UNWOUND_INITIAL_FRAME };
  bool activation = true;
  Dwfl_Stop_Reason stop;

  /* This slot is the least likely to be in the cache, so start on it.  */
  frame.packed = walk_probe (tracked, frame.pc, true,
			     &(struct walk_cursor){ .size = 0 });
  __builtin_prefetch (walk->memory.stack);
  prefetch_stack (walk->memory.stack, 0);

  for (;;)
    {
      const size_t depth = frame.depth;
      const struct dwfl_rule *rule = NULL;
      bool shown_as_activation = activation;
      if (frame.packed == 0)
	{
	  const struct dwfl_rule *whole;
	  frame.packed = __libdwfl_packed_rule (tracked, walk->ebl, frame.pc,
						activation, &whole);
	  if (frame.packed == 0)
	    {
	      if ((rule = whole) == NULL)
		return DWFL_STOP_ERROR;
	      shown_as_activation |= rule->signal || rule->entered;
	      if ((stop = __libdwfl_walk_admit (walk, rule, depth)) != WALK_ON)
		return stop;
	    }
	}

      if (unlikely (depth == max))
	return DWFL_STOP_TOO_DEEP;
      stop = visit (arg, depth, frame.pc, frame.sp, frame.source,
		    shown_as_activation);
      if (likely (stop == WALK_ON && !walk->state.sp_inexact))
	stop = walk_packed (walk, word, visit, arg, max, &frame);
      if (likely (stop != WALK_ON))
	return stop;
      activation &= frame.depth == depth;
      if (frame.packed == 0 && frame.depth != depth)
	continue;

      if (rule == NULL
	  && (rule = __libdwfl_rule (tracked, walk->ebl, frame.pc,
				     frame_lookup (activation)))
		 == NULL)
	return DWFL_STOP_ERROR;
      if ((stop = __libdwfl_walk_step (walk, rule, frame.depth)) != WALK_ON)
	return stop;

      Dwarf_Word fp = 0;
      state_get (&walk->state, arch->fp, &fp);
      frame = (struct packed_frame){ .depth = frame.depth + 1,
				     .pc = walk->state.pc,
				     .sp = walk->state.regs[arch->sp],
				     .fp = fp,
				     .source = rule->kind == RULE_STEP
						   ? rule->source
						   : DWFL_UNWOUND_EBL };
      activation = walk->state.activation;
    }
}

/* Show at most MAX frames to VISIT, and return why there were no more.  */
static inline __attribute__ ((always_inline)) Dwfl_Stop_Reason
walk_frames (struct sample_walk *walk, walk_visitor *visit, void *arg,
	     size_t max)
{
  Dwfl_Stop_Reason stop = (walk->memory.arch->word_size == 8
			       ? walk_words (walk, 8, visit, arg, max)
			       : walk_words (walk, 4, visit, arg, max));
  __libdwfl_walk_end (walk, stop);
  return stop;
}

#endif /* sample-walk.h */
