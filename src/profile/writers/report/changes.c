/* The part of a report that compares two profiles.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <system.h>
#include "../../common/array.h"
#include "../../common/clock.h"
#include "../../common/intern.h"
#include "../../model/match.h"
#include "sections.h"

#define MAX_CHANGES 20
#define MAX_EXPLAINED 8

/* A change counts from so many standard errors.  Of the hundreds of functions
   in a profile, some would reach three by chance.  */
#define ERRORS 4
/* A second test, which only has to bear that one out.  */
#define FEWER_ERRORS 2
/* Two runs also differ by more than their sampling, as caches and other work
   come in.  So it has to be this part of the function and of the whole.  */
#define LEAST_OF_ITSELF 0.15
#define LEAST_OF_WHOLE 0.005

/* The runs did the same work if functions of at least so many samples, and
   together of this share, took as much in both.  */
#define ANCHOR_SAMPLES 25
#define ANCHOR_SHARE 0.03

enum
{
  OLD,
  NEW,
  N_SIDES
};
enum
{
  SELF,
  TOTAL,
  N_MEASURES
};

/* A sum of weights, and its variance from sampling.  */
struct amount
{
  double weight, variance;
};

/* A function in both profiles, whatever its address and its file's path.  */
struct change
{
  const struct profile_function *function;
  enum thread_state state;
  struct amount amounts[N_MEASURES][N_SIDES];
  const struct profile_entry *last_entry;

  /* For the measure at hand.  */
  double size;
  bool real;
};

struct comparison
{
  FILE *out;
  const struct profile *profiles[N_SIDES];
  struct amount wholes[N_SIDES];
  struct intern keys;
  struct match match; /* Of the other side than is being measured.  */
  struct change *changes;
  size_t count;
  bool same_work;
  bool anchored; /* Some function has surely not followed the whole.  */
};

static struct amount
amount_of (const struct profile *profile, const struct profile_entry *entry)
{
  double weight = (double) profile_weight (profile, &entry->sum);
  double each = weight / (double) MAX (entry->sum.samples, (uint64_t) 1);
  /* A long wait was timed, and is no one huge sample.  */
  if (profile->event.wall)
    each = MIN (each, (double) (profile->event.period ?: MILLISECOND));
  return (struct amount){ weight, weight * each };
}

static void
add (struct amount *sum, struct amount amount)
{
  sum->weight += amount.weight;
  sum->variance += amount.variance;
}

/* Return the change that FRAME of SIDE belongs to in STATE.  */
static uint32_t
find_change (struct comparison *c, int side, const struct profile_frame *frame,
	     enum thread_state state)
{
  const struct profile *profile = c->profiles[side];
  struct profile_function function = profile->functions[frame->function];
  function.name = match_name (&c->match, profile, frame);

  char *key = xasprintf ("%d %d %s", state, function.kind == FUNCTION_KERNEL,
			 function.name);
  uint32_t id = intern (&c->keys, key, strlen (key), NULL);
  free (key);
  struct profile_function *shown = intern_value (&c->keys, id);
  *shown = function;
  if (id == c->count)
    APPENDED (c->changes, c->count)
	= (struct change){ .function = shown, .state = state };
  return id;
}

/* Return the frame that STACK's own weight belongs to.  Off the CPU, that is
   always the scheduler, so look for the call that entered the kernel.  */
static size_t
self_frame (const struct profile *profile, const struct profile_stack *stack,
	    enum thread_state state)
{
  for (size_t i = 0; state != THREAD_RUNNING && i < stack->depth; i++)
    if (profile->functions[stack_function (profile, stack, i)].kind
	!= FUNCTION_KERNEL)
      return i;
  return 0;
}

