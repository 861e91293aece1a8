/* The part of the BPF program that finds out what to copy.
   SPDX-License-Identifier: GPL-2.0-or-later  */

#include <config.h>

#include "../common/host.h"
#include "bpf-extent.h"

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

void
assemble_extent (struct assembler *a)
{
  if (HOST_MACHINE == EM_X86_64)
    {
      leave_signal_stack (a);
      add_go_stack (a);
    }
  find_end (a);
}
