#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# --runtimes adds to the environment, and replaces nothing.

. "$srcdir/runtimes/subr.sh"

unset ERL_FLAGS DOTNET_PerfMapEnabled
export NODE_OPTIONS=--title=own JAVA_TOOL_OPTIONS=-Xss2m PYTHONPERFSUPPORT=0
tool() { testrun "$abs_top_builddir/src/stacktrace" -o out.folded "$@"; }

tool --runtimes -- env >environment
for line in 'NODE_OPTIONS=--perf-basic-prof .* --title=own' \
  'JAVA_TOOL_OPTIONS=.*DumpPerfMapAtExit -Xss2m' PYTHONPERFSUPPORT=0 \
  DOTNET_PerfMapEnabled=1 'ERL_FLAGS=+JPperf true'; do
  grep -qx "$line" environment || fail "the environment lacks $line"
done

tool -- env >environment
grep -qx NODE_OPTIONS=--title=own environment || fail "changed without --runtimes"

! tool --runtimes -p $$ 2>errors || fail "--runtimes was taken with -p"
grep -q 'needs -- COMMAND' errors || fail "$(cat errors)"