static void
measure (struct comparison *c, int side)
{
  const struct profile *profile = c->profiles[side];
  match_init (&c->match, c->profiles[!side]);
  /* For each frame and state, its change plus 1.  */
  uint32_t (*known)[N_THREAD_STATES]
      = xcalloc (profile->n_frames + 1, sizeof *known);
  for (size_t i = 0; i < profile->n_entries; i++)
    {
      const struct profile_entry *entry = &profile->entries[i];
      const struct profile_stack *stack = &profile->stacks[entry->stack];
      struct amount amount = amount_of (profile, entry);
      add (&c->wholes[side], amount);
      size_t self = self_frame (profile, stack, entry->state);
      for (size_t j = self; j < stack->depth; j++)
	{
	  uint32_t frame = stack_frame (stack, j);
	  uint32_t *id = &known[frame][entry->state];
	  if (*id == 0)
	    *id = 1
		  + find_change (c, side, &profile->frames[frame],
				 entry->state);
	  struct change *change = &c->changes[*id - 1];
	  if (j == self)
	    add (&change->amounts[SELF][side], amount);
	  if (change->last_entry != entry)
	    add (&change->amounts[TOTAL][side], amount);
	  change->last_entry = entry;
	}
    }
  free (known);
  match_clear (&c->match);
}

/* Return whether AMOUNTS differ by so many standard ERRORS, with the old one
   times SCALE.  WHOLE is the new profile's weight.  */
static bool
differ (const struct amount amounts[N_SIDES], double scale, double whole,
	int errors)
{
  double old = scale * amounts[OLD].weight, new = amounts[NEW].weight;
  double variance
      = scale * scale * amounts[OLD].variance + amounts[NEW].variance;
  /* Few samples say little of their own variance, so also take the one that
     both would have if nothing had changed.  */
  double pooled = scale * (amounts[OLD].variance + amounts[NEW].variance);
  double gap = fabs (new - old);
  return (gap * gap > errors * errors * MAX (variance, pooled)
	  && gap > LEAST_OF_ITSELF * MIN (old, new)
	  && gap > LEAST_OF_WHOLE * whole);
}

static bool
well_sampled (struct amount amount)
{
  return (amount.weight > 0
	  && amount.weight * amount.weight
		 >= ANCHOR_SAMPLES * amount.variance);
}

static bool
did_same_work (struct comparison *c)
{
  double steady = 0, whole = c->wholes[NEW].weight;
  for (size_t i = 0; i < c->count; i++)
    {
      const struct amount *self = c->changes[i].amounts[SELF];
      double old = self[OLD].weight, new = self[NEW].weight;
      if (well_sampled (self[OLD]) && well_sampled (self[NEW])
	  && fabs (new - old) < LEAST_OF_ITSELF * MAX (old, new))
	{
	  steady += old;
	  c->anchored
	      |= differ (self, whole / c->wholes[OLD].weight, whole, ERRORS);
	}
    }
  return (steady >= ANCHOR_SHARE
			* MIN (c->wholes[OLD].weight, c->wholes[NEW].weight));
}

/* A longer run, or a slower machine, changes all amounts but no share.  One
   slower function changes all shares but only its own amount.  */
static void
judge (const struct comparison *c, struct change *change, int measure)
{
  const struct amount *amounts = change->amounts[measure];
  double whole = c->wholes[NEW].weight;
  double scale = whole / c->wholes[OLD].weight;
  change->size = (amounts[NEW].weight
		  - (c->same_work ? 1 : scale) * amounts[OLD].weight);

  /* If both seem to have done the same work, it also has to differ from the
   * rest, unless that is beyond doubt.  */
  double old_rest = c->wholes[OLD].weight - amounts[OLD].weight;
  double new_rest = whole - amounts[NEW].weight;
  if (!c->same_work)
    change->real = differ (amounts, scale, whole, ERRORS);
  else
    change->real
	= (differ (amounts, 1, whole, ERRORS) && old_rest > 0 && new_rest > 0
	   && ((c->anchored && measure == SELF)
	       || differ (amounts, new_rest / old_rest, whole, FEWER_ERRORS)));
}

