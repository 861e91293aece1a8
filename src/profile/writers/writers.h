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

#endif /* writers.h */
