#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# eu-stacktrace's manual page has the flags and formats that the tool has.

# shellcheck source=tests/manual/subr.sh
. "${abs_srcdir:?}/manual/subr.sh"

need groff

render stacktrace.1 >page
tool --help | flags_in >expected
grep -qx -- --output-format expected || fail "--help lists no flags"
sed -n '/^OPTIONS/,/^[A-Z]/p' page | flags_in | diff -u expected -

formats=$(output_formats)
for format in $formats; do
  sed -n '/^OUTPUT FORMATS/,/^[A-Z]/p' page | grep -qE "^ {7}$format( |\$)" ||
    fail "the page lacks the format $format"
done