static int
by_size (const void *left, const void *right)
{
  const struct change *a = left, *b = right;
  /* Of two shares, one gains what the other loses, but for rounding.  */
  double x = fabs (a->size) * (a->size > 0 ? 1 + 1e-9 : 1);
  double y = fabs (b->size) * (b->size > 0 ? 1 + 1e-9 : 1);
  if (x != y)
    return x < y ? 1 : -1;
  /* Of a chain of callers with the same change, the innermost is first.  */
  int order
      = ((a->amounts[SELF][NEW].weight < b->amounts[SELF][NEW].weight)
	 - (a->amounts[SELF][NEW].weight > b->amounts[SELF][NEW].weight));
  return (order ?: strcmp (a->function->name, b->function->name)
		       ?: (int) a->state - (int) b->state);
}

static void
print_amount (const struct comparison *c, double weight, bool with_sign)
{
  const struct profile *profile = c->profiles[NEW];
  if (profile->event.nanoseconds && profile_by_events (profile))
    fprintf (c->out, with_sign ? "%+10.3fs" : "%10.3fs", weight / SECOND);
  else
    fprintf (c->out, with_sign ? "%+11.0f" : "%11.0f", weight);
}

static void
print_amounts (const struct comparison *c, const struct amount *amounts)
{
  print_amount (c, amounts[NEW].weight - amounts[OLD].weight, true);
  for (int side = OLD; side < N_SIDES; side++)
    {
      print_amount (c, amounts[side].weight, false);
      fprintf (c->out, " %6.2f%%",
	       100 * amounts[side].weight / c->wholes[side].weight);
    }
  fputs ("  ", c->out);
}

static void
print_columns (const struct comparison *c, const char *title)
{
  fprintf (c->out, "\n%s\n%11s%19s%19s  %s\n", title, _("Change"), _("Before"),
	   _("After"), _("Function"));
}

/* List the changes in MEASURE that are REAL, or the others.  Returns whether
   there are any.  */
static bool
print_changes (struct comparison *c, const char *title, int measure, bool real)
{
  for (size_t i = 0; i < c->count; i++)
    judge (c, &c->changes[i], measure);
  qsort (c->changes, c->count, sizeof *c->changes, by_size);

  size_t shown = 0, most = real ? MAX_CHANGES : MAX_EXPLAINED;
  for (size_t i = 0; i < c->count && shown < most; i++)
    {
      const struct change *change = &c->changes[i];
      const struct amount *amounts = change->amounts[measure];
      if (change->real != real
	  || (!real && amounts[OLD].weight == amounts[NEW].weight))
	continue;
      if (shown++ == 0)
	print_columns (c, title);
      print_amounts (c, amounts);
      if (change->state != THREAD_RUNNING)
	fprintf (c->out, "%s ", state_frame (change->state));
      print_function (c->out, change->function);
    }
  return shown != 0;
}

static void
print_comparison (struct comparison *c)
{
  c->same_work = did_same_work (c);
  bool any = print_changes (c, _("Largest changes in functions themselves"),
			    SELF, true);
  any |= print_changes (c, _("Largest changes, with the functions called"),
			TOTAL, true);
  if (!any && differ (c->wholes, 1, c->wholes[NEW].weight, ERRORS))
    fprintf (c->out, "\n%s\n",
	     _("No change is beyond sampling noise, but for that of the "
	       "whole."));
  else if (!any)
    fprintf (c->out, "\n%s\n", _("No change is beyond sampling noise."));
  else if (!c->same_work)
    fprintf (c->out, "\n%s\n",
	     _("Hardly any function took as much as before, so these are "
	       "judged by their shares."));
  print_changes (c, _("Within sampling noise, or in step with the whole"),
		 SELF, false);
  putc ('\n', c->out);
  print_amounts (c, c->wholes);
  fprintf (c->out, "%s\n", _("in all"));
}

void
report_changes (FILE *out, const struct profile *profile,
		const struct profile *base)
{
  struct comparison c
      = { .out = out,
	  .profiles = { [OLD] = base, [NEW] = profile },
	  .keys.value_size = sizeof (struct profile_function) };
  c.changes = xmalloc (sizeof *c.changes);
  measure (&c, OLD);
  measure (&c, NEW);
  if (c.wholes[OLD].weight > 0 && c.wholes[NEW].weight > 0)
    print_comparison (&c);
  intern_clear (&c.keys);
  free (c.changes);
}
