/* Writing the frames of a Sysprof capture.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_CAPTURE_H
#define PROFILE_CAPTURE_H 1

#include <stdio.h>
#include "../common/event.h"
#include "../common/sysprof-format.h"

struct capture
{
  FILE *out;
  bool swap;   /* It has the other byte order.  */
  size_t size; /* Of the frame so far.  */
  unsigned char frame[SYSPROF_FRAME_MAX];
};

/* Write a header for a capture that starts at TIME on its own clock, and at
   DATE nanoseconds since the epoch.  */
void capture_header (struct capture *capture, uint64_t time, int64_t date);

/* Start a frame of TYPE with the CPU, PID and time of EVENT.  */
void capture_begin (struct capture *capture, int type,
		    const struct event *event);

/* Add to the frame, which must have room.  */
void capture_put16 (struct capture *capture, uint16_t value);
void capture_put32 (struct capture *capture, uint32_t value);
void capture_put64 (struct capture *capture, uint64_t value);
void capture_put_addresses (struct capture *capture, const uint64_t *addresses,
			    size_t count);
/* TEXT is cut to PATH_MAX bytes, and terminated.  */
void capture_put_string (struct capture *capture, const char *text);

/* Pad the frame and write it.  */
void capture_end (struct capture *capture);

/* Write TEXT as a critical message from DOMAIN, at the time of EVENT.  */
void capture_log (struct capture *capture, const struct event *event,
		  const char *domain, const char *text);

/* Likewise write up to LIMIT bytes of FILE as the file PATH.  */
void capture_file (struct capture *capture, const struct event *event,
		   const char *path, FILE *file, size_t limit);

#endif /* capture.h */
