# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# What the tests of the page and of other viewers' formats share.

# shellcheck source=tests/outputs/subr.sh
. "$srcdir"/outputs/subr.sh

need python3 gcc
need_perf
export PYTHONPATH=$abs_srcdir/page

# Browsers and node cannot load libraries that are built with a sanitizer, so
# the Python tests run the tool through this.
# shellcheck disable=SC2154  # It is set by test-subr.sh.
printf '#!/bin/bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' "$built_library_path" \
  "$abs_top_builddir"/src/stacktrace >stacktrace
chmod +x stacktrace

# Make perf.data, and wall.pb.gz with the time off the CPU.
cp "$abs_srcdir"/page/phases.c .
gcc -g -O1 -fno-optimize-sibling-calls -pthread -o phases phases.c
record ./phases
./stacktrace --wall -o wall.pb.gz -- ./phases
