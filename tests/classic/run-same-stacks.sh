#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# The stacks of live processes and of cores are stock's.

. "$srcdir/classic/subr.sh"

# The base leaks a few bytes when a walk of a core's threads is ended early.
echo leak:core_next_thread >leaks
export LSAN_OPTIONS="suppressions=$PWD/leaks:print_suppressions=0"

for name in aarch64 aarch64.fp i386 i386.fp ppc ppc64le.fp s390 s390x sparc \
  x32 x86_64 x86_64.fp; do
  testfiles backtrace.$name.core backtrace.$name.exec
  set -- "$@" core backtrace.$name.core backtrace.$name.exec
done
as_stock "$@"
saw '^addrinfo .* backtracegen ' '^frame .* ebl'

need_x86
need gdb
pid=
trap 'kill -KILL $pid; cd "$orig_dir" && rm -rf "$test_dir"' 0

# until_all STATE: wait for each thread of the process to be in it.
until_all() {
  while grep -qv ") $1 " /proc/"$pid"/task/*/stat; do sleep 0.05; done
}

mkfifo ready
for option in -m32 ${word_size:--m64}; do
  [ -z "$pid" ] || kill -KILL "$pid"
  gcc "$option" -O2 -pthread -o "waiter$option" "$abs_srcdir/classic/waiter.c"
  "./waiter$option" >ready &
  pid=$!
  read -r _ <ready
  until_all S

  # A stopped process has the same registers each time that it is attached.
  kill -STOP $pid
  until_all T
  as_stock process $pid
  saw '^addrinfo .* in_callback ' '^frame [1-9].* eh_frame'

  gdb -nx -batch --readnever -p $pid -ex 'gcore core' >gdb.log 2>&1 ||
    fail "$(cat gdb.log)"
  as_stock core core "$PWD/waiter$option"
  saw '^addrinfo .* in_callback ' '^addrinfo .* main '
done
