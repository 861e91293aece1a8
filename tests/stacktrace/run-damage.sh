#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Input that is empty, foreign, cut, damaged or slow to arrive.

. "$srcdir/stacktrace/subr.sh"
python_tests test_damage
