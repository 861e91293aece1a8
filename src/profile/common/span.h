/* Stretches of time.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_SPAN_H
#define PROFILE_SPAN_H 1

#include <stdbool.h>
#include <stdint.h>

/* It has its start but not its end.  */
struct span
{
  uint64_t start, end;
};

#define ALL_TIME ((struct span){ 0, UINT64_MAX })

static inline bool
span_has (struct span span, uint64_t time)
{
  return time >= span.start && time < span.end;
}

static inline uint64_t
span_length (struct span span)
{
  return span.end - span.start;
}

/* Return the time of LIMITS that is nearest to TIME.  */
static inline uint64_t
span_clamp (struct span limits, uint64_t time)
{
  return (time < limits.start ? limits.start
	  : time > limits.end ? limits.end
			      : time);
}

/* Return the part of SPAN within LIMITS, which may be empty.  */
static inline struct span
span_clip (struct span span, struct span limits)
{
  return (struct span){ span_clamp (limits, span.start),
			span_clamp (limits, span.end) };
}

#endif /* span.h */
