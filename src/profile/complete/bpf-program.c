/* The BPF program that copies the stack in use at each sample.
   SPDX-License-Identifier: GPL-2.0-or-later  */

#include <config.h>

#include <errno.h>

#include "bpf-extent.h"
#include "bpf-program.h"

#define IN_COPY(member) offsetof (struct stack_copy, member)
#define IN_PART(part, member)                                                 \
 (IN_COPY (parts) + (part) * sizeof (struct copy_part)                        \
  + offsetof (struct copy_part, member))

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
      assemble_extent (&a);
      start_copy (&a);
      copy_chunks (&a);
      publish_copy (&a);
      finish (&a, KEEP, 1);
      finish (&a, DROP, 0);
    }
  return a.length;
}
