#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Heap, descriptors and mappings stay flat while processes and files go by.

. "$srcdir/safety/subr.sh"

testrun "$abs_builddir/safety/churn" "$(sized 5000 1000000)" "$(sized 1000 10000)"
