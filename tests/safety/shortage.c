/* Fail each allocation in turn, and run short of descriptors in each call.
   A call may then fail, but must work when it is made again.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "chain.h"
#include <sys/resource.h>
#include "allocator.h"

static const struct chain *chain;

/* The call that this counts down to has only SPARE descriptors to open.  */
static size_t calls_left;
static int spare;
static bool starved;

static void
limit_descriptors (bool limited)
{
  struct rlimit limit;
  CHECK (getrlimit (RLIMIT_NOFILE, &limit) == 0);
  limit.rlim_cur = limit.rlim_max;
  if (limited)
    {
      int lowest = dup (STDERR_FILENO);
      CHECK (lowest >= 0 && close (lowest) == 0);
      limit.rlim_cur = lowest + spare;
    }
  CHECK (setrlimit (RLIMIT_NOFILE, &limit) == 0);
  starved = limited;
}

static void
before_call (void)
{
  dwfl_errno ();
  if (calls_left > 0 && --calls_left == 0)
    limit_descriptors (true);
}

static size_t refusals;

/* Return whether to make the call again.  */
static bool
after_call (enum outcome outcome, int line)
{
  if (outcome == WRONG || (outcome == ABSENT && !allocator.failed && !starved))
    check_failed (__FILE__, line, "a right result, or an error for a cause");
  if (starved)
    limit_descriptors (false);
  allocator.failed = false;
  refusals += outcome == ABSENT;
  return outcome == ABSENT;
}

#define EXPECT(outcome)                                                       \
 do                                                                           \
  before_call ();                                                             \
 while (after_call ((outcome), __LINE__))

#define CALL(success)                                                         \
 EXPECT ((success) ? RIGHT : dwfl_errno () != 0 ? ABSENT : WRONG)

static int
check_frame (Dwfl_Frame *frame, void *arg)
{
  size_t *n = arg;
  Dwarf_Addr pc;
  Dwarf_Word value;
  CHECK (dwfl_frame_pc (frame, &pc, NULL) && pc == chain->pcs[(*n)++]);
  return dwfl_frame_reg (frame, 3, &value) < 0 ? DWARF_CB_ABORT : DWARF_CB_OK;
}

static bool
get_frames (Dwfl *dwfl, pid_t pid)
{
  const Dwfl_Perf_Sample *s = &chain->sample;
  size_t n = 0;
  return (dwfl_perf_sample_getframes (dwfl, NULL, pid, pid, s->stack,
				      s->stack_size, s->regs, s->n_regs,
				      s->regs_mask, s->abi, check_frame, &n)
	  == 0);
}

static void
use (Dwfl *dwfl, pid_t pid)
{
  CALL (get_frames (dwfl, pid));
  EXPECT (chain_frames (chain, dwfl));
  for (size_t n = 0; n <= chain->count; n++)
    if (n == chain->count || chain->in_link[n])
      EXPECT (chain_name (chain, dwfl, n));
}

static void
by_events (void)
{
  const pid_t pid = UNUSED_PID;
  const Dwfl_Tracker_Options options
      = { .size = sizeof options, .sysroot = "root", .search_path = "a:b" };
  Dwfl_Process_Tracker *tracker;
  CALL ((tracker = dwfl_process_tracker_begin (&chain_callbacks)) != NULL);
  CALL (dwfl_process_tracker_configure (tracker, &options) == 0);
  CALL (dwfl_perf_sample_preferred_regs_mask (EM_386) == 0x1ff);
  CALL (dwfl_process_tracker_report_exec (tracker, pid) == 0);
  for (size_t i = 0; i < chain->nmappings; i++)
    CALL (dwfl_process_tracker_report_mmap (tracker, pid, &chain->mappings[i])
	  == 0);

  const Dwfl_Mapping missing = library_mapping ("/missing", 0);
  CALL (dwfl_process_tracker_report_fork (tracker, pid, pid + 1, pid + 1)
	== 0);
  CALL (dwfl_process_tracker_report_fork (tracker, pid, pid, pid + 2) == 0);
  CALL (dwfl_process_tracker_report_mmap (tracker, pid + 1, &missing) == 0);
  CALL (dwfl_process_tracker_report_munmap (tracker, pid + 1,
					    missing.start + 1, missing.end - 1)
	== 0);
  use (dwfl_of (tracker, pid + 1), pid + 1);
  CALL (dwfl_process_tracker_report_exit (tracker, pid + 1, 0) == 0);
  CALL (dwfl_process_tracker_report_proc (tracker, getpid ()) == 0);
  EXPECT (chain_frames (chain, dwfl_of (tracker, getpid ())));
  dwfl_process_tracker_end (tracker);
}

