#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Zoom, search and filter the flame graph in a real browser.

# shellcheck source=tests/outputs/subr.sh
. "$srcdir"/outputs/subr.sh

need chromium python3

write_stacks html plain.stacks >plain.html
write_stacks html hostile.stacks '</title><b>%0a' >hostile.html
is_text hostile.html

write=("$abs_builddir"/outputs/write-stacks html)
testrun "${write[@]}" empty </dev/null >empty.html
printf '1 1 %s complete app;%s\n' '3*5' often '1*85' much |
  testrun "${write[@]}" weighted >weighted.html
printf '1 1 1 complete big;%s\n' a{0..9}\;b{0..9}\;c{0..9}\;d{0..9}\;e{0..9} |
  testrun "${write[@]}" large >large.html
printf '1 1 1 complete big;main;%s\n' f{0000..5010} |
  testrun "${write[@]}" wide >wide.html

python3 "$here"/use-page.py
