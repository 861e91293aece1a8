#! /usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# A backend of PostgreSQL that waits for another's lock shows that under --wall.

# shellcheck source=tests/live/subr.sh
. "${abs_srcdir:?}/live/subr.sh"

for bin in /usr/lib/postgresql/*/bin; do :; done
need "$bin/postgres"
[ -z "$word_size" ] || skip "a 32-bit build cannot read the server"
need_nobody

# The server listens only on a socket, whose path has to be short.
PGHOST=$(mktemp -d /tmp/elfutils-pg.XXXXXX)
chown 65534 "$PGHOST"
export PGHOST PGUSER=test PGDATABASE=postgres LC_ALL=C
run() { as_nobody env -u LD_LIBRARY_PATH "$bin/$1" "${@:2}"; }
undo() {
  run pg_ctl -s -D data -m immediate stop
  rm -rf "$PGHOST"
}
run initdb -D data -U test -A trust --no-sync >err 2>&1 || fail "initdb"
run pg_ctl -s -D data -l log -t 300 -w start \
  -o "-k $PGHOST -c listen_addresses= -c fsync=off" || fail "$(cat log)"
server=$(head -n 1 data/postmaster.pid)

ask() { run psql -XAtq -c "$1"; }
locks_are() {
  [ "$(ask "select count (*) from pg_locks where relation = 't'::regclass")" = "$1" ]
}
ask 'create table t ()'
ask 'begin; lock t; select pg_sleep (600)' >/dev/null 2>&1 &
await locks_are 1

# The first waits from before the start, and the second begins on the way.
ask 'select * from t' >/dev/null 2>&1 &
await locks_are 2
exits 0 as_nobody ./tool --wall --duration 0.5 -o out.folded -p "$server"
waits=';PostgresMain;.*;LockAcquireExtended;.*;\[waiting\] '
near "^postgres;_start;.*$waits" "$(count ';pg_sleep;')"
(($(count "$waits") >= 475000)) || fail "the wait is too short"

rm out.folded
"$tool" --wall -o out.folded -p "$server" 2>err &
profiler=$!
await is_sampling $profiler
ask 'select * from t' >/dev/null 2>&1 &
await locks_are 3
sleep 0.3
kill -INT $profiler
wait $profiler || fail "status $?"
(($(count "$waits") >= $(count ';pg_sleep;') + 250000)) ||
  fail "the second wait is missing"