/* Return a Dwfl of the chain, with a tracker of its own in *TRACKER.  */
static Dwfl *
load_chain (Dwfl_Process_Tracker **tracker)
{
  CALL ((*tracker = dwfl_process_tracker_begin (&chain_callbacks)) != NULL);
  for (size_t i = 0; i < chain->nmappings; i++)
    CALL (dwfl_process_tracker_report_mmap (*tracker, UNUSED_PID,
					    &chain->mappings[i])
	  == 0);
  return dwfl_of (*tracker, UNUSED_PID);
}

static void
inlines (void)
{
  Dwfl_Process_Tracker *tracker;
  Dwfl *dwfl = load_chain (&tracker);
  for (size_t n = 0; n < chain->count; n++)
    if (chain->in_link[n])
      EXPECT (chain_inlines (chain, dwfl, n, WRONG));
  dwfl_process_tracker_end (tracker);
}

/* The chain's stack, from a sample that ends within it.  */
struct cut_stack
{
  Dwfl_Perf_Sample sample;
  ssize_t depth;
  Dwarf_Addr pcs[MAX_CHAIN_FRAMES];
  Dwfl_Frame_Detail details[MAX_CHAIN_FRAMES];
};

static bool
starts_as_chain (const struct cut_stack *cut, size_t count)
{
  for (size_t n = 0; n < count; n++)
    if (cut->pcs[n] != chain->pcs[n]
	|| cut->details[n].sp != chain->details[n].sp)
      return false;
  return true;
}

static enum outcome
extend (Dwfl *dwfl, struct cut_stack *cut)
{
  static char later[1 << 20];
  size_t size = chain->sample.stack_size;
  CHECK (size <= sizeof later);
  memcpy (later, chain->sample.stack, size);
  size_t count
      = dwfl_perf_sample_extend (dwfl, &cut->sample, later, size, cut->pcs,
				 cut->details, cut->depth, MAX_CHAIN_FRAMES);
  if (count == chain->count)
    return starts_as_chain (cut, count) ? RIGHT : WRONG;
  return (count == 0 && starts_as_chain (cut, cut->depth)
		  && dwfl_perf_sample_stop_reason (dwfl) == DWFL_STOP_TRUNCATED
	      ? ABSENT
	      : WRONG);
}

static void
stitch (void)
{
  Dwfl_Process_Tracker *tracker;
  Dwfl *dwfl = load_chain (&tracker);
  struct cut_stack cut = { .sample = chain->sample };
  cut.sample.stack_size = chain->details[6].sp - chain->details[0].sp;
  CALL ((cut.depth = dwfl_perf_sample_getpcs (dwfl, &cut.sample, cut.pcs,
					      cut.details, MAX_CHAIN_FRAMES))
	>= 0);
  CHECK (dwfl_perf_sample_stop_reason (dwfl) == DWFL_STOP_TRUNCATED);
  struct cut_stack extended = cut;
  EXPECT (extend (dwfl, &extended));
  dwfl_process_tracker_end (tracker);

  /* Once it is made, a stitcher needs nothing more.  */
  Dwfl_Stitcher *stitcher;
  CALL ((stitcher = dwfl_stitcher_begin (1 << 16)) != NULL);
  dwfl_stitcher_remember (stitcher, 1, extended.pcs, extended.details,
			  chain->count);
  CHECK (dwfl_stitcher_complete (stitcher, 1, cut.pcs, cut.details, cut.depth,
				 MAX_CHAIN_FRAMES)
	 == chain->count);
  CHECK (starts_as_chain (&cut, chain->count));
  dwfl_stitcher_forget (stitcher, 1);
  dwfl_stitcher_end (stitcher);
  CHECK (!allocator.failed);
}

