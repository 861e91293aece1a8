/* Modules that are reported over others, as after an exec.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include "synthetic.h"

#define MODULES 5
#define EXTENT (TEXT_OFFSET + TEXT_SIZE)
#define PAGE 0x1000
#define PAGES 24

static char *paths[MODULES];

static Dwfl_Module *
report (Dwfl *dwfl, unsigned int variant, Dwarf_Addr base)
{
  Dwfl_Module *mod
      = dwfl_report_module (dwfl, paths[variant], base, base + EXTENT);
  CHECK (mod != NULL);
  return mod;
}

/* The new program has the address, however the old one came and was used.  */
static void
after_exec (bool by_event, bool used, bool end_report)
{
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  Dwfl *dwfl = (by_event ? load_by_event (tracker, UNUSED_PID, paths[0])
			 : load_as_module (dwfl_begin_with_tracker (tracker),
					   paths[0]));
  CHECK (!used || probe (dwfl, LOADED_PC, 0));
  uint64_t generation = dwfl_map_generation (dwfl);

  Dwfl_Module *mod = report (dwfl, 1, LOAD_BASE);
  CHECK (!end_report || dwfl_report_end (dwfl, NULL, NULL) == 0);
  CHECK (dwfl_map_generation (dwfl) != generation);
  CHECK (dwfl_addrmodule (dwfl, LOADED_PC) == mod
	 && probe (dwfl, LOADED_PC, 1));

  /* Without the new one, the old one is there again.  */
  CHECK (probe (load_as_module (dwfl, paths[0]), LOADED_PC, 0));
  dwfl_process_tracker_end (tracker);
}

static pid_t
no_thread (Dwfl *dwfl __attribute__ ((unused)),
	   void *arg __attribute__ ((unused)), void **thread_arg)
{
  bool first = *thread_arg == NULL;
  *thread_arg = paths;
  return first;
}

static bool
set_pc (Dwfl_Thread *thread, void *arg __attribute__ ((unused)))
{
  dwfl_thread_state_register_pc (thread, LOADED_PC);
  return true;
}

static int
stop (Dwfl_Frame *frame, void *arg __attribute__ ((unused)))
{
  Dwarf_Word value;
  return dwfl_frame_reg (frame, 16, &value) == 1 ? DWARF_CB_ABORT : -1;
}

/* The attached state has borrowed the back end of a module that is replaced.
 */
static void
borrowed_back_end (Dwfl_Process_Tracker *tracker)
{
  static const Dwfl_Thread_Callbacks callbacks
      = { .next_thread = no_thread, .set_initial_registers = set_pc };
  Dwfl *dwfl = load_as_module (dwfl_begin_with_tracker (tracker), paths[0]);
  CHECK (dwfl_attach_state (dwfl, NULL, UNUSED_PID, &callbacks, NULL)
	 && probe (dwfl, LOADED_PC, 0));
  CHECK (probe (load_as_module (dwfl, paths[1]), LOADED_PC, 1));
  CHECK (dwfl_getthread_frames (dwfl, 1, stop, NULL) == DWARF_CB_ABORT);
  dwfl_end (dwfl);
}

/* The same two modules, reported again the other way round.  */
static void
reordered (Dwfl_Process_Tracker *tracker)
{
  Dwfl *dwfl = dwfl_begin_with_tracker (tracker);
  for (unsigned int last = 0; last < 4; last++)
    {
      dwfl_report_begin (dwfl);
      report (dwfl, (last + 1) % 2, LOAD_BASE);
      report (dwfl, last % 2, LOAD_BASE);
      CHECK (dwfl_report_end (dwfl, NULL, NULL) == 0
	     && probe (dwfl, LOADED_PC, last % 2));
    }
  dwfl_end (dwfl);
}

/* A module is not the mapped file just because its name begins like that, nor
   where it has the same name at another address.  */
static void
nearly_the_same (Dwfl_Process_Tracker *tracker, bool same_name)
{
  char *longer = path_here ("lib", 11);
  write_library (longer, &(struct library){ .variant = 2 });
  Dwfl *dwfl = load_by_event (tracker, UNUSED_PID, paths[1]);
  Dwarf_Addr base = LOAD_BASE + same_name * PAGE;
  Dwfl_Module *mod = dwfl_report_module (dwfl, same_name ? paths[1] : longer,
					 base, base + EXTENT);
  Dwfl_Mapping_Info info = { .size = sizeof info };
  CHECK (dwfl_mapping_info (dwfl, LOADED_PC + PAGE, &info) == 0
	 && info.module == mod && info.bias == base);
  dwfl_end (dwfl);
  free (longer);
}

/* Check what DWFL says of PAGE, given the module that each page has.  */
static void
check_page (Dwfl *dwfl, Dwfl_Module *const owners[PAGES], size_t page)
{
  Dwfl_Mapping_Info info = { .size = sizeof info };
  int result = dwfl_mapping_info (dwfl, LOAD_BASE + page * PAGE, &info);
  while (page < PAGES && owners[page] == NULL)
    page++;
  CHECK (result == (page == PAGES));
  if (page == PAGES)
    return;

  size_t first = page, end = page;
  while (first > 0 && owners[first - 1] == owners[page])
    first--;
  while (end < PAGES && owners[end] == owners[page])
    end++;
  CHECK (info.module == owners[page] && info.start == LOAD_BASE + first * PAGE
	 && info.end == LOAD_BASE + end * PAGE);
}

/* dwfl_mapping_info depends on what was reported, not on what was asked.  */
static void
in_any_order (Dwfl_Process_Tracker *tracker, uint64_t seed)
{
  Dwfl *dwfl = dwfl_begin_with_tracker (tracker);
  Dwfl_Module *owners[PAGES] = { NULL };
  for (unsigned int variant = 0; variant < MODULES; variant++)
    {
      size_t first = next_random (&seed) % (PAGES - EXTENT / PAGE);
      Dwfl_Module *mod = report (dwfl, variant, LOAD_BASE + first * PAGE);
      CHECK (dwfl_report_end (dwfl, NULL, NULL) == 0);
      for (size_t page = first; page < first + EXTENT / PAGE; page++)
	owners[page] = mod;

      for (uint32_t asked = next_random (&seed) % 3; asked > 0; asked--)
	check_page (dwfl, owners, next_random (&seed) % PAGES);
    }

  for (size_t i = 0, start = next_random (&seed); i < PAGES; i++)
    check_page (dwfl, owners, (start + 7 * i) % PAGES);
  dwfl_end (dwfl);
}

int
main (void)
{
  for (unsigned int variant = 0; variant < MODULES; variant++)
    {
      paths[variant] = path_here ("lib", variant);
      write_library (paths[variant], &(struct library){ .variant = variant });
    }

  for (unsigned int way = 0; way < 8; way++)
    after_exec (way & 1, way & 2, way & 4);

  Dwfl_Process_Tracker *tracker = new_tracker (0);
  borrowed_back_end (tracker);
  reordered (tracker);
  nearly_the_same (tracker, false);
  nearly_the_same (tracker, true);
  for (uint64_t seed = 0; seed < 500; seed++)
    in_any_order (tracker, seed);
  dwfl_process_tracker_end (tracker);
  return 0;
}
