/* Complete cut stacks from earlier stacks of the same thread.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifdef HAVE_CONFIG_H
# include <config.h>
#endif

#include "walk/stitch.h"

/* All that is remembered is a cache of nodes.  A node stands for an overlap,
   that is OVERLAP successive frames of one thread, and holds the innermost of
   them.  Its caller is the overlap one frame further out, and so on up to a
   node for the thread itself.

   A node's LINEAGE is a hash of all frames from the thread's node to its own.
   So a link holds only while the caller's lineage still leads to the node's,
   and any node can be replaced without regard for those that point to it.  */
struct node
{
  uint64_t key;	    /* Zero if the node is free.  */
  uint64_t lineage; /* Zero if the overlap was only seen in cut stacks.  */
  Dwarf_Addr pc;
  Dwarf_Addr sp;
  uint32_t caller;
  uint32_t used; /* The stitcher's clock, for replacement.  */
  uint32_t seen; /* The thread's clock.  */
  uint8_t source;
  bool activation;
  bool ambiguous; /* The overlap has had more than one lineage.  */
  uint8_t doubt;  /* So many more stacks have to confirm the lineage.  */
};

/* Both clocks count stacks.  A thread's is the SEEN of its node.  */
struct Dwfl_Stitcher
{
  uint64_t threads;
  uint32_t clock;
  uint32_t n_sets;
  struct node nodes[];
};

#define WAYS 4
/* So many nodes are fetched at once, as most are not in the CPU's cache.  */
#define AHEAD 8
#define DEFAULT_BYTES (8 << 20)

/* An ambiguous overlap further out may have been left and entered another way.
   That is unlikely only if the thread was here this few stacks ago.  */
#define RECENT 16

/* A thread that was often at an overlap before its callers were seen keeps
   coming back there, and need not always come the same way.  So its callers
   have to be seen as often as they were not, up to this many times.  */
#define MAX_DOUBT 12

Dwfl_Stitcher *
dwfl_stitcher_begin (size_t max_bytes)
{
  const size_t set_size = WAYS * sizeof (struct node);
  if (max_bytes == 0)
    max_bytes = DEFAULT_BYTES;
  if (max_bytes < sizeof (Dwfl_Stitcher) + set_size)
    {
      __libdwfl_seterrno (DWFL_E_INVALID_ARGUMENT);
      return NULL;
    }

  size_t n_sets = (max_bytes - sizeof (Dwfl_Stitcher)) / set_size;
  n_sets = MIN (n_sets, UINT32_MAX / WAYS);
  Dwfl_Stitcher *stitcher = calloc (1, sizeof *stitcher + n_sets * set_size);
  if (stitcher == NULL)
    __libdwfl_seterrno (DWFL_E_NOMEM);
  else
    stitcher->n_sets = n_sets;
  return stitcher;
}

void
dwfl_stitcher_end (Dwfl_Stitcher *stitcher)
{
  free (stitcher);
}

static uint64_t
mix (uint64_t hash, uint64_t word)
{
  hash = (hash ^ word) * UINT64_C (0x9e3779b97f4a7c15);
  return hash ^ hash >> 32;
}

static uint64_t
mix_frame (uint64_t hash, Dwarf_Addr pc, Dwarf_Addr sp)
{
  return mix (mix (hash, pc), sp);
}

/* A thread's key is odd, and an overlap's even.  */
static uint64_t
thread_key (pid_t tid)
{
  return mix (0, (uint32_t) tid) | 1;
}

/* Return the key of the overlap whose innermost frame is the first of COUNT,
   in the thread whose node has the lineage THREAD.  */
static uint64_t
overlap_key (uint64_t thread, const Dwarf_Addr *pcs,
	     const Dwfl_Frame_Detail *details, size_t count)
{
  uint64_t key = thread;
  for (size_t i = 0; i < MIN (count, OVERLAP); i++)
    key = mix_frame (key, pcs[i], details[i].sp);
  return key << 2 | 2;
}

static struct node *
set_of (Dwfl_Stitcher *stitcher, uint64_t key)
{
  return &stitcher->nodes[((key >> 32) * stitcher->n_sets >> 32) * WAYS];
}

/* Return the node for KEY, or else the one that should make way for it.  */
static struct node *
slot_for (Dwfl_Stitcher *stitcher, uint64_t key)
{
  struct node *set = set_of (stitcher, key);
  struct node *oldest = set;
  for (struct node *node = set; node < set + WAYS; node++)
    if (node->key == key)
      return node;
    else if (stitcher->clock - node->used > stitcher->clock - oldest->used)
      oldest = node;
  return oldest;
}

static struct node *
find (Dwfl_Stitcher *stitcher, uint64_t key)
{
  struct node *node = slot_for (stitcher, key);
  return node->key == key ? node : NULL;
}

