/* The instructions, registers and variables of our BPF program.
   SPDX-License-Identifier: GPL-2.0-or-later  */

#ifndef PROFILE_BPF_ASSEMBLER_H
#define PROFILE_BPF_ASSEMBLER_H 1

#include <assert.h>

#include "bpf-layout.h"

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

struct assembler
{
  const struct program_setup *setup;
  struct bpf_insn *code;
  int length;
  int labels[LABELS];
};

static inline void
emit (struct assembler *a, int code, enum reg to, int from, int offset,
      int32_t value)
{
  assert (a->length < MAX_PROGRAM);
  a->code[a->length++] = (struct bpf_insn){
    .code = code, .dst_reg = to, .src_reg = from, .off = offset, .imm = value
  };
}

/* TO = TO OPERATION VALUE.  */
static inline void
op (struct assembler *a, int operation, enum reg to, int32_t value)
{
  emit (a, BPF_ALU64 | operation | BPF_K, to, 0, 0, value);
}

/* TO = TO OPERATION FROM.  */
static inline void
op_reg (struct assembler *a, int operation, enum reg to, enum reg from)
{
  emit (a, BPF_ALU64 | operation | BPF_X, to, from, 0, 0);
}

/* TO = FROM + VALUE.  */
static inline void
sum (struct assembler *a, enum reg to, enum reg from, int32_t value)
{
  op_reg (a, BPF_MOV, to, from);
  op (a, BPF_ADD, to, value);
}

static inline void
load (struct assembler *a, int width, enum reg to, enum reg base, int offset)
{
  emit (a, BPF_LDX | BPF_MEM | width, to, base, offset, 0);
}

static inline void
store (struct assembler *a, int width, enum reg base, int offset,
       enum reg from)
{
  emit (a, BPF_STX | BPF_MEM | width, base, from, offset, 0);
}

static inline void
load_map (struct assembler *a, enum reg to, int fd)
{
  emit (a, BPF_LD | BPF_DW, to, BPF_PSEUDO_MAP_FD, 0, fd);
  emit (a, 0, 0, 0, 0, 0);
}

static inline void
call (struct assembler *a, int helper)
{
  emit (a, BPF_JMP | BPF_CALL, 0, 0, 0, helper);
}

static inline void
label (struct assembler *a, enum label name)
{
  a->labels[name] = a->length;
}

static inline int
distance (const struct assembler *a, enum label target)
{
  return a->labels[target] - a->length - 1;
}

/* Comparisons are unsigned.  */
static inline void
jump_if (struct assembler *a, enum reg reg, int test, int32_t value,
	 enum label target)
{
  emit (a, BPF_JMP | test | BPF_K, reg, 0, distance (a, target), value);
}

static inline void
jump_if_reg (struct assembler *a, enum reg reg, int test, enum reg other,
	     enum label target)
{
  emit (a, BPF_JMP | test | BPF_X, reg, other, distance (a, target), 0);
}

static inline void
jump (struct assembler *a, enum label target)
{
  jump_if (a, 0, BPF_JA, 0, target);
}

/* REG = MIN (REG, LIMIT).  */
static inline void
clamp (struct assembler *a, enum reg reg, int32_t limit)
{
  emit (a, BPF_JMP | BPF_JLE | BPF_K, reg, 0, 1, limit);
  op (a, BPF_MOV, reg, limit);
}

/* R0 = the value in MAP for the variable KEY, or 0.  */
static inline void
look_up (struct assembler *a, int map, int key)
{
  load_map (a, R1, map);
  sum (a, R2, FRAME, key);
  call (a, BPF_FUNC_map_lookup_elem);
}

static inline void
get (struct assembler *a, enum reg to, int variable)
{
  load (a, BPF_DW, to, FRAME, variable);
}

static inline void
set (struct assembler *a, int variable, enum reg from)
{
  store (a, BPF_DW, FRAME, variable, from);
}

/* Read SIZE bytes of the process at R3 + OFFSET into VARIABLE, or zeros.  */
static inline void
peek (struct assembler *a, int variable, int size, int offset)
{
  op (a, BPF_ADD, R3, offset);
  sum (a, R1, FRAME, variable);
  op (a, BPF_MOV, R2, size);
  call (a, PROBE_READ_USER);
}

#endif /* bpf-assembler.h */
