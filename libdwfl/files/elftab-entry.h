/* What the elftab knows of one of its files.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _ELFTAB_ENTRY_H
#define _ELFTAB_ENTRY_H 1

#include <sys/queue.h>
#include "util/chain-table.h"

/* How a mapping record names a file.  This is not what fstat says of it on
   btrfs or overlayfs.  */
struct recorded_identity
{
  uint64_t device;
  uint64_t inode;
  uint64_t generation;
};

/* Only elftab.c changes this once the file is in the elftab, and only under
   the elftab's lock.  A file_matcher, which runs under that, may read it.  */
struct elftab_entry
{
  struct chain_link link;
  TAILQ_ENTRY (dwfl_shared_file) idle;
  size_t refs;
  size_t idle_bytes;

  struct recorded_identity recorded; /* The last that led here.  */
  bool has_record;
  bool superseded;    /* Its inode may have other contents now.  */
  int64_t retry_from; /* A mapping this late may find a missing file.  */
  int64_t ctime;      /* One with which it is known to be unchanged, or 0. */
};

#endif /* elftab-entry.h */
