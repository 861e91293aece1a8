/* Load libdw, fill its cache, and unload it, twice.  Nothing of it may be left
   to be run at a fork or at the end of a thread.
   SPDX-License-Identifier: GPL-3.0-or-later

   usage: unload FILE, where FILE is a small_library of subr.sh.  */

#include <config.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <system.h>
#include ELFUTILS_HEADER (dwfl)

#define SONAME "libdw.so.1"
#define QUESTIONS 300
#define CALL(name) ((__typeof__ (name) *) dlsym (libdw, #name))

static void *libdw;
static GElf_Addr address;

static void
require (bool ok, const char *what)
{
  if (!ok)
    error_exit (0, "failed: %s", what);
}

static pid_t
next_thread (Dwfl *dwfl __attribute__ ((unused)), void *arg, void **thread_arg)
{
  bool first = *thread_arg == NULL;
  *thread_arg = arg;
  return first;
}

static bool
set_registers (Dwfl_Thread *thread, void *arg __attribute__ ((unused)))
{
  CALL (dwfl_thread_state_register_pc) (thread, address);
  return true;
}

static int
count_frame (Dwfl_Frame *frame __attribute__ ((unused)), void *count)
{
  ++*(int *) count;
  return DWARF_CB_OK;
}

static void
ask (const char *path)
{
  static const Dwfl_Thread_Callbacks thread_callbacks
      = { .next_thread = next_thread, .set_initial_registers = set_registers };
  const Dwfl_Callbacks callbacks
      = { .find_debuginfo = CALL (dwfl_standard_find_debuginfo) };
  Dwfl *dwfl = CALL (dwfl_begin) (&callbacks);
  Dwfl_Module *mod = CALL (dwfl_report_elf) (dwfl, path, path, -1, 0, true);
  require (mod != NULL && CALL (dwfl_report_end) (dwfl, NULL, NULL) == 0
	       && CALL (dwfl_attach_state) (dwfl, NULL, 1, &thread_callbacks,
					    &libdw),
	   "attaching");

  int frames = 0, names = 0, lines = 0;
  for (int i = 1; i <= QUESTIONS; i++)
    {
      GElf_Sym sym;
      CALL (dwfl_module_getsym_info)
      (mod, i, &sym, &address, NULL, NULL, NULL);
      names += CALL (dwfl_module_addrname) (mod, address) != NULL;
      lines += CALL (dwfl_module_getsrc) (mod, address) != NULL;
      CALL (dwfl_getthread_frames) (dwfl, 1, count_frame, &frames);
    }
  require (frames == QUESTIONS && MIN (names, lines) > QUESTIONS / 2,
	   "asking");
  CALL (dwfl_end) (dwfl);
}

static void *
use_libdw (void *path)
{
  libdw = dlopen (SONAME, RTLD_NOW);
  require (libdw != NULL, "dlopen");
  ask (path);
  ask (path);
  require (dlclose (libdw) == 0
	       && dlopen (SONAME, RTLD_NOW | RTLD_NOLOAD) == NULL,
	   "dlclose");
  return NULL;
}

int
main (int argc, char **argv)
{
  pthread_t thread;
  require (argc == 2 && pthread_create (&thread, NULL, use_libdw, argv[1]) == 0
	       && pthread_join (thread, NULL) == 0,
	   "a thread");
  use_libdw (argv[1]);

  int status;
  if (fork () == 0)
    return 0;
  require (wait (&status) > 0 && status == 0, "a child");
  return 0;
}
