/* Decide whether a file is the one that a mapping record means.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef _MAPPING_IDENTITY_H
#define _MAPPING_IDENTITY_H 1

#include "files/file-view.h"

/* What is known of a mapped file.  See Dwfl_Mapping.  */
struct wanted
{
  const char *name;
  struct recorded_identity identity;
  const unsigned char *build_id;
  size_t build_id_len;
  int64_t time;
  int64_t build_id_time;
  bool late; /* The build ID is to be checked against the inode.  */
  bool other_machine;
  const char *build_id_cache; /* Or NULL.  */
  /* When a file was changed that was turned down only for that.  */
  int64_t retry_from;
};

extern void __libdwfl_want (struct wanted *wanted, const Dwfl *dwfl,
			    const Dwfl_Mapping *mapping) internal_function;

/* Whether FD, with status ST, is the mapped file by its inode and times.  */
extern bool __libdwfl_is_mapped_file (struct wanted *wanted, int fd,
				      const struct stat *st) internal_function;

/* Whether FD, with status ST, has the recorded device, inode and generation.
   Generations are random, so that shows the recorded file system too.  */
extern bool __libdwfl_is_recorded_inode (const struct wanted *wanted, int fd,
					 const struct stat *st)
    internal_function;

/* Whether IMAGE, which with status ST has passed for the mapped file, may have
   been written since and then given an old modification time, as by "cp -p".
   Only its ctime tells, which also changes for harmless reasons.  */
extern bool __libdwfl_may_be_overwritten (struct wanted *wanted,
					  const struct file_image *image,
					  const struct stat *st)
    internal_function;

/* Whether nothing that is known contradicts FILE.  */
extern bool __libdwfl_file_may_be_wanted (struct wanted *wanted,
					  const struct dwfl_shared_file *file)
    internal_function;

/* Return the answer that an earlier search gave, if it surely still holds.  */
extern struct dwfl_shared_file *
__libdwfl_recall_file (const struct wanted *wanted, const Dwfl *dwfl)
    internal_function;

/* Return the entry that stands for the file when it is not found.  */
extern struct dwfl_shared_file *
__libdwfl_missing_file (const struct wanted *wanted, struct elftab *elftab)
    internal_function;

#endif /* mapping-identity.h */
