/* Test that find_elf callbacks fail with -1, and not with an errno value.
   The program is linked with --wrap for the calls that it makes fail.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include <assert.h>
#include <errno.h>
#include <stdbool.h>
#include <sys/utsname.h>
#include ELFUTILS_HEADER (dwfl)

static bool no_memory, no_uname;

/* NOLINTBEGIN(bugprone-reserved-identifier) */

extern void *__real_malloc (size_t size);
extern char *__real_strdup (const char *string);
extern int __real_uname (struct utsname *name);

void *
__wrap_malloc (size_t size)
{
  errno = ENOMEM;
  return no_memory ? NULL : __real_malloc (size);
}

char *
__wrap_strdup (const char *string)
{
  errno = ENOMEM;
  return no_memory ? NULL : __real_strdup (string);
}

int
__wrap_uname (struct utsname *name)
{
  errno = ENOSYS;
  return no_uname ? -1 : __real_uname (name);
}

/* NOLINTEND(bugprone-reserved-identifier) */

int
main (void)
{
  static const Dwfl_Callbacks callbacks;
  Dwfl *dwfl = dwfl_begin (&callbacks);
  Dwfl_Module *mod = dwfl_report_module (dwfl, "module", 0x1000, 0x2000);
  assert (mod != NULL);

  char *path = NULL;
  Elf *elf = NULL;
  no_memory = true;
  int fd
      = dwfl_linux_proc_find_elf (mod, NULL, "/proc/self/exe", 0, &path, &elf);
  assert (fd == -1 && errno == ENOMEM);

  no_uname = true;
  fd = dwfl_linux_kernel_find_elf (mod, NULL, "module", 0, &path, &elf);
  assert (fd == -1 && errno == ENOSYS);

  no_uname = false;
  fd = dwfl_linux_kernel_find_elf (mod, NULL, "module", 0, &path, &elf);
  assert (fd == -1 && errno == ENOMEM);
  assert (path == NULL && elf == NULL);

  no_memory = false;
  dwfl_end (dwfl);
  return 0;
}
