#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Profiles that are saved and read back, and the pprof files of others.

. "$srcdir/stacktrace/subr.sh"
need go
python_tests test_saved
