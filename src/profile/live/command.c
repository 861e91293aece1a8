/* Running the command that is profiled.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system.h"
#include "command.h"

/* How long a command gets to react to a signal, in milliseconds.  */
enum
{
  GRACE = 2000,
  GRACE_STEP = 5,
};

static void __attribute__ ((noreturn))
run_child (int gate, char **argv, bool divert)
{
  char go;
  if (TEMP_FAILURE_RETRY (read (gate, &go, 1)) == 1)
    {
      if (divert)
	dup2 (STDERR_FILENO, STDOUT_FILENO);
      execvp (argv[0], argv);
      int cause = errno;
      send (gate, &cause, sizeof cause, MSG_NOSIGNAL);
    }
  _exit (127);
}

bool
command_prepare (struct command *command, char **argv, bool divert)
{
  *command = (struct command){ .name = argv[0], .gate = -1, .ended = true };

  /* Were it ignored, the command's status would be thrown away.  */
  signal (SIGCHLD, SIG_DFL);

  int gate[2];
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) != 0)
    {
      error (0, errno, _("cannot run '%s'"), command->name);
      return false;
    }
  command->pid = fork ();
  if (command->pid == 0)
    {
      close (gate[0]);
      run_child (gate[1], argv, divert);
    }
  if (command->pid < 0)
    error (0, errno, _("cannot run '%s'"), command->name);
  close (gate[1]);
  command->gate = gate[0];
  command->ended = command->pid < 0;
  return !command->ended;
}

static void
close_gate (struct command *command)
{
  if (command->gate >= 0)
    close (command->gate);
  command->gate = -1;
}

bool
command_start (struct command *command)
{
  /* A successful exec closes the other end.  */
  int cause = 0;
  if (send (command->gate, "", 1, MSG_NOSIGNAL) < 0
      || TEMP_FAILURE_RETRY (read (command->gate, &cause, sizeof cause)) < 0)
    cause = errno;
  if (cause != 0)
    error (0, cause, _("cannot run '%s'"), command->name);
  else
    close_gate (command);
  return cause == 0;
}

bool
command_ended (struct command *command)
{
  int status;
  if (!command->ended && waitpid (command->pid, &status, WNOHANG) > 0)
    {
      command->ended = true;
      command->status = (WIFSIGNALED (status) ? 128 + WTERMSIG (status)
					      : WEXITSTATUS (status));
    }
  return command->ended;
}

static bool
ends_soon (struct command *command)
{
  for (int waited = 0; waited < GRACE && !command_ended (command);
       waited += GRACE_STEP)
    poll (NULL, 0, GRACE_STEP);
  return command->ended;
}

int
command_finish (struct command *command, int signal)
{
  bool leaving = signal != 0 || command->gate >= 0;
  close_gate (command);
  if (leaving ? ends_soon (command) : command_ended (command))
    return command->status;

  /* How it takes our own signal says nothing about the command.  */
  kill (command->pid, SIGTERM);
  if (!ends_soon (command))
    error (0, 0, _("'%s' ignores SIGTERM, and runs on as process %d"),
	   command->name, command->pid);
  return signal != 0 ? 128 + signal : 0;
}
