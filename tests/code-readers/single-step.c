/* Compare the rules read from code with the calls that really happen.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "image.h"
#include "system.h"

/* usage: single-step PROGRAM_COVERAGE LIBRARY_COVERAGE PROGRAM

   Step through PROGRAM, keeping track of its callers.  With all CFI hidden,
   check the rule at every step and for every call.  Fail if one is wrong, or
   if too few of them, in percent, are known.  */

#if defined __x86_64__ && defined __LP64__ && defined __linux__
# include <signal.h>
# include <stddef.h>
# include <sys/ptrace.h>
# include <sys/user.h>
# include <sys/wait.h>

# define NREGS 16
# define MAX_DEPTH 256
# define MAX_FILES 16

typedef struct
{
  uint64_t pc;
  uint64_t regs[NREGS];
  bool signal;
} Frame;

typedef struct
{
  Image image;
  uint64_t start;
  uint64_t end;
  uint64_t bias;
  char path[256];
} File;

typedef struct
{
  pid_t pid;
  const char *program;
  unsigned int word;
  unsigned int sp;
  uint32_t saved;
  size_t depth;
  Frame callers[MAX_DEPTH];
  size_t nfiles;
  File files[MAX_FILES];
  /* For the libraries, and for the program.  */
  uint64_t asked[2];
  uint64_t answered[2];
  uint64_t wrong;
} Trace;

static uint64_t
to_word (const Trace *trace, uint64_t value)
{
  return trace->word == 8 ? value : (uint32_t) value;
}

static uint64_t
peek (const Trace *trace, uint64_t addr)
{
  return to_word (trace, ptrace (PTRACE_PEEKDATA, trace->pid, addr, NULL));
}

static Frame
current_frame (Trace *trace)
{
  struct user_regs_struct r;
  if (ptrace (PTRACE_GETREGS, trace->pid, NULL, &r) != 0)
    error (EXIT_FAILURE, errno, "PTRACE_GETREGS");
  bool is64 = r.cs == 0x33;
  trace->word = is64 ? 8 : 4;
  trace->sp = is64 ? 7 : 4;
  trace->saved = is64 ? 0xf048 : 0xe8;
  if (is64)
    return (Frame){ .pc = r.rip,
		    .regs = { r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp,
			      r.rsp, r.r8, r.r9, r.r10, r.r11, r.r12, r.r13,
			      r.r14, r.r15 } };
  return (Frame){ .pc = r.rip,
		  .regs = { r.rax, r.rcx, r.rdx, r.rbx, r.rsp, r.rbp, r.rsi,
			    r.rdi } };
}

/* Return NULL for the vDSO.  */
static File *
find_file (Trace *trace, uint64_t pc)
{
  for (File *file = trace->files; file < trace->files + trace->nfiles; file++)
    if (pc >= file->start && pc < file->end)
      return file->path[0] == '/' ? file : NULL;

  char line[512];
  snprintf (line, sizeof line, "/proc/%d/maps", trace->pid);
  FILE *maps = fopen (line, "r");
  File *file = &trace->files[trace->nfiles++];
  do
    if (trace->nfiles == MAX_FILES || maps == NULL
	|| fgets (line, sizeof line, maps) == NULL)
      error (EXIT_FAILURE, 0, "no file at %" PRIx64, pc);
  while (sscanf (line, "%" SCNx64 "-%" SCNx64 " %*s %*s %*s %*s %255[^\n]",
		 &file->start, &file->end, file->path)
	     != 3
	 || pc < file->start || pc >= file->end);
  fclose (maps);
  if (file->path[0] != '/')
    return NULL;
  image_open (&file->image, file->path);
  file->bias = file->start - (file->image.text.p_vaddr & -4096);
  return file;
}

static uint64_t
evaluate (const Trace *trace, const Frame *frame, uint64_t cfa,
	  const Ebl_Reg_Rule *rule)
{
  bool by_cfa = rule->how == EBL_RULE_AT_CFA || rule->how == EBL_RULE_CFA;
  uint64_t value = to_word (trace, (by_cfa ? cfa : frame->regs[rule->base])
				       + rule->offset);
  return (rule->how == EBL_RULE_AT_CFA || rule->how == EBL_RULE_AT_REG
	      ? peek (trace, value)
	      : value);
}

static bool
is_right (const Trace *trace, const Frame *frame, const Ebl_Frame_Rule *rule)
{
  if (rule->outermost || trace->depth == 0)
    return rule->outermost && trace->depth == 0;
  const Frame *caller = &trace->callers[trace->depth - 1];
  uint64_t cfa = evaluate (trace, frame, 0, &rule->cfa);
  if (cfa != caller->regs[trace->sp] || rule->signal != caller->signal
      || evaluate (trace, frame, cfa, &rule->pc) != caller->pc)
    return false;

  uint32_t same = trace->saved;
  for (const Ebl_Reg_Rule *reg = rule->regs; reg < rule->regs + rule->nregs;
       reg++)
    {
      same &= ~(1U << reg->regno);
      uint64_t value = evaluate (trace, frame, cfa, reg);
      /* A thunk is called to put its return address in a register.  */
      if (reg->how != EBL_RULE_UNKNOWN && value != caller->regs[reg->regno]
	  && value != caller->pc)
	return false;
    }
  for (unsigned int reg = 0; reg < NREGS; reg++)
    if ((same >> reg & 1) && frame->regs[reg] != caller->regs[reg]
	&& frame->regs[reg] != caller->pc)
      return false;
  return true;
}

