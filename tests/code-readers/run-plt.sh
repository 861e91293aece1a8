#! /bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Every instruction and every slot of the PLTs that lld and mold make.

. "$srcdir/code-readers/subr.sh"
need clang ld.lld mold
tempfiles calls.c calls.o calls expected found

cat >calls.c <<'END'
#ifdef STATIC
static void chosen (void) {}
static void *choose (void) { return chosen; }
void one (void) __attribute__ ((ifunc ("choose")));
void two (void) __attribute__ ((ifunc ("choose")));
#else
void one (void), two (void);
#endif
void _start (void) { one (); two (); }
END

# check MACHINE CFLAGS 'SIZE...' LINKER...: the frames in the PLT have these
# sizes in this order, and its entries use the slots that are relocated.
# A size of - is for the lazy part of a static entry, which leads nowhere.
check() {
  echo "$*"
  machine=$1 cflags=$2 sizes=$3
  shift 3
  # shellcheck disable=SC2086
  clang --target="$machine-linux-gnu" -fPIC $cflags -c calls.c
  "$@" -o calls calls.o

  case $machine in
  x86_64) format='cfa=r7+%d pc=[cfa-8]\n' ;;
  i386) format='cfa=r4+%d pc=[cfa-4]\n' ;;
  aarch64) format='cfa=r31+%d pc=r30+0\n' ;;
  esac
  for size in $sizes; do
    # shellcheck disable=SC2059
    if [ "$size" = - ]; then echo unknown; else printf "$format" "$size"; fi
  done >expected
  tool show plt calls | uniq >found
  diff -u expected found

  testrun "$abs_top_builddir/src/readelf" -r calls |
    sed -n '/_RELATIVE/d; s/^ *0x0*\([0-9a-f]*\) .*/\1/p' >expected
  tool show slots calls >found
  test -s expected
  while read -r slot; do grep -qx "$slot" found; done <expected
}

ibt=-fcf-protection
check x86_64 '' '16 24 8 16 8 16' ld.lld -shared
check x86_64 $ibt '16 24 8 16 8 16 8' ld.lld -shared
check x86_64 -DSTATIC '8 - 8 -' ld.lld -static
check x86_64 '' '8 16 24 8' mold -shared
check x86_64 -DSTATIC '8' mold -static
check i386 '' '8 12 4 8 4 8' ld.lld -shared
check i386 $ibt '8 12 4 8 4 8 4' ld.lld -shared
check i386 '-DSTATIC -fno-PIC' '4 - 4 -' ld.lld -static
check i386 '' '4 8 12 4' mold -shared
check aarch64 '' '0 16 0' ld.lld -shared
check aarch64 -mbranch-protection=standard '0 16 0' ld.lld -shared -z pac-plt
check aarch64 -DSTATIC '0' ld.lld -static
check aarch64 '' '0 16 0' mold -shared
