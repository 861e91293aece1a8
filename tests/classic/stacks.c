/* Print stacks, and ask for those of a core or a live process.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "ask.h"
#include <fcntl.h>

/* Above the highest number of a register that any machine unwinds, but for
   PowerPC's vector registers.  */
#define REGISTERS 128
#define MAX_FRAMES 256
#define WALKS (3 * WALK_STYLES)

struct walk
{
  unsigned style;
  size_t frames;
  size_t max_frames;
  void (*at_frame) (size_t);
};

/* Each register is NUMBER=VALUE, or NUMBER=? if unknown.  An error is printed
   where it is not that of the last register that had one.  */
static void
print_registers (Dwfl_Frame *frame)
{
  int last_error = 0;
  for (unsigned number = 0; number < REGISTERS; number++)
    {
      Dwarf_Word value;
      int result = dwfl_frame_reg (frame, number, &value);
      if (result == 0)
	{
	  say (" %u=%" PRIx64, number, value);
	  continue;
	}
      if (result == 1)
	say (" %u=?", number);
      int code = dwfl_errno ();
      if (code != last_error)
	say (" (%d:%s)", result, dwfl_errmsg (code));
      last_error = code;
    }
}

static int
print_frame (Dwfl_Frame *frame, void *arg)
{
  struct walk *walk = arg;
  Dwarf_Addr pc, low = 0;
  REQUIRE (dwfl_frame_pc (frame, &pc, NULL));
  Dwarf_Addr call = pc - (walk->frames > 0);
  Dwfl_Module *mod
      = dwfl_addrmodule (dwfl_thread_dwfl (dwfl_frame_thread (frame)), call);
  const char *name
      = dwfl_module_info (mod, NULL, &low, NULL, NULL, NULL, NULL, NULL);
  say ("frame %zu %" PRIx64 " %s %s+%" PRIx64, walk->frames, pc,
       dwfl_unwound_source_str (dwfl_frame_unwound_source (frame)),
       name ?: "-", pc - low);
  if ((walk->style & WALK_REGISTERS) != 0
      || ((walk->style & WALK_LATE_REGISTERS) != 0 && walk->frames >= 2))
    print_registers (frame);
  say ("\n");

  if (walk->at_frame != NULL)
    walk->at_frame (walk->frames);
  if ((walk->style & WALK_ACTIVATION) != 0)
    {
      bool activation;
      REQUIRE (dwfl_frame_pc (frame, &pc, &activation));
      say ("activation %d\n", activation);
    }
  if ((walk->style & WALK_NAMES) != 0 && mod != NULL)
    print_addrinfo (mod, call);
  return ++walk->frames < walk->max_frames ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static void
print_result (int result)
{
  say ("result %d %s\n", result, result < 0 ? dwfl_errmsg (-1) : "");
}

void
print_stack (Dwfl *dwfl, pid_t tid, unsigned style, size_t max_frames,
	     void (*at_frame) (size_t))
{
  struct walk walk = { style, 0, max_frames, at_frame };
  dwfl_errno ();
  print_result (dwfl_getthread_frames (dwfl, tid, print_frame, &walk));
}

static int
print_thread (Dwfl_Thread *thread, void *style)
{
  struct walk walk
      = { .style = *(unsigned *) style, .max_frames = MAX_FRAMES };
  say ("thread %d\n", (int) dwfl_thread_tid (thread));
  dwfl_errno ();
  print_result (dwfl_thread_getframes (thread, print_frame, &walk));
  return DWARF_CB_OK;
}

static int
print_module (Dwfl_Module *mod, void **userdata __attribute__ ((unused)),
	      const char *name, Dwarf_Addr low,
	      void *arg __attribute__ ((unused)))
{
  Dwarf_Addr high, bias, symbol_bias;
  const char *file, *debug_file;
  dwfl_module_info (mod, NULL, NULL, &high, &bias, &symbol_bias, &file,
		    &debug_file);
  say ("module %s %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %s %s\n",
       name, low, high, bias, symbol_bias, file ?: "-", debug_file ?: "-");
  return DWARF_CB_OK;
}

/* In the end the modules show which of their files have been loaded.  */
static void
ask_threads (Dwfl *dwfl, int round)
{
  for (unsigned i = 0; i < WALKS; i++)
    {
      unsigned style = (i + round) % WALK_STYLES;
      if (style == WALK_ACTIVATION)
	style |= WALK_NAMES;
      print_result (dwfl_getthreads (dwfl, print_thread, &style));
    }
  print_stack (dwfl, dwfl_pid (dwfl), WALK_REGISTERS, 3, NULL);
  print_stack (dwfl, INT32_MAX, 0, 1, NULL);
  REQUIRE (dwfl_getmodules (dwfl, print_module, NULL, 0) == 0);
  dwfl_end (dwfl);
}

void
ask_core (const char *core, const char *program)
{
  for (int round = 0; round < 2; round++)
    {
      Dwfl *dwfl = begin_dwfl (true);
      int fd = open (core, O_RDONLY);
      Elf *elf = elf_begin (fd, round ? ELF_C_READ : ELF_C_READ_MMAP, NULL);
      REQUIRE (dwfl_core_file_report (dwfl, elf, program) > 0
	       && dwfl_report_end (dwfl, NULL, NULL) == 0
	       && dwfl_core_file_attach (dwfl, elf) >= 0);
      ask_threads (dwfl, round);
      elf_end (elf);
      close (fd);
    }
}

void
ask_process (pid_t pid)
{
  for (int round = 0; round < 2; round++)
    {
      Dwfl *dwfl = begin_dwfl (false);
      REQUIRE (dwfl_linux_proc_report (dwfl, pid) == 0
	       && dwfl_report_end (dwfl, NULL, NULL) == 0
	       && dwfl_linux_proc_attach (dwfl, pid, false) == 0);
      ask_threads (dwfl, round);
    }
}
