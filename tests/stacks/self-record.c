/* Make a program sample itself, for where there are no perf events.
   SPDX-License-Identifier: GPL-3.0-or-later  */

/* Link this and snapshot.c into a program, and name a file in SELF_RECORD. The
   program and its forks then append to it what "perf record -o -" would write,
   with samples of the main thread as often as the kernel looks at CPU timers.
 */

#ifndef _GNU_SOURCE
# define _GNU_SOURCE 1
#endif
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#include "../tracker/snapshot.h"

#define RECORD_HEADER_ATTR 64
#define MISC_MMAP_BUILD_ID (1 << 14)

static int output = -1;
static struct snapshot snapshot;

/* A record is written in one call, so that processes do not mix theirs.  */
static union
{
  struct perf_event_header header;
  char bytes[sizeof snapshot + 4096];
} record;

static void
begin (uint32_t type, uint16_t misc)
{
  record.header
      = (struct perf_event_header){ type, misc, sizeof record.header };
}

/* Add SIZE bytes of DATA, and zeros up to a multiple of eight.  */
static void
add (const void *data, size_t size)
{
  char *at = record.bytes + record.header.size;
  memset (mempcpy (at, data, size), 0, -size % 8);
  record.header.size += size + -size % 8;
}

static void
add_word (uint64_t word)
{
  add (&word, sizeof word);
}

static void
add_ids (void)
{
  const uint32_t ids[] = { getpid (), getpid () };
  add (ids, sizeof ids);
}

static void
finish (void)
{
  if (write (output, record.bytes, record.header.size) != record.header.size)
    _exit (1);
}

static void
take_sample (int signo __attribute__ ((unused)),
	     siginfo_t *info __attribute__ ((unused)), void *context)
{
  int saved_errno = errno;
  snapshot_from_context (&snapshot, context);
  begin (PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
  add_ids ();
  add_word (snapshot.abi);
  add (snapshot.regs, snapshot.n_regs * sizeof (uint64_t));
  uint64_t size
      = (snapshot.stack_size < 16384 ? snapshot.stack_size : 16384) & -8;
  add_word (size);
  add (snapshot.stack, size);
  add_word (size);
  finish ();
  errno = saved_errno;
}

/* Fill ID as an MMAP2 record has it: the length, padding, and the bytes.  */
static void
find_build_id (const struct dl_phdr_info *info, unsigned char id[24])
{
  for (const ElfW (Phdr) *p = info->dlpi_phdr;
       p < info->dlpi_phdr + info->dlpi_phnum; p++)
    for (size_t at = 0; p->p_type == PT_NOTE && at < p->p_filesz;)
      {
	const ElfW (Nhdr) *note = (void *) (info->dlpi_addr + p->p_vaddr + at);
	const char *desc = (char *) (note + 1) + ((note->n_namesz + 3) & -4);
	if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz <= 20)
	  memcpy (id + 4, desc, id[0] = note->n_descsz);
	at += desc - (char *) note + ((note->n_descsz + 3) & -4);
      }
}

static int
report_object (struct dl_phdr_info *info, size_t size __attribute__ ((unused)),
	       void *arg __attribute__ ((unused)))
{
  char path[4096] = "[vdso]";
  if (strncmp (info->dlpi_name, "linux-", 6) != 0
      && realpath (*info->dlpi_name ? info->dlpi_name : "/proc/self/exe", path)
	     == NULL)
    return 0;
  unsigned char id[24] = { 0 };
  find_build_id (info, id);

  for (const ElfW (Phdr) *p = info->dlpi_phdr;
       p < info->dlpi_phdr + info->dlpi_phnum; p++)
    if (p->p_type == PT_LOAD && (p->p_flags & PF_X))
      {
	uint64_t slack = p->p_vaddr % 4096;
	begin (PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | MISC_MMAP_BUILD_ID);
	add_ids ();
	add_word (info->dlpi_addr + p->p_vaddr - slack);
	add_word ((p->p_memsz + slack + 4095) & -4096);
	add_word (p->p_offset - slack);
	add (id, sizeof id);
	add ((const uint32_t[]){ PROT_READ | PROT_EXEC, MAP_PRIVATE }, 8);
	add (path, strlen (path) + 1);
	finish ();
      }
  return 0;
}

static void
start_process (void)
{
  begin (PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC);
  add_ids ();
  add (program_invocation_short_name,
       strlen (program_invocation_short_name) + 1);
  finish ();
  dl_iterate_phdr (report_object, NULL);

  const struct sigaction action
      = { .sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART };
  struct sigevent event
      = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF };
  const struct itimerspec period = { { 0, 1000000 }, { 0, 1000000 } };
  timer_t timer;
  if (sigaction (SIGPROF, &action, NULL) != 0
      || timer_create (CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0
      || timer_settime (timer, 0, &period, NULL) != 0)
    _exit (1);
}

static __attribute__ ((constructor)) void
start_recording (void)
{
  const char *path = getenv ("SELF_RECORD");
  if (path == NULL)
    return;
  output = open (path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (lseek (output, 0, SEEK_END) == 0)
    {
      snapshot_take (&snapshot);
      const struct perf_event_attr attr = {
	.type = PERF_TYPE_SOFTWARE,
	.size = sizeof attr,
	.sample_period = 1000000,
	.sample_type
	= PERF_SAMPLE_TID | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
	.sample_regs_user = snapshot.regs_mask,
	.sample_stack_user = 16384,
      };
      if (write (output, "PERFILE2\20\0\0\0\0\0\0", 16) != 16)
	_exit (1);
      begin (RECORD_HEADER_ATTR, 0);
      add (&attr, sizeof attr);
      finish ();
    }
  start_process ();
  pthread_atfork (NULL, NULL, start_process);
}
