/* The BPF program that copies the stack in use at each sample.
   SPDX-License-Identifier: GPL-2.0-or-later  */

#include <config.h>

#include <assert.h>
#include <errno.h>

#include "bpf-program.h"

/* Calls take R1 to R5, return R0, and keep the rest.  */
enum reg
{
  R0,
  R1,
  R2,
  R3,
  R4,
  R5,
  TASK, /* Later the number of the chunk.  */
  INDEX = TASK,
  BUFFER, /* Later the copy in it.  */
  COPY = BUFFER,
  SP,
  SIZE, /* In bytes, and later in chunks.  */
  FRAME,
};

/* The program's variables, below FRAME.  */
enum
{
  CONTEXT = -8,
  CPU = -16,
  ITS_BUFFER = -24,
  NEXT = -32,
  NOTE = -40,
  KEY = -56,
  PROCESS = KEY + (int) offsetof (struct hint_key, process),
  REGION = KEY + (int) offsetof (struct hint_key, region),
};

enum label
{
  NO_HINT,
  SIZED,
  IN_USE,
  LOOP,
  COPIED,
  SENT,
  KEEP,
  DROP,
  LABELS
};

/* Helpers that older headers do not name.  */
enum
{
  PROBE_READ_USER = 112,
  GET_CURRENT_TASK_BTF = 158,
  TASK_PT_REGS = 175,
};

#define IN_BUFFER(member) offsetof (struct copy_buffer, member)
#define IN_COPY(member) offsetof (struct stack_copy, member)

struct assembler
{
  const struct program_setup *setup;
  struct bpf_insn *code;
  int length;
  int labels[LABELS];
};

static void
emit (struct assembler *a, int code, enum reg to, int from, int offset,
      int32_t value)
{
  assert (a->length < MAX_PROGRAM);
  a->code[a->length++] = (struct bpf_insn){
    .code = code, .dst_reg = to, .src_reg = from, .off = offset, .imm = value
  };
}

/* TO = TO OPERATION VALUE.  */
static void
op (struct assembler *a, int operation, enum reg to, int32_t value)
{
  emit (a, BPF_ALU64 | operation | BPF_K, to, 0, 0, value);
}

/* TO = TO OPERATION FROM.  */
static void
op_reg (struct assembler *a, int operation, enum reg to, enum reg from)
{
  emit (a, BPF_ALU64 | operation | BPF_X, to, from, 0, 0);
}

/* TO = FROM + VALUE.  */
static void
sum (struct assembler *a, enum reg to, enum reg from, int32_t value)
{
  op_reg (a, BPF_MOV, to, from);
  op (a, BPF_ADD, to, value);
}

static void
load (struct assembler *a, int width, enum reg to, enum reg base, int offset)
{
  emit (a, BPF_LDX | BPF_MEM | width, to, base, offset, 0);
}

static void
store (struct assembler *a, int width, enum reg base, int offset,
       enum reg from)
{
  emit (a, BPF_STX | BPF_MEM | width, base, from, offset, 0);
}

static void
load_map (struct assembler *a, enum reg to, int fd)
{
  emit (a, BPF_LD | BPF_DW, to, BPF_PSEUDO_MAP_FD, 0, fd);
  emit (a, 0, 0, 0, 0, 0);
}

static void
call (struct assembler *a, int helper)
{
  emit (a, BPF_JMP | BPF_CALL, 0, 0, 0, helper);
}

static void
label (struct assembler *a, enum label name)
{
  a->labels[name] = a->length;
}

static int
distance (const struct assembler *a, enum label target)
{
  return a->labels[target] - a->length - 1;
}

/* Comparisons are unsigned.  */
static void
jump_if (struct assembler *a, enum reg reg, int test, int32_t value,
	 enum label target)
{
  emit (a, BPF_JMP | test | BPF_K, reg, 0, distance (a, target), value);
}

static void
jump (struct assembler *a, enum label target)
{
  jump_if (a, 0, BPF_JA, 0, target);
}

/* REG = MIN (REG, LIMIT).  */
static void
clamp (struct assembler *a, enum reg reg, int32_t limit)
{
  emit (a, BPF_JMP | BPF_JLE | BPF_K, reg, 0, 1, limit);
  op (a, BPF_MOV, reg, limit);
}

/* R0 = the value in MAP for the variable KEY, or 0.  */
static void
look_up (struct assembler *a, int map, int key)
{
  load_map (a, R1, map);
  sum (a, R2, FRAME, key);
  call (a, BPF_FUNC_map_lookup_elem);
}

