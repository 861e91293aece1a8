/* Unwind from the first and last byte of each row of a file's CFI, and of each
   gap in it, with registers and memory that are made up.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "ask.h"
#include <dwarf.h>

#define TID 42
#define STACK 0x70000000
#define DEPTH 4
#define COPIES 5

/* The highest register that any machine can be given.  */
#define REGISTERS 128

/* The thread that is being unwound.  In the first Dwfl all its registers and
   memory can be read.  In the others some cannot.  */
static __thread const struct question *current;

/* A number that looks random, and depends only on the question and on KEY.  */
static uint64_t
draw (uint64_t key)
{
  uint64_t x = key * 0x9e3779b97f4a7c15 + current->n * DWFLS + current->round;
  for (int i = 0; i < 2; i++)
    x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
  return x ^ x >> 32;
}

static bool
is_missing (uint64_t key)
{
  return current->round > 0 && draw (0) % 4 == 0 && draw (~key) % 4 == 0;
}

static Dwarf_Addr
copy_at (uint64_t which)
{
  return current->low + which % COPIES * settings.spacing;
}

static void
report_copy (uint64_t which)
{
  const struct subject *subject = current->subject;
  Dwarf_Addr low = copy_at (which);
  REQUIRE (dwfl_report_module (current->dwfl, subject->path, low,
			       low + subject->high - subject->low)
	   != NULL);
}

/* Add a module, as perf does when it meets a frame, or start anew with two. */
static void
change_modules (size_t frame)
{
  uint64_t x = draw (1000 + frame);
  if (x % 16 > 2)
    return;
  if (x % 16 == 0)
    {
      dwfl_report_begin (current->dwfl);
      report_copy (0);
    }
  report_copy (x >> 8);
  if (x % 16 < 2)
    REQUIRE (dwfl_report_end (current->dwfl, NULL, NULL) == 0);
}

/* Mostly an address in some row, so that stacks go on.  */
static Dwarf_Word
word_for (uint64_t key)
{
  const struct offsets *offsets = &current->subject->offsets;
  uint64_t x = draw (key);
  switch (x % 16)
    {
    case 0:
      return 0;
    case 1:
      return (gelf_getclass (current->subject->elf) == ELFCLASS32
		  ? x >> 32
		  : x & ~settings.signature);
    case 2:
    case 3:
      return STACK + (x >> 8 & 0xfff8);
    default:
      return ((copy_at (x >> 4) + offsets->at[(x >> 8) % offsets->count] + 1)
	      | (x % 2 ? settings.signature : 0));
    }
}

static pid_t
next_thread (Dwfl *dwfl __attribute__ ((unused)), void *arg, void **thread_arg)
{
  say ("next_thread %d %d\n", arg == &current, *thread_arg != NULL);
  if (*thread_arg != NULL)
    return 0;
  *thread_arg = &settings;
  return TID;
}

static bool
get_thread (Dwfl *dwfl __attribute__ ((unused)), pid_t tid, void *arg,
	    void **thread_arg)
{
  say ("get_thread %d %d\n", (int) tid, arg == &current);
  *thread_arg = &settings;
  return true;
}

static bool
memory_read (Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *arg)
{
  REQUIRE (dwfl == current->dwfl && arg == &current);
  say ("memory_read %" PRIx64 "\n", address);
  if (is_missing (address))
    return false;
  *word = word_for (address);
  return true;
}

static bool
set_initial_registers (Dwfl_Thread *thread, void *thread_arg)
{
  say ("set_initial_registers %d\n", thread_arg == &settings);
  for (int number = 0; number < REGISTERS; number++)
    {
      Dwarf_Word value = word_for (number + 1);
      if (!is_missing (number + 1)
	  && !dwfl_thread_state_registers (thread, number, 1, &value))
	break;
    }
  if (settings.signature != 0)
    dwfl_thread_state_registers (thread, -2, 1, &settings.signature);
  dwfl_thread_state_register_pc (thread, current->address);
  return true;
}

static void
thread_detach (Dwfl_Thread *thread, void *thread_arg)
{
  say ("thread_detach %d %d\n", (int) dwfl_thread_tid (thread),
       thread_arg == &settings);
}

