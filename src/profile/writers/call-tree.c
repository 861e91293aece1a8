/* The stacks of profiles as one tree, for the formats of viewers.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdlib.h>
#include <string.h>
#include <system.h>
#include <libeu.h>
#include "call-tree.h"

uint32_t
call_tree_text (struct call_tree *tree, const char *text)
{
  return intern (&tree->texts, text, strlen (text), NULL);
}

/* Unless BY_FILE, a function has the file of the first of its name.  */
static uint32_t
add_function (struct call_tree *tree, struct call_function function,
	      bool by_file)
{
  uint32_t key[]
      = { function.name, by_file ? function.file : 0, function.kind };
  bool added;
  uint32_t id = intern (&tree->functions, key, sizeof key, &added);
  if (added)
    memcpy (intern_value (&tree->functions, id), &function, sizeof function);
  return id;
}

uint32_t
call_tree_label (struct call_tree *tree, const char *name, enum call_kind kind)
{
  struct call_function function
      = { .name = call_tree_text (tree, name), .kind = kind };
  struct call_frame frame
      = { .function = add_function (tree, function, false) };
  frame.host = frame.function;
  return intern (&tree->frames, &frame, sizeof frame, NULL);
}

void
call_tree_init (struct call_tree *tree)
{
  *tree = (struct call_tree){
    .functions.value_size = sizeof (struct call_function),
    .paths.value_size = sizeof (uint32_t),
  };
  call_tree_text (tree, "");

  /* Its key is unlike that of a thread which is called "all".  */
  struct call_function *root = intern_value (
      &tree->functions, intern (&tree->functions, "", 0, NULL));
  root->name = call_tree_text (tree, "all");
  root->kind = CALL_COMMAND;
  intern (&tree->frames, &(struct call_frame){ 0 }, sizeof (struct call_frame),
	  NULL);
}

void
call_tree_clear (struct call_tree *tree)
{
  intern_clear (&tree->texts);
  intern_clear (&tree->functions);
  intern_clear (&tree->frames);
  intern_clear (&tree->paths);
  free (tree->frame.at);
  free (tree->parent.at);
}

static uint32_t
function_of (struct call_tree *tree, const struct profile *profile,
	     uint32_t frame, struct call_options how)
{
  const struct profile_function *given
      = &profile->functions[profile->frames[frame].function];
  bool compared = how.match != NULL;
  struct call_function function = {
    .name
    = call_tree_text (tree, compared ? match_name (how.match, profile,
						   &profile->frames[frame])
				     : given->name),
    .file = call_tree_text (tree, given->file),
    .kind = (enum call_kind) given->kind,
    .unnamed = given->kind != FUNCTION_STOP && given->plain_name[0] == '['
	       && strchr (given->plain_name, '\0')[-1] == ']',
  };
  return add_function (tree, function, !compared);
}

static uint32_t
add_frame (struct call_tree *tree, const struct profile *profile,
	   uint32_t index, bool inferred, struct call_options how)
{
  const struct profile_frame *given = &profile->frames[index];
  uint32_t host = index;
  if (given->location != NO_INDEX)
    {
      const struct profile_location *location
	  = &profile->locations[given->location];
      host = location->first_frame + location->frame_count - 1;
    }
  struct call_frame frame = {
    .function = function_of (tree, profile, index, how),
    .inferred = inferred,
    .inline_depth = host - index,
  };
  frame.host = function_of (tree, profile, host, how);
  if (!how.no_lines)
    {
      frame.source = call_tree_text (tree, given->source);
      frame.line = given->line;
    }
  return intern (&tree->frames, &frame, sizeof frame, NULL);
}

uint32_t *
call_tree_add (struct call_tree *tree, const struct profile *profile,
	       struct call_options how)
{
  /* Our frame for each of the profile's, as it is and as inferred, or 0.  */
  uint32_t (*known)[2] = xcalloc (profile->n_frames + 1, sizeof *known);
  uint32_t *paths = xcalloc (profile->n_entries + 1, sizeof *paths);
  struct ids path = { 0 };
  for (size_t i = 0; i < profile->n_entries; i++)
    {
      const struct profile_entry *entry = &profile->entries[i];
      const struct profile_stack *stack = &profile->stacks[entry->stack];
      path.count = 0;
      ids_push (&path, 0);
      for (uint32_t depth = 0; depth < stack->depth; depth++)
	{
	  uint32_t frame = stack_frame (stack, stack->depth - 1 - depth);
	  bool inferred = depth < stack->inferred;
	  if (known[frame][inferred] == 0)
	    known[frame][inferred]
		= add_frame (tree, profile, frame, inferred, how);
	  ids_push (&path, known[frame][inferred]);
	}
      if (entry->state != THREAD_RUNNING)
	ids_push (&path, call_tree_label (tree, state_frame (entry->state),
					  entry->state == THREAD_WAITING
					      ? CALL_WAITING
					      : CALL_PREEMPTED));
      paths[i]
	  = intern (&tree->paths, path.at, path.count * sizeof *path.at, NULL);
    }
  free (path.at);
  free (known);
  return paths;
}

/* Any order will do that brings paths with a common start together, and puts
   each before those that it starts.  */
static int
compare_paths (const void *a, const void *b, void *paths)
{
  uint32_t first = *(const uint32_t *) a, second = *(const uint32_t *) b;
  size_t size = intern_size (paths, first),
	 other = intern_size (paths, second);
  return (memcmp (intern_key (paths, first), intern_key (paths, second),
		  MIN (size, other))
	      ?: (size > other) - (size < other));
}

static uint32_t
add_node (struct call_tree *tree, uint32_t frame, uint32_t parent)
{
  ids_push (&tree->frame, frame);
  ids_push (&tree->parent, parent);
  return tree->frame.count - 1;
}

void
call_tree_link (struct call_tree *tree)
{
  struct intern *paths = &tree->paths;
  uint32_t *order = xcalloc (paths->count + 1, sizeof *order);
  for (uint32_t i = 0; i < paths->count; i++)
    order[i] = i;
  qsort_r (order, paths->count, sizeof *order, compare_paths, paths);

  /* The nodes of the last path.  */
  struct ids nodes = { 0 };
  ids_push (&nodes, add_node (tree, 0, 0));
  for (uint32_t i = 0; i < paths->count; i++)
    {
      const uint32_t *path = intern_key (paths, order[i]);
      size_t length = intern_size (paths, order[i]) / sizeof *path;
      size_t depth = 1;
      while (depth < MIN (length, nodes.count)
	     && tree->frame.at[nodes.at[depth]] == path[depth])
	depth++;
      for (nodes.count = depth; depth < length; depth++)
	ids_push (&nodes, add_node (tree, path[depth], nodes.at[depth - 1]));
      *(uint32_t *) intern_value (paths, order[i]) = nodes.at[length - 1];
    }
  free (nodes.at);
  free (order);
}