/* The dynamic linker for i386 puts the function that it has found in place of
   a return address, and goes there by mov 4(%esp),%eax; ret $12.  */
static bool
is_resolver_return (const Trace *trace, uint64_t pc)
{
  return (trace->word == 4
	  && ((peek (trace, pc) == 0x0424448b
	       && peek (trace, pc + 3) == 0x000cc204)
	      || (peek (trace, pc - 4) == 0x0424448b
		  && peek (trace, pc - 1) == 0x000cc204)));
}

static void
check (Trace *trace, const Frame *frame, bool activation)
{
  File *file = find_file (trace, frame->pc - !activation);
  if (file == NULL)
    return;
  bool in_program = strcmp (file->path, trace->program) == 0;
  GElf_Addr pc = frame->pc - file->bias;
  if (is_resolver_return (trace, frame->pc))
    return;
  Ebl_Frame_Rule rule;
  bool known = file->image.reader->frame_rule (&file->image.code, pc,
					       activation, &rule);
  trace->asked[in_program]++;
  trace->answered[in_program] += known;
  if (known ? is_right (trace, frame, &rule) : !in_program)
    return;
  printf ("%s %" PRIx64 "%s: ", file->path, pc, activation ? "" : " (return)");
  if (known)
    print_rule (&rule);
  puts (known ? " is wrong" : "unknown");
  trace->wrong += known;
}

static void
push_caller (Trace *trace, Frame frame, uint64_t pc, uint64_t sp)
{
  if (trace->depth == MAX_DEPTH)
    error (EXIT_FAILURE, 0, "too many calls");
  frame.pc = pc;
  frame.regs[trace->sp] = sp;
  trace->callers[trace->depth++] = frame;
}

/* Note what the step from BEFORE to NOW did to the callers.  */
static void
follow (Trace *trace, Frame before, const Frame *now, int signo)
{
  uint64_t sp = now->regs[trace->sp];
  uint64_t top = peek (trace, sp);
  if (signo != 0)
    {
      before.signal = true;
      push_caller (trace, before, before.pc, before.regs[trace->sp]);
      push_caller (trace, *now, top, sp + trace->word);
    }
  else if (sp + trace->word == before.regs[trace->sp] && top - before.pc < 16
	   && top > before.pc && now->pc != top)
    {
      before.pc = top;
      check (trace, &before, false);
      push_caller (trace, before, top, sp + trace->word);
    }
  else if (trace->depth > 0 && trace->callers[trace->depth - 1].pc == now->pc
	   && trace->callers[trace->depth - 1].regs[trace->sp] <= sp)
    trace->depth--;
}

/* Let the dynamic linker run freely, as it takes most of the steps.  */
static void
run_to_entry (Trace *trace)
{
  /* The auxiliary vector follows argc, argv[0] and two null pointers.  */
  Frame frame = current_frame (trace);
  uint64_t auxv = frame.regs[trace->sp] + 4 * trace->word;
  while (peek (trace, auxv) != AT_ENTRY)
    auxv += 2 * trace->word;
  uint64_t entry = peek (trace, auxv + trace->word);

  long code = ptrace (PTRACE_PEEKTEXT, trace->pid, entry, NULL);
  ptrace (PTRACE_POKETEXT, trace->pid, entry, 0xccL);
  ptrace (PTRACE_CONT, trace->pid, NULL, NULL);
  waitpid (trace->pid, NULL, 0);
  ptrace (PTRACE_POKETEXT, trace->pid, entry, code);
  ptrace (PTRACE_POKEUSER, trace->pid, offsetof (struct user, regs.rip),
	  entry);
}

static void
run (Trace *trace)
{
  trace->pid = fork ();
  if (trace->pid == 0)
    {
      if (ptrace (PTRACE_TRACEME, 0, NULL, NULL) != 0)
	error (77, errno, "cannot trace");
      execle (trace->program, trace->program, NULL, (char *[]){ NULL });
      error (EXIT_FAILURE, errno, "%s", trace->program);
    }

  Frame before = { 0 };
  int signo = 0;
  int status = 0;
  waitpid (trace->pid, &status, 0);
  if (WIFSTOPPED (status))
    run_to_entry (trace);
  while (WIFSTOPPED (status))
    {
      Frame now = current_frame (trace);
      follow (trace, before, &now, signo);
      check (trace, &now, true);
      before = now;
      signo = WSTOPSIG (status);
      if (signo == SIGTRAP || signo == SIGCHLD)
	signo = 0;
      ptrace (PTRACE_SINGLESTEP, trace->pid, NULL, (long) signo);
      waitpid (trace->pid, &status, 0);
    }
  if (status != 0)
    error (WEXITSTATUS (status) == 77 ? 77 : EXIT_FAILURE, 0, "%s failed",
	   trace->program);
}

int
main (int argc, char **argv)
{
  static Trace trace;
  if (argc != 4 || (trace.program = realpath (argv[3], NULL)) == NULL)
    error (EXIT_FAILURE, 0, "wrong arguments");
  run (&trace);
  bool good = trace.wrong == 0 && trace.asked[1] > 0;
  for (int i = 0; i < 2; i++)
    {
      printf ("%s: %" PRIu64 " of %" PRIu64 " known\n",
	      i ? "program" : "libraries", trace.answered[i], trace.asked[i]);
      good &= trace.answered[i] * 100
	      >= trace.asked[i] * strtoul (argv[2 - i], NULL, 10);
    }
  return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

#else

int
main (void)
{
  puts ("needs x86_64 Linux");
  return 77;
}

#endif
