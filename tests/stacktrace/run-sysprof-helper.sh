#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# sysprof-live-unwinder, under a stand-in for Sysprof's daemon.

. "$srcdir/stacktrace/subr.sh"
pkg-config --exists sysprof-capture-4 || skip libsysprof-capture
[ -z "$word_size" ] || skip "needs a 32-bit libsysprof-capture"
export HELPER="$abs_top_builddir/src/sysprof-live-unwinder"
python_tests test_sysprof_helper
