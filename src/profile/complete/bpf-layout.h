/* The data that the BPF program that copies stacks shares with us.
   SPDX-License-Identifier: GPL-2.0-or-later  */

#ifndef PROFILE_BPF_LAYOUT_H
#define PROFILE_BPF_LAYOUT_H 1

#include <linux/bpf.h>
#include <stddef.h>
#include <stdint.h>

#include "completer.h"

/* The program runs just before the kernel writes each sample.  It appends a
   copy of the stack to its CPU's buffer, and writes a note of where that is
   to the ring of samples.  So a copy belongs to the record after its note.  */

enum
{
  /* No machine has smaller pages, so each chunk can be read or cannot.  */
  CHUNK_SHIFT = 12,
  CHUNK = 1 << CHUNK_SHIFT,
  MAX_CHUNKS = MAX_DEEP_COPY / CHUNK + 1,
  /* What is copied beyond the address at which a stack seems to end.  */
  END_MARGIN = 256,
  /* Stack pointers that agree but for so many bits share a hint.  */
  HINT_SHIFT = 14,
  /* Where nothing tells the end of a stack, each sample earns a copy of this
     size.  MAX_DEEP_COPY is copied if so much has been saved up.  */
  CREDIT_PER_SAMPLE = 32 << 10,
  /* Hints can be a second in coming while large files are being read.  */
  MAX_CREDIT = 1 << 30,
};

/* The key of a hint, whose value is the address to copy up to.  */
struct hint_key
{
  uint64_t process; /* In the first PID namespace.  */
  uint64_t region;
};

/* The hint for this region is instead how far from the thread pointer Go keeps
   the running goroutine.  Without one, that is the word just below.  */
#define REGION_GO_TLS (-1)

/* The stacks of a thread, in the order of their chunks.  */
enum
{
  PART_SIGNAL, /* That of sigaltstack, if it is in use.  */
  PART_GO,     /* Of a goroutine's and its thread's, the one not in use.  */
  PART_MAIN,   /* The one in use, or that the signal has interrupted.  */
  PARTS
};

struct copy_part
{
  uint64_t sp;
  uint32_t size; /* From SP up, or 0.  */
  uint32_t end;	 /* The number of the chunk after its last.  */
};

struct stack_copy
{
  uint64_t next; /* The position after it.  */
  struct copy_part parts[PARTS];
  uint64_t goroutine_sp; /* See Dwfl_Other_Stacks.  */
  uint64_t goroutine_pc;
  uint64_t system_sp;
  uint32_t process;
  uint32_t guessed;    /* The size of PART_MAIN may need a hint.  */
  uint8_t unread[296]; /* For each chunk, not 0 if it could not be read.  */
  char chunks[];       /* A part's first is the one that holds its SP.  */
};

/* Positions only grow.  A copy starts at its position modulo the buffer's
   size, and is in one piece: there is room for one more past the end.  */
struct copy_buffer
{
  /* The program's.  */
  uint64_t head;
  uint64_t credit;
  uint64_t dropped; /* Samples for whose note the ring had no room.  */
  uint64_t unused[5];
  /* Ours, but the program moves TAIL along with HEAD when they are equal.  */
  uint32_t tail;     /* The low bits of the first position in use.  */
  uint32_t thinning; /* Keep one sample in this many plus 1, a power of 2.  */
  uint64_t unused_too[7];
  char copies[];
};

/* Each CPU has an event for each of these, through which notes are sent.  */
enum
{
  OUTPUT_NOTES,
  OUTPUT_WAKEUPS, /* One for each quarter of the buffer.  */
  OUTPUTS
};

/* A note is the 32-bit offset of a copy among its buffer's, or this.  */
#define NOTE_WAKEUP UINT32_MAX

struct program_setup
{
  uint32_t buffer_size; /* A power of two.  */
  /* The descriptors of maps.  */
  int buffers; /* By CPU.  */
  int outputs; /* By CPU * OUTPUTS + output.  */
  int hints;
  /* Offsets in the kernel's structures.  */
  int regs_sp;
  int task_mm;
  int task_thread_pointer;
  int task_signal_stack;
  int task_signal_stack_size;
  int mm_start_stack;
};

enum
{
  MAX_PROGRAM = 512
};

#endif /* bpf-layout.h */
