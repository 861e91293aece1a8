#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# The cache outlives a Dwfl, within bounds and without descriptors, unless it
# is turned off.

. "$srcdir/classic/subr.sh"

# Each file has 2 MiB to decompress.
echo '.section .debug_loc; .fill 2 << 20' >large.s
small_library large.so one 8 -gz large.s
files=24
for i in $(seq $files); do
  cp large.so "$i.so"
  set -- "$@" limit 4 brief 0 symbols "$i.so" lines "$i.so" \
    limit 40 brief 1 rows "$i.so"
done
$settle

# growth COLUMN: by how much the heap, mappings or descriptors grew.
growth() { awk -v n="$1" '/^usage/ { v = $(n + 1) - v } END { print v }' log; }
within() {
  if [ "$2" -lt "$3" ] || [ "$2" -gt "$4" ]; then
    fail "$1 grew by $2, which is not from $3 to $4"
  fi
}
measure() { testrun "$answers" debug none usage "$@" usage >got 2>log; }

measure "$@"
within descriptors "$(growth 3)" 0 0
# A sanitizer has a heap and mappings of its own.
if ! sanitized; then
  within 'the heap' "$(growth 1)" $((24 << 20)) $((33 << 20))
  # malloc maps each large section.
  within mappings "$(growth 2)" 16 32

  export ELFUTILS_NO_CACHE=1
  measure symbols 1.so lines 1.so limit 40 brief 1 rows 1.so
  within 'without the cache, the heap' "$(growth 1)" 0 $((1 << 20))
  within 'without the cache, mappings' "$(growth 2)" 0 0
  unset ELFUTILS_NO_CACHE
fi

# Sections stay with an Elf that outlives its module, while others are dropped.
set --
for i in $(seq $files); do set -- "$@" lines "$i.so"; done
same limit 1 hold large.so "$@" release
saw '^held'
