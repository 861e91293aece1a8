/* The BPF program that copies the stack in use at each sample.
   SPDX-License-Identifier: GPL-2.0-or-later  */

#include <config.h>

#include <assert.h>
#include <errno.h>

#include "../common/host.h"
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

/* Offsets in the g and the m of Go's runtime/runtime2.go, on x86_64.  */
enum
{
  G_STACK_LOW = 0,
  G_STACK_HIGH = 8,
  G_M = 48,
  G_SAVED_SP = 56,
  G_SAVED_PC = 64,
  G_SIZE = 72,
  M_G0 = 0,
  M_CURRENT_1_18 = 192,
  M_CURRENT_1_25 = 184,
};

/* On x86_64 the kernel starts a signal stack with the vector registers, in a
   multiple of 64 bytes.  Below are the stack_t that describes the stack, and
   the interrupted stack pointer.  */
enum
{
  VECTOR_ALIGN = 64,
  MAX_VECTOR_STATE = 12 << 10,
  SIGNAL_STACK_T = -432,
  SIGNAL_SP = SIGNAL_STACK_T + 144,
};

enum
{
  MAX_OTHER_COPY = MAX_DEEP_COPY / 4,
  /* How much is copied past what Go knows of the use of a stack.  */
  GO_MARGIN = 16 << 10,
  /* A thread's stack holds more than this if C has called back.  */
  CALLBACK_DEPTH = 256,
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
  WORD = -64,
  GO_M = -72,
  GO_G0 = GO_M - G_SIZE,
  GO_CURRENT = GO_G0 - G_SIZE,
  GUESSED = GO_CURRENT - 8,
  /* A word of each for each part.  */
  PART_SP = GUESSED - 8 * PARTS,
  PART_SIZE = PART_SP - 8 * PARTS,
  /* The address that the copy's first chunk would have.  */
  PART_ORIGIN = PART_SIZE - 8 * PARTS,
};