static void
detach (Dwfl *dwfl __attribute__ ((unused)), void *arg)
{
  say ("detach %d\n", arg == &current);
}

static void
ask_row (const struct question *question)
{
  static const Dwfl_Thread_Callbacks callbacks[]
      = { { next_thread, get_thread, memory_read, set_initial_registers,
	    detach, thread_detach },
	  { .next_thread = next_thread,
	    .memory_read = memory_read,
	    .set_initial_registers = set_initial_registers } };
  current = question;
  if (question->first)
    REQUIRE (dwfl_attach_state (
	question->dwfl, question->round == 1 ? question->subject->elf : NULL,
	TID, &callbacks[question->round == 2], &current));
  print_stack (question->dwfl, TID,
	       question->round == 0 ? WALK_REGISTERS : draw (-1) % WALK_STYLES,
	       question->round == 0 ? 2 : DEPTH,
	       settings.spacing != 0 ? change_modules : NULL);
}

/* Return the row that holds ADDRESS, and set *END to where it ends.  */
static Dwarf_Frame *
find_row (Dwfl_Module *mod, Dwarf_Addr address, Dwarf_Addr *end)
{
  for (int i = 0; i < 2; i++)
    {
      Dwarf_Addr bias;
      Dwarf_Frame *row;
      Dwarf_CFI *cfi
	  = (i == 0 ? dwfl_module_eh_cfi : dwfl_module_dwarf_cfi) (mod, &bias);
      if (cfi != NULL && dwarf_cfi_addrframe (cfi, address - bias, &row) == 0)
	{
	  dwarf_frame_info (row, NULL, end, NULL);
	  *end += bias;
	  return row;
	}
    }
  return NULL;
}

static void
add_rows (struct subject *subject, Dwarf_Addr address, Dwarf_Addr limit)
{
  bool in_gap = false;
  while (address < limit)
    {
      Dwarf_Addr end = 0;
      Dwarf_Frame *row = find_row (subject->mod, address, &end);
      if (row != NULL || !in_gap)
	{
	  subject_add (subject, address - 1);
	  subject_add (subject, address);
	}
      in_gap = row == NULL;
      free (row);
      address = MAX (end, address + 1);
    }
  subject_add (subject, limit - 1);
}

void
ask_rows (const char *path)
{
  struct subject subject;
  subject_begin (&subject, path);
  GElf_Phdr phdr;
  for (int i = 0; gelf_getphdr (subject.elf, i, &phdr) != NULL; i++)
    if (phdr.p_type == PT_LOAD && (phdr.p_flags & PF_X) != 0)
      add_rows (&subject, subject.bias + phdr.p_vaddr,
		subject.bias + phdr.p_vaddr + phdr.p_filesz);

  GElf_Ehdr ehdr;
  REQUIRE (gelf_getehdr (subject.elf, &ehdr) != NULL);
  say ("machine %d\n", ehdr.e_machine);
  subject_ask (&subject, ask_row);
}

static void
print_operands (const Dwarf_Op *ops, size_t count)
{
  for (const Dwarf_Op *op = ops; count-- > 0; op++)
    if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx)
      say ("input %" PRIu64 "\n", op->number);
    else if (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_breg31)
      say ("input %d\n", (op->atom - DW_OP_reg0) % 32);
    else if (op->atom == DW_OP_deref)
      say ("input memory\n");
}

void
print_inputs (const char *path, Dwarf_Addr offset)
{
  struct subject subject;
  subject_begin (&subject, path);
  Dwarf_Addr end;
  Dwarf_Frame *row = find_row (subject.mod, subject.low + offset, &end);
  Dwarf_Op memory[3], *ops;
  size_t count;
  if (row != NULL && dwarf_frame_cfa (row, &ops, &count) == 0)
    print_operands (ops, count);
  for (int number = 0; row != NULL && number < REGISTERS; number++)
    if (dwarf_frame_register (row, number, memory, &ops, &count) == 0)
      print_operands (ops, count);
  free (row);
  subject_end (&subject);
}
