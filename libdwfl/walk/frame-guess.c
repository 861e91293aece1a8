/* Cross code that has no unwind rule, by its frame pointer.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include <system.h>
#include "walk/frame-guess.h"

/* Code that keeps no frame pointer leaves that register to a function further
   out, or uses it for data.  Following it would then skip callers, or invent
   them.  So the frame record is believed only if a call of code like this has
   made it, and if nothing on the stack below it shows another owner.  */

/* How far to look for another owner, and how many frames away it can be.  */
#define MAX_SCAN_WORDS 256
#define MAX_OWNER_DEPTH 16
/* How many frame records may lie between two known modules.  */
#define MAX_BLIND_RECORDS 256

/* What a word is, taken as a return address.  */
enum return_site
{
  SITE_ERROR,
  SITE_NONE,
  SITE_UNLISTED,   /* Perhaps generated code that we were not told of.  */
  SITE_UNREADABLE, /* In executable memory whose code we do not have.  */
  SITE_CALLS_CFI,  /* After a call of a function other than one like ours.  */
  SITE_MAY_CALL,   /* After a call that can have come here.  */
};

static enum return_site
return_site (struct sample_walk *walk, Dwarf_Addr pc)
{
  pc &= walk->memory.arch->pc_mask;
  if (!may_be_code (walk->tracked, pc - 1))
    return SITE_NONE;
  const struct dwfl_rule *rule
      = __libdwfl_rule (walk->tracked, walk->ebl, pc, LOOKUP_CALL);
  if (rule == NULL)
    return SITE_ERROR;

  switch (rule->kind)
    {
    case RULE_CALLS_OTHER:
      return SITE_MAY_CALL;
    case RULE_CALLS_CFI:
      return SITE_CALLS_CFI;
    case RULE_UNKNOWN:
    case RULE_MISSING_FILE:
      return SITE_UNREADABLE;
    case RULE_UNLISTED:
      return pc == 0 ? SITE_NONE : SITE_UNLISTED;
    case RULE_NO_CALL:
      /* Signal handlers and coroutines return to where no call is.  */
      rule = __libdwfl_rule (walk->tracked, walk->ebl, pc, LOOKUP_RETURN);
      if (rule == NULL)
	return SITE_ERROR;
      return (rule->signal || rule->kind == RULE_OUTERMOST ? SITE_MAY_CALL
							   : SITE_NONE);
    default:
      return SITE_NONE;
    }
}

Dwfl_Stop_Reason internal_function
__libdwfl_check_return (struct sample_walk *walk, Dwarf_Addr pc)
{
  /* An unlisted one is looked into before it is shown.  */
  enum return_site site = return_site (walk, pc);
  return (site == SITE_ERROR  ? DWFL_STOP_ERROR
	  : site == SITE_NONE ? DWFL_STOP_NO_UNWIND_INFO
			      : WALK_ON);
}

struct record
{
  Dwarf_Addr at;
  Dwarf_Word fp;
  Dwarf_Addr pc;
};

static enum step_result
read_record (const struct step_memory *memory, Dwarf_Addr at,
	     struct record *record)
{
  record->at = at;
  if (at % memory->arch->word_size != 0)
    return STEP_INVALID;
  enum step_result result = step_read (memory, at, &record->fp);
  if (result == STEP_OK)
    result = step_read (memory, at + memory->arch->word_size, &record->pc);
  record->pc &= memory->arch->pc_mask;
  return result;
}

/* Classify RECORD's return address.  Where that is outside every module, the
   chain of records has to lead back into one.  */
static enum return_site
record_site (struct sample_walk *walk, struct record record)
{
  enum return_site site = return_site (walk, record.pc);
  if (site != SITE_UNLISTED)
    return site;
  for (int i = 0; site == SITE_UNLISTED && i < MAX_BLIND_RECORDS; i++)
    {
      if (record.fp <= record.at
	  || read_record (&walk->memory, record.fp, &record) != STEP_OK)
	return SITE_NONE;
      site = return_site (walk, record.pc);
    }
  return site == SITE_MAY_CALL ? SITE_UNREADABLE : MIN (site, SITE_NONE);
}

