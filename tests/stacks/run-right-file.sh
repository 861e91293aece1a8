#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# A recording's files have changed since.  No name may come from another file.

. "$srcdir/stacks/subr.sh"
need_perf

decoy='-Dleaf=decoy_leaf -Dmiddle=decoy_middle -Douter=decoy_outer -DSIZE=88'
odd='a b;c
d\012e'
# shellcheck disable=SC2086
for id in sha1 none; do
  compile -Wl,--build-id=$id -o real-$id "$sources/chain.c"
  compile -Wl,--build-id=$id $decoy -o decoy-$id "$sources/chain.c"
done
mkdir "$odd"

# prepare ID: set up the programs anew.
prepare() {
  rm -rf .debug deleted replaced overwritten recreated
  for name in deleted replaced overwritten recreated "$odd/odd"; do
    cp "real-$1" "$name"
  done
}

spoil() {
  # Until the clock has moved on, a file does not look written.
  sleep 0.1
  cp "decoy-$1" new && mv new replaced
  cat "decoy-$1" >overwritten
  # Many file systems give the new file the old one's inode.
  rm recreated && cp "decoy-$1" recreated
  rm deleted
}

# shellcheck disable=SC2016
run_all='./deleted; ./replaced; ./overwritten; ./recreated; "$0/odd"'
check_missing() {
  unwind
  never decoy
  expect odd leaf "$root;outer;middle;leaf"
  for name in deleted replaced overwritten recreated; do
    expect $name "\[$name\]" "\[missing file\];(.*;)?\[$name\]"
  done
}

# By the build IDs of the header, by those of the records, and with none.
for how in 'sha1 -N' 'sha1 --buildid-mmap -N' 'none -B -N'; do
  prepare "${how%% *}"
  # shellcheck disable=SC2086
  record ${how#* } -- sh -ec "$run_all" "$odd"
  spoil "${how%% *}"
  check_missing
done

# Written in place while perf is still recording, and run again.  The header's
# build ID is then that of the second program.
compile -Dleaf=second_leaf -Dmiddle=second_middle -DSIZE=88 -o second "$sources/chain.c"
for output in perf.data - 'perf.data -k CLOCK_MONOTONIC'; do
  prepare sha1
  ln -f overwritten again
  # shellcheck disable=SC2086
  record -o $output -- sh -ec './overwritten; cp second overwritten; ./again' >piped.data
  [ "$output" != - ] || mv piped.data perf.data
  unwind
  never '^overwritten;.*second_'
  expect overwritten '\[overwritten\]' '\[missing file\];.*'
  expect again second_leaf "$root;outer;second_middle;second_leaf"
done

# perf's cache has them all, but its copy is a hard link where it can be.
prepare sha1
record -- ./deleted
rm deleted
unwind
expect deleted leaf "$root;outer;middle;leaf"

# perf keeps only the first 20 bytes of a build ID.
long=0x$(printf '%064d' 1234567)
compile -Wl,--build-id="$long" -o long "$sources/chain.c"
record -N -- ./long
unwind
expect long leaf "$root;outer;middle;leaf"
