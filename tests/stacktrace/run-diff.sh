#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Comparing two profiles.

. "$srcdir/stacktrace/subr.sh"
need go
python_tests test_diff