/* Make STATE a frame at return address PC that knows only SP and FP.  */
static void
become (struct frame_state *state, const Ebl_Perf_Arch *arch, Dwarf_Addr pc,
	Dwarf_Addr sp, Dwarf_Word fp)
{
  memset (state->known, 0, sizeof state->known);
  state->pc = pc & arch->pc_mask;
  state->activation = false;
  state->sp_inexact = arch->link_register;
  state_set (state, arch->ra, state->pc);
  state_set (state, arch->sp, sp);
  state_set (state, arch->fp, fp);
}

/* Suppose that PC, just below SP, is our return address.  Tell whether rules
   then lead to a function whose frame record is the one at FP: 1 if so, 0 if
   not, or -1 on error.  */
static int
leads_to_owner (struct sample_walk *walk, Dwarf_Addr pc, Dwarf_Addr sp,
		Dwarf_Addr fp)
{
  const Ebl_Perf_Arch *arch = walk->memory.arch;
  struct frame_state state;
  become (&state, arch, pc, sp, fp);
  for (int i = 0; i < MAX_OWNER_DEPTH && state.regs[arch->sp] <= fp; i++)
    {
      const struct dwfl_rule *rule
	  = state_rule (walk->tracked, walk->ebl, &state);
      if (rule == NULL)
	return -1;
      if (rule->kind != RULE_STEP)
	return 0;
      /* Stepping from an inexact sp works only by the function's record.  */
      bool by_record
	  = state.sp_inexact
	    || (rule->cfa.how == EBL_RULE_REG && rule->cfa.base == arch->fp);
      bool by_code = rule->source == DWFL_UNWOUND_EBL;
      Dwarf_Word its_fp = 0;
      state_get (&state, arch->fp, &its_fp);
      if (__libdwfl_rule_step (rule, rule_bias (walk->tracked, rule, &state),
			       &walk->memory, &state)
	  != STEP_OK)
	return 0;
      if (its_fp == fp
	  && (by_record
	      || (by_code
		  && state.regs[arch->sp] == fp + 2 * arch->word_size)))
	return 1;
    }
  return 0;
}

/* Whether a function from STATE's outward has saved FP beside its return
   address without making a record of its own, as those that HotSpot compiles
   do.  STATE's own pc is left there by an earlier callee, or is not the last.
 */
static bool
is_passed_on (const struct sample_walk *walk, const struct frame_state *state,
	      Dwarf_Addr fp)
{
  const struct step_memory *memory = &walk->memory;
  size_t word = memory->arch->word_size;
  Dwarf_Word saved, pc;
  for (Dwarf_Addr at = state->regs[memory->arch->sp];
       at < fp && step_read (memory, at, &saved) == STEP_OK; at += word)
    if (saved == fp && step_read (memory, at + word, &pc) == STEP_OK
	&& (pc &= memory->arch->pc_mask) != state->pc
	&& !is_file_code (walk->tracked, pc)
	&& may_be_code (walk->tracked, pc))
      return true;
  return false;
}

/* Look below RECORD for a return address that leads to an owner of it other
   than STATE's function.  */
static Dwfl_Stop_Reason
check_owner (struct sample_walk *walk, const struct frame_state *state,
	     const struct record *record)
{
  /* A runtime's own code keeps frame pointers wherever it makes calls, and its
     frames are full of the return addresses of calls that are over.  */
  const struct dwfl_rule *caller
      = __libdwfl_rule (walk->tracked, walk->ebl, record->pc, LOOKUP_RETURN);
  if (caller == NULL)
    return DWFL_STOP_ERROR;
  if (!is_file_code (walk->tracked, state->pc) && !rule_is_from_cfi (caller))
    return WALK_ON;

  Dwarf_Addr sp = state->regs[walk->memory.arch->sp], fp = record->at;
  size_t word = walk->memory.arch->word_size;
  Dwarf_Word pc;
  for (Dwarf_Addr at = sp; at < MIN (fp, sp + MAX_SCAN_WORDS * word)
			   && step_read (&walk->memory, at, &pc) == STEP_OK;
       at += word)
    {
      enum return_site site = return_site (walk, pc);
      int owned
	  = (site == SITE_MAY_CALL ? leads_to_owner (walk, pc, at + word, fp)
				   : -(site == SITE_ERROR));
      if (owned != 0)
	return owned < 0 ? DWFL_STOP_ERROR : DWFL_STOP_NO_UNWIND_INFO;
    }
  return WALK_ON;
}

