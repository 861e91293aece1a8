/* Decoding the frames of a Sysprof stream.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_SYSPROF_FRAME_H
#define PROFILE_SYSPROF_FRAME_H 1

#include "scratch.h"

/* Decode the SIZE bytes of FRAME, which include a whole prefix, as EVENT.
   That then points into FRAME and SCRATCH.  A frame of an unknown type, or
   whose fields do not fit its size, is EVENT_OTHER.  */
void sysprof_frame_decode (const unsigned char *frame, size_t size, bool swap,
			   struct scratch *scratch, struct event *event);

#endif /* sysprof-frame.h */
