#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Choosing a part of a run, and rotating its outputs.

. "$srcdir/stacktrace/subr.sh"
python_tests test_time
