#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Options, the output file, and signals.

. "$srcdir/stacktrace/subr.sh"
python_tests test_command_line
