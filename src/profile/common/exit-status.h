/* How a run can end.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_EXIT_STATUS_H
#define PROFILE_EXIT_STATUS_H 1

/* argp gives 64 for a usage error.  */
enum
{
  EXIT_OK = 0,
  EXIT_PARTIAL = 1, /* The run ended early; all before that is written.  */
  EXIT_BAD = 2,	    /* Nothing could be done.  */
};

#endif /* exit-status.h */
