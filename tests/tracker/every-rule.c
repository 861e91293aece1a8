/* Compare the compiled rules with dwarf_cfi_addrframe over whole files.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "machine.h"

/* For each row of CFI, a made-up frame is unwound one step by the stock
   unwinder, which evaluates what dwarf_cfi_addrframe returns, and as a sample.
   Each register and each word of memory has its own value, all of them within
   the stack, which is also executable.  So any two rules that differ give
   different callers, and every caller is acceptable.  */

#define PID 5000000
#define BASE 0x10000000
#define SP 0x70000000
#define STACK_SIZE (2 << 20)
/* What is read below the stack pointer, where a sample has nothing.  */
#define LOST 0x0badbad0

static const struct machine *m;
static unsigned char stack[STACK_SIZE];
static struct frame start;

static bool
read_word (Dwfl *dwfl __attribute__ ((unused)), Dwarf_Addr addr,
	   Dwarf_Word *result, void *arg __attribute__ ((unused)))
{
  *result = addr < SP ? LOST : 0;
  if (addr >= SP && addr - SP > STACK_SIZE - m->word_size)
    return false;
  for (size_t i = 0; addr >= SP && i < m->word_size; i++)
    *result |= (Dwarf_Word) stack[addr - SP + i] << (8 * i);
  return true;
}

static pid_t
next_thread (Dwfl *dwfl __attribute__ ((unused)), void *arg, void **thread_arg)
{
  *thread_arg = arg;
  return PID;
}

static bool
set_registers (Dwfl_Thread *thread, void *arg __attribute__ ((unused)))
{
  dwfl_thread_state_register_pc (thread, start.pc);
  return dwfl_thread_state_registers (thread, 0, m->pc + (m->pc < 32),
				      start.regs);
}

static void
make_memory (void)
{
  for (size_t at = 0; at < STACK_SIZE; at++)
    {
      Dwarf_Word word = SP + 0x8000 + at / m->word_size * m->word_size / 2;
      stack[at] = word >> (8 * (at % m->word_size));
    }
  for (unsigned int regno = 0; regno < MAX_REGS; regno++)
    start.regs[regno] = regno == m->sp ? SP : SP + 0x1000 + 0x100 * regno;
}

static void
report_mapping (Dwfl_Process_Tracker *tracker, const char *name,
		Dwarf_Addr addr, Dwarf_Word size, Dwarf_Off offset)
{
  const Dwfl_Mapping mapping = { .size = sizeof mapping,
				 .flags = DWFL_MAPPING_EXEC,
				 .start = addr,
				 .end = addr + size,
				 .offset = offset,
				 .name = name };
  CHECK (dwfl_process_tracker_report_mmap (tracker, PID, &mapping) == 0);
}

static Dwfl *
map_file (Dwfl_Process_Tracker *tracker, const char *path, Elf *elf,
	  GElf_Phdr *text)
{
  for (int i = 0; text->p_type != PT_LOAD || !(text->p_flags & PF_X); i++)
    CHECK (gelf_getphdr (elf, i, text) != NULL);
  report_mapping (tracker, path, BASE + text->p_vaddr, text->p_filesz,
		  text->p_offset);
  report_mapping (tracker, NULL, SP, STACK_SIZE, 0);
  return dwfl_of (tracker, PID);
}

/* Return false if the row does not lead up the stack, so that a sample rightly
   has no second frame.  */
