/* List a capture's frames as Sysprof's own library reads them.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <inttypes.h>
#include <stdio.h>
#include <sysprof-capture.h>

static bool
print_frame (SysprofCaptureReader *reader, SysprofCaptureFrameType type)
{
  if (type == SYSPROF_CAPTURE_FRAME_SAMPLE)
    {
      const SysprofCaptureSample *sample
	  = sysprof_capture_reader_read_sample (reader);
      if (sample == NULL)
	return false;
      printf ("sample %d", sample->frame.pid);
      for (int i = 0; i < sample->n_addrs; i++)
	printf (" %" PRIu64, sample->addrs[i]);
      return true;
    }
  if (type == SYSPROF_CAPTURE_FRAME_MAP)
    {
      const SysprofCaptureMap *map = sysprof_capture_reader_read_map (reader);
      return map != NULL
	     && printf ("map %d %" PRIu64 " %" PRIu64 " %" PRIu64 " %s",
			map->frame.pid, map->start, map->end, map->inode,
			map->filename);
    }
  if (type == SYSPROF_CAPTURE_FRAME_PROCESS)
    {
      const SysprofCaptureProcess *process
	  = sysprof_capture_reader_read_process (reader);
      return process != NULL
	     && printf ("process %d %s", process->frame.pid, process->cmdline);
    }
  if (type == SYSPROF_CAPTURE_FRAME_FILE_CHUNK)
    {
      const SysprofCaptureFileChunk *chunk
	  = sysprof_capture_reader_read_file (reader);
      return chunk != NULL
	     && printf ("file %d %s", chunk->is_last, chunk->path);
    }
  if (type == SYSPROF_CAPTURE_FRAME_FORK)
    {
      const SysprofCaptureFork *fork
	  = sysprof_capture_reader_read_fork (reader);
      return fork != NULL
	     && printf ("fork %d %d", fork->frame.pid, fork->child_pid);
    }
  if (type == SYSPROF_CAPTURE_FRAME_EXIT)
    {
      const SysprofCaptureExit *end
	  = sysprof_capture_reader_read_exit (reader);
      return end != NULL && printf ("exit %d", end->frame.pid);
    }
  if (type == SYSPROF_CAPTURE_FRAME_LOG)
    {
      const SysprofCaptureLog *log = sysprof_capture_reader_read_log (reader);
      return log != NULL && printf ("log %s %s", log->domain, log->message);
    }
  printf ("other %d", type);
  return sysprof_capture_reader_skip (reader);
}

int
main (int argc, char **argv)
{
  SysprofCaptureReader *reader = sysprof_capture_reader_new (argv[argc - 1]);
  if (reader == NULL)
    return 1;
  SysprofCaptureFrameType type;
  while (sysprof_capture_reader_peek_type (reader, &type))
    if (!print_frame (reader, type) || putchar ('\n') == EOF)
      return 1;
  sysprof_capture_reader_unref (reader);
  return 0;
}