/* Set BUFFER, TASK and SP, unless the sample needs no copy.  */
static void
begin (struct assembler *a)
{
  store (a, BPF_DW, FRAME, CONTEXT, R1);
  call (a, BPF_FUNC_get_smp_processor_id);
  store (a, BPF_W, FRAME, CPU, R0);
  look_up (a, a->setup->buffers, CPU);
  jump_if (a, R0, BPF_JEQ, 0, KEEP);
  op_reg (a, BPF_MOV, BUFFER, R0);
  store (a, BPF_DW, FRAME, ITS_BUFFER, R0);

  call (a, BPF_FUNC_get_prandom_u32);
  load (a, BPF_W, R1, BUFFER, IN_BUFFER (thinning));
  op_reg (a, BPF_AND, R0, R1);
  jump_if (a, R0, BPF_JNE, 0, DROP);

  load (a, BPF_DW, R1, BUFFER, IN_BUFFER (credit));
  op (a, BPF_ADD, R1, CREDIT_PER_SAMPLE);
  clamp (a, R1, MAX_CREDIT);
  store (a, BPF_DW, BUFFER, IN_BUFFER (credit), R1);

  /* The context has the kernel's registers if it was that which ran.  */
  call (a, GET_CURRENT_TASK_BTF);
  op_reg (a, BPF_MOV, TASK, R0);
  op_reg (a, BPF_MOV, R1, R0);
  call (a, TASK_PT_REGS);
  load (a, BPF_DW, SP, R0, a->setup->regs_sp);
}

/* SIZE holds an address.  Be done if the stack can end there.  */
static void
try_end (struct assembler *a)
{
  op_reg (a, BPF_SUB, SIZE, SP);
  jump_if (a, SIZE, BPF_JLE, MAX_DEEP_COPY, SIZED);
}

/* Set SIZE to how much stack there is above SP.  */
static void
find_end (struct assembler *a)
{
  /* The kernel knows where it started the main thread.  */
  op (a, BPF_MOV, R0, 0);
  store (a, BPF_DW, FRAME, PROCESS, R0);
  load (a, BPF_DW, R1, TASK, a->setup->task_mm);
  jump_if (a, R1, BPF_JEQ, 0, KEEP);
  load (a, BPF_DW, SIZE, R1, a->setup->mm_start_stack);
  op (a, BPF_ADD, SIZE, END_MARGIN);
  try_end (a);

  /* Unwinding may have shown where the stack at this address ends.  */
  call (a, BPF_FUNC_get_current_pid_tgid);
  op (a, BPF_RSH, R0, 32);
  store (a, BPF_DW, FRAME, PROCESS, R0);
  op_reg (a, BPF_MOV, R0, SP);
  op (a, BPF_RSH, R0, HINT_SHIFT);
  store (a, BPF_DW, FRAME, REGION, R0);
  look_up (a, a->setup->hints, KEY);
  jump_if (a, R0, BPF_JEQ, 0, NO_HINT);
  load (a, BPF_DW, SIZE, R0, 0);
  try_end (a);

  /* C libraries keep a thread's own data just above its stack.  */
  label (a, NO_HINT);
  load (a, BPF_DW, SIZE, TASK, a->setup->task_thread_pointer);
  try_end (a);

  /* This is a coroutine, of which there can be any number.  */
  op (a, BPF_MOV, SIZE, CREDIT_PER_SAMPLE);
  load (a, BPF_DW, R1, BUFFER, IN_BUFFER (credit));
  jump_if (a, R1, BPF_JLT, MAX_DEEP_COPY, SIZED);
  op (a, BPF_MOV, SIZE, MAX_DEEP_COPY);
  op_reg (a, BPF_SUB, R1, SIZE);
  store (a, BPF_DW, BUFFER, IN_BUFFER (credit), R1);
  label (a, SIZED);
}

/* Go back to the start of a buffer that is empty.  Its far end is then only
   touched when there is need, and its start stays in the cache.  */
static void
rewind_buffer (struct assembler *a)
{
  load (a, BPF_W, R1, BUFFER, IN_BUFFER (tail));
  load (a, BPF_DW, R2, BUFFER, IN_BUFFER (head));
  emit (a, BPF_JMP32 | BPF_JNE | BPF_X, R1, R2, distance (a, IN_USE), 0);
  op (a, BPF_OR, R2, (int32_t) a->setup->buffer_size - 1);
  op (a, BPF_ADD, R2, 1);
  store (a, BPF_DW, BUFFER, IN_BUFFER (head), R2);
  store (a, BPF_W, BUFFER, IN_BUFFER (tail), R2);
  label (a, IN_USE);
}

