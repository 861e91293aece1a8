#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Threads that have a Dwfl each share the cache, and so do the children that
# are forked meanwhile.

. "$srcdir/classic/subr.sh"

# In the base, each dwfl_begin stores the same version number in libelf.
echo race:initialize_version >tsan.supp
export TSAN_OPTIONS="${TSAN_OPTIONS-} suppressions=$PWD/tsan.supp"

small_library one.so one 8
small_library two.so two 16 -gz

$settle

same threads 4 limit 100 symbols one.so rows one.so lines two.so \
  symbols two.so rows "$abs_top_builddir/libelf/libelf.so" brief 1 rows two.so
saw '^addrinfo .* one1' '^addrinfo .* two1' '^frame 1 .* eh_frame'

# A child can inherit a lock of a sanitizer's allocator.
! sanitized || exit 0
same forks 10 limit 40 symbols one.so lines two.so brief 1 rows one.so
saw '^addrinfo .* one1' '^frame 1 .* eh_frame'
