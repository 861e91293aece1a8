#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Sampling in a PID namespace that has another's /proc.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

need_root
need setpriv
unshare -pfm true || skip "cannot make namespaces"
compile known

# There the target is process 2, which is another one in /proc.  Mounts are
# shared within the namespace, so one that the tool let out would show.
attach() {
  # shellcheck disable=SC2016
  unshare -pfm bash -c 'mount --make-rshared /
    ./known 300 0 3 &
    "$@" -o out.folded -p $! || exit
    [ "$(cut -d" " -f4 /proc/self/stat)" != 1 ]' - "$@"
}

exits 0 attach "$tool"
share 100 "^known;_start;.*$(truth 3)" leaf_

exits 2 attach setpriv --bounding-set=-sys_admin "$tool"
says '/proc does not belong to this PID namespace'

exits 0 unshare -pf setpriv --bounding-set=-sys_admin \
  "$tool" -o out.folded -- ./known 100 0 3
says '/proc does not belong to this PID namespace'
share 100 "^known;_start;.*$(truth 3)" leaf_
