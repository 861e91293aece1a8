/* The running kernel's vDSO for 32-bit x86 processes.
   SPDX-License-Identifier: GPL-3.0-or-later  */

/* It is in no file, and only a 32-bit process has it.  So we make one, whose
   whole program writes its vDSO to standard output.  */

#include <config.h>
#include <elf.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <system.h>
#include "vdso32.h"

#if (defined __x86_64__ || defined __i386__) && defined MFD_CLOEXEC

# define LOAD_ADDRESS 0x08048000
# define MAX_SIZE ((size_t) 1024 * 1024)

/* With one argument and no environment, the auxiliary vector starts four
   words up the stack.  The first instruction gets the size patched in.  */
static const unsigned char code[] = {
  0xbd, 0,    0,    0,	  0, /* mov $SIZE, %ebp  */
  0x8d, 0x74, 0x24, 0x10,    /* lea 16(%esp), %esi  */
  0xad, 0x92, 0xad,	     /* 1: lodsl; xchg %eax, %edx; lodsl  */
  0x85, 0xd2, 0x74, 0x10,    /* test %edx, %edx; jz 2f  */
  0x83, 0xfa, 33,	     /* cmp $AT_SYSINFO_EHDR, %edx  */
  0x75, 0xf4,		     /* jne 1b  */
  0x91, 0x89, 0xea,	     /* xchg %eax, %ecx; mov %ebp, %edx  */
  0x6a, 1,    0x5b,	     /* push $1; pop %ebx  */
  0x6a, 4,    0x58,	     /* push $SYS_write; pop %eax  */
  0xcd, 0x80,		     /* int $0x80  */
  0x31, 0xdb,		     /* 2: xor %ebx, %ebx  */
  0x6a, 1,    0x58,	     /* push $SYS_exit; pop %eax  */
  0xcd, 0x80,		     /* int $0x80  */
};

struct program
{
  Elf32_Ehdr header;
  Elf32_Phdr segment;
  unsigned char code[sizeof code];
};

static bool
write_program (int fd, uint32_t size)
{
  struct program program = {
    .header = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32,
			     ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_EXEC,
		.e_machine = EM_386,
		.e_version = EV_CURRENT,
		.e_entry = LOAD_ADDRESS + offsetof (struct program, code),
		.e_phoff = offsetof (struct program, segment),
		.e_ehsize = sizeof (Elf32_Ehdr),
		.e_phentsize = sizeof (Elf32_Phdr),
		.e_phnum = 1 },
    .segment = { .p_type = PT_LOAD,
		 .p_vaddr = LOAD_ADDRESS,
		 .p_filesz = sizeof program,
		 .p_memsz = sizeof program,
		 .p_flags = PF_R | PF_X },
  };
  memcpy (program.code, code, sizeof code);
  memcpy (program.code + 1, &size, sizeof size);
  return write_retry (fd, &program, sizeof program) == sizeof program;
}

static void
run_program (int program, int output)
{
  pid_t child = fork ();
  if (child == 0)
    {
      char name[] = "vdso32";
      char *arguments[] = { name, NULL };
      if (dup2 (output, STDOUT_FILENO) >= 0)
	fexecve (program, arguments, arguments + 1);
      _exit (1);
    }
  if (child > 0)
    TEMP_FAILURE_RETRY (waitpid (child, NULL, 0));
}

int
vdso32_open (size_t size)
{
  int image = size > MAX_SIZE ? -1 : memfd_create ("vdso32", MFD_CLOEXEC);
  if (image < 0)
    return -1;
  int program = memfd_create ("vdso32", MFD_CLOEXEC);
  if (program >= 0)
    {
      if (write_program (program, size))
	run_program (program, image);
      close (program);
    }

  struct stat status;
  if (fstat (image, &status) == 0 && status.st_size == (off_t) size)
    return image;
  close (image);
  return -1;
}

#else

int
vdso32_open (size_t size __attribute__ ((unused)))
{
  return -1;
}

#endif
