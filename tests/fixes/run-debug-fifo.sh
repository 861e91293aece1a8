#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# A FIFO in the place of a debug, alt or split file counts as no file.

. "$srcdir/test-subr.sh"

if ! timeout 60 true; then
  echo "needs timeout"
  exit 77
fi
tempfiles present absent fifo

run() { testrun timeout 60 "$@" 2>&1 || echo "status $?"; }

# check FILE COMMAND...: the command reads FILE, unless that is a FIFO.
check() {
  named=$1
  shift
  echo "$named"
  run "$@" >present
  rm "$named"
  run "$@" >absent
  if cmp -s present absent; then exit 1; fi
  mkfifo "$named"
  run "$@" >fifo
  diff -u absent fifo
}

testfiles testfilebazdbg testfilebazdbg.debug
check testfilebazdbg.debug "$abs_builddir/dwflsyms" -e testfilebazdbg

testfiles testfile_multi_main testfile_multi.dwz
check testfile_multi.dwz \
  "$abs_top_builddir/src/readelf" --debug-dump=info testfile_multi_main

testfiles testfile-splitdwarf-5 testfile-hello5.dwo testfile-world5.dwo
check testfile-hello5.dwo \
  "$abs_top_builddir/src/readelf" --debug-dump=info+ testfile-splitdwarf-5

testfiles testfile-dwp-5 testfile-dwp-5.dwp
check testfile-dwp-5.dwp \
  "$abs_top_builddir/src/readelf" --debug-dump=info+ testfile-dwp-5
