# shellcheck shell=sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Runs a module of this folder's Python tests on the eu-stacktrace just built.

. "$srcdir/common-subr.sh"

built_with ZSTD || export WITHOUT_ZSTD=1

# python_tests MODULE
python_tests() {
  trap 'rm -rf "$test_dir"' 0
  [ "$(uname -m)" = x86_64 ] || skip "needs x86_64"
  command -v python3 >/dev/null || skip "needs python3"
  perf record -q -N --no-bpf-event -B -e cpu-clock:u -o probe -- true ||
    skip "needs perf, and permission to use it"

  STACKTRACE=$abs_top_builddir/src/stacktrace
  if [ "$elfutils_testrun" = installed ]; then
    STACKTRACE=$bindir/$(program_transform stacktrace)
  fi
  export STACKTRACE
  # testrun would put Python, not the tool, under valgrind.
  HOME=$test_dir PYTHONPATH=$abs_srcdir/stacktrace \
    LD_LIBRARY_PATH=$built_library_path${LD_LIBRARY_PATH:+:}$LD_LIBRARY_PATH \
    python3 -B -m unittest -v "$1"
}
