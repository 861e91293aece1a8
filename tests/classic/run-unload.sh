#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# The cache leaves nothing behind, at dlclose or at exit.

. "$srcdir/classic/subr.sh"

# A sanitizer does valgrind's work, and cannot run under it.
if ! sanitized; then
  need valgrind
  [ -z "${word_size-}" ] || skip "valgrind needs the symbols of a 32-bit ld.so"
  VALGRIND_CMD='valgrind -q --error-exitcode=1 --leak-check=full
    --show-leak-kinds=all --errors-for-leak-kinds=all --read-inline-info=no
    --suppressions=ld.supp'

  # The dynamic linker reads whole words, and keeps tables of its own.
  cat >ld.supp <<'END'
{
  run-path
  Memcheck:Addr8
  fun:strncmp
  fun:is_dst
}
{
  link-maps
  Memcheck:Leak
  match-leak-kinds: reachable
  ...
  fun:dl_open_worker_begin
}
END
fi
export VALGRIND_CMD

small_library one.so one 8 -gz
$settle
testrun "$abs_builddir/classic/unload" one.so
testrun "$answers" limit 40 symbols one.so lines one.so \
  brief 1 debug none rows one.so >got
saw '^addrinfo .* one1'
