# shellcheck shell=bash
# SPDX-License-Identifier: GPL-3.0-or-later
# What the tests of the manual share.

# shellcheck source=/dev/null
. "${srcdir:?}/common-subr.sh"

top=${abs_srcdir:?}/..

tool() { testrun "${abs_top_builddir:?}/src/stacktrace" "$@"; }

# render PAGE: print a page of doc/ as text, and fail on any warning.
render() {
  groff -man -ww -Tascii -P-cbou "$top/doc/$1" 2>warnings
  [ ! -s warnings ] || fail "$1: $(cat warnings)" >&2
}

# Print the flags in lines that start with them, one to a line.
flags_in() {
  grep -oE '^ {2,7}(-., )?--[a-z][-a-z]*' | tr -s ', ' '\n' | sed '/^$/d' | sort -u
}

# Print the formats that the tool says it can write.
output_formats() {
  tool --output-format=? 2>&1 | sed -n 's/.* is not //p' | sed 's/,\| or//g' | grep .
}
