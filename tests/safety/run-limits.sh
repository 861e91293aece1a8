#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Each limit of the library is met, in bounded time and memory.

. "$srcdir/safety/subr.sh"

need gcc objcopy xz
set --
if has_xz; then
  link_with_debugdata mini 0
  link_with_debugdata bomb 270000000
  set -- "$PWD/link_mini.so" "$PWD/link_bomb.so"
fi

# shellcheck disable=SC3045  # every shell has it
ulimit -t 30
testrun "$abs_builddir/safety/limits" "$@"
[ -z "${SOAK-}" ] || testrun "$abs_builddir/safety/limits" most-processes
