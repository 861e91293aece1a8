#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# A recording's files are somewhere else: in a folder, or on a server.

# debuginfod listens on every address, so leave it only the loopback if we may.
if [ $# -eq 0 ] && command -v ip >/dev/null && unshare -n true 2>/dev/null; then
  # shellcheck disable=SC2016
  exec unshare -n sh -c 'ip link set lo up && exec "$0" alone' "$0"
fi

. "$srcdir/stacks/subr.sh"
need_perf
need objcopy python3 curl
[ -x "$abs_top_builddir/debuginfod/debuginfod" ] || skip "needs the debuginfod server"

# The program's CFI and its names are only in its debug file.
mkdir away
compile -g -fno-asynchronous-unwind-tables -DONLY_PROGRAM -c -o program.o "$sources/chain.c"
compile -fPIC -shared -DONLY_LIBRARY -o "$PWD/libchain.so" "$sources/chain.c"
gcc -o program program.o "$PWD/libchain.so"
objcopy --only-keep-debug program away/program.debug
objcopy --strip-all program
record -N --buildid-all -- sh -ec './program; ./program'
mv program libchain.so away
compile -fPIC -shared -DONLY_LIBRARY -Dleaf=decoy -o libchain.so "$sources/chain.c"

found() { never decoy && expect program leaf "$root;outer;middle;leaf"; }
missing() { never decoy && expect program '\[libchain.so\]' '\[missing file\];.*'; }

unwind 2>log
missing
grep -F "$PWD/libchain.so" log

# The file of the right name in the first folder has the wrong build ID.
unwind --search-path "$PWD:$PWD/away"
found

mkdir -p "root$PWD" root/store
cp away/* root/store
for name in program program.debug libchain.so; do
  ln -s /store/$name "root$PWD/$name"
done
unwind --sysroot root
found

# by_build_id FILE DIR SUFFIX
by_build_id() {
  id=$(readelf -n "$1" 2>/dev/null | sed -n 's,.*Build ID: \(..\),\1/,p')
  mkdir -p "$(dirname "$2/.build-id/$id$3")"
  cp "$1" "$2/.build-id/$id$3"
}
by_build_id away/program ids/usr/lib ''
by_build_id away/libchain.so ids/usr/lib/debug ''
by_build_id away/program.debug ids/usr/lib/debug .debug
unwind --sysroot ids
found

by_build_id away/program .debug /elf
by_build_id away/program.debug .debug /debug
by_build_id away/libchain.so .debug /elf
unwind
found
rm -r .debug

free_port() {
  python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0))
print(s.getsockname()[1])'
}
servers=
trap 'kill $servers 2>/dev/null; cd "$orig_dir" && rm -rf "$test_dir"' 0
export DEBUGINFOD_URLS DEBUGINFOD_CACHE_PATH

port=$(free_port)
LD_LIBRARY_PATH=$built_library_path "$abs_top_builddir/debuginfod/debuginfod" \
  -d :memory: -p "$port" -t0 -g0 -c1 -C2 -v -F away >server.log 2>&1 &
servers=$!
has_scanned() {
  curl -s --noproxy '*' "http://127.0.0.1:$port/metrics" |
    grep -q '^scanned_files_total{source="file"} 3'
}
await has_scanned
DEBUGINFOD_URLS=http://127.0.0.1:$port DEBUGINFOD_CACHE_PATH=$PWD/cache
unwind
found
[ -z "$(grep -o 'GET /buildid/[^ ]*' server.log | sort | uniq -d)" ] ||
  fail "a file was asked for twice"

DEBUGINFOD_URLS=http://127.0.0.1:$(free_port) DEBUGINFOD_CACHE_PATH=$PWD/cache-down
unwind
missing

# This one takes calls and never answers.  It is given up after one question.
mkfifo listening
python3 -uc 'import socket
s = socket.create_server(("127.0.0.1", 0))
open("listening", "w").write("%d\n" % s.getsockname()[1])
calls = []
while True:
    calls.append(s.accept()[0])
    print(calls[-1].recv(200).split()[1].decode())' >questions &
servers="$servers $!"
read -r port <listening
DEBUGINFOD_URLS=http://127.0.0.1:$port DEBUGINFOD_CACHE_PATH=$PWD/cache-slow
export DEBUGINFOD_TIMEOUT=1
unwind
missing
await test -s questions
[ "$(sort -u questions | wc -l)" -eq 1 ] || fail "a silent server was asked again"
