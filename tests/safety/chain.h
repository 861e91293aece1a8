/* A real stack that runs through libraries of every kind.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef CHAIN_H
#define CHAIN_H 1

#include "synthetic.h"

#define MAX_CHAIN_FRAMES 64
#define MAX_CHAIN_MAPPINGS 64

struct chain
{
  Dwfl_Perf_Sample sample; /* With no PID.  */
  Dwfl_Mapping mappings[MAX_CHAIN_MAPPINGS];
  size_t nmappings;

  /* What a tracker makes of it when nothing is in the way.  */
  size_t count;
  Dwarf_Addr pcs[MAX_CHAIN_FRAMES];
  Dwfl_Frame_Detail details[MAX_CHAIN_FRAMES];
  char *names[MAX_CHAIN_FRAMES];
  bool in_link[MAX_CHAIN_FRAMES]; /* The frame is that of a link_* function. */
  Dwarf_Addr plt; /* An entry that is called link_exported@plt.  */
};

/* These look for debug files only beside their libraries.  */
extern const Dwfl_Callbacks chain_callbacks, custom_chain_callbacks;

/* Call through the libraries at the null-terminated PATHS, which are builds of
   link.c called link_KIND, and take a sample there.  */
extern const struct chain *make_chain (char **paths);

/* Unwind CHAIN's sample in DWFL, or name its frame N.  One past the last
   frame stands for the PLT entry.  */
extern enum outcome chain_frames (const struct chain *chain, Dwfl *dwfl);
extern enum outcome chain_name (const struct chain *chain, Dwfl *dwfl,
				size_t n);

/* Find the inlined calls in frame N, which is in a link.  An answer that is
   right but incomplete gives the outcome PARTIAL.  */
extern enum outcome chain_inlines (const struct chain *chain, Dwfl *dwfl,
				   size_t n, enum outcome partial);

/* Return the address to look up for frame N.  */
static inline Dwarf_Addr
chain_address (const struct chain *chain, size_t n)
{
  return chain->pcs[n] - !chain->details[n].activation;
}

#endif /* chain.h */
