#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# The exact text of the report.

# shellcheck source=tests/outputs/subr.sh
. "$srcdir"/outputs/subr.sh

write_stacks report plain.stacks >plain
diff -u "$here"/plain.report plain

write_stacks report hostile.stacks 'a%0a%1b[H' >hostile
is_text hostile
has hostile '^Profile of a\\x0a\\x1b\[H$' '^  20.00%  a;b\\x0ac$'

# A long name loses its template arguments or its middle, but
# no part of a character.
name=x$(printf 'é%.0s' {1..200})y
echo "1 1 1 complete long;list<pair<$name> >::operator<< <int>;$name" |
  testrun "$abs_builddir"/outputs/write-stacks report long >out
is_text out
has out '^ 100.00%  x(é){30}\.\.\.(é){29}y  \[jit\]$' '<- list<>::operator<< <>  '

testrun "$abs_builddir"/outputs/write-stacks report idle </dev/null >out
printf 'Profile of idle\nNo samples\n' | diff -u - out