enum label
{
  SEARCH,
  SIGNAL_DONE,
  GO_TLS,
  GO_CURRENT_FOUND,
  ON_THREAD_STACK,
  NOT_SAVED,
  GO_DONE,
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
#define IN_PART(part, member)                                                 \
 (IN_COPY (parts) + (part) * sizeof (struct copy_part)                        \
  + offsetof (struct copy_part, member))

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
jump_if_reg (struct assembler *a, enum reg reg, int test, enum reg other,
	     enum label target)
{
  emit (a, BPF_JMP | test | BPF_X, reg, other, distance (a, target), 0);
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

static void
get (struct assembler *a, enum reg to, int variable)
{
  load (a, BPF_DW, to, FRAME, variable);
}

static void
set (struct assembler *a, int variable, enum reg from)
{
  store (a, BPF_DW, FRAME, variable, from);
}

/* Read SIZE bytes of the process at R3 + OFFSET into VARIABLE, or zeros.  */
static void
peek (struct assembler *a, int variable, int size, int offset)
{
  op (a, BPF_ADD, R3, offset);
  sum (a, R1, FRAME, variable);
  op (a, BPF_MOV, R2, size);
  call (a, PROBE_READ_USER);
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
  load (a, BPF_DW, R1, TASK, a->setup->task_mm);
  jump_if (a, R1, BPF_JEQ, 0, KEEP);

  call (a, BPF_FUNC_get_current_pid_tgid);
  op (a, BPF_RSH, R0, 32);
  set (a, PROCESS, R0);
  op (a, BPF_MOV, R0, 0);
  for (int variable = PART_SIZE; variable <= WORD; variable += 8)
    set (a, variable, R0);
}

/* Make PART the SIZE bytes from FROM, as far as there is room.  */
static void
set_part (struct assembler *a, int part, enum reg from, enum reg size)
{
  clamp (a, size, MAX_OTHER_COPY);
  set (a, PART_SP + 8 * part, from);
  set (a, PART_SIZE + 8 * part, size);
}

/* If SP is on the signal stack, make that a part, and go on with the stack
   pointer that was interrupted.  */
static void
leave_signal_stack (struct assembler *a)
{
  load (a, BPF_DW, R1, TASK, a->setup->task_signal_stack);
  load (a, BPF_DW, R2, TASK, a->setup->task_signal_stack_size);
  op_reg (a, BPF_MOV, R0, SP);
  op_reg (a, BPF_SUB, R0, R1);
  jump_if_reg (a, R0, BPF_JGE, R2, SIGNAL_DONE);
  op_reg (a, BPF_ADD, R1, R2);
  op (a, BPF_AND, R1, -VECTOR_ALIGN);
  set (a, NEXT, R1);

  op (a, BPF_MOV, SIZE, 0);
  label (a, SEARCH);
  op (a, BPF_ADD, SIZE, VECTOR_ALIGN);
  jump_if (a, SIZE, BPF_JGT, MAX_VECTOR_STATE, SIGNAL_DONE);
  get (a, R3, NEXT);
  op_reg (a, BPF_SUB, R3, SIZE);
  set (a, REGION, R3);
  peek (a, WORD, 8, SIGNAL_STACK_T);
  get (a, R0, WORD);
  load (a, BPF_DW, R1, TASK, a->setup->task_signal_stack);
  jump_if_reg (a, R0, BPF_JNE, R1, SEARCH);

  get (a, R0, REGION);
  op_reg (a, BPF_SUB, R0, SP);
  set_part (a, PART_SIGNAL, SP, R0);
  get (a, R3, REGION);
  peek (a, WORD, 8, SIGNAL_SP);
  get (a, SP, WORD);
  label (a, SIGNAL_DONE);
}

/* Put VARIABLE in R3, and give up on Go unless it can be a pointer.  Reading
   through any other number would cost a page fault.  */
static void
go_pointer (struct assembler *a, int variable)
{
  get (a, R3, variable);
  jump_if (a, R3, BPF_JSET, 7, GO_DONE);
  jump_if (a, R3, BPF_JLT, 1 << 16, GO_DONE);
  op_reg (a, BPF_MOV, R0, R3);
  op (a, BPF_RSH, R0, 47);
  jump_if (a, R0, BPF_JNE, 0, GO_DONE);
}

/* Read into VARIABLE the g that is at OFFSET of the m.  Jump to TARGET if TEST
   holds between that m and the g's own.  */
static void
go_read_g (struct assembler *a, int variable, int offset, int test,
	   enum label target)
{
  go_pointer (a, GO_M);
  peek (a, WORD, 8, offset);
  get (a, R3, WORD);
  emit (a, BPF_JMP | BPF_JEQ | BPF_K, R3, 0, 5, 0); /* Past the peek.  */
  peek (a, variable, G_SIZE, 0);
  get (a, R0, variable + G_M);
  get (a, R1, GO_M);
  jump_if_reg (a, R0, test, R1, target);
}

/* Read GO_G0 and GO_CURRENT, or give up if the thread has no goroutine.  An m
   is known by the way that its g's point back to it.  */
static void
find_goroutine (struct assembler *a)
{
  op (a, BPF_MOV, R0, REGION_GO_TLS);
  set (a, REGION, R0);
  look_up (a, a->setup->hints, KEY);
  op (a, BPF_MOV, R3, -8);
  jump_if (a, R0, BPF_JEQ, 0, GO_TLS);
  load (a, BPF_DW, R3, R0, 0);
  label (a, GO_TLS);
  load (a, BPF_DW, R0, TASK, a->setup->task_thread_pointer);
  jump_if (a, R0, BPF_JEQ, 0, GO_DONE);
  op_reg (a, BPF_ADD, R3, R0);
  peek (a, WORD, 8, 0);
  go_pointer (a, WORD);
  peek (a, GO_M, 8, G_M);

  go_read_g (a, GO_G0, M_G0, BPF_JNE, GO_DONE);
  go_read_g (a, GO_CURRENT, M_CURRENT_1_25, BPF_JEQ, GO_CURRENT_FOUND);
  go_read_g (a, GO_CURRENT, M_CURRENT_1_18, BPF_JNE, GO_DONE);
  label (a, GO_CURRENT_FOUND);
}

/* Make a part of the stack that a thread of Go has left.  On a goroutine, also
   set SIZE and be done.  */
static void
add_go_stack (struct assembler *a)
{
  find_goroutine (a);
  get (a, R1, GO_CURRENT + G_STACK_LOW);
  get (a, R2, GO_CURRENT + G_STACK_HIGH);
  jump_if_reg (a, SP, BPF_JLT, R1, ON_THREAD_STACK);
  jump_if_reg (a, SP, BPF_JGE, R2, ON_THREAD_STACK);
  op_reg (a, BPF_MOV, SIZE, R2);
  op_reg (a, BPF_SUB, SIZE, SP);
  clamp (a, SIZE, MAX_DEEP_COPY);

  /* Go may not know where the stack of a thread that C started ends.  */
  get (a, R3, GO_G0 + G_SAVED_SP);
  get (a, R2, GO_G0 + G_STACK_HIGH);
  op_reg (a, BPF_SUB, R2, R3);
  jump_if (a, R2, BPF_JLT, CALLBACK_DEPTH, SIZED);
  op (a, BPF_ADD, R2, GO_MARGIN);
  set_part (a, PART_GO, R3, R2);
  jump (a, SIZED);

  /* For a call of the vDSO the stack pointer is not saved, and may be lower
     than the last that was.  */
  label (a, ON_THREAD_STACK);
  get (a, R3, GO_CURRENT + G_SAVED_SP);
  jump_if_reg (a, R3, BPF_JLT, R1, NOT_SAVED);
  emit (a, BPF_JMP | BPF_JLE | BPF_X, R3, R2, 1, 0);
  label (a, NOT_SAVED);
  op_reg (a, BPF_MOV, R3, R2);
  op (a, BPF_SUB, R3, GO_MARGIN);
  emit (a, BPF_JMP | BPF_JGE | BPF_X, R3, R1, 1, 0);
  op_reg (a, BPF_MOV, R3, R1);
  op_reg (a, BPF_SUB, R2, R3);
  set_part (a, PART_GO, R3, R2);
  label (a, GO_DONE);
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
  load (a, BPF_DW, R1, TASK, a->setup->task_mm);
  load (a, BPF_DW, SIZE, R1, a->setup->mm_start_stack);
  op (a, BPF_ADD, SIZE, END_MARGIN);
  try_end (a);

  /* Unwinding may have shown where the stack at this address ends.  */
  op (a, BPF_MOV, R0, 1);
  set (a, GUESSED, R0);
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

/* Set each PART_ORIGIN, and R0 to the bytes in the chunks of all parts.  */
static void
lay_out_parts (struct assembler *a)
{
  set (a, PART_SP + 8 * PART_MAIN, SP);
  set (a, PART_SIZE + 8 * PART_MAIN, SIZE);
  op (a, BPF_MOV, R0, 0);
  for (int part = 0; part < PARTS; part++)
    {
      get (a, R1, PART_SP + 8 * part);
      op_reg (a, BPF_MOV, R2, R1);
      op (a, BPF_AND, R2, -CHUNK);
      op_reg (a, BPF_SUB, R2, R0);
      set (a, PART_ORIGIN + 8 * part, R2);

      op (a, BPF_AND, R1, CHUNK - 1);
      op_reg (a, BPF_ADD, R0, R1);
      get (a, R1, PART_SIZE + 8 * part);
      op_reg (a, BPF_ADD, R0, R1);
      op (a, BPF_ADD, R0, CHUNK - 1);
      op (a, BPF_AND, R0, -CHUNK);
      /* The variable now has the layout of a copy_part's size and end.  */
      op_reg (a, BPF_MOV, R2, R0);
      op (a, BPF_LSH, R2, 32 - CHUNK_SHIFT);
      op_reg (a, BPF_OR, R1, R2);
      set (a, PART_SIZE + 8 * part, R1);
    }
  clamp (a, R0, MAX_CHUNKS * CHUNK);
}

/* Copy VARIABLE to the member at OFFSET of COPY.  */
static void
describe (struct assembler *a, int width, size_t offset, int variable)
{
  get (a, R1, variable);
  store (a, width, COPY, offset, R1);
}

/* Set NOTE, NEXT and COPY, and turn SIZE into chunks, if there is room.  */
static void
start_copy (struct assembler *a)
{
  int32_t buffer_size = (int32_t) a->setup->buffer_size;
  lay_out_parts (a);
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
  for (int part = 0; part < PARTS; part++)
    {
      describe (a, BPF_DW, IN_PART (part, sp), PART_SP + 8 * part);
      describe (a, BPF_DW, IN_PART (part, size), PART_SIZE + 8 * part);
    }
  describe (a, BPF_DW, IN_COPY (goroutine_sp), GO_CURRENT + G_SAVED_SP);
  describe (a, BPF_DW, IN_COPY (goroutine_pc), GO_CURRENT + G_SAVED_PC);
  describe (a, BPF_DW, IN_COPY (system_sp), GO_G0 + G_SAVED_SP);
  describe (a, BPF_W, IN_COPY (process), PROCESS);
  describe (a, BPF_W, IN_COPY (guessed), GUESSED);

  /* A trip through memory makes the verifier forget how we came here, and so
     it goes through the loop only once.  */
  store (a, BPF_W, COPY, IN_COPY (unread), R0);
  load (a, BPF_W, SIZE, COPY, IN_COPY (unread));
  op (a, BPF_RSH, SIZE, CHUNK_SHIFT);
}

/* Set R3 to the origin of the part that has chunk INDEX.  A branch here would
   multiply the verifier's work.  */
static void
find_origin (struct assembler *a)
{
  get (a, R3, PART_ORIGIN + 8 * PART_MAIN);
  for (int part = PART_MAIN - 1; part >= 0; part--)
    {
      load (a, BPF_W, R1, COPY, IN_PART (part, end));
      op_reg (a, BPF_MOV, R2, INDEX);
      op_reg (a, BPF_SUB, R2, R1);
      op (a, BPF_ARSH, R2, 63);
      get (a, R1, PART_ORIGIN + 8 * part);
      op_reg (a, BPF_SUB, R1, R3);
      op_reg (a, BPF_AND, R1, R2);
      op_reg (a, BPF_ADD, R3, R1);
    }
}

/* Go on past a chunk that cannot be read: a large frame can have pages that
   were never touched.  */
static void
copy_chunks (struct assembler *a)
{
  op (a, BPF_MOV, INDEX, 0);
  label (a, LOOP);
  jump_if_reg (a, INDEX, BPF_JGE, SIZE, COPIED);
  find_origin (a);
  op_reg (a, BPF_MOV, R2, INDEX);
  op (a, BPF_LSH, R2, CHUNK_SHIFT);
  sum (a, R1, COPY, IN_COPY (chunks));
  op_reg (a, BPF_ADD, R1, R2);
  op_reg (a, BPF_ADD, R3, R2);
  op (a, BPF_MOV, R2, CHUNK);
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
      if (HOST_MACHINE == EM_X86_64)
	{
	  leave_signal_stack (&a);
	  add_go_stack (&a);
	}
      find_end (&a);
      start_copy (&a);
      copy_chunks (&a);
      publish_copy (&a);
      finish (&a, KEEP, 1);
      finish (&a, DROP, 0);
    }
  return a.length;
}
