#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Random events give the map that a simple model gives.

. "$srcdir/safety/subr.sh"

testrun "$abs_builddir/safety/model" "$(sized 12 500)" >log ||
  fail "$(tail -n 1 log)"
