/* A profile and its viewer in one HTML file.  page/profile.js describes the
   data.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <libeu.h>
#include "excerpts.h"
#include "json.h"
#include "writers.h"

/* Defines PAGE_HEAD and PAGE_TAIL, made from the files in page/.  */
#include "profile/writers/page.h"

/* The page's unit of time, in nanoseconds.  */
#define TICK 1000

/* The page puts a thread's name below its stacks.  That is left to it, since
   many names would make the tree many times as large.  */
struct named_stack
{
  uint32_t command; /* A frame.  */
  uint32_t node;
};

struct page
{
  FILE *out;
  struct call_tree tree;
  /* The keys are struct named_stack, and the values their places in order.  */
  struct intern stacks;
  size_t rows; /* Of the table that is being written.  */
  const char *separator;
};

static void
begin_table (struct page *page, const char *name, size_t rows)
{
  fprintf (page->out, "\"%s\":{\"length\":%zu,\"columns\":{", name, rows);
  page->rows = rows;
  page->separator = "";
}

static void
end_table (struct page *page)
{
  fputs ("}},\n", page->out);
}

/* Write VALUE, which follows *LAST in its column.  */
static void
put_value (FILE *out, uint64_t value, uint64_t *last)
{
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
			       "abcdefghijklmnopqrstuvwxyz0123456789+/";
  uint64_t rest
      = value >= *last ? 2 * (value - *last) : 2 * (*last - value) - 1;
  for (; rest >= 32; rest /= 32)
    putc_unlocked (digits[32 + rest % 32], out);
  putc_unlocked (digits[rest], out);
  *last = value;
}

/* Write a column that has VALUE in row I.  */
#define COLUMN(page, name, value)                                             \
 do                                                                           \
  {                                                                           \
   uint64_t last = 0;                                                         \
   fprintf ((page)->out, "%s\n\"%s\":\"", (page)->separator, name);           \
   for (size_t i = 0; i < (page)->rows; i++)                                  \
    put_value ((page)->out, value, &last);                                    \
   putc ('"', (page)->out);                                                   \
   (page)->separator = ",";                                                   \
  }                                                                           \
 while (0)

static void
write_tasks (struct page *page, const struct profile *profile)
{
  const struct profile_process *processes = profile->processes;
  begin_table (page, "processes", profile->n_processes);
  COLUMN (page, "pid", (uint32_t) processes[i].pid);
  COLUMN (page, "parent",
	  processes[i].parent == NO_INDEX ? 0 : processes[i].parent + 1);
  COLUMN (page, "name", call_tree_text (&page->tree, processes[i].name));
  COLUMN (page, "command", call_tree_text (&page->tree, processes[i].command));
  COLUMN (page, "start", processes[i].start / TICK);
  COLUMN (page, "end", processes[i].end / TICK);
  end_table (page);

  const struct profile_thread *threads = profile->threads;
  begin_table (page, "threads", profile->n_threads);
  COLUMN (page, "tid", (uint32_t) threads[i].tid);
  COLUMN (page, "process", threads[i].process);
  COLUMN (page, "name", call_tree_text (&page->tree, threads[i].name));
  end_table (page);
}

static int
compare_names (const void *a, const void *b, void *arg)
{
  const struct call_tree *tree = arg;
  uint32_t first = *(const uint32_t *) a, second = *(const uint32_t *) b;
  return (
      strcmp (
	  intern_key (&tree->texts, call_tree_function (tree, first)->name),
	  intern_key (&tree->texts, call_tree_function (tree, second)->name))
	  ?: (first > second) - (first < second));
}

/* Return each function's place in the order of names.  */
static uint32_t *
rank_functions (struct call_tree *tree)
{
  uint32_t count = tree->functions.count;
  uint32_t *order = xcalloc (count, sizeof *order);
  uint32_t *ranks = xcalloc (count, sizeof *ranks);
  for (uint32_t i = 0; i < count; i++)
    order[i] = i;
  qsort_r (order, count, sizeof *order, compare_names, tree);
  for (uint32_t i = 0; i < count; i++)
    ranks[order[i]] = i;
  free (order);
  return ranks;
}

