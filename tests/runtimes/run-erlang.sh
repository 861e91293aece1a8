#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# BEAM, whose functions leave their frames for each call in a loop.

. "$srcdir/runtimes/subr.sh"
need erl erlc

cat >chain.erl <<'END'
-module(chain).
-export([first/0]).
third(0, Sum) -> Sum;
third(N, Sum) -> third(N - 1, Sum bxor N).
second() -> third(100000000, 0) + 1.
first() -> io:format("~s~n", [os:getpid()]), second() + 1.
END
erlc chain.erl

# The events are not on the clock of the jitdump.
record -- erl -noshell +S 1 +sbwt none +JPperf true -run chain first \
  -s erlang halt >pid
unwind
rm "/tmp/perf-$(cat pid).map" "/tmp/jit-$(cat pid).dump"
mostly 98 'chain:third' \
  'erts_beamasm:normal_exit/0;.*;chain:first/0;chain:second/0;chain:third/2'