static bool
report_modules (Dwfl *dwfl)
{
  dwfl_report_begin (dwfl);
  int result = dwfl_linux_proc_report (dwfl, getpid ());
  dwfl_report_end (dwfl, NULL, NULL);
  return result == 0;
}

static Dwfl *
create (Dwfl_Process_Tracker *tracker, pid_t pid __attribute__ ((unused)),
	void *arg __attribute__ ((unused)))
{
  return dwfl_begin_with_tracker (tracker);
}

static void
by_modules (const Dwfl_Callbacks *callbacks)
{
  Dwfl_Process_Tracker *tracker;
  Dwfl *dwfl;
  CALL ((tracker = dwfl_process_tracker_begin (callbacks)) != NULL);
  CALL (
      (dwfl = dwfl_process_tracker_find_pid (tracker, getpid (), create, NULL))
      != NULL);
  EXPECT (report_modules (dwfl) ? RIGHT : ABSENT);
  use (dwfl, getpid ());
  CALL (dwfl_process_tracker_report_fork (tracker, getpid (), UNUSED_PID,
					  UNUSED_PID)
	== 0);
  EXPECT (chain_frames (chain, dwfl_of (tracker, UNUSED_PID)));
  dwfl_process_tracker_end (tracker);
}

static void
classic (void)
{
  by_modules (&chain_callbacks);
}

static void
custom (void)
{
  by_modules (&custom_chain_callbacks);
}

static void
untracked (void)
{
  Dwfl *dwfl;
  CALL ((dwfl = dwfl_begin (&chain_callbacks)) != NULL);
  EXPECT (report_modules (dwfl) ? RIGHT : ABSENT);
  CALL (get_frames (dwfl, getpid ()));
  EXPECT (chain_frames (chain, dwfl));
  dwfl_end (dwfl);
}

/* Run SCENARIO, and return whether the shortage that is set up came to pass.
 */
static bool
run (void (*scenario) (void))
{
  const struct allocator before = allocator;
  size_t descriptors = count_descriptors ();
  scenario ();
  CHECK (allocator.blocks == before.blocks);
  CHECK (allocator.mapped_pages == before.mapped_pages);
  CHECK (count_descriptors () == descriptors);

  bool reached = allocator.countdown == 0 && calls_left == 0;
  allocator.countdown = calls_left = 0;
  allocator.failed = false;
  return reached;
}

/* Failing all later allocations too is tried only at every STRIDE'th.  */
static void
sweep (const char *title, void (*scenario) (void), size_t stride)
{
  size_t n = 0;
  refusals = files_not_cached = 0;
  do
    {
      printf ("%s: allocation %zu\n", title, ++n);
      allocator.countdown = n;
      allocator.lasting = n % stride == 0;
      if (allocator.lasting)
	run (scenario);
      allocator.countdown = n;
      allocator.lasting = false;
    }
  while (run (scenario));
  refusals += files_not_cached;
  fprintf (stderr, "%s: %zu allocations, %zu refusals\n", title, n - 1,
	   refusals);
  CHECK (refusals > n / 2);

  for (spare = 0; spare < 4; spare++)
    {
      size_t call = 0;
      do
	printf ("%s: %d descriptors in call %zu\n", title, spare,
		calls_left = ++call);
      while (run (scenario));
    }
}

/* usage: shortage SCENARIO STRIDE LINK...  */
int
main (int argc, char **argv)
{
  static const struct
  {
    const char *title;
    void (*scenario) (void);
  } scenarios[] = { { "events", by_events }, { "classic", classic },
		    { "custom", custom },    { "untracked", untracked },
		    { "stitch", stitch },    { "inlines", inlines } };
  CHECK (argc > 3);
  setvbuf (stdout, NULL, _IOLBF, 0);
  chain = make_chain (argv + 3);

  size_t i = 0;
  while (strcmp (scenarios[i].title, argv[1]) != 0)
    CHECK (++i < sizeof scenarios / sizeof scenarios[0]);
  sweep (argv[1], scenarios[i].scenario, strtoul (argv[2], NULL, 10));
  return 0;
}
