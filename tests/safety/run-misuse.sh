#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Wrong arguments and unusual orders give errors or right results.

. "$srcdir/safety/subr.sh"

testrun "$abs_builddir/safety/misuse"
testrun "$abs_builddir/safety/arguments"
testrun "$abs_builddir/safety/overlaps"
testrun "$abs_builddir/safety/bystanders"
