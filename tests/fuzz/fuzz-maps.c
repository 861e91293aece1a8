/* Fuzz the reader of /proc/PID/maps, and the map that it keeps.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>
#include "process/proc-maps.h"
#include "../safety/synthetic.h"

/* Paths in the input lead into this folder, and nowhere else on the machine.
 */
static char root[] = "/tmp/fuzz-maps-XXXXXX";
static char paths[2][sizeof root + 2];

static void
remove_root (void)
{
  unlink (paths[0]);
  unlink (paths[1]);
  rmdir (root);
}

static void
make_root (void)
{
  CHECK (mkdtemp (root) != NULL && atexit (remove_root) == 0);
  for (unsigned int i = 0; i < 2; i++)
    {
      sprintf (paths[i], "%s/%c", root, 'a' + i);
      write_library (paths[i], &(struct library){ .variant = i, .large = i });
    }
}

/* The mappings must be in order, and each must keep its module alive.  */
static void
check_map (Dwfl *dwfl, size_t limit)
{
  Dwfl_Mapping_Info info = { .size = sizeof info };
  size_t count = 0;
  for (Dwarf_Addr at = 0; dwfl_mapping_info (dwfl, at, &info) == 0;
       at = info.end)
    {
      CHECK (at <= info.start && info.start < info.end && ++count <= limit);
      CHECK (info.module == NULL
	     || dwfl_addrmodule (dwfl, info.end - 1) == info.module);
      dwfl_addrmodule (dwfl, info.end);
      dwfl_module_addrname (info.module, info.start);
      probe_frames (dwfl, info.start, 0);
    }
}

/* A null byte starts another reading of the same process.  */
int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  if (paths[0][0] == '\0')
    make_root ();

  /* With no build ID, another machine's files are sought only in the root.  */
  const Dwfl_Tracker_Options options = { .size = sizeof options,
					 .flags = DWFL_TRACKER_OTHER_MACHINE,
					 .sysroot = root,
					 .max_idle_files = 1,
					 .max_mappings = 16 };
  Dwfl_Process_Tracker *tracker = new_tracker (0);
  CHECK (dwfl_process_tracker_configure (tracker, &options) == 0);
  CHECK (dwfl_process_tracker_report_exec (tracker, 1) == 0);
  Dwfl *dwfl = dwfl_of (tracker, 1);

  for (size_t at = 0, length; at < size; at += length + 1)
    {
      char *text = strndup ((const char *) data + at, size - at);
      CHECK (text != NULL);
      length = strlen (text);
      __libdwfl_report_maps (dwfl->tracked, text);
      free (text);
      check_map (dwfl, options.max_mappings);
    }

  CHECK (dwfl_process_tracker_report_fork (tracker, 1, 2, 2) == 0);
  dwfl_end (dwfl);
  check_map (dwfl_of (tracker, 2), options.max_mappings);
  dwfl_end (dwfl_of (tracker, 2));
  CHECK (counters_of (tracker).files <= options.max_idle_files);
  dwfl_process_tracker_end (tracker);
  return 0;
}
