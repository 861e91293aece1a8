# shellcheck shell=sh
# SPDX-License-Identifier: GPL-3.0-or-later
# What the tests in the folders below this one share.

. "$srcdir/test-subr.sh"

# These tests make too many files to name each.
trap 'cd "$orig_dir" && rm -rf "$test_dir"' 0

skip() {
  echo "$*"
  exit 77
}

fail() {
  echo "FAIL: $*"
  exit 1
}

# need PROGRAM-OR-PATH...: skip the test if one is missing.
need() {
  for wanted; do
    [ -e "$wanted" ] || command -v "$wanted" >/dev/null || skip "needs $wanted"
  done
}

# await COMMAND...: wait for it to succeed, for two minutes at least.
await() {
  tries=0
  until "$@"; do
    [ $((tries += 1)) -lt 6000 ] || fail "waited in vain for: $*"
    sleep 0.02
  done
}

# built_with NAME: does config.h define USE_NAME?
built_with() { grep -q "define USE_$1 " "$abs_top_builddir/config.h"; }

need_demangler() { built_with DEMANGLE || skip "built without a demangler"; }

# A 32-bit build cannot read the memory of a 64-bit process.
case " ${CC-} " in *' -m32 '*) word_size=-m32 ;; *) word_size= ;; esac
export word_size

# Skip the test unless gcc makes x86_64 and i386 programs.
need_x86() {
  if [ "$(uname -m)" != x86_64 ] ||
    ! echo 'int main (void) { return 0; }' | gcc -m32 -xc -o /dev/null -; then
    skip "needs x86_64 and gcc -m32"
  fi
}

# Where Debian keeps AArch64's libraries on other machines.
aarch64_root=/usr/aarch64-linux-gnu
export aarch64_root
