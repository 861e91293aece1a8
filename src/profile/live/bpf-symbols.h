/* Having the running kernel name its own addresses.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#ifndef PROFILE_LIVE_BPF_SYMBOLS_H
#define PROFILE_LIVE_BPF_SYMBOLS_H 1

#include "../common/writer.h"

/* This takes the right to load BPF programs.  Returns NULL without that.  */
struct kernel_namer *bpf_symbols_new (void);
void bpf_symbols_free (struct kernel_namer *namer);

#endif /* bpf-symbols.h */
