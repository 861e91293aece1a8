/* Running on a file or pipe: perf.data, a Sysprof stream or a pprof file.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_RECORDING_H
#define PROFILE_RECORDING_H 1

#include "outputs.h"

/* Open OUTPUTS, and write to them what is in the file or directory PATH, or in
   standard input if that is NULL or "-".  Returns the exit status.  */
int recording_run (const char *path, struct outputs *outputs);

#endif /* recording.h */
