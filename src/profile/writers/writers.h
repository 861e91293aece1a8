/* The writer of each output format.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_WRITERS_H
#define PROFILE_WRITERS_H 1

#include "../common/writer.h"
#include "../model/profile.h"

/* These sum up PROFILE, and compare it with BASE unless that is NULL.  */
typedef void profile_writer (FILE *out, const struct profile *profile,
			     const struct profile *base);
profile_writer folded_write, html_write, pprof_write, report_write;
profile_writer firefox_write, firefox_write_gzip;

/* These write each sample as it comes, to the OUT that SETUP has now.  */
struct writer *script_writer_new (const struct writer_setup *setup);
struct writer *sysprof_writer_new (const struct writer_setup *setup);

/* Return the capture of WRITER, which is from sysprof_writer_new, to add
   frames to.  If that is still empty, it starts at TIME.  */
struct capture *sysprof_writer_capture (struct writer *writer, uint64_t time);

/* For sysprof-live-unwinder.  The capture includes KALLSYMS, unless NULL.  */
struct writer *sysprof_helper_writer_new (const struct writer_setup *setup,
					  FILE *kallsyms);

#endif /* writers.h */
