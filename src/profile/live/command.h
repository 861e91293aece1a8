/* Running the command that is profiled.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_COMMAND_H
#define PROFILE_LIVE_COMMAND_H 1

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

struct command
{
  pid_t pid;
  const char *name;
  int gate; /* A socket to the child until it has run the command, or -1.  */
  bool ended;
  int status; /* Once it has ended, as a shell would give it.  */
};

/* Fork a child that waits to run ARGV.  With DIVERT, its standard output is
   our standard error.  Returns false after a message.  */
bool command_prepare (struct command *command, char **argv, bool divert);

/* Let the child run the command.  Returns false after a message.  */
bool command_start (struct command *command);

/* Return whether the command has ended, without waiting.  */
bool command_ended (struct command *command);

/* Wait for the command, or end it if it runs on.  SIGNAL is the one that
   stopped the profile and that the command has also got, or 0.  Returns the
   exit status to pass on.  */
int command_finish (struct command *command, int signal);

#endif /* command.h */
