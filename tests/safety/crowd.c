/* Keep many processes alive while a command runs.  They are forks of this one,
   so one sample is true of them all.  The command gets it on standard input,
   as a Sysprof stream with no maps and a stack frame for each process.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include "../tracker/snapshot.h"

static struct snapshot snapshot;
static FILE *out;

#define PUT(type, value) fwrite (&(type){ value }, sizeof (type), 1, out)

static void
put_header (void)
{
  static const uint16_t one = 1;
  const unsigned char rest[252] = { 1, *(const unsigned char *) &one };
  PUT (uint32_t, 0xfdca975e);
  fwrite (rest, sizeof rest, 1, out);
}

static void
put_sample (pid_t pid, int64_t time)
{
  size_t size = snapshot.stack_size < 4096 ? snapshot.stack_size & -8 : 4096;
  PUT (uint16_t, 48 + size + 8 * snapshot.n_regs);
  PUT (int16_t, 0);
  PUT (int32_t, pid);
  PUT (int64_t, time);
  fwrite ((const char[8]){ 18 }, 8, 1, out);
  PUT (uint64_t, size);
  PUT (int32_t, pid);
  PUT (uint32_t, 0);
  fwrite (snapshot.stack, size, 1, out);
  PUT (uint32_t, snapshot.n_regs);
  PUT (uint32_t, snapshot.abi);
  fwrite (snapshot.regs, 8, snapshot.n_regs, out);
}

/* usage: crowd COUNT COMMAND  */
int
main (int argc, char **argv)
{
  int gate[2];
  if (argc != 3 || pipe (gate) != 0)
    return 2;
  snapshot_take (&snapshot);

  long count = strtol (argv[1], NULL, 10);
  pid_t pids[count];
  for (long i = 0; i < count; i++)
    if ((pids[i] = fork ()) <= 0)
      _exit (pids[i] < 0 || close (gate[1]) != 0
	     || read (gate[0], pids, 1) != 0);

  out = popen (argv[2], "w"); /* NOLINT(cert-env33-c) */
  if (out == NULL)
    return 2;
  put_header ();
  for (long i = 0; i < 2 * count; i++)
    put_sample (pids[i % count], 1 + i);
  int status = pclose (out);

  close (gate[1]);
  while (wait (NULL) > 0)
    continue;
  return status != 0;
}