/* Return the node of thread TID, which may be new.  */
static struct node *
thread_node (Dwfl_Stitcher *stitcher, pid_t tid)
{
  uint64_t key = thread_key (tid);
  struct node *node = slot_for (stitcher, key);
  if (node->key != key)
    *node
	= (struct node){ .key = key, .lineage = mix (0, ++stitcher->threads) };
  node->used = ++stitcher->clock;
  return node;
}

void
dwfl_stitcher_remember (Dwfl_Stitcher *stitcher, pid_t tid,
			const Dwarf_Addr *pcs,
			const Dwfl_Frame_Detail *details, size_t depth)
{
  if (stitcher == NULL)
    return;

  struct node *node = thread_node (stitcher, tid);
  node->seen++;

  const struct node thread = *node;
  uint64_t lineage = thread.lineage;
  uint64_t keys[AHEAD] = { 0 };
  for (size_t i = depth, fetched = depth; i-- > 1;)
    {
      for (; fetched > 1 && fetched + AHEAD > i + 1; fetched--)
	{
	  size_t at = fetched - 1;
	  uint64_t key = overlap_key (thread.lineage, pcs + at, details + at,
				      depth - at);
	  keys[at % AHEAD] = key;
	  for (size_t way = 0; way < WAYS; way++)
	    __builtin_prefetch (set_of (stitcher, key) + way);
	}

      uint32_t caller = node - stitcher->nodes;
      lineage = mix_frame (lineage, pcs[i], details[i].sp);
      uint64_t key = keys[i % AHEAD];
      node = slot_for (stitcher, key);
      bool known = node->key == key;
      bool ambiguous = (known && node->lineage != 0
			&& (node->ambiguous || node->lineage != lineage));
      uint8_t doubt = known && node->doubt > 0 ? node->doubt - 1 : 0;
      *node = (struct node){ .key = key,
			     .lineage = lineage,
			     .pc = pcs[i],
			     .sp = details[i].sp,
			     .caller = caller,
			     .used = thread.used,
			     .seen = thread.seen,
			     .source = details[i].source,
			     .activation = details[i].activation,
			     .ambiguous = ambiguous,
			     .doubt = doubt };
    }
}

/* Return NODE's caller, or NULL if that has been replaced or has since been
   seen with other callers of its own.  */
static const struct node *
caller_of (const Dwfl_Stitcher *stitcher, const struct node *node)
{
  const struct node *caller = &stitcher->nodes[node->caller];
  return (mix_frame (caller->lineage, node->pc, node->sp) == node->lineage
	      ? caller
	      : NULL);
}

/* Complete a stack of THREAD, whose overlap has NODE.  */
static size_t
follow_callers (const Dwfl_Stitcher *stitcher, const struct node *thread,
		const struct node *node, Dwarf_Addr *pcs,
		Dwfl_Frame_Detail *details, size_t depth, size_t max)
{
  if (node->ambiguous || node->doubt > 0)
    return 0;
  size_t at = depth - OVERLAP;
  bool recent = thread->seen - node->seen < RECENT;
  for (; node != thread; node = caller_of (stitcher, node), at++)
    {
      if (node == NULL || at >= max || (node->ambiguous && !recent))
	return 0;
      if (at >= depth)
	{
	  pcs[at] = node->pc;
	  details[at] = (Dwfl_Frame_Detail){ .sp = node->sp,
					     .source = node->source,
					     .activation = node->activation };
	}
      else if (pcs[at] != node->pc || details[at].sp != node->sp)
	return 0;
    }
  return at >= depth ? at : 0;
}

size_t
dwfl_stitcher_complete (Dwfl_Stitcher *stitcher, pid_t tid, Dwarf_Addr *pcs,
			Dwfl_Frame_Detail *details, size_t depth, size_t max)
{
  if (stitcher == NULL || depth <= OVERLAP)
    return 0;
  struct node *thread = thread_node (stitcher, tid);
  size_t at = depth - OVERLAP;
  uint64_t key
      = overlap_key (thread->lineage, pcs + at, details + at, OVERLAP);
  struct node *node = slot_for (stitcher, key);
  bool known = node->key == key && node->lineage != 0;
  size_t result = (known ? follow_callers (stitcher, thread, node, pcs,
					   details, depth, max)
			 : 0);
  /* A stack that stays cut is not remembered, but time has passed.  */
  if (result == 0)
    thread->seen++;
  if (!known)
    {
      int misses = node->key == key ? node->doubt + 1 : 1;
      *node = (struct node){ .key = key,
			     .used = stitcher->clock,
			     .doubt = MIN (misses, MAX_DOUBT) };
    }
  return result;
}

void
dwfl_stitcher_forget (Dwfl_Stitcher *stitcher, pid_t tid)
{
  /* Its overlaps can no longer be found, and are replaced as they age.  */
  struct node *thread
      = stitcher != NULL ? find (stitcher, thread_key (tid)) : NULL;
  if (thread != NULL)
    *thread = (struct node){ .key = 0 };
}
