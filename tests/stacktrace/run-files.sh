#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Finding the files of a recording, and never taking a wrong one.

. "$srcdir/stacktrace/subr.sh"
python_tests test_files
