/* Each kind of frame that C can make.  The first argument picks one.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "burn.h"
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#ifdef __GLIBC__
# include <ucontext.h>
#endif

static FUNCTION void
leaf (void)
{
  SPIN ();
}

static FUNCTION void
middle (void)
{
  PAD (72);
  BURN leaf ();
}

static FUNCTION void
realigned (void)
{
  char aligned[64] __attribute__ ((aligned (64)));
  char variable[getpid () % 8 + 1];
  __asm__ volatile("" : : "r"(aligned), "r"(variable) : "memory");
  middle ();
  KEEP ();
}

static FUNCTION __attribute__ ((noreturn)) void
never_returns (void)
{
  middle ();
  exit (0);
}

/* Its return address is the first byte of whatever follows it.  */
static FUNCTION void
ends_in_call (void)
{
  PAD (200);
  never_returns ();
}

static FUNCTION void
handler (int signo __attribute__ ((unused)))
{
  middle ();
  KEEP ();
}

static FUNCTION void
interrupted (int flags)
{
  static char other_stack[1 << 16];
  const stack_t stack
      = { .ss_sp = other_stack, .ss_size = sizeof other_stack };
  const struct sigaction action = { .sa_handler = handler, .sa_flags = flags };
  MUST (sigaltstack (&stack, NULL) == 0
	&& sigaction (SIGUSR1, &action, NULL) == 0);
  MUST (raise (SIGUSR1) == 0);
}

static FUNCTION void *
thread (void *arg)
{
  middle ();
  KEEP ();
  return arg;
}

#ifdef __GLIBC__
static FUNCTION void
coroutine (void)
{
  middle ();
  KEEP ();
}

static void
start_coroutine (void)
{
  static char stack[1 << 16];
  static ucontext_t ours, theirs;
  MUST (getcontext (&theirs) == 0);
  theirs.uc_stack
      = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack - 8192 };
  theirs.uc_link = &ours;
  /* What lies above its stack must not be taken for callers.  */
  for (size_t at = 0; at < sizeof stack; at += sizeof (void *))
    memcpy (stack + at, &(void *){ __builtin_return_address (0) },
	    sizeof (void *));
  makecontext (&theirs, coroutine, 0);
  MUST (swapcontext (&ours, &theirs) == 0);
}
#endif

static FUNCTION void
huge (void)
{
  PAD (70000);
  middle ();
  KEEP ();
}

static FUNCTION void
down (int depth)
{
  if (depth > 1)
    down (depth - 1);
  else
    middle ();
  KEEP ();
}

/* This has pages to itself, so that the file stays mapped on both sides.  */
#define PAGE 4096
#define HUGE_PAGE (2 << 20)
static FUNCTION __attribute__ ((aligned (PAGE), section ("moved_text"))) void
moved (void)
{
  PAD (200);
  middle ();
  __asm__ volatile(".subsection 1; .skip (2 << 20) + 4096; .subsection 0" ::
		       : "memory");
}

static void
move_text (void)
{
  static char copy[PAGE];
  void *page = (void *) (uintptr_t) moved;
  memcpy (copy, page, PAGE);
  MUST (mmap (page, HUGE_PAGE, PROT_READ | PROT_WRITE,
	      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0)
	== page);
  memcpy (page, copy, PAGE);
  MUST (mprotect (page, HUGE_PAGE, PROT_READ | PROT_EXEC) == 0);
  moved ();
}

#ifdef __x86_64__
/* Generated code with a frame pointer, written through a second view.  */
static FUNCTION void
two_views (void)
{
  static const unsigned char code[]
      = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
  int fd = memfd_create ("code", 0);
  MUST (write (fd, code, sizeof code) == sizeof code);
  void (*call) (void (*) (void))
      = mmap (NULL, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 0);
  call (middle);
  KEEP ();
}
#endif

/* Start-up and exit run in PLTs and in functions named after the vDSO too.  So
   the program is run as "start-NAME", and is NAME only during STATEMENT.  */
#define UNDER_TEST(statement)                                                 \
 prctl (PR_SET_NAME, program_invocation_short_name + strlen ("start-"));      \
 statement;                                                                   \
 prctl (PR_SET_NAME, "exit");                                                 \
 KEEP ()

static FUNCTION void
clock_reader (void)
{
  struct timespec now;
  UNDER_TEST (BURN for (int i = 0; i < 5000; i++)
		  clock_gettime (CLOCK_MONOTONIC, &now));
}

/* Most samples of this fall in a prologue, an epilogue or a PLT.  */
static FUNCTION void
tiny_calls (void)
{
  static const char *volatile text = "";
  UNDER_TEST (BURN for (int i = 0; i < 50000; i++) MUST (strlen (text) != 7));
}

int
main (int argc, char **argv)
{
  MUST (argc == 2);
  pthread_t id;
#define WHEN(name) if (strcmp (argv[1], name) == 0)
  WHEN ("plain") middle ();
  WHEN ("realigned") realigned ();
  WHEN ("noreturn") ends_in_call ();
  WHEN ("signal") interrupted (0);
  WHEN ("siginfo") interrupted (SA_SIGINFO);
  WHEN ("altstack") interrupted (SA_ONSTACK);
  WHEN ("thread")
  MUST (pthread_create (&id, NULL, thread, NULL) == 0
	&& pthread_join (id, NULL) == 0);
#ifdef __GLIBC__
  WHEN ("coroutine") start_coroutine ();
#endif
  WHEN ("huge") huge ();
  WHEN ("moved") move_text ();
#ifdef __x86_64__
  WHEN ("views") two_views ();
#endif
  WHEN ("deep") down (200);
  WHEN ("vdso") clock_reader ();
  WHEN ("plt") tiny_calls ();
  KEEP ();
  return 0;
}
