#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# A lack of memory or descriptors gives an error, and leaves no trace.

. "$srcdir/safety/subr.sh"

make_links

# sweep SCENARIO LINK...
sweep() {
  scenario=$1
  shift
  testrun "$abs_builddir/safety/shortage" "$scenario" "$(sized 16 1)" "$@" >log ||
    fail "$(tail -n 1 log)"
}

# shellcheck disable=SC2086  # a list of files
sweep events $links
# shellcheck disable=SC2086
sweep stitch $links

# These differ only in how they come by their files.
few="$PWD/link_exported.so $PWD/link_compressed.so"
for scenario in classic custom untracked; do
  # shellcheck disable=SC2046  # a list of files
  sweep $scenario $(sized "$few" "$links")
done

make_dwarf_links
# shellcheck disable=SC2086
sweep inlines $links
