#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-3.0-or-later
# Both demanglers give names without parameters, hashes or versions.

# shellcheck source=tests/outputs/subr.sh
. "$srcdir"/outputs/subr.sh

# check PROGRAM: each line of input is a symbol and its name.
check() {
  cat >cases
  cut -d' ' -f1 cases | testrun "$1" >names
  cut -d' ' -f2- cases | diff -u - names
}

cat >common <<'EOF'
main main
parse.cold parse.cold
memcpy@@GLIBC_2.14 memcpy
memcpy@GLIBC_2.2.5 memcpy
memcpy@plt memcpy@plt
helper.llvm.123456789 helper
_Z _Z
_Reset _Reset
_DYNAMIC _DYNAMIC
caml_start_program caml_start_program
camlCase camlCase
camlStdlib__List__map_482 Stdlib.List.map_482
camlProg.leaf_12 Prog.leaf_12
camlProg__$2b$21_86 Prog.+!_86
camlProg__$2 Prog.$2
_Znwm@plt operator new@plt
_ZNSt6vectorIiSaIiEE9push_backERKi@@LIB_1 std::vector<int, std::allocator<int> >::push_back
_ZNK6shapes3BoxIlE4fillElPKc.isra.0 shapes::Box<long>::fill
_Z3maxIiET_S0_S0_ max<int>
_Z5applyIiEPKcPFvT_E apply<int>
_ZN12_GLOBAL__N_14walkEv (anonymous namespace)::walk
_ZZ4mainENKUliE_clEi main::{lambda(int)#1}::operator()
_ZN1AltIiEEbT_ A::operator< <int>
_ZN4core3fmt5write17h0123456789abcdefE core::fmt::write
_ZN4core3fmt5write17h0123456789abcdefE.llvm.42 core::fmt::write
_ZN3std2rt10lang_start28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE std::rt::lang_start::{{closure}}
_ZN45_$LT$app..Grid$u20$as$u20$core..ops..Drop$GT$4drop17h0123456789abcdefE <app::Grid as core::ops::Drop>::drop
EOF

config=$abs_top_builddir/config.h
need_demangler
top=$abs_srcdir/..
$CC -D_GNU_SOURCE -DHAVE_CONFIG_H -I"$abs_top_builddir" -I"$top"/lib -o cxa \
  "$here"/demangle.c "$top"/src/profile/names/demangle{,-cxa}.c \
  "$top"/lib/{error,xmalloc,xstrdup}.c -lstdc++
check ./cxa <common

grep -q 'define HAVE_LIBIBERTY ' "$config" || skip "built without libiberty"
demangle=$abs_builddir/outputs/demangle
check "$demangle" <common
check "$demangle" <<EOF
_RNvNtCs1234_3app4grid4step app::grid::step
_D4prog6Worker6middleMFiZv prog.Worker.middle
_D4prog5applyFDFiZvZv prog.apply
_D4prog__T3sumTiZQhFiZi prog.sum!(int).sum
_D4prog4cellk prog.cell
_RINvCs1234_3app3sumAhj4_EB2_.llvm.42 app::sum::<[u8; 4]>
_Z4long$(printf 'Pi%.0s' {1..900}) long
EOF

# Each argument names the one before it twice, so this stands for gigabytes.
symbol=_Z1fI1AIiiE
for n in {1..9} {A..Z}; do symbol+=S0_IS${n}_S${n}_E; done
echo "${symbol}Evv" | testrun "$demangle" >names
has names '^f<A<int, int>, A<A<int, int>, A<int, int> >, '
[ "$(wc -c <names)" = 8192 ] || fail "the name was not cut"
