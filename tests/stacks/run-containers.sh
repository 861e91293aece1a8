#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# The files of processes that our own paths do not lead to.

. "$srcdir/stacks/subr.sh"
need_perf
[ -z "$word_size" ] || skip "traces 64-bit programs"
need unshare chroot pivot_root
unshare -m true || skip "needs the right to make mount namespaces"

decoy='-Dleaf=decoy_leaf -Dmiddle=decoy_middle -Douter=decoy_outer -DSIZE=88'
# shellcheck disable=SC2086
{
  compile -static -DWAIT -o real "$sources/chain.c"
  compile -static -DWAIT $decoy -o app "$sources/chain.c"
}
compile -o loader "$sources/loader.c" -ldl
compile -fPIC -shared -DONLY_LIBRARY -DWAIT -o library.so "$sources/chain.c"
known=
mkfifo in out

is_asleep() { grep -q '^State:.S' /proc/"$1"/status; }

# live SCRIPT [AFTER]: in a mount namespace, SCRIPT becomes a program that
# waits in middle.  Then AFTER is run, and the library is asked for its stack.
live() {
  unshare -m sh -ec "$1" <in >out &
  pid=$!
  exec 3>in 4<out
  read -r _ <&4
  await is_asleep $pid
  sh -ec "${2-}"
  testrun "$abs_builddir/stacks/unwind-pid" $pid ${known:+"$known"} >found || true
  kill $pid
  exec 3>&- 4<&-
  wait $pid || true
  cat found
  # Since glibc 2.41, read has two more frames.
  in_read='([^;]+|[^;]*read;[^;]+;[^;]+)'
  [ "$(grep -cE "^complete;$root;(outer|first);middle;$in_read\$" found)" -eq 2 ] ||
    fail "$1"
}

# In each, the path of the program is that of the decoy to us.
inside="mkdir -p jail$PWD jail/old; cp real jail$PWD/app"
overlay="mkdir -p lower upper merged; cp real lower/app; mount -t tmpfs none upper
  mkdir upper/data upper/work
  mount -t overlay none merged \
    -o lowerdir=lower,upperdir=upper/data,workdir=upper/work,xino=off"
live 'mount --bind real app; exec ./app'
live "$inside; exec chroot jail $PWD/app"
live "$inside; mount --bind jail jail; pivot_root jail jail/old; exec $PWD/app"
live "$overlay; mount --bind merged/app app; exec ./app"
live 'cp real gone; exec ./gone' 'rm gone'
live 'cp real swapped; exec ./swapped' 'cp app new; mv new swapped'
live 'cp library.so gone.so; exec ./loader - ./gone.so -' 'rm gone.so'
live 'exec ./loader memfd ./library.so -'
live 'cp real "new
line"; exec ./new*line'

# Afterwards, only what was at the path outside can be had.
ln -s app outside
record -- sh -ec "./outside; unshare -m sh -ec 'mount --bind real app; ./app; ./app'" \
  </dev/null >/dev/null
unwind
expect outside decoy_leaf "$root;decoy_outer;decoy_middle;decoy_leaf"
expect app '\[app\]' '\[missing file\];.*'
never '^app;.*decoy'

# On an overlay over two file systems, the recorded device is not fstat's.
# shellcheck disable=SC2016
unshare -m sh -ec "$overlay"'
  perf record -q -B -N -e cpu-clock -F 4000 --all-user --call-graph dwarf \
    -o perf.data merged/app </dev/null >/dev/null
  LD_LIBRARY_PATH=$built_library_path "$abs_top_builddir/src/stacktrace" \
    --output-format=folded -i perf.data >folded'
expect app leaf "$root;outer;middle;leaf"

# Two snapshots of a btrfs subvolume have different files that /proc shows with
# one device and inode.  A tracker that knows one must not use it for the other.
need mkfs.btrfs
truncate -s 120M disk
mkfs.btrfs -q disk >/dev/null
mkdir volume
btrfs='mount -o loop disk volume'
unshare -m sh -c "$btrfs" || skip "needs btrfs and loop devices"
mkfifo other-in other-out
unshare -m sh -ec "$btrfs; btrfs -q subvolume create volume/a; cp app volume/a
  btrfs -q subvolume snapshot volume/a volume/b; cat real >volume/b/app
  mount --bind volume/a/app app; exec ./app" <other-in >other-out &
known=$!
exec 5>other-in 6<other-out
read -r _ <&6
live "exec nsenter -m -w -t $known unshare -m sh -ec '
  mount --bind volume/b/app app; exec ./app'"
kill $known
