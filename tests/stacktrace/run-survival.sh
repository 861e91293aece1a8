#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# The profile survives a failed output, a lack of memory, and signals.

. "$srcdir/stacktrace/subr.sh"
python_tests test_survival
