#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Sysprof streams in, and Sysprof captures out.

. "$srcdir/stacktrace/subr.sh"
pkg-config --exists sysprof-capture-4 || skip libsysprof-capture
[ -z "$word_size" ] || skip "needs a 32-bit libsysprof-capture"
python_tests test_sysprof
