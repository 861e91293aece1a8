#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# What a sample counts for, and which events are one.

. "$srcdir/stacktrace/subr.sh"
python_tests test_weights
