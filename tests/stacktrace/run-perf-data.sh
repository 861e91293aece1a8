#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# perf.data in each form that perf writes.

. "$srcdir/stacktrace/subr.sh"
python_tests test_perf_data