static bool
compare_at (Dwfl *stock, Dwfl *tracked, Dwarf_Addr pc)
{
  static struct trace want, got;
  want.count = got.count = 0;
  want.max = got.max = 2;
  start.pc = start.regs[m->pc] = pc;
  dwfl_getthread_frames (stock, PID, trace_frame, &want);

  Dwarf_Word regs[MAX_REGS];
  sample_registers (m, &start, regs);
  dwfl_perf_sample_getframes (tracked, NULL, PID, PID, stack, STACK_SIZE, regs,
			      m->n_regs, m->regs_mask, m->word_size / 4,
			      trace_frame, &got);

  const struct frame *a = &want.frames[1], *b = &got.frames[1];
  bool leads_up = (want.count == 2 && a->pc - SP < STACK_SIZE && a->pc != LOST
		   && (a->known >> m->sp & 1) && a->regs[m->sp] >= SP);
  bool same = got.count == 1;
  if (leads_up)
    same = got.count == 2 && a->pc == b->pc && a->source == b->source;

  for (unsigned int regno = 0; leads_up && same && regno < MAX_REGS; regno++)
    {
      bool known = b->known >> regno & 1;
      if (!(a->known >> regno & 1))
	same = !known;
      else if (a->regs[regno] == LOST)
	same = !known || b->regs[regno] == start.regs[regno];
      else
	same = known && a->regs[regno] == b->regs[regno];
    }
  if (!same)
    {
      printf ("the rules at %#" PRIx64 " differ: %s\n", pc - BASE,
	      dwfl_stop_reason_str (dwfl_perf_sample_stop_reason (tracked)));
      exit (1);
    }

  /* The packed form of the rule is now cached, and must agree as well.  */
  const Dwfl_Perf_Sample sample = { .size = sizeof sample,
				    .pid = PID,
				    .stack = stack,
				    .stack_size = STACK_SIZE,
				    .regs = regs,
				    .regs_mask = m->regs_mask,
				    .n_regs = m->n_regs,
				    .abi = m->word_size / 4 };
  Dwarf_Addr pcs[2];
  Dwfl_Frame_Detail details[2];
  CHECK (dwfl_perf_sample_getpcs (tracked, &sample, pcs, details, 2)
	 == (ssize_t) got.count);
  CHECK (!leads_up || (pcs[1] == a->pc && details[1].sp == a->regs[m->sp]));
  return leads_up;
}

static void
compare_file (const char *path)
{
  static const Dwfl_Thread_Callbacks thread_callbacks
      = { .next_thread = next_thread,
	  .memory_read = read_word,
	  .set_initial_registers = set_registers };
  Dwfl *stock = dwfl_begin (&stock_callbacks);
  Dwfl_Module *mod = dwfl_report_elf (stock, path, path, -1, BASE, true);
  CHECK (mod != NULL && dwfl_report_end (stock, NULL, NULL) == 0);
  CHECK (dwfl_attach_state (stock, NULL, PID, &thread_callbacks, NULL));

  Dwarf_Addr bias;
  GElf_Ehdr ehdr;
  Elf *elf = dwfl_module_getelf (mod, &bias);
  CHECK (gelf_getehdr (elf, &ehdr) != NULL && bias == BASE);
  m = find_machine (ehdr.e_machine);
  make_memory ();

  Dwfl_Process_Tracker *tracker = new_tracker (DWFL_TRACKER_REPLAY);
  GElf_Phdr text = { .p_type = PT_NULL };
  Dwfl *tracked = map_file (tracker, path, elf, &text);
  Dwarf_CFI *cfi = dwfl_module_eh_cfi (mod, &bias);
  size_t rows = 0, stepped = 0;
  for (Dwarf_Addr addr = text.p_vaddr, end;
       addr < text.p_vaddr + text.p_filesz; addr = end)
    {
      Dwarf_Frame *frame;
      end = addr + 1;
      if (dwarf_cfi_addrframe (cfi, addr, &frame) != 0)
	continue;

      /* An expression, as in a PLT, can depend on the very address.  */
      Dwarf_Op *ops;
      size_t nops;
      if (dwarf_frame_cfa (frame, &ops, &nops) == 0 && nops == 1)
	dwarf_frame_info (frame, NULL, &end, NULL);
      free (frame);
      CHECK (end > addr);
      stepped
	  += compare_at (stock, tracked, BASE + (rows++ % 2 ? addr : end - 1));
    }

  printf ("%s: %zu rows agree, %zu with a caller\n", path, rows, stepped);
  CHECK (rows > 500 && stepped > rows * 95 / 100);
  dwfl_process_tracker_end (tracker);
  dwfl_end (stock);
}

int
main (int argc, char **argv)
{
  CHECK (argc > 1);
  for (int i = 1; i < argc; i++)
    compare_file (argv[i]);
  return 0;
}
