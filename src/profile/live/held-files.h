/* Holding on to mapped files until there is time to read them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_HELD_FILES_H
#define PROFILE_LIVE_HELD_FILES_H 1

#include "../common/event.h"

/* A process, and with it the only path to the files of its container, may be
   gone before its events are handled.  It is held by an O_PATH descriptor,
   taken as soon as a mapping is heard of, in ways that do no I/O.  */
struct held_files;
struct held_file;

/* They take at most LIMIT descriptors.  */
struct held_files *held_files_new (size_t limit);
void held_files_free (struct held_files *held_files);

/* Hold the file of MAPPING in thread TID.  Returns NULL if it cannot.  */
struct held_file *held_file_take (struct held_files *held_files, pid_t tid,
				  const Dwfl_Mapping *mapping);

/* Return a new descriptor for reading HELD, or -1.  This may block.  */
int held_file_open (const struct held_file *held);

/* Return whether HELD has the size and modification time that it had when it
   was taken.  */
bool held_file_unwritten (const struct held_file *held);

/* Undo held_file_take, from any thread.  */
void held_file_drop (struct held_files *held_files, struct held_file *held);

#endif /* held-files.h */
