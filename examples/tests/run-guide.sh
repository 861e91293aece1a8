#!/bin/bash
# SPDX-License-Identifier: GPL-3.0-or-later
# The C in the library's guide compiles and links, and the installation has
# the manual pages and the completion.

# shellcheck source=examples/tests/subr.sh
. "$(dirname "$0")/subr.sh"

# shellcheck disable=SC2016  # these are Markdown's backquotes
sed -n '/^```c$/,/^```$/{/^```/!p}' "$examples/../docs/library.md" >guide.c
grep -q dwfl_process_tracker_report_mmap guide.c
build -std=gnu99 -shared -fPIC -Wl,-z,defs -o guide.so guide.c

calls=$(nm -D "$prefix/lib/libdw.so" | sed -n 's/.* T \(.*\)@@ELFUTILS_TRACKER_.*/\1/p')
[ -n "$calls" ]
for call in $calls; do man -M "$prefix/share/man" -w 3 "$call"; done
man -M "$prefix/share/man" 1 eu-stacktrace | grep -- --output-format
grep 'complete .* eu-stacktrace' \
  "$prefix/share/bash-completion/completions/eu-stacktrace"