/* An interrupted function may not have made its frame record yet, or make
   none.  Its return address is then still where the call put it.  If that is
   certain, step by it and set *DONE; if the record is certainly ours, do
   nothing.  RECORD is what the frame pointer shows, and SITE the kind of its
   address.  */
static Dwfl_Stop_Reason
try_frameless (struct sample_walk *walk, struct frame_state *state,
	       const struct record *record, enum return_site site, bool *done)
{
  const Ebl_Perf_Arch *arch = walk->memory.arch;
  Dwarf_Addr fp = record->at, sp = state->regs[arch->sp];
  Dwarf_Word pc = 0;
  if (arch->link_register)
    {
      if (!state_get (state, arch->ra, &pc))
	return DWFL_STOP_NO_UNWIND_INFO;
      if (site > SITE_NONE && (pc & arch->pc_mask) == record->pc)
	return WALK_ON;
    }
  else
    {
      if (sp == fp || step_read (&walk->memory, sp, &pc) != STEP_OK)
	return WALK_ON;
      sp += arch->word_size;
      /* The frame pointer is pushed, and not yet set.  */
      if (pc == fp && step_read (&walk->memory, sp, &pc) == STEP_OK)
	sp += arch->word_size;
    }

  enum return_site near = return_site (walk, pc);
  if (near == SITE_ERROR)
    return DWFL_STOP_ERROR;
  if (near != SITE_MAY_CALL && near != SITE_UNREADABLE)
    return WALK_ON;

  /* It can also be left over from an earlier call.  */
  pc &= arch->pc_mask;
  const struct dwfl_rule *rule
      = __libdwfl_rule (walk->tracked, walk->ebl, pc, LOOKUP_RETURN);
  int owned = rule == NULL ? -1 : leads_to_owner (walk, pc, sp, fp);
  if (owned < 0)
    return DWFL_STOP_ERROR;
  if (rule->kind == RULE_STEP)
    *done = owned && (arch->link_register || site == SITE_CALLS_CFI);
  else
    *done = (!arch->link_register && near == SITE_MAY_CALL
	     && is_file_code (walk->tracked, state->pc));

  if (*done)
    become (state, arch, pc, sp, fp);
  else if (rule->kind != RULE_STEP || owned || arch->link_register)
    return DWFL_STOP_NO_UNWIND_INFO;
  return WALK_ON;
}

Dwfl_Stop_Reason internal_function
__libdwfl_guess_step (struct sample_walk *walk, struct frame_state *state)
{
  const struct step_memory *memory = &walk->memory;
  const Ebl_Perf_Arch *arch = memory->arch;
  Dwarf_Addr sp = state->regs[arch->sp];
  Dwarf_Word fp;
  if (sp < memory->base)
    return DWFL_STOP_TRUNCATED;
  if (!state_get (state, arch->fp, &fp) || fp < sp)
    return DWFL_STOP_NO_UNWIND_INFO;

  struct record record = { 0 };
  enum step_result result = read_record (memory, fp, &record);
  enum return_site site
      = result == STEP_OK ? record_site (walk, record) : SITE_NONE;
  if (site == SITE_ERROR)
    return DWFL_STOP_ERROR;

  bool done = false;
  Dwfl_Stop_Reason stop = WALK_ON;
  if (state->activation)
    stop = try_frameless (walk, state, &record, site, &done);
  if (done || stop != WALK_ON)
    return stop;

  /* Only a pointer near the copy is likely to be one into the stack.  */
  if (result == STEP_PAST_COPY && fp - sp < (1 << 16))
    return DWFL_STOP_TRUNCATED;
  if ((site != SITE_MAY_CALL && site != SITE_UNREADABLE)
      || (!is_file_code (walk->tracked, state->pc)
	  && is_passed_on (walk, state, fp)))
    return DWFL_STOP_NO_UNWIND_INFO;

  /* With a link register, a function that has called another has a record of
     its own to keep that in.  */
  if (!arch->link_register
      && (stop = check_owner (walk, state, &record)) != WALK_ON)
    return stop;
  become (state, arch, record.pc, fp + 2 * arch->word_size, record.fp);
  return WALK_ON;
}
