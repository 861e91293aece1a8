#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Each call, constant and structure of the tracker has a manual page, which
# declares it as the header does.

# shellcheck source=tests/manual/subr.sh
. "${abs_srcdir:?}/manual/subr.sh"

need groff cc

calls=$(sed -n '/^ELFUTILS_TRACKER_/,/^}/s/^ *\(dwfl.*\);/\1/p' "$top/libdw/tracker.map")
[ -n "$calls" ] || fail "tracker.map has no calls of the tracker"

for call in $calls; do
  grep -qw "$call.3" "$top/doc/tracker.am" || fail "$call.3 is not installed"
  page=$(sed -n 's,^\.so man3/,,p' "$top/doc/$call.3")
  page=${page:-$call.3}
  [ -f "$page.txt" ] || render "$page" >"$page.txt"
  for section in NAME SYNOPSIS DESCRIPTION; do
    sed -n "/^$section/,/^[A-Z]/p" "$page.txt" | grep -qw "$call" ||
      fail "$page lacks $call in its $section"
  done
done

# A prototype that differs from the header's conflicts with it.
{
  echo '#include "libdwfl.h"'
  sed -n '/^SYNOPSIS/,/^[A-Z]/{/^[A-Z]\|#include/!p}' ./*.txt
} >synopses.c
cc -Werror -fsyntax-only -I"$top/libdwfl" -I"$top/libdw" -I"$top/libelf" synopses.c

cc -fpreprocessed -dD -E -P "$top/libdwfl/libdwfl_tracker.h" >header
constants=$(grep -ow 'DWFL_[A-Z_]*' header)
for constant in $constants; do
  grep -qw "$constant" ./*.txt || fail "no page has $constant"
done

# Print each structure on one line.
structures() { cat "$@" | tr -d ' \t\n' | grep -o 'typedefstruct{[^}]*}[^;]*' | sort; }
structures header >expected
[ -s expected ] || fail "the header has no structures"
structures ./*.txt | diff -u expected -
