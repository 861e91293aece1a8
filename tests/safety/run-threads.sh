#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Eight threads get the stacks, names and lines that one gets.

. "$srcdir/safety/subr.sh"

make_links
# shellcheck disable=SC2086  # a list of files
testrun "$abs_builddir/safety/threads" "$(sized 6 100)" $links
