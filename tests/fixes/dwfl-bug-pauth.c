/* Test aarch64's frame-pointer step on signed return addresses.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <assert.h>
#include <endian.h>
#include ELFUTILS_HEADER (dwfl)

#define PAUTH_MASK 0x007f000000000000
#define SIGNED(address) (0x002a000000000000 | (address))
#define STACK 0x8000

/* Two frame records, each a frame pointer and a return address.  */
static const Dwarf_Word stack[] = { STACK + 16, SIGNED (0x3000), 0, 0 };

static pid_t
next_thread (Dwfl *dwfl __attribute__ ((unused)),
	     void *arg __attribute__ ((unused)),
	     void **thread_argp __attribute__ ((unused)))
{
  return 1;
}

static bool
memory_read (Dwfl *dwfl __attribute__ ((unused)), Dwarf_Addr addr,
	     Dwarf_Word *result, void *arg __attribute__ ((unused)))
{
  if (addr - STACK >= sizeof stack)
    return false;
  *result = stack[(addr - STACK) / sizeof stack[0]];
  return true;
}

static bool
set_registers (Dwfl_Thread *thread, void *arg __attribute__ ((unused)))
{
  const Dwarf_Word mask = PAUTH_MASK;
  const Dwarf_Word fp_lr_sp[] = { STACK, SIGNED (0x2000), STACK };
  dwfl_thread_state_register_pc (thread, 0x1000);
  return (dwfl_thread_state_registers (thread, -2, 1, &mask)
	  && dwfl_thread_state_registers (thread, 29, 3, fp_lr_sp));
}

static int
check_frame (Dwfl_Frame *frame, void *arg)
{
  unsigned int *frames = arg;
  Dwarf_Addr pc = 0;
  dwfl_frame_pc (frame, &pc, NULL);
  ++*frames;
  assert (pc == *frames * 0x1000);
  return DWARF_CB_OK;
}

int
main (void)
{
  static const Dwfl_Callbacks callbacks;
  static const Dwfl_Thread_Callbacks thread_callbacks
      = { .next_thread = next_thread,
	  .memory_read = memory_read,
	  .set_initial_registers = set_registers };
  Elf64_Ehdr ehdr = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3,
				   ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
		      .e_machine = htole16 (EM_AARCH64) };

  Dwfl *dwfl = dwfl_begin (&callbacks);
  Elf *elf = elf_memory ((char *) &ehdr, sizeof ehdr);
  bool attached = dwfl_attach_state (dwfl, elf, 1, &thread_callbacks, NULL);
  assert (attached);
  unsigned int frames = 0;
  dwfl_getthread_frames (dwfl, 1, check_frame, &frames);
  assert (frames == 3);
  dwfl_end (dwfl);
  elf_end (elf);
  return 0;
}