static void
write_calls (struct page *page)
{
  static const char *const kinds[] = {
    [CALL_USER] = "user",	    [CALL_INLINED] = "inlined",
    [CALL_GENERATED] = "generated", [CALL_KERNEL] = "kernel",
    [CALL_STOP] = "stop",	    [CALL_WAITING] = "waiting",
    [CALL_PREEMPTED] = "preempted", [CALL_COMMAND] = "command",
  };
  struct call_tree *tree = &page->tree;

  uint32_t *ranks = rank_functions (tree);
  begin_table (page, "functions", tree->functions.count);
  COLUMN (page, "rank", ranks[i]);
  COLUMN (page, "name", call_tree_function (tree, i)->name);
  COLUMN (page, "file", call_tree_function (tree, i)->file);
  COLUMN (page, "kind",
	  call_tree_text (tree, kinds[call_tree_function (tree, i)->kind]));
  COLUMN (page, "unnamed", call_tree_function (tree, i)->unnamed);
  end_table (page);
  free (ranks);

  begin_table (page, "frames", tree->frames.count);
  COLUMN (page, "function", call_tree_frame (tree, i)->function);
  COLUMN (page, "source", call_tree_frame (tree, i)->source);
  COLUMN (page, "line", call_tree_frame (tree, i)->line);
  COLUMN (page, "inferred", call_tree_frame (tree, i)->inferred);
  end_table (page);

  begin_table (page, "nodes", tree->frame.count);
  COLUMN (page, "rise", i - tree->parent.at[i]);
  COLUMN (page, "frame", tree->frame.at[i]);
  end_table (page);
}

/* Replace the path of each entry of PROFILE by a number of PAGE's stacks.  */
static void
name_stacks (struct page *page, const struct profile *profile, uint32_t *paths)
{
  for (size_t i = 0; i < profile->n_entries; i++)
    {
      const char *name = profile->threads[profile->entries[i].thread].name;
      struct named_stack stack
	  = { call_tree_label (&page->tree, name, CALL_COMMAND),
	      call_tree_node (&page->tree, paths[i]) };
      paths[i] = intern (&page->stacks, &stack, sizeof stack, NULL);
    }
}

static int
compare_stacks (const void *a, const void *b)
{
  const struct named_stack *first = a, *second = b;
  return ((first->command > second->command)
		  - (first->command < second->command)
	      ?: (first->node > second->node) - (first->node < second->node));
}

static void
write_stacks (struct page *page)
{
  uint32_t count = page->stacks.count;
  struct named_stack *stacks = xcalloc (count + 1, sizeof *stacks);
  for (uint32_t i = 0; i < count; i++)
    stacks[i] = *(const struct named_stack *) intern_key (&page->stacks, i);
  qsort (stacks, count, sizeof *stacks, compare_stacks);
  for (uint32_t i = 0; i < count; i++)
    *(uint32_t *) intern_find (&page->stacks, &stacks[i], sizeof *stacks) = i;

  begin_table (page, "stacks", count);
  COLUMN (page, "command", stacks[i].command);
  COLUMN (page, "node", stacks[i].node);
  end_table (page);
  free (stacks);
}

struct row
{
  uint32_t thread, stack;
  uint64_t time;
  struct profile_sum sum;
};

/* Return sample number INDEX, or if there are no times, that entry.  */
static struct row
row_at (const struct page *page, const struct profile *profile,
	const uint32_t *stacks, size_t index)
{
  const struct profile_sample *sample
      = profile->resolution != 0 ? &profile->samples[index] : NULL;
  size_t entry = sample != NULL ? sample->entry : index;
  struct row row
      = { .thread = profile->entries[entry].thread,
	  .stack = *(uint32_t *) intern_value (&page->stacks, stacks[entry]),
	  .sum = profile->entries[entry].sum };
  if (sample != NULL)
    {
      row.time = sample->time;
      row.sum = (struct profile_sum){ sample->samples, sample->events };
    }
  return row;
}

/* In this order, the page's sums by stack are walked through, which takes far
   less time than to jump among them.  */
static int
compare_rows (const void *a, const void *b)
{
  const struct row *first = a, *second = b;
  if (first->thread != second->thread)
    return first->thread < second->thread ? -1 : 1;
  if (first->stack != second->stack)
    return first->stack < second->stack ? -1 : 1;
  return (first->time > second->time) - (first->time < second->time);
}

static void
write_samples (struct page *page, const char *name,
	       const struct profile *profile, const uint32_t *stacks)
{
  bool timed = profile->resolution != 0;
  size_t count = timed ? profile->n_samples : profile->n_entries;

  struct row *rows = xcalloc (count + 1, sizeof *rows);
  for (size_t i = 0; i < count; i++)
    rows[i] = row_at (page, profile, stacks, i);
  qsort (rows, count, sizeof *rows, compare_rows);

  bool spans = timed && profile->event.wall;
  begin_table (page, name, count);
  COLUMN (page, "thread", rows[i].thread);
  COLUMN (page, "stack", rows[i].stack);
  COLUMN (page, "time", rows[i].time / TICK);
  COLUMN (page, "span",
	  spans ? (rows[i].time % TICK + rows[i].sum.events) / TICK : 0);
  COLUMN (page, "count", rows[i].sum.samples);
  COLUMN (page, "weight", profile_weight (profile, &rows[i].sum));
  end_table (page);
  free (rows);
}

