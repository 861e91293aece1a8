#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Servers that are slow or silent cost nothing else.

. "$srcdir/stacktrace/subr.sh"
grep -q "define ENABLE_LIBDEBUGINFOD " "$abs_top_builddir/config.h" ||
  skip "built without libdebuginfod"
python_tests test_downloads
