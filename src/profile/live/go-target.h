/* Telling whether what is to be sampled is a Go program.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_GO_TARGET_H
#define PROFILE_GO_TARGET_H 1

#include "options.h"

/* Return whether the command of OPTIONS, or one of its processes, is one.  */
bool targets_go (const struct live_options *options);

#endif /* go-target.h */
