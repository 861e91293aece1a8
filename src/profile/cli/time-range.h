/* The argument of --time.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_TIME_RANGE_H
#define PROFILE_TIME_RANGE_H 1

#include "../common/span.h"

struct time_point
{
  bool given;
  bool percent;
  double value; /* Otherwise in seconds.  */
};

/* Zeroed, it is all time.  */
struct time_range
{
  struct time_point from, to;
};

/* Parse the whole of TEXT as a number of seconds, which may be 0.  */
bool parse_seconds (const char *text, uint64_t *nanoseconds);

/* Parse "FROM,TO".  */
bool time_range_parse (struct time_range *range, const char *text);

static inline bool
time_range_given (const struct time_range *range)
{
  return range->from.given || range->to.given;
}

/* Say that no sample was in the range.  */
void time_range_explain_empty (void);

/* Return whether RANGE depends on how long the input is.  */
static inline bool
time_range_relative (const struct time_range *range)
{
  return range->from.percent || range->to.percent;
}

/* Return RANGE in nanoseconds from the start of an input of DURATION.  */
struct span time_range_span (const struct time_range *range,
			     uint64_t duration);

#endif /* time-range.h */
