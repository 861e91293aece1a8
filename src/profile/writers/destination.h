/* The output file, which stays as it was until there is something to write.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_DESTINATION_H
#define PROFILE_DESTINATION_H 1

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

struct destination
{
  FILE *stream;
  bool terminal;
  bool lost; /* What was written is nowhere to be had.  */

  const char *name;
  int fd;
  bool regular;
  bool created;	   /* There was no such file before.  */
  bool truncate;   /* That is yet to be done.  */
  char *target;	   /* The path to replace, if it is not written in place.  */
  char *temporary; /* The path of what will replace it.  */
  bool named;	   /* It will be read by a name, not a descriptor.  */
  bool moved;	   /* After an error, TEMPORARY is the output for good.  */
  size_t rescues;  /* How many directories were tried for that.  */
  bool written;
  off_t size;
  bool discarding;
  int error; /* The first errno.  */
  char *buffer;
};

/* Prepare to write to PATH, or to standard output if that is "-", unless it
   is the file that INPUT_FD reads.  If ATOMIC, a regular file is replaced in
   one step at the end.  Returns false after a message, also if
   the file system is full.  */
bool destination_open (struct destination *destination, const char *path,
		       bool atomic, int input_fd);

/* Have the file appear at PATH instead, which is malloc'd and is taken over.
   DESTINATION must have a target.  */
void destination_rename (struct destination *destination, char *path);

/* Drop what is not yet written, and all that comes later.  */
void destination_discard (struct destination *destination);

/* Returns false after a message if the output is not where it was wanted.
   Unless it is LOST, the message says where it is.  */
bool destination_close (struct destination *destination);

#endif /* destination.h */
