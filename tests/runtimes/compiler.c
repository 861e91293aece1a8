/* A JIT compiler that keeps no frame pointers, and writes a jitdump.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "../stacks/burn.h"
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define PAGE 4096

/* sub $40,%rsp; call *%rdi; add $40,%rsp; ret */
static const char plain[16] = "\x48\x83\xec\x28\xff\xd7\x48\x83\xc4\x28\xc3";

/* sub $24,%rsp; call *%rdi; add $24,%rsp; pop %rcx; jmp *%rcx.  Only a table
   tells where this returns to.  */
static const char obscure[16]
    = "\x48\x83\xec\x18\xff\xd7\x48\x83\xc4\x18\x59\xff\xe1";

/* It follows the code, and ends in a header of .eh_frame_hdr that is empty. */
static const char table[64]
    = "\x14\0\0\0\0\0\0\0\1zR\0\1\x78\x10\1\x1b\x0c\7\x08\x90\1\0\0"
      "\x18\0\0\0\x1c\0\0\0\xd0\xff\xff\xff\x0d\0\0\0\0"
      "\x44\x0e\x20\x46\x0e\x08\0\0\0\0\0"
      "\0\0\0\0\1\xff\xff\xff";

static FILE *dump;

static uint64_t
now (void)
{
  struct timespec time;
  clock_gettime (CLOCK_MONOTONIC, &time);
  return time.tv_sec * UINT64_C (1000000000) + time.tv_nsec;
}

/* Write a record of TYPE with COUNT WORDS, a TEXT unless that is NULL, and
   SIZE BYTES.  */
static void
put (uint64_t type, const uint64_t *words, size_t count, const char *text,
     const void *bytes, size_t size)
{
  size_t length = text != NULL ? strlen (text) + 1 : 0;
  uint64_t prefix[]
      = { type | (uint64_t) (16 + 8 * count + length + size) << 32, now () };
  fwrite (prefix, sizeof prefix, 1, dump);
  fwrite (words, sizeof *words, count, dump);
  fwrite (text != NULL ? text : "", 1, length, dump);
  fwrite (bytes, 1, size, dump);
}

static uint64_t
task (void)
{
  return (uint64_t) getpid () << 32 | getpid ();
}

static void
load (char *at, const char *code, const char *name, uint64_t index)
{
  uint64_t address = (uintptr_t) memcpy (at, code, sizeof plain);
  put (0, (uint64_t[]){ task (), address, address, sizeof plain, index }, 5,
       name, code, sizeof plain);
}

/* The pauses keep samples from the moments at which code is replaced.  */
#define CALLEE(name)                                                          \
 FUNCTION static void name (void)                                             \
 {                                                                            \
  usleep (20000);                                                             \
  BURN SPIN ();                                                               \
  usleep (20000);                                                             \
 }

CALLEE (in_first)
CALLEE (in_second)
CALLEE (in_moved)
CALLEE (in_child)

FUNCTION static void
run (char *code, void (*callee) (void))
{
  PAD (200);
  ((void (*) (void (*) (void))) code) (callee);
  KEEP ();
}

/* With an argument, it then runs the moved code for two minutes or more.  */
int
main (int argc, char **argv __attribute__ ((unused)))
{
  char name[32];
  sprintf (name, "jit-%d.dump", getpid ());
  MUST ((dump = fopen (name, "w+")) != NULL);
  MUST (mmap (NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno (dump), 0)
	!= MAP_FAILED);
  uint32_t header[] = { 0x4a695444, 1, 40, 62, 0, getpid () };
  fwrite (header, sizeof header, 1, dump);
  fwrite ((uint64_t[]){ now (), 0 }, 8, 2, dump);

  char *code = mmap (NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  MUST (code != MAP_FAILED);
  uint64_t from = (uintptr_t) code, to = from + PAGE / 2;
  load (code, plain, "first", 1);
  run (code, in_first);

  /* A child keeps this code, whatever its parent does later.  */
  MUST (fflush (dump) == 0);
  usleep (5000);
  pid_t child = fork ();
  if (child == 0)
    {
      run (code, in_child);
      _exit (0);
    }
  usleep (5000);

  put (2, (uint64_t[]){ from, 1, from, 77 }, 4, "second.src", "", 0);
  put (4, (uint64_t[]){ sizeof table, 8, sizeof table }, 3, NULL, table,
       sizeof table);
  load (code, obscure, "second", 2);
  run (code, in_second);

  memcpy (code + PAGE / 2, code, sizeof obscure);
  put (1, (uint64_t[]){ task (), to, from, to, sizeof obscure, 2 }, 6, NULL,
       "", 0);
  run (code + PAGE / 2, in_moved);
  MUST (fclose (dump) == 0 && wait (NULL) == child);
  for (int i = 0; argc > 1 && i < 1500; i++)
    run (code + PAGE / 2, in_moved);
  return 0;
}
