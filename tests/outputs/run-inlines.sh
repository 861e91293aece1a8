#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# dwfl_module_addrinlines agrees with LLVM, for each form of DWARF.

# shellcheck source=tests/outputs/subr.sh
. "$srcdir"/outputs/subr.sh

need g++ clang++ objcopy objdump llvm-symbolizer llvm-dwp dwz

inlines() {
  testrun "$abs_builddir"/outputs/inlines "$PWD/$1" "${@:2}" <addresses
}

# same FILE [BEFORE [AFTER]]: FILE gives what the plain program gave.
same() { inlines "$@" | diff -u expected - || fail "$*"; }

# Compare each instruction of the program "plain".
check_plain() {
  objdump -d -j .text plain | sed -n 's/^ *\([0-9a-f]*\):\t.*\t.*/0x\1/p' >addresses
  llvm-symbolizer -e plain -a --no-demangle <addresses | awk -v RS= -F '\n' '
    $3 !~ /^\?\?|crtstuff/ {
      for (i = 2; i < NF; i += 2) {
        gsub(/.*\/|:[0-9]+$/, "", $(i + 1))
        print substr($1, 3), i + 1 < NF ? $i : "-", $(i + 1)
      }
    }' >expected
  has expected ' _ZN6shapes4stepEv shapes.cc:' ' - stl_algo.h:'
  same plain
}

for compiler in clang++ g++; do
  $compiler -O2 -g -o plain "$here"/shapes.cc
  check_plain
done

objcopy --compress-debug-sections plain compressed
same compressed

objcopy --only-keep-debug plain plain.dbg
objcopy --strip-all --add-gnu-debuglink=plain.dbg plain stripped
same stripped

cp plain one
cp plain two
dwz -m common -M common one two
same one
rm common
mkfifo common
inlines one >without
has without ' \?\? shapes.cc:'

# The file is gone, or is cut after or before its DWARF is read.
cp plain victim
same victim 'rm victim'
cp plain victim
same victim : ': >victim'
cp plain victim
inlines victim ': >victim' >without
[ ! -s without ] || diff -u expected without

g++ -O2 -gdwarf-4 -gsplit-dwarf -c -o split.o "$here"/shapes.cc
g++ -o split split.o
same split
llvm-dwp -o split.dwp split.dwo
rm split.dwo
mkfifo split.dwo
same split
rm split.dwp
inlines split >without
has without ' - shapes.cc:'

need_perf
need_demangler
record ./plain
folded
has folded ';main;shapes::Box<long>::fill [0-9]+$'
lacks folded '_\[i\]'
folded --inline
has folded \
  ';main;shapes::Box<long>::fill;shapes::grow_\[i\];shapes::step_\[i\] [0-9]+$'
stacktrace -i perf.data --inline --output-format=script >script
has script $'^\t +[0-9a-f]+ shapes::step\\+0x[0-9a-f]+ \\(inlined\\)$'

# GCC gives these no linkage names.
cat >scopes.cc <<'END'
#include <ctime>
#define INLINE inline __attribute__ ((always_inline))
volatile long cell;
namespace outer { namespace {
struct Counter { INLINE void add (); };
void Counter::add () { for (int i = 0; i < 1000000; i++) cell = i; }
}
template <typename F> INLINE void each (F f) { f (); }
}
int main ()
{
  while (std::clock () < CLOCKS_PER_SEC / 10)
    outer::each ([] () __attribute__ ((always_inline)) { outer::Counter ().add (); });
}
END
g++ -O2 -g -o scopes scopes.cc
record ./scopes
folded --inline
has folded ';main;outer::each<[^;]*>_\[i\];main::\{lambda\}::operator\(\)_\[i\];outer::\(anonymous namespace\)::Counter::add_\[i\] [0-9]+$'
