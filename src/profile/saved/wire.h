/* Reading the protocol buffer of a pprof file.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_WIRE_H
#define PROFILE_WIRE_H 1

#include "../common/pprof-format.h"
#include "../model/draft.h"

/* No table of a file may have more entries.  */
#define MAX_TABLE ((size_t) 1 << 24)

/* What is left to read of a message.  */
struct bytes
{
  const unsigned char *at, *end;
};

/* A file.  Once it has a problem, all its messages seem to have ended.  */
struct wire
{
  struct bytes whole;
  const char *problem; /* The first, or NULL.  */
  struct draft *draft;
  const char **strings; /* The draft's.  */
  size_t n_strings;
};

/* The last number in each field of a message, or 0.  */
struct numbers
{
  uint64_t at[16];
  uint64_t own[4]; /* From OWN_FIELDS.  */
};

#define OWN(field) own[(field) -OWN_FIELDS]

/* The numbers of a repeated field, packed or not.  Set the first two.  */
struct list
{
  struct bytes message;
  unsigned int field;
  struct bytes packed;
};

/* Note PROBLEM, and return false.  */
bool wire_fail (struct wire *wire, const char *problem);

/* Fail unless a table with COUNT entries may have one more.  */
bool wire_has_room (struct wire *wire, size_t count);

/* Return whether START, which may be cut off, begins like a pprof file.  */
bool wire_plausible (struct bytes start);

/* Step over the next FIELD of MESSAGE, and store what it holds in *INNER.  */
bool wire_next (struct wire *wire, struct bytes *message, unsigned int field,
		struct bytes *inner);

struct numbers wire_numbers (struct wire *wire, struct bytes message);
bool wire_element (struct wire *wire, struct list *list, uint64_t *value);

void wire_read_strings (struct wire *wire);
const char *wire_string (struct wire *wire, uint64_t index);

#endif /* wire.h */
