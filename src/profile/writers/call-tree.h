/* The stacks of profiles as one tree, for the formats of viewers.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_CALL_TREE_H
#define PROFILE_CALL_TREE_H 1

#include "../common/intern.h"
#include "../model/match.h"

enum call_kind
{
  CALL_USER = FUNCTION_USER,
  CALL_INLINED = FUNCTION_INLINED,
  CALL_GENERATED = FUNCTION_JIT,
  CALL_KERNEL = FUNCTION_KERNEL,
  CALL_STOP = FUNCTION_STOP,
  CALL_WAITING, /* These two end the stacks that were off the CPU.  */
  CALL_PREEMPTED,
  CALL_COMMAND, /* The name of a thread.  */
};

/* NAME and FILE are numbers of texts.  */
struct call_function
{
  uint32_t name, file;
  enum call_kind kind;
  bool unnamed;
};

struct call_frame
{
  uint32_t function;
  uint32_t source; /* A text.  */
  uint32_t line;
  uint32_t inferred;
  /* The function that has the code, and how deeply this is inlined there.  */
  uint32_t host, inline_depth;
};

/* What becomes of a profile's stacks.  */
struct call_options
{
  /* Unless NULL, functions are told apart only as they are in this too.  */
  const struct match *match;
  bool no_lines;
};

struct call_tree
{
  struct intern texts;	   /* Text 0 is empty.  */
  struct intern functions; /* The values are struct call_function.  */
  struct intern frames;	   /* The keys are struct call_frame.  */
  struct intern paths;	   /* Frames from the root.  The values are nodes.  */

  /* For each node, in preorder.  Node 0 is the root, with frame 0 and
     function 0.  */
  struct ids frame, parent;
};

void call_tree_init (struct call_tree *tree);
void call_tree_clear (struct call_tree *tree);

/* Return the number of TEXT.  */
uint32_t call_tree_text (struct call_tree *tree, const char *text);

/* Return a frame that stands for no code.  */
uint32_t call_tree_label (struct call_tree *tree, const char *name,
			  enum call_kind kind);

/* Add the stacks of PROFILE, as HOW says.  Return the path
   of each entry, in an array for the caller to free.  */
uint32_t *call_tree_add (struct call_tree *tree, const struct profile *profile,
			 struct call_options how);

/* Make the nodes, once all stacks are added.  */
void call_tree_link (struct call_tree *tree);

static inline uint32_t
call_tree_node (const struct call_tree *tree, uint32_t path)
{
  return *(const uint32_t *) intern_value (&tree->paths, path);
}

static inline const struct call_function *
call_tree_function (const struct call_tree *tree, uint32_t function)
{
  return intern_value (&tree->functions, function);
}

static inline const struct call_frame *
call_tree_frame (const struct call_tree *tree, uint32_t frame)
{
  return intern_key (&tree->frames, frame);
}

#endif /* call-tree.h */
