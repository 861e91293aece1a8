#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# A file that changes gives no crash and no wrong frame.

. "$srcdir/safety/subr.sh"

testrun "$abs_builddir/safety/changing" >log || fail "$(tail -n 1 log)"

# Small files are read whole, and so are the pages that hold headers.  So make
# each file large, with DWARF in pages of its own.
export bulky='-DBULKY -fno-eliminate-unused-debug-types'
make_dwarf_links
files="$links separate.debug common.debug $(echo ./*.dwo ./*.dwp)"
head -c 200000 /dev/zero >zeros
for file in $files; do objcopy --add-section .padding=zeros "$file"; done
# shellcheck disable=SC2086  # lists of files
testrun "$abs_builddir/safety/changing-dwarf" $links -- $files >log ||
  fail "$(tail -n 1 log)"
