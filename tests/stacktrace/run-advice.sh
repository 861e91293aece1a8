#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# The summary's advice fits the case.

. "$srcdir/stacktrace/subr.sh"
python_tests test_advice
