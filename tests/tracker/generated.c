/* Generated code: what is reported of it, its lifetime, and the finder.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "check.h"

#define PID 100
#define CHILD 101
#define CODE 0x10000
#define ROOT 0x10800 /* A call at the base of every stack.  */
#define STACK 0x70000
#define JUNK 0x12345678

/* sub $24,%rsp; call *%rdi; add $24,%rsp; ret */
static const char plain[] = "\x48\x83\xec\x18\xff\xd7\x48\x83\xc4\x18\xc3";
/* push %rbp; mov %rsp,%rbp; push %rax; call *%rdi; leave; ret $8, with a
   callee that removes its argument.  */
static const char framed[] = "\x55\x48\x89\xe5\x50\xff\xd7\xc9\xc2\x08\x00";
/* push %rbp; sub $16,%rsp; call *%rdi; and no way out.  */
static const char endless[] = "\x55\x48\x83\xec\x10\xff\xd7\xeb\xfc\x90\x90";
/* The CFA is sp + 48 in the 16 bytes at CODE, if this is at CODE + 16.  */
static const char table[]
    = "\x14\0\0\0\0\0\0\0\1zR\0\1\x78\x10\1\x1b\x0c\7\x08\x90\1\0\0"
      "\x10\0\0\0\x1c\0\0\0\xd0\xff\xff\xff\x10\0\0\0\0\x0e\x30";

#define SIZE (sizeof plain - 1)

static Dwfl_Process_Tracker *tracker;

static Dwfl_Code
code_of (const char *bytes)
{
  return (Dwfl_Code){ .size = sizeof (Dwfl_Code),
		      .start = CODE,
		      .end = CODE + SIZE,
		      .name = "function",
		      .bytes = bytes };
}

static Dwfl *
new_process (void)
{
  Dwfl_Mapping mapping = { .size = sizeof mapping,
			   .flags = DWFL_MAPPING_EXEC,
			   .start = CODE,
			   .end = CODE + 4096 };
  Dwfl_Code root = { .size = sizeof root,
		     .start = ROOT,
		     .end = ROOT + 2,
		     .bytes = "\xff\xd7",
		     .frame = DWFL_CODE_OUTERMOST };
  CHECK (dwfl_process_tracker_report_exec (tracker, PID) == 0);
  CHECK (dwfl_process_tracker_report_mmap (tracker, PID, &mapping) == 0);
  Dwfl *dwfl = dwfl_of (tracker, PID);
  CHECK (dwfl_report_code (dwfl, &root) == 0);
  return dwfl;
}

/* Return whether a sample at OFFSET in the code comes out whole, with its
   caller's sp at word CALLER_SP, if the return address is word RETURN_AT of
   its stack and the frame pointer at word FP.  The word below that is an sp.
 */
static bool
unwinds (Dwfl *dwfl, int offset, size_t return_at, size_t fp, size_t caller_sp)
{
  uint64_t stack[16];
  for (size_t i = 0; i < 16; i++)
    stack[i] = htole64 (i == return_at ? ROOT + 2
			: i + 1 == fp  ? STACK + 8 * caller_sp
				       : JUNK);
  Dwarf_Word regs[] = { STACK + 8 * fp, STACK, CODE + offset };
  Dwfl_Perf_Sample sample = { sizeof sample, 0,	    0, stack, sizeof stack,
			      regs,	     0x1c0, 3, 2,     EM_X86_64 };
  sample.pid = sample.tid = dwfl == dwfl_of (tracker, PID) ? PID : CHILD;
  Dwarf_Addr pcs[4];
  Dwfl_Frame_Detail details[4];
  ssize_t depth = dwfl_perf_sample_getpcs (dwfl, &sample, pcs, details, 4);
  CHECK (depth == 1 || (depth == 2 && pcs[1] == ROOT + 2));
  return (dwfl_perf_sample_stop_reason (dwfl) == DWFL_STOP_COMPLETE
	  && details[1].sp == STACK + 8 * caller_sp);
}

/* The frame pointer is of no use.  */
static bool
returns_from (Dwfl *dwfl, int offset, size_t word)
{
  return unwinds (dwfl, offset, word, 14, word + 1);
}

