# shellcheck shell=bash
# SPDX-License-Identifier: GPL-3.0-or-later
# What the tests of the examples share.  Each takes the prefix of an
# installation as its argument, and uses only what is installed there.

set -euo pipefail
unset DEBUGINFOD_URLS
prefix=$(realpath "$1")
examples=$(realpath "$(dirname "$0")/..")
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig LC_ALL=C

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

skip() {
  echo "$*"
  exit 77
}

fail() {
  echo "FAIL: $*"
  tail -n 20 err
  sort out.folded | uniq -c | sort -rn | sed 20q
  exit 1
}

# build ARGUMENT...: compile and link with libdw.
build() {
  local libdw
  read -ra libdw <<<"$(pkg-config --cflags --libs libdw)"
  cc -O2 -Wall -Wextra -Werror "$@" "${libdw[@]}" "-Wl,-rpath,$prefix/lib"
}

# build_example NAME: use the command in the comment at the top of NAME.c.
build_example() {
  local sources
  mapfile -t sources < <(grep "^ *cc -o $1 " "$examples/$1.c" | grep -o '[^ ]*\.c')
  build -o "$1" "${sources[@]/#/$examples/}"
  "./$1" true 2>err || ! grep 'cannot sample' err || skip "needs perf events"
}

# build_work NAME [FLAG...]: its hot function is NAME_leaf.
build_work() {
  cc -O2 -fomit-frame-pointer -pthread "-DLEAF=$1_leaf" -o "$1" "${@:2}" \
    "$examples/tests/work.c"
}

# profile COMMAND...: which runs the work, and must pass on its status.
profile() {
  local status=0
  "$@" >out.folded 2>err || status=$?
  [ $status = 7 ] || fail "status $status from: $*"
}

# check_stacks NAME: that work was seen in its thread and its child, and with
# no other whole stack.
check_stacks() {
  local thread="^[0-9]+;[^;]+;[^;]+;in_thread;work;$1_leaf 1\$"
  local child="^[0-9]+;_start;__libc_start_main;[^;]+;main;work;$1_leaf 1\$"
  [ "$(grep -cE "$thread" out.folded)" -ge 5 ] || fail "$1's thread was missed"
  [ "$(grep -cE "$child" out.folded)" -ge 5 ] || fail "$1's child was missed"
  if grep ";$1_leaf 1" out.folded | grep -vE "$thread|$child"; then
    fail "$1 has wrong stacks"
  fi
}

# check_sharing MOST: no more files were opened, and some were used again.
check_sharing() {
  local opened reused
  read -r opened _ _ reused _ < <(grep 'files opened' err)
  ((opened <= $1 && reused > 0)) || fail "files were not shared"
}