/* Set NOTE, NEXT and COPY, and turn SIZE into chunks, if there is room.  */
static void
start_copy (struct assembler *a)
{
  int32_t buffer_size = (int32_t) a->setup->buffer_size;
  op_reg (a, BPF_MOV, R0, SP);
  op (a, BPF_AND, R0, CHUNK - 1);
  op_reg (a, BPF_ADD, R0, SIZE);
  op (a, BPF_ADD, R0, CHUNK - 1);
  op (a, BPF_AND, R0, -CHUNK);

  load (a, BPF_DW, R1, BUFFER, IN_BUFFER (head));
  sum (a, R2, R1, sizeof (struct stack_copy));
  op_reg (a, BPF_ADD, R2, R0);
  op_reg (a, BPF_MOV, R3, R2);
  load (a, BPF_W, R4, BUFFER, IN_BUFFER (tail));
  emit (a, BPF_ALU | BPF_SUB | BPF_X, R3, R4, 0, 0); /* In 32 bits.  */
  jump_if (a, R3, BPF_JGT, buffer_size, KEEP);

  op (a, BPF_AND, R1, (buffer_size - 1) & -8);
  store (a, BPF_W, FRAME, NOTE, R1);
  store (a, BPF_DW, FRAME, NEXT, R2);
  op_reg (a, BPF_ADD, COPY, R1);
  op (a, BPF_ADD, COPY, IN_BUFFER (copies));
  store (a, BPF_DW, COPY, IN_COPY (next), R2);
  store (a, BPF_DW, COPY, IN_COPY (sp), SP);
  store (a, BPF_W, COPY, IN_COPY (size), SIZE);
  load (a, BPF_DW, R1, FRAME, PROCESS);
  store (a, BPF_W, COPY, IN_COPY (process), R1);

  /* A trip through memory makes the verifier forget how we came here, and so
     it goes through the loop only once.  */
  store (a, BPF_W, COPY, IN_COPY (unread), R0);
  load (a, BPF_W, SIZE, COPY, IN_COPY (unread));
  op (a, BPF_RSH, SIZE, CHUNK_SHIFT);
}

/* Go on past a chunk that cannot be read: a large frame can have pages that
   were never touched.  */
static void
copy_chunks (struct assembler *a)
{
  op (a, BPF_AND, SP, -CHUNK);
  op (a, BPF_MOV, INDEX, 0);
  label (a, LOOP);
  emit (a, BPF_JMP | BPF_JGE | BPF_X, INDEX, SIZE, distance (a, COPIED), 0);
  op_reg (a, BPF_MOV, R3, INDEX);
  op (a, BPF_LSH, R3, CHUNK_SHIFT);
  sum (a, R1, COPY, IN_COPY (chunks));
  op_reg (a, BPF_ADD, R1, R3);
  op (a, BPF_MOV, R2, CHUNK);
  op_reg (a, BPF_ADD, R3, SP);
  call (a, PROBE_READ_USER);
  op_reg (a, BPF_MOV, R1, COPY);
  op_reg (a, BPF_ADD, R1, INDEX);
  store (a, BPF_B, R1, IN_COPY (unread), R0);
  op (a, BPF_ADD, INDEX, 1);
  jump_if (a, INDEX, BPF_JLT, MAX_CHUNKS, LOOP);
  label (a, COPIED);
}

static void
send_note (struct assembler *a, int output)
{
  load (a, BPF_DW, R1, FRAME, CONTEXT);
  load_map (a, R2, a->setup->outputs);
  load (a, BPF_W, R3, FRAME, CPU);
  op (a, BPF_MUL, R3, OUTPUTS);
  op (a, BPF_ADD, R3, output);
  sum (a, R4, FRAME, NOTE);
  op (a, BPF_MOV, R5, sizeof (uint32_t));
  call (a, BPF_FUNC_perf_event_output);
}

static void
publish_copy (struct assembler *a)
{
  load (a, BPF_DW, BUFFER, FRAME, ITS_BUFFER);
  send_note (a, OUTPUT_NOTES);
  jump_if (a, R0, BPF_JEQ, 0, SENT);
  jump_if (a, R0, BPF_JNE, -ENOSPC, KEEP);
  /* The ring has counted the note as lost, and must not count twice.  */
  load (a, BPF_DW, R1, BUFFER, IN_BUFFER (dropped));
  op (a, BPF_ADD, R1, 1);
  store (a, BPF_DW, BUFFER, IN_BUFFER (dropped), R1);
  jump (a, DROP);

  label (a, SENT);
  load (a, BPF_DW, R1, BUFFER, IN_BUFFER (head));
  load (a, BPF_DW, R2, FRAME, NEXT);
  store (a, BPF_DW, BUFFER, IN_BUFFER (head), R2);
  op_reg (a, BPF_XOR, R1, R2);
  jump_if (a, R1, BPF_JLT, (int32_t) a->setup->buffer_size / 4, KEEP);
  emit (a, BPF_ST | BPF_MEM | BPF_W, FRAME, 0, NOTE, (int32_t) NOTE_WAKEUP);
  send_note (a, OUTPUT_WAKEUPS);
}

/* RESULT says whether the kernel is to write the sample.  */
static void
finish (struct assembler *a, enum label name, int result)
{
  label (a, name);
  op (a, BPF_MOV, R0, result);
  emit (a, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

size_t
assemble_program (const struct program_setup *setup,
		  struct bpf_insn code[MAX_PROGRAM])
{
  struct assembler a = { .setup = setup, .code = code };
  /* The first pass finds the labels.  */
  for (int pass = 0; pass < 2; pass++)
    {
      a.length = 0;
      begin (&a);
      rewind_buffer (&a);
      find_end (&a);
      start_copy (&a);
      copy_chunks (&a);
      publish_copy (&a);
      finish (&a, KEEP, 1);
      finish (&a, DROP, 0);
    }
  return a.length;
}
