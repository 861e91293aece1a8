#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# A time namespace shifts our clock, but not that of the kernel's records.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

need_root
unshare -Tf true || skip "cannot make a time namespace"
compile waits -pthread

./waits 600000 &
target=$!
has_started() { grep -qsx dozer /proc/$target/task/*/comm; }
await has_started

exits 0 unshare -Tf --monotonic 1000 \
  "$tool" --wall -o out.folded --duration 0.5 -p $target
whole=$(count '^idler;')
((whole >= 450000)) || fail "the idler has only $whole microseconds"
near '^worker;' "$whole"
(($(count '^worker;.*;toil[; ]') > 0)) || fail "the worker never ran"
