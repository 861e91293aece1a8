/* What both profilers print.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PRINT_H
#define PRINT_H 1

#include <elfutils/libdwfl.h>

/* Unwind SAMPLE and print it as a folded stack, "PID;root;...;leaf 1".  */
extern void print_stack (Dwfl *dwfl, const Dwfl_Perf_Sample *sample);

/* Say on standard error how much TRACKER has shared.  */
extern void print_counters (Dwfl_Process_Tracker *tracker);

#endif /* print.h */
