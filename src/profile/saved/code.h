/* The mappings, locations and functions of a pprof file.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_CODE_H
#define PROFILE_CODE_H 1

#include "wire.h"

struct code
{
  struct wire *wire;
  /* From the file's IDs.  */
  struct intern mappings, functions, locations;
  const char *program; /* The path of the first mapping, or "".  */
};

/* Put all locations of WIRE into its draft.  */
void code_read (struct code *code, struct wire *wire);

/* Return the location that has ID in the file, or NULL after failing.  */
const struct profile_location *code_location (struct code *code, uint64_t id);

void code_free (struct code *code);

#endif /* code.h */
