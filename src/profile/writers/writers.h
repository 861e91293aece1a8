/* The writer of each output format.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_WRITERS_H
#define PROFILE_WRITERS_H 1

#include "../common/writer.h"

struct writer *folded_writer_new (const struct writer_setup *setup);
struct writer *html_writer_new (const struct writer_setup *setup);
struct writer *pprof_writer_new (const struct writer_setup *setup);
struct writer *report_writer_new (const struct writer_setup *setup);
struct writer *script_writer_new (const struct writer_setup *setup);
struct writer *sysprof_writer_new (const struct writer_setup *setup);

/* Return the capture of WRITER, which is from sysprof_writer_new, to add
   frames to.  If that is still empty, it starts at TIME.  */
struct capture *sysprof_writer_capture (struct writer *writer, uint64_t time);

/* For sysprof-live-unwinder.  The capture includes KALLSYMS, unless NULL.  */
struct writer *sysprof_helper_writer_new (const struct writer_setup *setup,
					  FILE *kallsyms);

#endif /* writers.h */
