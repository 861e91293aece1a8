/* Write the perf.data stream of 8 busy threads, sampled at 999 Hz.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: hour PROGRAM SECONDS

   The stacks are made up, so that an hour does not take one.  They are call
   chains within the code of PROGRAM, of which a few are common and many are
   rare, as in a large program.  */

#include <elf.h>
#include <error.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define THREADS 8
#define PERIOD 1001001
#define PID 5000001
#define BASE UINT64_C (0x7f0000000000)
#define HEADER_ATTR 64
#define FINISHED_ROUND 68

/* So many chains of callers, each with so many addresses to be sampled at.  */
#define PATHS 4096
#define LEAVES 16
#define MAX_DEPTH 60

static struct path
{
  uint64_t depth;
  uint64_t frames[MAX_DEPTH]; /* The root is last.  */
} paths[PATHS];

static void
put_record (uint32_t type, uint16_t misc, const void *body, size_t size)
{
  struct perf_event_header header = { type, misc, sizeof header + size };
  fwrite_unlocked (&header, sizeof header, 1, stdout);
  fwrite_unlocked (body, size, 1, stdout);
}

/* Describe the process, and return the segment that has its code.  Stores in
 *ROOT an address in its _start.  */
static Elf64_Phdr
put_process (const char *program, uint64_t *root)
{
  FILE *file = fopen (program, "r");
  struct stat status;
  Elf64_Ehdr ehdr;
  Elf64_Phdr phdr = { 0 };
  if (file == NULL || fstat (fileno (file), &status) != 0
      || fread (&ehdr, sizeof ehdr, 1, file) != 1)
    error (1, 0, "cannot read %s", program);
  while ((phdr.p_flags & PF_X) == 0)
    if (fread (&phdr, sizeof phdr, 1, file) != 1)
      error (1, 0, "%s has no code", program);
  fclose (file);
  *root = BASE + ehdr.e_entry - phdr.p_vaddr + phdr.p_offset + 8;

  struct
  {
    uint32_t pid, tid;
    uint64_t start, size, offset;
    char name[1024];
  } map = { PID, PID, BASE + phdr.p_offset, phdr.p_filesz, phdr.p_offset, "" };
  snprintf (map.name, sizeof map.name, "%s", program);
  put_record (PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, &map, sizeof map);
  return phdr;
}

/* Each path shares its outer frames with an earlier one.  */
static void
make_paths (const Elf64_Phdr *code, uint64_t root)
{
  for (size_t i = 0; i < PATHS; i++)
    {
      struct path *path = &paths[i];
      const struct path *other = &paths[i == 0 ? 0 : lrand48 () % i];
      size_t shared = other->depth * 3 / 4;
      path->depth = MAX_DEPTH / 3 + lrand48 () % (MAX_DEPTH * 2 / 3);
      for (size_t j = 0; j < path->depth; j++)
	path->frames[path->depth - 1 - j]
	    = (j < shared && j + 2 < path->depth
		   ? other->frames[other->depth - 1 - j]
		   : (BASE + code->p_offset + 1
		      + lrand48 () % (code->p_filesz - 4 * LEAVES)));
      path->frames[path->depth - 1] = root;
    }
}

static void
put_sample (uint32_t thread, uint64_t time)
{
  /* The Nth path is sampled 1/N as often as the first.  */
  const struct path *path = &paths[(size_t) pow (PATHS, drand48 ()) - 1];
  uint64_t words[5 + MAX_DEPTH] = { path->frames[0] + lrand48 () % LEAVES * 4,
				    (uint64_t) (PID + thread) << 32 | PID,
				    time, path->depth + 1, PERF_CONTEXT_USER };
  memcpy (&words[5], path->frames, path->depth * sizeof *words);
  words[5] = words[0];
  put_record (PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, words,
	      (5 + path->depth) * sizeof *words);
}

int
main (int argc, char **argv)
{
  if (argc != 3)
    error (64, 0, "usage: hour PROGRAM SECONDS");
  static char buffer[1 << 18];
  setvbuf (stdout, buffer, _IOFBF, sizeof buffer);
  fwrite ("PERFILE2\x10\0\0\0\0\0\0\0", 16, 1, stdout);
  struct
  {
    struct perf_event_attr attr;
    uint64_t id;
  } event = { { .type = PERF_TYPE_SOFTWARE,
		.size = sizeof event.attr,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = PERIOD,
		.sample_type = (PERF_SAMPLE_IP | PERF_SAMPLE_TID
				| PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN) },
	      1 };
  put_record (HEADER_ATTR, 0, &event, sizeof event);
  uint64_t root;
  Elf64_Phdr code = put_process (argv[1], &root);
  make_paths (&code, root);

  for (uint64_t tick = 1; tick <= 999 * strtoull (argv[2], NULL, 10); tick++)
    {
      for (uint32_t thread = 0; thread < THREADS; thread++)
	put_sample (thread, tick * PERIOD + thread * 1000);
      if (tick % 100 == 0)
	put_record (FINISHED_ROUND, 0, "", 0);
    }
  return fclose (stdout) != 0;
}
