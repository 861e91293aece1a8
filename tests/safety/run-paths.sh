#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# FIFOs and devices are not opened, and links stay within their root.

. "$srcdir/safety/subr.sh"

testrun "$abs_builddir/safety/paths"