static void
test_frames (void)
{
  Dwfl *dwfl = new_process ();
  CHECK (!returns_from (dwfl, 4, 3));

  Dwfl_Code code = code_of (plain);
  CHECK (dwfl_report_code (dwfl, &code) == 0);
  CHECK (returns_from (dwfl, 0, 0) && returns_from (dwfl, 4, 3));
  CHECK (returns_from (dwfl, 6, 3) && returns_from (dwfl, 10, 0));

  code = code_of (framed);
  CHECK (dwfl_report_code (dwfl, &code) == 0);
  CHECK (returns_from (dwfl, 0, 0) && returns_from (dwfl, 1, 1));
  CHECK (unwinds (dwfl, 5, 2, 1, 3) && returns_from (dwfl, 8, 0));

  code = code_of (endless);
  CHECK (dwfl_report_code (dwfl, &code) == 0);
  CHECK (!returns_from (dwfl, 7, 3));
  code.frame = DWFL_CODE_FIXED;
  code.frame_size = 32;
  CHECK (dwfl_report_code (dwfl, &code) == 0);
  CHECK (returns_from (dwfl, 7, 3) && returns_from (dwfl, 0, 0));
  CHECK (returns_from (dwfl, 1, 1));

  code.eh_frame = table;
  code.eh_frame_size = sizeof table;
  code.eh_frame_address = CODE + 16;
  CHECK (dwfl_report_code (dwfl, &code) == 0);
  CHECK (returns_from (dwfl, 7, 5));

  code = code_of (NULL);
  code.frame = DWFL_CODE_POINTER;
  code.saved_sp = -8;
  CHECK (dwfl_report_code (dwfl, &code) == 0);
  CHECK (unwinds (dwfl, 5, 5, 4, 9));
  code.frame = DWFL_CODE_OPAQUE;
  CHECK (dwfl_report_code (dwfl, &code) == 0);
  CHECK (!unwinds (dwfl, 5, 5, 4, 6));
}

static bool
is_known (Dwfl *dwfl)
{
  Dwfl_Code info = { .size = sizeof info };
  int result = dwfl_code_info (dwfl, CODE + 4, &info);
  CHECK (result == 1
	 || (result == 0 && strcmp (info.name, "function") == 0
	     && info.start == CODE && info.end == CODE + SIZE));
  return result == 0;
}

static void
test_lifetime (void)
{
  Dwfl *dwfl = new_process ();
  Dwfl_Code code = code_of (plain);
  CHECK (dwfl_report_code (dwfl, &code) == 0 && is_known (dwfl));
  CHECK (dwfl_process_tracker_report_fork (tracker, PID, CHILD, CHILD) == 0);
  CHECK (dwfl_forget_code (dwfl, CODE + SIZE, CODE + 100) == 0
	 && is_known (dwfl));
  CHECK (dwfl_forget_code (dwfl, CODE + SIZE - 1, CODE + 100) == 0
	 && !is_known (dwfl));
  CHECK (returns_from (dwfl_of (tracker, CHILD), 4, 3));

  Dwfl_Code other
      = { .size = sizeof other, .start = CODE - 8, .end = CODE + 1 };
  CHECK (dwfl_report_code (dwfl, &code) == 0);
  CHECK (dwfl_report_code (dwfl, &other) == 0 && !is_known (dwfl));
  CHECK (dwfl_report_code (dwfl, &code) == 0);
  CHECK (dwfl_process_tracker_report_munmap (tracker, PID, CODE, CODE + 16)
	 == 0);
  CHECK (!is_known (dwfl));

  /* It needs no mapping.  */
  CHECK (dwfl_report_code (dwfl, &code) == 0 && returns_from (dwfl, 4, 3));
  CHECK (dwfl_process_tracker_report_exec (tracker, PID) == 0
	 && !is_known (dwfl));

  other.end = other.start;
  CHECK (dwfl_report_code (dwfl, &other) == -1);
  code.eh_frame_size = 8;
  CHECK (dwfl_report_code (dwfl, &code) == -1);
  Dwfl *untracked = dwfl_begin (&stock_callbacks);
  CHECK (dwfl_forget_code (untracked, 0, 1) == -1
	 && dwfl_recheck_code (NULL) == -1);
  dwfl_end (untracked);
}

static const char *memory;
static int questions;

static void
find (Dwfl *dwfl, Dwarf_Addr address, const Dwfl_Code *known, void *arg)
{
  CHECK (arg == &questions);
  Dwfl_Code code = code_of (memory);
  if (address - CODE >= SIZE)
    return;
  questions++;
  if (known == NULL || memcmp (known->bytes, memory, SIZE) != 0)
    CHECK (dwfl_report_code (dwfl, &code) == 0);
}

static void
test_finder (void)
{
  CHECK (dwfl_process_tracker_set_code_finder (tracker, find, &questions)
	 == 0);
  Dwfl *dwfl = new_process ();
  memory = plain;
  CHECK (returns_from (dwfl, 4, 3) && questions == 1);
  CHECK (returns_from (dwfl, 4, 3) && is_known (dwfl) && questions == 1);

  /* A new address makes it look again, and so does a recheck.  */
  memory = framed;
  CHECK (returns_from (dwfl, 1, 1) && returns_from (dwfl, 0, 0));
  CHECK (unwinds (dwfl, 4, 1, 0, 2));
  memory = plain;
  CHECK (dwfl_recheck_code (dwfl) == 0 && returns_from (dwfl, 4, 3));

  CHECK (dwfl_process_tracker_report_fork (tracker, PID, CHILD, CHILD) == 0);
  CHECK (dwfl_process_tracker_set_code_finder (tracker, NULL, NULL) == 0);
  CHECK (is_known (dwfl) && !is_known (dwfl_of (tracker, CHILD)));
}

int
main (void)
{
  tracker = new_tracker (DWFL_TRACKER_REPLAY);
  test_frames ();
  test_lifetime ();
  test_finder ();
  dwfl_process_tracker_end (tracker);
  return 0;
}
