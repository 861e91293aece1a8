# shellcheck shell=sh
# SPDX-License-Identifier: GPL-3.0-or-later
# What the tests of the classic API share.
#
# CLASSIC_STOCK=DIR compares with the unpatched libraries in DIR, and
# CLASSIC_FULL=1 asks at every address of every library of the machine.

. "$srcdir/common-subr.sh"
unset ELFUTILS_NO_CACHE

answers=$abs_builddir/classic/answers

sanitized() { grep -q -e __asan_init -e __tsan_init "$answers"; }

library() { realpath "$(gcc "$1" -print-file-name="$2")"; }

# same COMMAND...: the commands of answers.c must print the same with the cache
# as without.  What they printed is left in the file "got".
same() {
  (export ELFUTILS_NO_CACHE=1 && testrun "$answers" "$@") >expected
  testrun "$answers" "$@" >got
  cmp -s expected got || {
    diff -U12 expected got | head -n 60
    fail "the cache changes the answers to: $*"
  }
}

# as_stock COMMAND...: likewise, or else the same as on the unpatched base.
as_stock() {
  if [ -z "${CLASSIC_STOCK-}" ]; then
    same "$@"
  else
    need python3 "$CLASSIC_STOCK/libdw.so.1"
    testrun python3 "$abs_srcdir/classic/compare.py" "$CLASSIC_STOCK" \
      "$answers" "$@" >got || fail "$(tail -n 30 got)"
    tail -n 1 got
  fi
}

# saw PATTERN...: the last comparison was of such lines, among others.
saw() {
  for pattern; do
    grep -q -- "$pattern" got || fail "no answer was like: $pattern"
  done
}

# each_file QUESTION LIMIT FILE...: ask about the files in one process.
each_file() {
  question=$1 limit=$2
  shift 2
  [ -z "${CLASSIC_FULL-}" ] || limit=0
  for file; do
    set -- "$@" "$question" "$file"
    shift
  done
  as_stock limit "$limit" "$@"
}

# system_files QUESTION LIMIT: ask about libraries for three machines.
system_files() {
  need_x86
  need "$aarch64_root/lib/libc.so.6" "$aarch64_root/lib/libstdc++.so.6"
  each_file "$@" "$(library -m64 libc.so.6)" "$(library -m64 libstdc++.so.6)" \
    "$(library -m64 ld-linux-x86-64.so.2)" \
    "$(library -m32 libc.so.6)" "$(library -m32 ld-linux.so.2)" \
    "$aarch64_root/lib/libc.so.6" "$aarch64_root/lib/libstdc++.so.6" \
    "$aarch64_root/lib/ld-linux-aarch64.so.1"
}

# In the full form only, go through all other libraries, the smallest first.
all_libraries() {
  [ -n "${CLASSIC_FULL-}" ] || return 0
  find "$(dirname "$(library -m64 libc.so.6)")" \
    "$(dirname "$(library -m32 libc.so.6)")" "$aarch64_root/lib" -maxdepth 1 \
    -type f -name '*.so*' -printf '%s %p\n' | sort -n >libraries
  while read -r _ path; do
    if [ "$(head -c 4 "$path")" = "$(printf '\177ELF')" ]; then
      printf '%s: ' "$path"
      each_file "$1" 0 "$path" </dev/null
    fi
  done <libraries
}

# small_library NAME FUNCTION FRAME [OPTION...]: make a library in which names
# and CFI depend on FUNCTION and FRAME, and size and build ID on neither.
small_library() {
  name=$1 function=$2 frame=$3
  shift 3
  for i in $(seq 100 399); do
    echo "$function$i: .cfi_startproc; nop; .cfi_adjust_cfa_offset $frame; nop
      .cfi_endproc; .size $function$i, 2; .type $function$i, @function"
  done >small.s
  gcc -g -shared -nostdlib -Wl,--build-id=0x0123456789abcdef -o "$name" \
    "$@" small.s
}

# The cache shares nothing of a file that may yet change within the same tick
# of the clock.
settle='sleep 0.03'
export settle
