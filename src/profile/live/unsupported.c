/* Live sampling on a system that does not have it.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <config.h>

#include "system.h"
#include "live.h"

struct source *
live_open (const struct live_options *options __attribute__ ((unused)),
	   const struct live_context *context __attribute__ ((unused)))
{
  error (0, 0,
	 _("live sampling is not supported: this program was built without "
	   "linux/perf_event.h"));
  return NULL;
}