static void
write_sources (const struct page *page, const char *directory)
{
  FILE *out = page->out;
  struct intern excerpts;
  excerpts_read (&excerpts, &page->tree, directory);
  fputs (",\n\"sources\":{", out);
  for (uint32_t i = 0; i < excerpts.count; i++)
    {
      const struct excerpt *excerpt = intern_value (&excerpts, i);
      fprintf (out, "%s\"%" PRIu32 "\":{\"newer\":%s", i > 0 ? ",\n" : "",
	       *(const uint32_t *) intern_key (&excerpts, i),
	       json_bool (excerpt->newer));
      json_string (out, ",\"path\":", excerpt->path);
      fputs (",\"lines\":{", out);
      const char *separator = "";
      for (size_t line = 0; line < excerpt->count; line++)
	if (excerpt->lines[line] != NULL)
	  {
	    fprintf (out, "%s\"%zu\"", separator, line + 1);
	    json_string (out, ":", excerpt->lines[line]);
	    separator = ",\n";
	  }
      fputs ("}}", out);
    }
  putc ('}', out);
  excerpts_clear (&excerpts);
}

static const char *
unit_of (const struct profile *profile)
{
  if (!profile_by_events (profile))
    return "samples";
  if (strcmp (profile->event.unit, "count") != 0)
    return profile->event.unit;
  return profile->total.events == profile->total.samples ? "samples"
							 : "events";
}

static void
write_facts (const struct page *page, const struct profile *profile,
	     const struct profile *base)
{
  FILE *out = page->out;
  json_string (out, "\"facts\":{\"title\":", profile->title);
  json_string (out, ",\"counter\":", profile->event.name);
  json_string (out, ",\"unit\":", unit_of (profile));
  json_string (out, ",\"advice\":", profile->advice);
  fprintf (out,
	   ",\"lost\":%" PRIu64 ",\"duration\":%" PRIu64 ",\"grain\":%" PRIu64,
	   profile->lost,
	   profile->resolution != 0 ? profile->duration / TICK + 1 : 0,
	   profile->resolution / TICK);
  if (base != NULL)
    {
      json_string (out, ",\"base\":{\"title\":", base->title);
      fprintf (out, ",\"timed\":%s}", json_bool (base->resolution != 0));
    }
  if (profile->sources != NULL)
    write_sources (page, profile->sources);
  fputs ("},\n", out);
}

/* Add PROFILE, which is compared with OTHER unless that is NULL.  */
static uint32_t *
add_stacks (struct call_tree *tree, const struct profile *profile,
	    const struct profile *other, bool no_lines)
{
  struct match match = { 0 };
  if (other != NULL)
    match_init (&match, other);
  struct call_options how = { other != NULL ? &match : NULL, no_lines };
  uint32_t *paths = call_tree_add (tree, profile, how);
  match_clear (&match);
  return paths;
}

void
html_write (FILE *out, const struct profile *profile,
	    const struct profile *base)
{
  struct page page = { .out = out, .stacks.value_size = sizeof (uint32_t) };
  call_tree_init (&page.tree);
  uint32_t *paths = add_stacks (&page.tree, profile, base, false);
  /* The base's lines are those of another text.  */
  uint32_t *base_paths
      = base != NULL ? add_stacks (&page.tree, base, profile, true) : NULL;
  call_tree_link (&page.tree);
  name_stacks (&page, profile, paths);
  if (base != NULL)
    name_stacks (&page, base, base_paths);

  fputs (PAGE_HEAD "{", out);
  write_facts (&page, profile, base);
  write_tasks (&page, profile);
  write_calls (&page);
  write_stacks (&page);
  write_samples (&page, "samples", profile, paths);
  if (base != NULL)
    write_samples (&page, "baseSamples", base, base_paths);
  json_strings (out, "\"texts\":", &page.tree.texts);
  fputs ("}\n" PAGE_TAIL, out);

  free (base_paths);
  free (paths);
  intern_clear (&page.stacks);
  call_tree_clear (&page.tree);
}
