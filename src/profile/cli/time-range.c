/* The argument of --time.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <system.h>
#include "../common/clock.h"
#include "time-range.h"

/* Some thirty years, so that nanoseconds do not overflow.  */
#define MAX_SECONDS 1e9

/* Parse a point, which may be empty.  Returns what follows, or NULL.  */
static const char *
parse_point (struct time_point *point, const char *text)
{
  size_t length = strspn (text, "0123456789.");
  *point = (struct time_point){ .given = length != 0 };
  if (length == 0)
    return text;
  char *end;
  point->value = strtod (text, &end);
  point->percent = *end == '%';
  if (end != text + length
      || point->value > (point->percent ? 100 : MAX_SECONDS))
    return NULL;
  return end + point->percent;
}

static uint64_t
time_of (const struct time_point *point, uint64_t duration)
{
  double unit = point->percent ? (double) duration / 100 : (double) SECOND;
  return (uint64_t) MIN (point->value * unit + 0.5, (double) INT64_MAX);
}

bool
parse_seconds (const char *text, uint64_t *nanoseconds)
{
  struct time_point point;
  text = parse_point (&point, text);
  *nanoseconds = time_of (&point, 0);
  return text != NULL && *text == '\0' && point.given && !point.percent;
}

bool
time_range_parse (struct time_range *range, const char *text)
{
  const struct time_point *from = &range->from, *to = &range->to;
  return ((text = parse_point (&range->from, text)) != NULL && *text == ','
	  && (text = parse_point (&range->to, text + 1)) != NULL
	  && *text == '\0'
	  && (!to->given || from->percent != to->percent
	      || from->value < to->value));
}

struct span
time_range_span (const struct time_range *range, uint64_t duration)
{
  const struct time_point *to = &range->to;
  struct span span = { time_of (&range->from, duration), UINT64_MAX };
  /* The last sample is at 100%, and belongs in it.  */
  if (to->given && !(to->percent && to->value == 100))
    span.end = MAX (time_of (to, duration), span.start);
  return span;
}

void
time_range_explain_empty (void)
{
  fputs (_("No sample is within --time, which counts from the start of the "
	   "input.\n"),
	 stderr);
}
