#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# A lack of descriptors is told as such, and loses no file or thread.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

compile callers -pthread
./callers pair 300 300 600000 3 &
target=$!
has_both() { [ "$(find /proc/$target/task/* -maxdepth 0 2>&1 | wc -l)" = 3 ] && has_run $target 20; }
await has_both

# Each limit either is refused or gives everything.
passed=0
for ((limit = 8; passed < 2; limit += 1 + limit / 64)); do
  ((limit < 20000)) || fail "no limit is enough"
  if bash -c "ulimit -n $limit; exec \"\$@\"" - \
    "$tool" --duration 0.1 -o out.folded -p $target 2>err; then
    (($(count .) > 0)) || continue
    (($(count '\[missing file\]|\[no unwind|^:') == 0)) ||
      fail "files or names are missing with $limit descriptors"
    passed=$((passed + 1))
  else
    says 'Too many open files'
  fi
done
