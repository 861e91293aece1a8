/* The parts of a report on time off the CPU.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <system.h>
#include <libeu.h>
#include "../../common/intern.h"
#include "sections.h"

/* Shares of all time would be mostly those of idle threads, so each name of a
   thread is looked at apart.  */
#define MAX_NAMES 16
#define MAX_WAITS 8
#define MAX_FRAMES 12
#define LEAST_PERCENT 1

/* The threads of one name.  */
struct pool
{
  const char *name;
  size_t threads;
  uint64_t time[N_THREAD_STATES];
};

static int
by_work (const void *left, const void *right)
{
  const struct pool *a = left, *b = right;
  uint64_t x = a->time[THREAD_RUNNING], y = b->time[THREAD_RUNNING];
  return x != y ? (x < y) - (x > y) : strcmp (a->name, b->name);
}

/* Return PROFILE's pools, those that ran most first, and set *COUNT.  */
static struct pool *
measure_pools (const struct profile *profile, size_t *count)
{
  struct intern names = { 0 };
  struct pool *pools = xcalloc (profile->n_threads + 1, sizeof *pools);
  uint32_t *pool_of = xcalloc (profile->n_threads + 1, sizeof *pool_of);
  for (size_t i = 0; i < profile->n_threads; i++)
    {
      const char *name = profile->threads[i].name;
      pool_of[i] = intern (&names, &name, sizeof name, NULL);
      pools[pool_of[i]].name = name;
      pools[pool_of[i]].threads++;
    }
  for (size_t i = 0; i < profile->n_entries; i++)
    {
      const struct profile_entry *entry = &profile->entries[i];
      pools[pool_of[entry->thread]].time[entry->state] += entry->sum.events;
    }
  *count = names.count;
  intern_clear (&names);
  free (pool_of);
  qsort (pools, *count, sizeof *pools, by_work);
  return pools;
}

void
report_states (FILE *out, const struct profile *profile)
{
  size_t count;
  struct pool *pools = measure_pools (profile, &count);
  fprintf (out, "\n%s\n%10s %10s %10s %8s  %s\n", _("Time by thread name"),
	   _("Running"), _("Waiting"), _("Preempted"), _("Threads"),
	   _("Name"));
  for (size_t i = 0; i < count && i < MAX_NAMES; i++)
    {
      for (int state = 0; state < N_THREAD_STATES; state++)
	{
	  print_seconds (out, pools[i].time[state]);
	  putc (' ', out);
	}
      fprintf (out, "%8zu  %s\n", pools[i].threads, pools[i].name);
    }
  if (count > MAX_NAMES)
    fprintf (out, _("%41s  and %zu more\n"), "", count - MAX_NAMES);
  free (pools);
}

/* Store in FUNCTIONS the innermost ones of STACK, and return how many.  The
   kernel's say little of why a program waits, unless they are all.  */
static size_t
place_of (const struct profile *profile, const struct profile_stack *stack,
	  uint32_t functions[MAX_FRAMES])
{
  size_t first = 0;
  while (first < stack->depth
	 && (profile->functions[stack_function (profile, stack, first)].kind
	     == FUNCTION_KERNEL))
    first++;
  if (first + stack->incomplete >= stack->depth)
    first = 0;

  size_t count = MIN (stack->depth - first, (size_t) MAX_FRAMES);
  for (size_t i = 0; i < count; i++)
    functions[i] = stack_function (profile, stack, first + i);
  return count;
}

static void
print_place (FILE *out, const struct profile *profile,
	     const uint32_t *functions, size_t count)
{
  if (count == 0)
    fprintf (out, "%s\n", _("(no stack)"));
  for (size_t i = 0; i < count; i++)
    {
      if (i > 0)
	fprintf (out, "%21s<- ", "");
      print_function (out, &profile->functions[functions[i]]);
    }
}

static void
print_waits (FILE *out, const struct profile *profile, const struct pool *pool)
{
  struct intern places = { 0 };
  struct heat *heat = xcalloc (profile->n_entries, sizeof *heat);
  for (size_t i = 0; i < profile->n_entries; i++)
    {
      const struct profile_entry *entry = &profile->entries[i];
      if (entry->state != THREAD_WAITING
	  || profile->threads[entry->thread].name != pool->name)
	continue;
      uint32_t key[MAX_FRAMES];
      size_t depth = place_of (profile, &profile->stacks[entry->stack], key);
      uint32_t id = intern (&places, key, depth * sizeof *key, NULL);
      heat[id].id = id;
      heat[id].name = "";
      heat[id].total += entry->sum.events;
    }
  qsort (heat, places.count, sizeof *heat, by_total);

  uint64_t whole = 0;
  for (int state = 0; state < N_THREAD_STATES; state++)
    whole += pool->time[state];
  for (size_t i = 0; i < places.count && i < MAX_WAITS
		     && percent (heat[i].total, whole) >= LEAST_PERCENT;
       i++)
    {
      if (i == 0)
	fprintf (out, _("\nWhere %s waits, and for what share of its time\n"),
		 pool->name);
      print_seconds (out, heat[i].total);
      fprintf (out, " %7.2f%%  ", percent (heat[i].total, whole));
      print_place (out, profile, intern_key (&places, heat[i].id),
		   intern_size (&places, heat[i].id) / sizeof (uint32_t));
    }
  intern_clear (&places);
  free (heat);
}

void
report_waits (FILE *out, const struct profile *profile)
{
  size_t count;
  struct pool *pools = measure_pools (profile, &count);
  for (size_t i = 0; i < count && i < MAX_NAMES; i++)
    print_waits (out, profile, &pools[i]);
  free (pools);
}
