/* The names by which the functions of two profiles are matched.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <string.h>
#include "match.h"

void
match_init (struct match *match, const struct profile *other)
{
  *match = (struct match){ .unnamed.value_size = sizeof (bool) };
  for (size_t i = 0; i < other->n_mappings; i++)
    {
      const char *id = other->mappings[i].build_id;
      if (id[0] != '\0')
	intern (&match->builds, id, strlen (id), NULL);
    }
  for (size_t i = 0; i < other->n_functions; i++)
    {
      const char *plain = other->functions[i].plain_name;
      if (plain[0] != '[')
	continue;
      bool *starts
	  = intern_value (&match->unnamed, intern (&match->unnamed, plain,
						   strlen (plain), NULL));
      *starts |= strcmp (other->functions[i].name, plain) != 0;
    }
}

void
match_clear (struct match *match)
{
  intern_clear (&match->builds);
  intern_clear (&match->unnamed);
}

const char *
match_name (const struct match *match, const struct profile *profile,
	    const struct profile_frame *frame)
{
  const struct profile_function *function
      = &profile->functions[frame->function];
  const char *plain = function->plain_name;
  if (plain[0] != '[' || frame->location == NO_INDEX)
    return plain;

  /* A start means nothing in another build.  */
  uint32_t mapping = profile->locations[frame->location].mapping;
  const char *id
      = mapping != NO_INDEX ? profile->mappings[mapping].build_id : "";
  const bool *starts = intern_find (&match->unnamed, plain, strlen (plain));
  return (intern_find (&match->builds, id, strlen (id)) != NULL
		  && (starts == NULL || *starts)
	      ? function->name
	      : plain);
}
