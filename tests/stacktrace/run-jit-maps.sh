#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Which lines of which JIT map name the code of a recording.

. "$srcdir/stacktrace/subr.sh"
python_tests test_jit_maps
