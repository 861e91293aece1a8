/* Writing a protocol buffer as a gzip file.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_PROTOBUF_H
#define PROFILE_PROTOBUF_H 1

#include <stdint.h>
#include <stdio.h>

/* A message, or a packed list of numbers, in the making.  It starts zeroed. */
struct message
{
  unsigned char *data;
  size_t size, room;
};

/* Append one element of a packed list.  */
void message_element (struct message *list, uint64_t value);

/* Append a field.  A number that is 0, the default, is left out.  */
void message_number (struct message *message, unsigned int field,
		     uint64_t value);
void message_bytes (struct message *message, unsigned int field,
		    const void *bytes, size_t size);

/* Append INNER as a field, and empty it.  */
void message_nest (struct message *message, unsigned int field,
		   struct message *inner);

struct gzip *gzip_new (FILE *out);

/* Move the fields of the outermost MESSAGE to GZIP, if they are many.  */
void gzip_drain (struct gzip *gzip, struct message *message);

/* Write the rest of MESSAGE, and free GZIP.  */
void gzip_finish (struct gzip *gzip, struct message *message);

#endif /* protobuf.h */
