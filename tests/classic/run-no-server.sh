#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# A missing debug file loads libdebuginfod only if there is a server to ask.

. "$srcdir/classic/subr.sh"

grep -q 'define ENABLE_LIBDEBUGINFOD ' "$abs_top_builddir/config.h" ||
  skip "built without libdebuginfod"

small_library stripped.so one 8 -s
unset DEBUGINFOD_VERBOSE
export DEBUGINFOD_CACHE_PATH="$PWD/cache"

loads_client() {
  (export LD_DEBUG=files DEBUGINFOD_URLS="$1" &&
    testrun "$answers" limit 1 lines stripped.so) >got 2>log
  saw '^find_debuginfo'
  grep -q 'file=libdebuginfod' log
}

! loads_client '' || fail "loaded with no server"
loads_client "file://$PWD/server" || fail "not loaded for a server"
