/* The tracker's error codes, which end DWFL_ERRORS in libdwflP.h.
   SPDX-License-Identifier: GPL-2.0-or-later OR LGPL-3.0-or-later  */

#ifndef TRACKER_ERRORS_H
#define TRACKER_ERRORS_H 1

#define DWFL_TRACKER_ERRORS                                                   \
 DWFL_ERROR (TOO_MANY_PROCESSES,                                              \
	     N_("the tracker's limit on processes is reached"))               \
 DWFL_ERROR (FILE_CHANGED, N_("file has changed since it was opened"))        \
 DWFL_ERROR (TOO_MANY_MAPPINGS,                                               \
	     N_("the tracker's limit on mappings is reached"))                \
 DWFL_ERROR (SAMPLE_ABI, N_("unknown ABI in sample"))                         \
 DWFL_ERROR (SAMPLE_REGISTERS,                                                \
	     N_("sample lacks sp or pc, or does not fit its mask"))           \
 DWFL_ERROR (STACK_TRUNCATED, N_("stack goes on beyond its copy"))            \
 DWFL_ERROR (NO_UNWIND_INFO, N_("no unwind information"))                     \
 DWFL_ERROR (MISSING_FILE, N_("mapped file not found"))                       \
 DWFL_ERROR (BAD_FRAME, N_("unwinding gave an impossible frame"))             \
 DWFL_ERROR (TOO_DEEP, N_("too many frames"))

#endif /* tracker-errors.h */
